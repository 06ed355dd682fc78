"""The 2019 model's quantities, against what people wrote."""

import pandas as pd
from matplotlib.figure import Figure

from klearn_utils.reproduction.figures import parts
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import PAGE


@draws("importance_references")
def importance_references(words: pd.DataFrame) -> Figure:
    """Columns word, D/K, references and corpus."""
    figure = parts.canvas(PAGE, 2.6)
    ax = figure.subplots()
    ax.bar(words["word"], words["D/K"], color="#9ecae1", label="D/K, with a uniform K")
    ax.plot(words["word"], words["references"], "ko", label="mean of the references", clip_on=False)
    ax.set(ylabel="share", xmargin=0.01, title=f"The top words of one topic of {words['corpus'].iloc[0]}")
    ax.tick_params(axis="x", rotation=90)
    figure.legend(loc="outside lower center", ncols=parts.columns(2))
    return figure


@draws("summarizability")
def summarizability(topics: pd.DataFrame) -> Figure:
    """Columns summarizability, variety and corpus."""
    figure, [ax] = parts.panels(1, 2.4)
    rho = topics["summarizability"].corr(topics["variety"], method="spearman")
    ax.scatter(topics["summarizability"], topics["variety"], 10, alpha=0.7, linewidths=0)
    ax.set(xlabel="summarizability, H(D/K), in nats", ylabel="mean JS between references")
    ax.set_title(f"Topics of {topics['corpus'].iloc[0]}: ρ = {rho:z.2f}")
    return figure

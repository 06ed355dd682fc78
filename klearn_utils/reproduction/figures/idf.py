"""Fig. 8: a K against renormalised IDF."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from klearn_utils.reproduction.figures import plots
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.plots import BLUE, GREY, PAGE, RED

WIDE = 10  # weights that span more than this factor get a logarithmic axis


@draws("fig8", "fig8_released")
def fig8(table: pd.DataFrame) -> Figure:
    """Columns word, K and IDF, commonest word first; the first row's `corpus` names the prior."""
    figure = plots.canvas(PAGE, 3.2)
    axes = figure.subplot_mosaic("as;bs;cs", width_ratios=[1.2, 1])
    # In multiples of the median, since one word can hold most of K and leave the others too small to read.
    values = table[["K", "IDF"]] / table[["K", "IDF"]].median()
    values["difference"] = (values["K"] - values["IDF"]).abs()
    names = {"K": "learned K", "IDF": "K from IDF", "difference": "difference"}
    top = 1.5 * values[["K", "IDF"]].quantile(0.99).max()
    for key, (name, column), colour in zip("abc", values.items(), (BLUE, RED, GREY), strict=True):
        axes[key].stairs(column.clip(upper=top), fill=True, color=colour, linewidth=0)
        axes[key].set(xlim=(0, len(table)), ylim=(0, top), ylabel=names[str(name)])
        axes[key].tick_params(labelbottom=key == "c")
    axes["a"].set_title("(a) A bar a word" + ("; the tallest are cut" if values["K"].max() > top else ""))
    axes["c"].set_xlabel("words, from common to rare")

    scatter, rho = axes["s"], values["K"].corr(values["IDF"], method="spearman")
    scatter.scatter(values["IDF"], values["K"], 5, BLUE, alpha=0.45, linewidths=0)
    if values["K"].max() > WIDE * values["K"].min():
        scatter.set_yscale("log")
        scatter.yaxis.set(major_formatter=FuncFormatter(lambda y, _: f"{y:g}"), minor_locator=NullLocator())
    scatter.margins(0.12)
    scatter.set(xlabel=names["IDF"], ylabel=names["K"], title=f"(b) A dot a word: Spearman's ρ = {rho:z.2f}")
    figure.suptitle(f"{table['corpus'].iloc[0]}; weights in multiples of their median", fontsize="medium")
    named = values.set_axis(table["word"]).sort_values("K").iloc[[0, -2, -1]]
    plots.label_points(scatter, named[["IDF", "K"]])
    return figure

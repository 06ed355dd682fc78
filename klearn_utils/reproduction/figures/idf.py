"""Fig. 8: a K against renormalised IDF."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, GREY, PAGE, RED

WIDE = 30  # weights that span more than this factor are drawn as logarithms


@draws("fig8", "fig8_released")
def fig8(table: pd.DataFrame) -> Figure:
    """Columns word, K and IDF, commonest word first; the first row's `corpus` names the prior."""
    if plots.columns(2) == 2:
        figure = plots.canvas(PAGE, 3.2)
        axes = figure.subplot_mosaic("as;bs;cs", width_ratios=[1.2, 1])
    else:
        figure = plots.canvas(PAGE, 5.8)
        axes = figure.subplot_mosaic("a;b;c;s", height_ratios=[1, 1, 1, 3])
    # In multiples of the median, since one word can hold most of K and leave the others too small to read.
    values = table[["K", "IDF"]] / table[["K", "IDF"]].median()
    scale = "multiples of the median weight"
    if values["K"].max() > WIDE * values["K"].min():
        values, scale = values.apply(np.log10), f"{scale}, as powers of ten"
    values["difference"] = (values["K"] - values["IDF"]).abs()
    names = {"K": "learned K", "IDF": "K from IDF", "difference": "difference"}
    for key, (column, name), colour in zip("abc", names.items(), (BLUE, RED, GREY), strict=True):
        axes[key].stairs(values[column], fill=True, color=colour, linewidth=0)
        axes[key].set(xlim=(0, len(table)), ylabel=name)
        axes[key].tick_params(labelbottom=key == "c")
    axes["a"].set_title("(a) A bar a word")
    axes["c"].set_xlabel("words, from common to rare")

    scatter, rho = axes["s"], values["K"].corr(values["IDF"], method="spearman")
    scatter.scatter(values["IDF"], values["K"], 5, BLUE, alpha=0.45, linewidths=0)
    scatter.margins(0.12)
    scatter.set(xlabel=names["IDF"], ylabel=names["K"], title=f"(b) A dot a word: Spearman's ρ = {rho:z.2f}")
    figure.align_ylabels()
    figure.suptitle(table["corpus"].iloc[0], fontsize="medium")
    figure.supxlabel(f"Both are in {scale}.")
    named = values.set_axis(table["word"]).sort_values("K").iloc[[0, -2, -1]]
    plots.label_points(scatter, named[["IDF", "K"]])
    return figure

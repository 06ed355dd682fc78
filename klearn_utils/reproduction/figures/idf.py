"""Fig. 8: a K against renormalised IDF."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from klearn_utils.reproduction.figures import parts
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, GREY, PAGE, RED

BARS = {"K": ("learned K", BLUE), "IDF": ("K from IDF", RED), "difference": ("difference", GREY)}


@draws("fig8", "fig8_released")
def fig8(table: pd.DataFrame) -> Figure:
    """Columns word, K and IDF, commonest word first; the first row's `corpus` names the prior."""
    if parts.columns(2) == 2:
        figure = parts.canvas(PAGE, 3.2)
        axes = figure.subplot_mosaic("as;bs;cs", width_ratios=[1.2, 1])
    else:
        figure = parts.canvas(PAGE, 5.8)
        axes = figure.subplot_mosaic("a;b;c;s", height_ratios=[1, 1, 1, 3])
    weights = table.set_index("word")[["K", "IDF"]]
    weights /= weights.median()
    figure.suptitle(table["corpus"].iloc[0], fontsize="medium")
    _bars([axes[key] for key in "abc"], weights)
    _dots(axes["s"], weights)
    return figure


def _bars(axes: list[Axes], weights: pd.DataFrame) -> None:
    """All on one scale. One word can hold most of K, so the tallest bars are cut off, and the figure says so."""
    weights = weights.assign(difference=(weights["K"] - weights["IDF"]).abs())
    top = 1.5 * max(weights["K"].quantile(0.99), weights["IDF"].max())
    for ax, (column, (name, colour)) in zip(axes, BARS.items(), strict=True):
        ax.stairs(weights[column], fill=True, color=colour, linewidth=0)
        ax.set(xlim=(0, len(weights)), ylim=(0, top), ylabel=name)
        ax.tick_params(labelbottom=ax is axes[-1])
    cut = f"; bars cut at {top:.1f}" if weights["K"].max() > top else ""
    axes[0].set_title(f"(a) Each word's weight (median = 1{cut})")
    axes[-1].set_xlabel("words, from common to rare")


def _dots(ax: Axes, weights: pd.DataFrame) -> None:
    rho = weights["K"].corr(weights["IDF"], method="spearman")
    ax.scatter(weights["IDF"], weights["K"], 5, BLUE, alpha=0.45, linewidths=0)
    ax.set(yscale="log", xlabel="K from IDF", ylabel="learned K (log scale)")
    ax.set_title(f"(b) A dot for each word: Spearman's ρ = {rho:z.2f}")
    ax.margins(0.12)
    is_wide = weights["K"].max() > 300 * weights["K"].min()
    ax.yaxis.set_major_locator(LogLocator(subs=[1] if is_wide else [1, 2, 5]))
    ax.yaxis.set_major_formatter(lambda value, _: f"{value:g}")
    ax.yaxis.set_minor_formatter(NullFormatter())
    parts.label_points(ax, weights.sort_values("K").iloc[[0, -2, -1]][["IDF", "K"]])

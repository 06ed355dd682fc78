"""The figures that teach: Fig. 1, the 2019 model's toy, and recovery in a simulation."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from klearn_utils.reproduction.figures import parts
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, COLUMN, GREEN, GREY, ORANGE, PINK, RED, SERIES


@draws("fig1")
def fig1(shares: pd.DataFrame) -> Figure:
    """Columns word, K, D and S: K unobserved, above the observed D and S."""
    box = 0.6 * len(shares) + 1.1  # the height of each box, with a line for its heading
    figure = parts.canvas(COLUMN, 0.3 * (2 * box + 1))
    ax = figure.subplots()
    lengths = 2.7 * shares[["K", "D", "S"]] / shares[["K", "D", "S"]].max(axis=None)
    for name, (left, top) in {"K": (3.9, 2 * box + 0.6), "D": (2.1, box), "S": (6.8, box)}.items():
        rows = top - 1.2 - 0.6 * np.arange(len(shares))
        ax.barh(rows, lengths[name], 0.45, left=left, color=["black", BLUE, ORANGE, GREEN, PINK, RED])
        ax.text(left, top - 0.75, name, fontsize=10, fontstyle="italic")
        for row, word in zip(rows, shares["word"], strict=True):
            ax.text(left - 0.15, row, word, ha="right", va="center", fontsize=8)
    for text, bottom, line in (("unobserved", box + 0.6, "--"), ("observed", 0, "-")):
        style = "round,pad=0,rounding_size=0.2"
        ax.add_patch(FancyBboxPatch((0.2, bottom), 9.6, box, style, fill=False, ls=line, ec=GREY))
        ax.text(9.6, bottom + box - 0.2, text, ha="right", va="top", color="#444444")
    for start, end in (((6.0, box + 0.8), (6.6, box - 0.4)), ((4.3, box - 0.6), (6.4, box - 0.6))):
        ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "black", "linewidth": 0.8})
    ax.set(xlim=(0, 10), ylim=(-0.2, 2 * box + 0.8))
    ax.set_axis_off()
    return figure


@draws("importance_toy")
def importance_toy(shares: pd.DataFrame) -> Figure:
    """Columns word, D, K and D/K."""
    titles = {"D": "D: today's news", "K": "K: yesterday's", "D/K": "D/K: what matters today"}
    figure, axes = parts.panels(3, 0.5 + 0.17 * len(shares), sharex=True, sharey=True)
    for ax, (column, title), look in zip(axes, titles.items(), SERIES, strict=False):
        ax.barh(shares["word"], shares[column], color=look["color"])
        ax.set(title=title, xlabel="share, on a toy")
    axes[0].invert_yaxis()
    return figure


@draws("recovery")
def recovery(table: pd.DataFrame) -> Figure:
    """Columns method, topics, estimate, low and high."""
    figure, [ax] = parts.panels(1, 2.4)
    for (method, rows), look in zip(table.groupby("method", sort=False), SERIES, strict=False):
        parts.curve(ax, rows.set_index("topics")[["estimate", "low", "high"]], parts.label(str(method)), look)
    parts.log_ticks(ax, table["topics"].unique().tolist())
    ax.set(xlabel="simulated topics", ylabel="Spearman's ρ with the planted K")
    figure.legend(loc="outside upper center", ncols=5, columnspacing=0.7, handlelength=1.2, handletextpad=0.3)
    return figure

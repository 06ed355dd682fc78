"""Where the gain comes from: the walk between conventions, our choices, and the planted K."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, GREEN, GREY, PINK, RED
from klearn_utils.reproduction.study import paper

LOOKS: dict[str, dict[str, Any]] = {
    "true": {"label": "the planted K itself", "color": "black", "marker": "*"},
    "ideal": {"label": "ideal learner of ratings", "color": GREY, "marker": "+", "linestyle": ":"},
    "ms_d_ratio": {
        "label": f"{plots.label('ms_d')} as a ratio",
        "color": BLUE,
        "marker": "D",
        "mfc": "white",
    },
    "ms_d": {"label": plots.label("ms_d"), "color": BLUE, "marker": "D"},
    "hreg": {"label": "HREG", "color": PINK, "marker": "v"},
    "hpl": {"label": "HPL", "color": RED, "marker": "s"},
    "no_k": {"label": "no K at all (β = 0)", "color": GREEN, "marker": "^"},
    "uniform": {"label": "a uniform K", "color": GREY, "marker": "o"},
}


@draws("gain_walk")
def gain_walk(table: pd.DataFrame) -> Figure:
    """Rows of (corpus, step, method, tau, gain, gain_low, gain_high)."""
    figure = plots.canvas(plots.PAGE, 3.4)
    gains, taus = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    steps = table["step"].unique()
    for nudge, method in ((0, "uniform"), (-0.12, "no_k"), (0.12, "ms_d")):
        rows, place, look = table[table["method"] == method], np.arange(len(steps)) + nudge, LOOKS[method]
        taus.plot(rows["tau"], place, linewidth=0.5, **look)
        if method != "uniform":
            gains.plot(rows["gain"], place, linestyle="", **look)
            gains.hlines(place, rows["gain_low"], rows["gain_high"], look["color"])
    gains.axvline(0, color=GREY, linewidth=0.6)
    gains.axvline(
        paper.gain("ms_d"),
        color="black",
        linestyle="--",
        linewidth=0.7,
        label="the paper's gain",
    )
    gains.set_yticks(range(len(steps)), steps)
    gains.set(xlabel="gain in τ over a uniform K", ylim=(len(steps) - 0.5, -0.5))
    taus.set(xlabel="τ")
    for ax in (gains, taus):
        ax.grid(axis="y", color="#eeeeee", linewidth=0.5)
    key = [*taus.get_lines()[::-1], gains.get_lines()[-1]]
    figure.legend(handles=key, loc="outside lower center", ncols=plots.columns(4))
    figure.suptitle(f"One change at a time, top to bottom, on {table['corpus'].iloc[0]}", fontsize=8.5)
    return figure


@draws("choices")
def choices(table: pd.DataFrame) -> Figure:
    """Rows of (corpus, choice, value, method, gain, gain_low, gain_high)."""
    cells = table.groupby("choice", sort=False)
    figure, axes = plots.panels(len(cells), 1.6, across=3, sharey=True)
    for ax, (choice, cell) in zip(axes, cells, strict=True):
        values = list(cell["value"].unique())
        for method, rows in cell.groupby("method", sort=False):
            place = rows["value"].map(values.index) + (0.06 if method == "hpl" else -0.06)
            ax.plot(place, rows["gain"], **LOOKS[method])
            ax.vlines(place, rows["gain_low"], rows["gain_high"], LOOKS[method]["color"], linewidth=0.6)
        ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        ax.set_xticks(range(len(values)), values)
        ax.set(xlabel=plots.label(choice), xlim=(-0.4, len(values) - 0.6))
    figure.supylabel("gain in τ over a uniform K")
    figure.legend(
        *axes[-1].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=2,
        title=table["corpus"].iloc[0],
    )
    return figure


@draws("planted")
def planted(table: pd.DataFrame) -> Figure:
    """The first corpus of rows of (title, strength, topics, method, gain, gain_low, gain_high)."""
    table = table[table["title"] == table["title"].iloc[0]]
    most, strength = table["topics"].max(), table.loc[table["topics"].idxmin(), "strength"]
    views = {
        "strength": (
            table[table["topics"] == most],
            f"With {most} training topics",
            "strength of the planted K (s.d. of log K)",
        ),
        "topics": (table[table["strength"] == strength], f"At strength {strength:g}", "training topics"),
    }
    figure, axes = plots.panels(2, 2.9, sharey=True)
    for ax, (column, (view, heading, name)) in zip(axes, views.items(), strict=True):
        for method in (method for method in LOOKS if method in set(view["method"])):
            rows = view[view["method"] == method].sort_values(column)
            ax.plot(rows[column], rows["gain"], **LOOKS[method])
            ax.vlines(
                rows[column], rows["gain_low"], rows["gain_high"], LOOKS[method]["color"], linewidth=0.5
            )
        ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        ax.set(title=heading, xlabel=name, xticks=view[column].unique())
    axes[0].set_ylabel("held-out gain in τ over a uniform K")
    axes[0].legend(loc="upper left")
    figure.suptitle(f"A K planted in the texts of {table['title'].iloc[0]}", fontsize=8.5)
    return figure

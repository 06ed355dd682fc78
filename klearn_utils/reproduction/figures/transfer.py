"""How far each scorer travels, and what resisting junk costs."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, GREEN, GREY, RED

LOOKS: dict[str, dict[str, Any]] = {
    "length": {"color": GREY, "marker": "o", "markerfacecolor": "white"},
    "uniform": {"color": GREY, "marker": "o"},
    "coverage": {"color": GREEN, "marker": "^"},
    "general": {"color": BLUE, "marker": "D"},
    "robust": {"color": RED, "marker": "s"},
}
MEASURES = {"tau": "All pairs of summaries", "equal_length_tau": "Pairs of about equal length"}
FEWEST_TOPICS = 5  # with pairs of about equal length, for a point to be drawn


@draws("transfer")
def transfer(table: pd.DataFrame) -> Figure:
    """A band for each corpus, shaded if it is development data, with a mark for each main scorer."""
    corpora = table.groupby("corpus", sort=False).first()
    table = table.assign(band=corpora.index.get_indexer(table["corpus"]))
    figure, axes = plots.panels(2, 1.1 + 0.37 * len(corpora), sharey=True, sharex=True)
    shaded = np.flatnonzero(corpora["data"] == "development")
    for ax, (measure, title) in zip(axes, MEASURES.items(), strict=True):
        drawn = table if measure == "tau" else table[table["equal_length_topics"] >= FEWEST_TOPICS]
        for nudge, (scorer, look) in zip(np.linspace(-0.32, 0.32, len(LOOKS)), LOOKS.items(), strict=True):
            if len(rows := drawn[drawn["scorer"] == scorer]):
                ends = rows[f"{measure}_low"], rows[f"{measure}_high"]
                ax.hlines(rows["band"] + nudge, *ends, color=look["color"], linewidth=0.6)
                ax.plot(rows[measure], rows["band"] + nudge, ls="", ms=3, label=scorer, **look)
        for band in shaded:
            label = "development data" if band == shaded[0] else None
            ax.axhspan(band - 0.5, band + 0.5, color="#efefef", linewidth=0, zorder=0, label=label)
        ax.set_yticks(np.arange(len(corpora) - 1) + 0.5, minor=True)
        ax.tick_params(axis="y", which="both", length=0)
        ax.grid(axis="y", which="minor", color="#cccccc", linewidth=0.4)
        ax.axvline(0, color=GREY, linewidth=0.5, zorder=1)
        ax.set_title(title)
    if len(rated := np.flatnonzero(corpora["rater_tau"].notna())):
        people = corpora["rater_tau"].iloc[rated]
        axes[0].plot(people, rated, "k|", ms=20, label="one rater against the rest")
    axes[0].set_yticks(range(len(corpora)), [name.replace(" (", "\n(") for name in corpora["title"]])
    axes[0].set_ylim(len(corpora) - 0.5, -0.5)
    figure.supxlabel("mean per-topic Kendall's τ with human scores")
    key = figure.legend(
        *axes[0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=plots.columns(4),
        handletextpad=0.3,
    )
    for handle in key.get_lines():
        handle.set_markersize(min(handle.get_markersize() * 1.3, 9))
    return figure


@draws("junk_trade_off")
def junk_trade_off(table: pd.DataFrame) -> Figure:
    """Rows of weight, tau, raised (by the padding that pays most often), shipped and title."""
    figure, (ax,) = plots.panels(1, 2.3)
    percent = 100 * table["raised"]
    ax.plot(percent, table["tau"], color=GREY, marker="o")
    ax.plot(percent[table["shipped"]], table["tau"][table["shipped"]], ms=5, **LOOKS["robust"])
    for row, x in zip(table.itertuples(), percent, strict=True):
        if row.shipped or row.Index in (0, len(table) - 1):
            name = f"robust ({row.weight:g})" if row.shipped else f"weight {row.weight:g}"
            side = {"xytext": (0, 5), "ha": "center"} if row.Index == 0 else {"xytext": (5, -8)}
            ax.annotate(name, (x, row.tau), textcoords="offset points", fontsize=8, **side)
    ax.margins(0.08, 0.15)
    ax.set(xlabel="summaries raised by the worst padding (%)", ylabel="mean τ", title=table["title"].iloc[0])
    return figure

"""Where the gain comes from: the published results with their weights erased, and the planted K."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, GREY, RED
from klearn_utils.reproduction.study import paper

RESULTS = {
    "uniform": "Baseline: every word equally known",
    "ms_u": "Learned from summaries alone",
    "ms_d": "Learned from summaries and articles",
    "hpl": "Learned from ratings",
    "one domain": "Learned from one kind of text",
    "all domains": "Averaged over 15 kinds of text",
    "no_k": "Knowledge dropped from the score",
}
MARKS: dict[str, dict[str, Any]] = {
    "paper": {"label": "the paper", "color": "black", "marker": "|", "markersize": 9, "markeredgewidth": 1.4},
    "released": {"label": "our rerun of their steps", "color": BLUE, "marker": "o", "markersize": 5},
    "erased": {
        "label": "weights erased: the same list of words, all equally known",
        "color": RED,
        "marker": "o",
        "markersize": 9,
        "mfc": "none",
    },
}
LEARNERS: dict[str, dict[str, Any]] = {
    "true": {"label": "the planted K itself", "color": "black", "marker": "*"},
    "hpl": {"label": "HPL", "color": RED, "marker": "s"},
    "ms_d_ratio": {
        "label": f"{plots.label('ms_d')} as a ratio",
        "color": BLUE,
        "marker": "D",
        "mfc": "white",
    },
    "ms_d": {"label": plots.label("ms_d"), "color": BLUE, "marker": "D"},
}


def _what_erasing_does(rows: pd.DataFrame) -> str:
    clearly_worse = rows.index[(rows["weights_add_low"] > 0) & (rows["weights_add"] > 0.01)]
    if clearly_worse.empty:
        return "Erasing the learned word weights does no clear harm"
    harmed = " or ".join(RESULTS[name].lower() for name in clearly_worse)
    return f"Erasing the word weights harms only what was {harmed}"


@draws("weights_erased")
def weights_erased(table: pd.DataFrame) -> Figure:
    """Rows of (result, paper, released, erased, weights_add, weights_add_low, corpus)."""
    table = table.set_index("result")
    rows = table.loc[[name for name in RESULTS if name in table.index]]
    figure = plots.canvas(plots.PAGE, 1.3 + 0.27 * len(rows))
    ax = figure.subplots()
    for column, mark in MARKS.items():
        ax.plot(rows[column], range(len(rows)), linestyle="", **mark)
    ax.set_yticks(range(len(rows)), [RESULTS[name] for name in rows.index])
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.set_xlabel(
        f"agreement with human ratings (0 is chance, 1 is perfect)\nour reruns are on {rows['corpus'].iloc[0]}"
    )
    ax.grid(axis="y", color="#eeeeee")
    figure.legend(loc="outside lower center", ncols=plots.columns(3), handletextpad=0.4, columnspacing=1.2)
    figure.suptitle(_what_erasing_does(rows))
    return figure


@draws("planted")
def planted(table: pd.DataFrame) -> Figure:
    """Rows of (title, strength, method, gain, gain_low, gain_high)."""
    if "topics" in table:  # release 1.1 also varied the corpus and the number of topics
        table = table[table["title"] == table["title"].iloc[0]].query("topics == topics.max()")
    figure = plots.canvas(plots.COLUMN, 2.9)
    ax = figure.subplots()
    for method, look in LEARNERS.items():
        rows = table[table["method"] == method].sort_values("strength")
        ax.plot(rows["strength"], rows["gain"], **look)
        ax.vlines(rows["strength"], rows["gain_low"], rows["gain_high"], look["color"], linewidth=0.5)
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.axhline(paper.gain("ms_d"), color=GREY, linestyle="--", label="the paper's gain")
    ax.set(xlabel="strength of the planted K", ylabel="gain in τ over a uniform K")
    ax.set(xticks=table["strength"].unique(), title=f"A K planted in {table['title'].iloc[0]}")
    ax.legend(loc="upper left")
    return figure

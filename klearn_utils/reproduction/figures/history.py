"""How a reader's scores fare as the history grows."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from klearn_utils.reproduction.figures import parts
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, GREY, RED

LOOKS: dict[str, dict[str, Any]] = {
    "Reader": {"color": RED, "marker": "s"},
    "the paper's score": {"color": BLUE, "marker": "o"},
    "has read nothing": {"color": GREY, "linestyle": "--"},
}


@draws("one_reader")
def one_reader(table: pd.DataFrame) -> Figure:
    """Rows of test, corpus, judge, others (the number of other texts read), share, low and high."""
    sizes = pd.Index(sorted(set(table["others"])))
    tests = table.groupby(["test", "corpus"], sort=False)
    figure, axes = parts.panels(len(tests), 2.4, sharey=True)
    for ax, ((test, corpus), rows) in zip(axes, tests, strict=True):
        for judge, own in rows.groupby("judge", sort=False):
            percent = 100 * own[["share", "low", "high"]].set_axis(sizes.get_indexer(own["others"]))
            if judge == "has read nothing":
                ax.axhline(percent["share"].iloc[0], label=judge, **LOOKS[judge])
            else:
                parts.curve(ax, percent, judge, LOOKS[judge], nudge=0.04 if judge == "Reader" else -0.04)
        ax.set_xticks(range(len(sizes)), [f"{size:,}" for size in sizes])
        ax.set(title=f"{test}\n({corpus})", ylim=(0, 103), xlabel="other texts read")
    axes[0].set_ylabel("the right summary wins (%)")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=parts.columns(3))
    return figure

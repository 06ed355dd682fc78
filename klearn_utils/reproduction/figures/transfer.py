"""How far the shipped scorers travel."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from klearn_utils.reproduction.figures import parts
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, GREY, RED

SCORERS = ("robust", "general", "coverage", "js")
LOOKS: dict[str, dict[str, Any]] = {
    "unseen": {"color": RED, "marker": "s"},
    "development": {"color": BLUE, "marker": "o", "markerfacecolor": "white"},
}


@draws("transfer")
def transfer(table: pd.DataFrame) -> Figure:
    """Rows of (scorer, title, data, gain, gain_low, gain_high). The first three of SCORERS get a panel each."""
    scorers = [name for name in SCORERS if name in set(table["scorer"])][:3]
    corpora = table.groupby("title", sort=False)["data"].first()
    figure, axes = parts.panels(len(scorers), 1.1 + 0.17 * len(corpora), sharey=True, sharex=True)
    for ax, scorer in zip(axes, scorers, strict=True):
        gains = table[table["scorer"] == scorer].set_index("title")[["gain", "gain_low", "gain_high"]]
        parts.intervals(ax, gains.reindex(corpora.index), [LOOKS[data] for data in corpora], mark=0)
        ax.set_title(scorer)
    for data in corpora.unique():
        axes[0].plot([], [], label=f"{data} data", **LOOKS[data])
    axes[0].plot([], [], "--", color=GREY, label="the better simple baseline")
    figure.legend(loc="outside upper center", ncols=parts.columns(3) if len(scorers) > 1 else 2)
    figure.supxlabel("gain in τ over the better of length and a uniform K")
    return figure

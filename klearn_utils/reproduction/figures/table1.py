"""Table 1 as a plot: each method's agreement with people, with its interval."""

import textwrap
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, GREEN, GREY, PINK, RED
from klearn_utils.toolkit.evaluation.presentation import short_labels
from klearn_utils.toolkit.methods.registry import METRIC, kind

LOOKS: dict[str, dict[str, Any]] = {
    "baseline": {"color": GREY, "marker": "o"},
    "untrained": {"color": GREY, "marker": "o", "markerfacecolor": "white"},
    "learned from sources": {"color": BLUE, "marker": "D", "markerfacecolor": "white"},
    "learned from references": {"color": BLUE, "marker": "D"},
    "learned from scores": {"color": RED, "marker": "s"},
    "training fit": {"color": RED, "marker": "s", "markerfacecolor": "white"},
    "uses references": {"color": PINK, "marker": "v"},
    METRIC: {"color": GREEN, "marker": "^"},
}
SYMBOLS = {"kendall": "Kendall's τ", "spearman": "Spearman's ρ", "pearson": "Pearson's r"}
MOST_ACROSS = 4


def _statistic(table: pd.DataFrame) -> str:
    first = table.reindex(columns=["level", "coefficient"]).bfill().iloc[0]
    level = "system-level" if first["level"] == "system" else "mean per-topic"
    return f"{level} {SYMBOLS.get(first['coefficient'], SYMBOLS['kendall'])} with human scores"


@draws("table1_intervals")
def table1_intervals(table: pd.DataFrame) -> Figure:
    """Rows of corpus, method, tau, tau_low and tau_high; and kind, level and coefficient, if it has them."""
    table = table.astype({"method": str}).reset_index(drop=True)
    given = table.groupby("method", sort=False).first().get("kind", pd.Series()).dropna()
    kinds = {name: given.get(name, kind(name)) for name in table["method"]}
    labels = [name if each == METRIC else plots.label(name) for name, each in kinds.items()]
    labels = short_labels(labels)
    looks = [LOOKS.get(each, LOOKS["untrained"]) for each in kinds.values()]
    key = [Line2D([], [], linestyle="", label=k, **look) for k, look in LOOKS.items() if look in looks]
    if "uniform" in kinds:
        key.append(Line2D([], [], color=GREY, linestyle="--", linewidth=0.6, label="a uniform K"))

    corpora = table.groupby("corpus", sort=False)
    lines = -(-len(corpora) // MOST_ACROSS)
    across, keys_across = -(-len(corpora) // lines), 2 if len(corpora) == 1 else 5
    margins = 0.3 + 0.17 * -(-len(key) // keys_across)
    height = 0.6 + 0.15 * len(kinds) + margins / lines
    figure, axes = plots.panels(len(corpora), height, across, sharey=True)
    for ax, (corpus, rows) in zip(axes, corpora, strict=True):
        values = rows.set_index("method")[["tau", "tau_low", "tau_high"]].reindex(list(kinds))
        plots.intervals(ax, values.set_axis(labels), looks, values["tau"].dropna().get("uniform"))
        ax.set_title(textwrap.fill(str(corpus), 44 if across == 2 else 22))
    scales = "; each panel has its own scale" if len(corpora) > 1 else ""
    figure.supxlabel(_statistic(table) + scales)
    figure.legend(
        handles=key,
        loc="outside upper center",
        ncols=plots.columns(keys_across),
        handletextpad=0.2,
        columnspacing=1,
    )
    return figure

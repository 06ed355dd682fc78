"""An evaluation's intervals as a plot, in whatever matplotlib style the caller has set."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like
from matplotlib.typing import ColorType

from klearn_utils._support.errors import KLearnError, some
from klearn_utils._support.tables import printable
from klearn_utils.toolkit.evaluation.presentation import (
    Labels,
    Methods,
    method_labels,
    require_methods,
    short_labels,
)


def plot_intervals(
    table: pd.DataFrame,
    ax: Axes | None,
    methods: Methods,
    labels: Labels,
    colors: Mapping[str, ColorType] | None,
) -> Axes:
    """A row a method, top down: a dot at its correlation with people, on a line that spans its interval."""
    shown, colors = method_labels(table, methods, labels), colors or {}
    require_methods(table, colors, "colors")
    if unusable := [repr(color) for color in colors.values() if not is_color_like(color)]:
        raise KLearnError(f"matplotlib knows no colour {some(unusable)}.")
    if ax is None:
        _, ax = plt.subplots(layout="constrained")

    rows = table.set_index("method").loc[list(shown)]
    for place, (name, row) in enumerate(rows.iterrows()):
        color = colors.get(str(name), "C0")
        ax.plot([row["tau_low"], row["tau_high"]], [place, place], color=color, linestyle="-", marker="")
        ax.plot(row["tau"], place, color=color, marker="o")
    # A label that the caller chose is shown whole.
    short = dict(zip(shown, short_labels(list(shown.values())), strict=True))
    ticks = [printable(text if name in (labels or {}) else short[name]) for name, text in shown.items()]
    ax.set_yticks(range(len(ticks)), ticks, parse_math=False)
    ax.set_ylim(len(ticks) - 0.5, -0.5)
    ax.set_xlabel(f"{table['statistic'].iloc[0]} with human scores")
    return ax

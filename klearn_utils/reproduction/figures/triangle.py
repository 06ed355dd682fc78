"""Fig. 2: K, documents and their references on one map."""

import pandas as pd
from matplotlib.figure import Figure

from klearn_utils.reproduction.figures import parts
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, ORANGE

LOOKS = {"K": ("s", "#c0182c", 40), "document": ("o", BLUE, 26), "reference": ("x", ORANGE, 16)}


@draws("fig2")
def fig2(table: pd.DataFrame) -> Figure:
    """Columns panel, kind, topic, x, y, stress and corpus. A thin line joins each reference to its document."""
    maps = table.groupby("panel", sort=False)
    figure, axes = parts.panels(len(maps), 2.9)
    for ax, (title, points) in zip(axes, maps, strict=True):
        kinds = dict(list(points.groupby("kind")))
        joined = kinds["reference"].merge(kinds["document"], on="topic", suffixes=("", "_of_document"))
        ends = [joined[[axis, f"{axis}_of_document"]].T for axis in "xy"]
        ax.plot(*ends, color="#bbbbbb", linewidth=0.6, zorder=0)
        for kind, (marker, colour, size) in LOOKS.items():
            ax.scatter(kinds[kind]["x"], kinds[kind]["y"], size, colour, marker=marker, label=kind)
        ax.set_title(str(title).replace("|", "\u2009|\u2009"))
        ax.set(xlabel=f"stress {points['stress'].iloc[0]:.2f}", xmargin=0.08, ymargin=0.08)
        ax.set_aspect("equal", adjustable="datalim")
        parts.framed(ax)
    figure.suptitle(f"{table['topic'].max() + 1} topics of {table['corpus'].iloc[0]}", fontsize="medium")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=parts.columns(3))
    return figure

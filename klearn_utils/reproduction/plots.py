"""One style, and the figures of the paper. Nothing here estimates anything."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

COLUMN, PAGE = 3.2, 6.6  # inches
BLUE, ORANGE, GREEN, RED, PINK, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#777777"
# Each series differs in marker as well as colour, so that it survives printing in grey.
SERIES = [{"color": c, "marker": m} for c, m in zip((BLUE, RED, GREEN, PINK, "black"), "os^Dv", strict=True)]


def use_paper_style() -> None:
    sns.set_theme("paper", "ticks", [BLUE, RED, GREEN, PINK, "black"])
    sizes = dict.fromkeys(("font.size", "axes.labelsize", "axes.titlesize", "figure.labelsize"), 8.5)
    sizes |= dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 8)
    lines = dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6)
    style: dict[Any, Any] = {
        "font.family": ["STIXGeneral", "DejaVu Serif"],
        "pdf.fonttype": 42,
        "text.parse_math": False,  # a $ in a corpus's name is a dollar sign
        "figure.constrained_layout.use": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "lines.linewidth": 1,
        "lines.markersize": 3.5,
        "xtick.major.size": 2.5,
        "ytick.major.size": 2.5,
    }
    plt.style.use(style | sizes | lines)


def panels(count: int, height: float, across: int = 4, **options: Any) -> tuple[Figure, list[Axes]]:
    """`count` axes in rows of `across`, each row `height` inches; one column wide if there is only one."""
    rows = -(-count // across)
    size = (COLUMN if count == 1 else PAGE, height * rows)
    figure, axes = plt.subplots(rows, min(count, across), figsize=size, squeeze=False, **options)
    for spare in axes.flat[count:]:
        spare.remove()
    return figure, list(axes.flat[:count])


def intervals(
    ax: Axes, table: pd.DataFrame, looks: Sequence[Mapping[str, Any]], mark: float | None = None
) -> None:
    """A row for each (estimate, low, high), top down, with a dashed line at `mark`."""
    for row, ((estimate, low, high), look) in enumerate(zip(table.to_numpy(), looks, strict=True)):
        ax.plot([low, high], [row, row], color=look["color"])
        ax.plot(estimate, row, **look)
    if mark is not None:
        ax.axvline(mark, color=GREY, linestyle="--", linewidth=0.6, zorder=0)
    ax.set_yticks(range(len(table)), table.index)
    ax.set_ylim(len(table) - 0.4, -0.6)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.grid(axis="y", color="#eeeeee", linewidth=0.5)


def curve(ax: Axes, table: pd.DataFrame, label: str, look: Mapping[str, Any], nudge: float = 0.0) -> None:
    """A line through (estimate, low, high) rows against the index, with error bars."""
    estimate, low, high = table.to_numpy().T
    ax.plot(table.index + nudge, estimate, label=label, **look)
    ax.vlines(table.index + nudge, low, high, color=look["color"], linewidth=0.6)


def log_ticks(ax: Axes, values: Sequence[float]) -> None:
    ax.set_xscale("log")
    ax.set_xticks(values, [f"{value:g}" for value in values])
    ax.xaxis.set_minor_locator(NullLocator())


def _framed(ax: Axes) -> None:
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="#bbbbbb")


def fig1(ax: Axes, shares: pd.DataFrame) -> None:
    """Columns K, D and S over four units: K unobserved, above the observed D and S."""
    for name, (left, top) in {"K": (3.9, 7.1), "D": (1.7, 3.0), "S": (6.4, 3.0)}.items():
        rows = top - 0.6 * np.arange(len(shares))
        ax.barh(rows, 4.6 * shares[name], 0.45, left=left, color=["black", BLUE, ORANGE, GREEN])
        ax.text(left, top + 0.45, name, fontsize=10, fontstyle="italic")
        for row, unit in zip(rows, shares.index, strict=True):
            ax.text(left - 0.15, row, unit, ha="right", va="center", fontsize=8)
    for text, bottom, line in (("unobserved", 4.8, "--"), ("observed", 0.7, "-")):
        box = FancyBboxPatch(
            (0.2, bottom), 9.6, 3.5, "round,pad=0,rounding_size=0.2", fill=False, ls=line, ec=GREY
        )
        ax.add_patch(box)
        ax.text(9.6, bottom + 3.3, text, ha="right", va="top", color="#444444")
    for start, end in (((5.6, 5.0), (6.2, 3.8)), ((4.2, 2.1), (5.1, 2.1))):
        ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "black", "linewidth": 0.8})
    ax.set(xlim=(0, 10), ylim=(0.5, 8.5))
    ax.set_axis_off()


def fig2(ax: Axes, points: pd.DataFrame) -> None:
    """Rows of (kind, topic, x, y). A thin line joins each reference to its document."""
    kinds = dict(list(points.groupby("kind")))
    for reference in kinds["reference"].itertuples():
        document = kinds["document"].set_index("topic").loc[reference.topic]
        ax.plot(
            [document["x"], reference.x],
            [document["y"], reference.y],
            color="#bbbbbb",
            linewidth=0.6,
            zorder=0,
        )
    for kind, marker, colour in (("K", "s", "#c0182c"), ("document", "o", BLUE), ("reference", "x", ORANGE)):
        ax.scatter(kinds[kind]["x"], kinds[kind]["y"], 26, colour, marker=marker, label=kind, linewidths=1.2)
    ax.set_aspect("equal", adjustable="datalim")
    _framed(ax)


def label_points(ax: Axes, points: pd.DataFrame) -> None:
    """Write each (x, y) row's index at the nearest spot clear of the scattered discs and other labels."""
    canvas: Any = ax.figure
    canvas.draw_without_rendering()
    discs: Any = ax.collections[0]
    centres = ax.transData.transform(discs.get_offsets())
    radii = np.broadcast_to(np.sqrt(discs.get_sizes()) / 2 * canvas.dpi / 72, len(centres))
    taken = [Bbox([centre - radius, centre + radius]) for centre, radius in zip(centres, radii, strict=True)]
    labels: list[Bbox] = []
    places = ax.transData.transform(points.to_numpy())
    for row in np.argsort(np.linalg.norm(places - np.median(places, axis=0), axis=1)):  # the crowded first
        label = ax.text(0, 0, points.index[row], fontsize=7.5, ha="center", va="center", in_layout=False)
        half = np.divide(label.get_window_extent().size, 2) + np.array([1.5, 0.5])
        for gap, angle in product(range(3, 120, 2), np.linspace(0, 2 * np.pi, 24, endpoint=False)):
            centre = places[row] + (half + gap) * np.array([np.cos(angle), np.sin(angle)])
            box = Bbox([centre - half, centre + half])
            leader = np.linspace(places[row], np.clip(places[row], box.min, box.max), 12)
            clear = not box.count_overlaps(taken) and not any(
                other.count_contains(leader) for other in labels
            )
            if clear and ax.bbox.count_contains(box.corners()) == 4:
                break
        labels.append(box)
        taken += [box, *(Bbox([dot - 0.5, dot + 0.5]) for dot in leader)]
        label.set_position(tuple(ax.transData.inverted().transform(centre)))
        if gap > 9:
            line = ax.transData.inverted().transform(leader).T
            ax.plot(*line, color=GREY, linewidth=0.4, scalex=False, scaley=False)


def prior_map(ax: Axes, points: pd.DataFrame, grey: Sequence[str] = ()) -> None:
    """Discs at (x, y), growing from the lowest to the highest `tau` where there is one."""
    sizes = np.full(len(points), 30.0)
    if "tau" in points:
        sizes = 12 + 130 * ((points["tau"] - points["tau"].min()) / (np.ptp(points["tau"]) or 1)).to_numpy()
    colours = ["#c4c4c4" if name in grey else BLUE for name in points.index]
    ax.scatter(points["x"], points["y"], sizes, colours, alpha=0.75, edgecolors="white", linewidths=0.4)
    ax.margins(0.1)
    ax.set_aspect("equal", adjustable="datalim")
    _framed(ax)


def density_panels(grid: pd.DataFrame, title: str, across: int = 4) -> Figure:
    """Small multiples of `geometry.densities`, each scaled to its own extreme."""
    figure, axes = panels(grid.shape[1], 0.25 + 5.6 / across, across)
    levels = np.linspace(-1, 1, 10)
    for ax, (name, values) in zip(axes, grid.items(), strict=True):
        surface = (values / (values.abs().max() or 1)).unstack("x")
        ax.contourf(surface.columns, surface.index, surface, levels, cmap="PuOr")
        ax.contour(surface.columns, surface.index, surface, levels, colors="black", linewidths=0.3)
        ax.set_title(name)
        _framed(ax)
    figure.supxlabel(
        f"{title}\nSolid contours, purple: more known than under a uniform K. Dashed, orange: less."
    )
    return figure


def fig8(table: pd.DataFrame, title: str, named: Sequence[str]) -> Figure:
    """Columns word, K and IDF, commonest word first. The scatter plot labels the `named` words."""
    figure, axes = plt.subplot_mosaic("as;bs;cs", figsize=(PAGE, 2.9), width_ratios=[1.2, 1])
    values = 1000 * table[["K", "IDF"]].assign(difference=(table["K"] - table["IDF"]).abs())
    for key, (name, column), colour in zip("abc", values.items(), (BLUE, RED, GREY), strict=True):
        axes[key].stairs(column, fill=True, color=colour, linewidth=0)
        axes[key].set(xlim=(0, len(table)), ylabel=name)
        axes[key].tick_params(labelbottom=key == "c")
    axes["a"].set_title(f"(a) {title}, in thousandths")
    axes["c"].set_xlabel("words, by falling document frequency")
    axes["s"].scatter(values["IDF"], values["K"], 4, BLUE, alpha=0.4, linewidths=0)
    axes["s"].margins(y=0.12)  # room for labels under the lowest words
    correlation = table["K"].corr(table["IDF"], method="spearman")
    axes["s"].set(xlabel="renormalised IDF", ylabel="K", title=f"(b) Spearman's ρ = {correlation:.2f}")
    label_points(axes["s"], values.set_axis(table["word"]).loc[list(named), ["IDF", "K"]])
    return figure

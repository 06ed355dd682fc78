"""One style, and the parts that figures are drawn from. Nothing here estimates anything."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

from klearn_utils.toolkit.methods import registry as methods

COLUMN, PAGE, TALLEST = 3.2, 6.6, 12  # inches
# Places in the caller's colour cycle, named for what they are in ours and in matplotlib's.
BLUE, ORANGE, GREEN, RED, PINK = "C0", "C1", "C2", "C3", "C4"
GREY = "#777777"
# Each series differs in marker as well as colour, so that it survives printing in grey.
SERIES: list[dict[str, Any]] = [
    {"color": c, "marker": m} for c, m in zip((BLUE, RED, GREEN, PINK, "black"), "os^Dv", strict=True)
]
_WIDTH: ContextVar[float | None] = ContextVar("width", default=None)


def paper_settings(font: str | None = None) -> dict[Any, Any]:
    """Our look, as matplotlib's rcParams. Sizes are relative, so that `font.size` alone rescales all text."""
    import seaborn as sns  # slow, and not needed to draw in another style

    titles = ("axes.titlesize", "figure.titlesize", "figure.labelsize")
    return {
        "font.family": [font or "STIXGeneral", "DejaVu Serif"],
        "font.size": 8.5,  # so that "small" is over 7 points
        **dict.fromkeys(titles, "medium"),
        **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2.5),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        "axes.prop_cycle": plt.cycler(color=sns.color_palette("colorblind").as_hex()),
        "axes.axisbelow": True,
        "lines.linewidth": 1,
        "lines.markersize": 3.5,
        "patch.linewidth": 0.8,
        "pdf.fonttype": 42,
        "savefig.dpi": 200,
        "svg.hashsalt": "klearn",
    }


@contextmanager
def paper_style(width: float | None = None, font: str | None = None) -> Iterator[None]:
    """Our look, for the figures made within the block. Without a `width`, in inches, each has its own."""
    before = _WIDTH.set(width)
    try:
        with plt.style.context(paper_settings(font)):
            yield
    finally:
        _WIDTH.reset(before)


def label(method: str) -> str:
    """A method's name for a figure, where the bar in MS|D needs air if it is not to read as an I."""
    return methods.label(method).replace("|", "\u2009|\u2009")


def canvas(width: float, height: float) -> Figure:
    """An empty figure, in inches. A wider chosen width keeps its shape; a narrower one keeps its height."""
    chosen = _WIDTH.get() or width
    return plt.figure(figsize=(chosen, height * max(1, chosen / width)), layout="constrained")


def columns(across: int) -> int:
    """How many panels or legend entries fit side by side, if `across` do on a whole page."""
    return max(1, min(across, round(across * (_WIDTH.get() or PAGE) / PAGE - 0.1)))


def panels(count: int, height: float, across: int = 4, **options: Any) -> tuple[Figure, list[Axes]]:
    """`count` axes in rows of `across`, each row `height` inches; one column wide if there is only one."""
    if "width_ratios" not in options:
        across = min(across, max(columns(min(count, across)), math.ceil(count * height / TALLEST)))
    rows = math.ceil(count / across)
    figure = canvas(COLUMN if count == 1 else PAGE, height * rows)
    axes = figure.subplots(rows, min(count, across), squeeze=False, **options)
    for spare in axes.flat[count:]:
        spare.remove()
    return figure, list(axes.flat[:count])


def wrap_labels(figure: Figure) -> None:
    """Break titles and axis labels that run off the figure or into another, as a long corpus name would."""
    texts = [*figure.texts, *(text for ax in figure.axes for text in _labels(ax))]
    whole = {text: text.get_text().splitlines() for text in texts if text.get_text()}
    for _ in range(8):
        figure.draw_without_rendering()
        boxes = {text: text.get_window_extent().padded(-0.5) for text in whole}
        too_long = [
            text
            for text, box in boxes.items()
            if figure.bbox.count_contains(box.corners()) < 4 or box.count_overlaps(list(boxes.values())) > 1
        ]
        before = [text.get_text() for text in too_long]
        for text in too_long:
            letters = max(12, int(0.8 * max(map(len, text.get_text().splitlines()))))
            text.set_text("\n".join(textwrap.fill(line, letters) for line in whole[text]))
        if before == [text.get_text() for text in too_long]:
            return


def _labels(ax: Axes) -> list[Text]:
    titles = [ax.title, ax._left_title]  # type: ignore[attr-defined]
    return [*titles, ax.xaxis.label, ax.yaxis.label] if ax.axison else titles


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


def curve(ax: Axes, table: pd.DataFrame, name: str, look: Mapping[str, Any], nudge: float = 0.0) -> None:
    """A line through (estimate, low, high) rows against the index, with error bars."""
    estimate, low, high = table.to_numpy().T
    ax.plot(table.index + nudge, estimate, label=name, **look)
    ax.vlines(table.index + nudge, low, high, color=look["color"], linewidth=0.6)


def log_ticks(ax: Axes, values: Sequence[float]) -> None:
    ax.set_xscale("log")
    ax.set_xticks(values, [f"{value:g}" for value in values])
    ax.xaxis.set_minor_locator(NullLocator())


def framed(ax: Axes) -> None:
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="#bbbbbb")


def label_points(ax: Axes, points: pd.DataFrame) -> None:
    """Write each (x, y) row's index at the nearest spot clear of the scattered discs and other labels."""
    figure: Any = ax.figure
    figure.draw_without_rendering()
    discs: Any = ax.collections[0]
    centres = ax.transData.transform(discs.get_offsets())
    radii = np.broadcast_to(np.sqrt(discs.get_sizes()) / 2 * figure.dpi / 72, len(centres))
    taken = [Bbox([centre - radius, centre + radius]) for centre, radius in zip(centres, radii, strict=True)]
    written: list[Bbox] = []
    places = ax.transData.transform(points.to_numpy())
    for row in np.argsort(np.linalg.norm(places - np.median(places, axis=0), axis=1)):  # the crowded first
        text = ax.text(0, 0, points.index[row], fontsize="small", ha="center", va="center", in_layout=False)
        half = np.divide(text.get_window_extent().size, 2) + np.array([3, 1])
        in_the_way = [box for box in (*taken, *written) if not box.padded(1).contains(*places[row])]
        for gap, angle in product(range(2, 120, 2), np.linspace(0, 2 * np.pi, 36, endpoint=False)):
            centre = places[row] + (half + gap) * np.array([np.cos(angle), np.sin(angle)])
            box = Bbox([centre - half, centre + half])
            leader = np.linspace(places[row], np.clip(places[row], box.min, box.max), 24)
            if ax.bbox.count_contains(box.corners()) < 4 or box.count_overlaps([*taken, *written]):
                continue
            # In a crowd no line can miss every disc, so further out it need only miss the labels.
            if not any(other.count_contains(leader) for other in (in_the_way if gap < 30 else written)):
                break
        written.append(box)
        taken += [Bbox([dot - 0.5, dot + 0.5]) for dot in leader]
        text.set_position(tuple(ax.transData.inverted().transform(centre)))
        # A line is drawn, from the disc's rim, only if the label is far off or as near to another disc.
        own = np.argmin(np.linalg.norm(centres - places[row], axis=1))
        gaps = np.linalg.norm(centres - np.clip(centres, box.min, box.max), axis=1) - radii
        if gaps[own] > 6 or (gaps < gaps[own] + 3).sum() > 1:
            outside = leader[np.linalg.norm(leader - places[row], axis=1) >= radii[own]]
            line = ax.transData.inverted().transform(outside).T
            ax.plot(*line, color=GREY, linewidth=0.4, scalex=False, scaley=False)

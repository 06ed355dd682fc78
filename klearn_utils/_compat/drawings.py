"""Release 1.0's figures, which take live objects where today's take one saved table."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch
from matplotlib.ticker import MaxNLocator

from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.figures.parts import BLUE, COLUMN, GREEN, GREY, ORANGE, PAGE, RED, SERIES
from klearn_utils.toolkit.methods.registry import BASELINES, METHODS

KINDS: dict[str, dict[str, Any]] = {
    "baseline": {"color": GREY, "marker": "o"},
    "learned from references": {"color": BLUE, "marker": "D"},
    "learned from scores": {"color": RED, "marker": "s"},
    "training fit": {"color": RED, "marker": "s", "markerfacecolor": "white"},
}


def use_paper_style() -> None:
    """For every figure made from now on."""
    plt.style.use(plots.paper_settings() | {"figure.constrained_layout.use": True, "text.parse_math": False})


def _look(name: str) -> dict[str, Any]:
    if name in BASELINES or name not in METHODS or not METHODS[name].learns_from:
        return KINDS["baseline"]
    method = METHODS[name]
    return KINDS["training fit" if method.sees_test_topics else f"learned from {method.learns_from}"]


def table1(taus: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each table of (tau, low, high) by method."""
    figure, axes = plots.panels(len(taus), 2.9, across=5, sharey=True)
    for ax, (name, rows) in zip(axes, taus.items(), strict=True):
        plots.intervals(
            ax, rows.rename(plots.label), list(map(_look, rows.index)), rows.loc["uniform", "tau"]
        )
        ax.set_title(name)
    figure.supxlabel("mean per-topic Kendall's τ with human scores; each panel has its own scale")
    key = [Line2D([], [], linestyle="", label=kind, **look) for kind, look in KINDS.items()]
    key.append(Line2D([], [], color=GREY, linestyle="--", linewidth=0.6, label="a uniform K"))
    figure.legend(handles=key, loc="outside upper center", ncols=5, handletextpad=0.2, columnspacing=1.2)
    return figure


def choices(table: pd.DataFrame, uniform: Mapping[str, float]) -> Figure:
    """Rows of (corpus, choice, value, method, tau), with a dashed line at each corpus's `uniform`."""
    cells, across = table.groupby(["corpus", "choice"], sort=False), table["choice"].nunique()
    figure, axes = plots.panels(len(cells), 1.15 + 0.6 / len(uniform), across, sharey="row")
    for ax, ((name, choice), cell) in zip(axes, cells, strict=True):
        for method, line in cell.groupby("method", sort=False):
            ax.plot(line["value"], line["tau"], label=plots.label(method), **_look(method))
        ax.axhline(uniform[name], color=GREY, linestyle="--", linewidth=0.6)
        ax.set(xlabel=plots.label(choice), ylabel=f"τ on {name}", xmargin=0.15)
        ax.label_outer()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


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
    plots.framed(ax)


def fig3(maps: Mapping[str, pd.DataFrame], news: Sequence[str]) -> Figure:
    """A panel for each table of (x, y, stress). With a column `tau`, a disc grows with it."""
    figure, axes = plots.panels(len(maps), 3.3)
    for ax, (title, points) in zip(axes, maps.items(), strict=True):
        sizes, reach = np.full(len(points), 22.0), ""
        if "tau" in points:
            sizes = 12 + 130 * (points["tau"] - points["tau"].min()) / (np.ptp(points["tau"]) or 1)
            reach = f"discs grow with τ, from {points['tau'].min():.3f} to {points['tau'].max():.3f}; "
        colours = ["#b8b8b8" if name in news else BLUE for name in points.index]
        ax.scatter(points["x"], points["y"], sizes, colours, alpha=0.75, edgecolors="white", linewidths=0.4)
        ax.margins(0.1)
        ax.set_aspect("equal", adjustable="datalim")
        ax.set(title=title, xlabel=f"{reach}stress {points['stress'].iloc[0]:.2f}")
        plots.framed(ax)
    figure.supxlabel("Each disc is a K; similar ones lie close." + (" Grey: news." if news else ""))
    for ax, points in zip(axes, maps.values(), strict=True):
        plots.label_points(ax, points[["x", "y"]])
    return figure


def by_number_averaged(ax: Axes, curves: Mapping[str, pd.DataFrame]) -> None:
    """A curve for each family of priors, nudged apart so that none hides another."""
    for place, ((family, table), look) in enumerate(zip(curves.items(), SERIES, strict=False)):
        plots.curve(ax, table, family, look, nudge=0.28 * (place - (len(curves) - 1) / 2))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlim(left=0.3)


def fig4(
    taus: Mapping[str, pd.DataFrame], divergences: Mapping[str, pd.DataFrame], optimal: Mapping[str, float]
) -> Figure:
    """Above, tau, on an axis broken to show each corpus's `optimal`. Below, divergences against a uniform K's."""
    figure, (top, upper, lower) = plt.subplots(
        3, figsize=(COLUMN, 5.2), sharex=True, height_ratios=[1, 3, 2.6]
    )
    for name, tau in optimal.items():
        top.axhline(tau, color="black", linestyle=":", linewidth=0.7)
        where: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
        top.annotate(f"optimal on {name}", (1, tau), (0, 2), ha="right", fontsize=7, **where)
    top.set(title="(a) Agreement with people", ymargin=0.6)
    top.spines["bottom"].set_visible(False)
    top.tick_params(bottom=False)
    for ax, end in ((top, 0), (upper, 1)):
        ax.plot(
            0, end, marker=[(-1, -0.5), (1, 0.5)], ms=7, mew=0.6, c="k", transform=ax.transAxes, clip_on=False
        )

    by_number_averaged(upper, taus)
    for table, look in zip(taus.values(), SERIES, strict=False):
        upper.axhline(table.loc[1, "estimate"], color=look["color"], linestyle="--", linewidth=0.6, zorder=0)
    upper.set(ylabel="held-out Kendall's τ")
    by_number_averaged(lower, divergences)
    flat = lower.axhline(1, color=GREY, linestyle="-.", linewidth=0.6, zorder=0, label="a uniform K")
    lower.set(
        title="(b) Divergence from the optimal K", ylabel="KL (a uniform K = 1)", xlabel="priors averaged"
    )
    lower.set_ylim(bottom=0)
    alone = Line2D([], [], color=GREY, linestyle="--", linewidth=0.6, label="no averaging")
    key = [*upper.get_legend_handles_labels()[0], alone, flat]
    figure.legend(handles=key, loc="outside lower center", ncols=2, fontsize=7, columnspacing=0.8)
    return figure


def density_panels(grid: pd.DataFrame, title: str, corners: str, across: int = 4) -> Figure:
    """Small multiples of `geometry.densities`, each scaled to its own extreme."""
    rows = -(-grid.shape[1] // across)
    figure, axes = plots.panels(grid.shape[1], 0.2 + 5.6 / across + 0.65 / rows, across)
    figure.set_figwidth(PAGE)
    levels = np.linspace(-1, 1, 10)
    for ax, (name, values) in zip(axes, grid.items(), strict=True):
        surface = (values / (values.abs().max() or 1)).unstack("x")
        ax.contourf(surface.columns, surface.index, surface, levels, cmap="PuOr")
        ax.contour(surface.columns, surface.index, surface, levels, colors="black", linewidths=0.3)
        ax.set_title(name)
        plots.framed(ax)
    key = "Solid contours, purple: more known than under a uniform K. Dashed, orange: less."
    figure.supxlabel(f"{title}\n{corners}\n{key}", fontsize=8)
    return figure


def fig8(table: pd.DataFrame, title: str, named: Sequence[str]) -> Figure:
    """Columns word, K and IDF, commonest word first. The scatter plot labels the `named` words."""
    figure, axes = plt.subplot_mosaic("as;bs;cs", figsize=(PAGE, 3.1), width_ratios=[1.2, 1])
    values = 1000 * table[["K", "IDF"]].assign(difference=(table["K"] - table["IDF"]).abs())
    names = {"K": "learned K", "IDF": "K from IDF", "difference": "difference"}
    for key, (name, column), colour in zip("abc", values.items(), (BLUE, RED, GREY), strict=True):
        axes[key].stairs(column, fill=True, color=colour, linewidth=0)
        axes[key].set(xlim=(0, len(table)), ylabel=names[name])
        axes[key].tick_params(labelbottom=key == "c")
    axes["a"].set_title(f"(a) {title}")
    axes["c"].set_xlabel("words, by falling document frequency")
    axes["s"].scatter(values["IDF"], values["K"], 4, BLUE, alpha=0.4, linewidths=0)
    axes["s"].margins(y=0.14)  # room for labels under the lowest words
    correlation = table["K"].corr(table["IDF"], method="spearman")
    axes["s"].set(xlabel=names["IDF"], ylabel=names["K"], title=f"(b) Spearman's ρ = {correlation:.2f}")
    figure.supxlabel("Weights are in thousandths.", fontsize=8)
    plots.label_points(axes["s"], values.set_axis(table["word"]).loc[list(named), ["IDF", "K"]])
    return figure


def importance_and_references(words: pd.DataFrame, title: str) -> Figure:
    """Columns word, D/K and references."""
    figure, ax = plt.subplots(figsize=(PAGE, 2.5))
    ax.bar(words["word"], words["D/K"], color="#9ecae1", label="D/K")
    ax.plot(words["word"], words["references"], "ko", label="mean of the references", clip_on=False, zorder=3)
    ax.set(ylabel="share", xmargin=0.01, title=title)
    ax.tick_params(axis="x", rotation=90)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def updates(days: pd.DataFrame) -> Figure:
    """Columns event, day, potential, and the repeated share of the `generic` and the `update` summary."""
    figure, (left, right) = plots.panels(2, 2.3)
    for nudge, kind, look in zip((0, 1.5), ("generic", "update"), SERIES, strict=False):
        left.plot(days["day"] + nudge, days[kind], linestyle="", alpha=0.7, label=f"{kind} summary", **look)
    for _, event in days.groupby("event"):
        right.plot(event["day"], event["potential"], color=GREY, marker=".", linewidth=0.6)
    left.set(xlabel="days already read", ylabel="share of words used before", title="Summaries of timelines")
    right.set(
        xlabel="days already read", ylabel="CE(D, K) in nats", title="Potential information, a line an event"
    )
    left.legend(loc="lower right")
    return figure

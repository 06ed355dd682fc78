"""Figs. 3 to 7: the priors of many annotators and domains. Titles stand once, in a table's first rows."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, COLUMN, GREEN, GREY, PAGE, RED

DISCS = {
    "annotator": (BLUE, BLUE),
    "random group": ("none", "black"),
    "news domain": ("#bbbbbb", GREY),
    "domain": (RED, RED),
}
CURVES = {
    "annotators": {"color": BLUE, "marker": "o"},
    "random groups": {"color": GREY, "marker": "o", "markerfacecolor": "white", "linestyle": ":"},
    "all domains": {"color": RED, "marker": "s"},
    "non-news domains": {"color": GREEN, "marker": "^"},
}
SHADES = LinearSegmentedColormap.from_list("known", ["white", "#9ecae1", "#0072B2"])
MOST_LABELS = 20
BANDWIDTH = 0.3  # in standard deviations of the plane
LINE = 0.13  # the height of a line of text in a density panel, as a share of the panel's


@draws("fig3")
def fig3(table: pd.DataFrame) -> Figure:
    """Rows of (panel, kind, prior, x, y, tau, stress). The row of kind `uniform` is drawn as a cross."""
    each = table.groupby("panel", sort=False)
    figure, axes = plots.panels(len(each), 3.4)
    ends = table["tau"].agg(["min", "max"]).to_numpy()

    def area(tau: pd.Series | float) -> np.ndarray:
        return np.asarray(np.interp(tau, ends, [14, 130]))

    for ax, (title, points) in zip(axes, each, strict=True):
        faces, edges = zip(*(DISCS.get(kind, ("none", "none")) for kind in points["kind"]), strict=True)
        sizes = np.nan_to_num(area(points["tau"]), nan=60)  # an unseen disc keeps labels off the cross
        ax.scatter(points["x"], points["y"], sizes, faces, edgecolors=edges, linewidths=0.6)
        ax.plot(*points.loc[points["kind"] == "uniform", ["x", "y"]].iloc[0], "k+", markersize=7)
        ax.margins(0.12)
        ax.set_aspect("equal", adjustable="datalim")
        ax.set(title=title, xlabel=f"stress {points['stress'].iloc[0]:.2f}")
        plots.framed(ax)
    kinds = {kind: colours for kind, colours in DISCS.items() if kind in set(table["kind"])}
    key = [_symbol(kind, "o", 6, *colours) for kind, colours in kinds.items()]
    key += [_symbol("uniform K", "+", 8, "black", "black")]
    key += [_symbol(f"τ = {tau:.3f}", "o", float(area(tau)) ** 0.5, "black", "black") for tau in ends]
    across = plots.columns(len(key)) if len(each) > 1 else 3
    figure.legend(handles=key, loc="outside lower center", ncols=across, handletextpad=0.1, columnspacing=0.8)
    figure.suptitle(table["title"].iloc[0], fontsize=8.5)
    for ax, (_, points) in zip(axes, each, strict=True):
        named = points[~points["kind"].isin(["uniform", "random group"])]
        if len(points) <= MOST_LABELS:
            plots.label_points(ax, named.set_index("prior")[["x", "y"]])
    return figure


def _symbol(name: str, marker: str, size: float, face: str, edge: str) -> Line2D:
    return Line2D([], [], linestyle="", label=name, marker=marker, ms=size, mfc=face, mec=edge, mew=0.8)


@draws("fig4")
def fig4(table: pd.DataFrame) -> Figure:
    """Rows of (measure, family, averaged, estimate, low, high), with the `uniform` and `optimal` K as families."""
    figure = plots.canvas(COLUMN, 4.9)
    upper, lower = figure.subplots(2, sharex=True)
    for ax, (_, rows) in zip((upper, lower), table.groupby("measure", sort=False), strict=True):
        for place, (family, look) in enumerate(CURVES.items()):
            if len(own := rows[rows["family"] == family]):
                beside = own["averaged"] * 1.045 ** (place - 1.5)  # so that no bar hides another
                plots.curve(ax, own.set_index(beside)[["estimate", "low", "high"]], family, look)
        level = rows.loc[rows["family"] == "uniform", "estimate"].item()
        ax.axhline(level, color="black", linestyle="--", linewidth=0.6, zorder=0, label="uniform K")
    best = table.loc[table["family"] == "optimal", "estimate"].iloc[0]
    upper.set(title="(a) Agreement with people", ylabel="held-out Kendall's τ")
    upper.margins(y=0.15)
    upper.text(
        0.02, 0.99, f"optimal K, a training fit: {best:.2f}", transform=upper.transAxes, va="top", size=7.5
    )
    lower.set(title="(b) Divergence from the optimal K", ylabel="KL, as a share of a uniform K's")
    lower.set(xlabel="priors averaged (1 is no averaging)", ylim=(0, 1.1 * lower.dataLim.ymax))
    sizes = table["averaged"].dropna().unique()
    plots.log_ticks(lower, [size for size in sizes if np.log2(size).is_integer() or size == sizes.max() < 8])
    figure.legend(*upper.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle(table["title"].iloc[0], fontsize=8.5)
    return figure


@draws("fig5", "fig6", "fig7")
def densities(table: pd.DataFrame) -> Figure:
    """Rows of (panel, word, x, y, excess): each prior's best-known words, the best known first."""
    each = table.groupby("panel", sort=False)
    across = plots.columns(5 if len(each) % 5 == 0 else min(len(each), 4))
    rows = -(-len(each) // across)
    figure = plots.canvas(PAGE, 0.9 + rows * 1.35)
    grid = [np.linspace(table[name].min() - 0.5, table[name].max() + 0.5, 60) for name in "xy"]
    for place, (title, words) in enumerate(each, 1):
        ax = figure.add_subplot(rows, across, place)
        ax.set_title(str(title), size=8, pad=3, linespacing=1)
        along, up = (
            np.exp(-(np.subtract.outer(line, words[name].to_numpy()) ** 2) / (2 * BANDWIDTH**2))
            for line, name in zip(grid, "xy", strict=True)
        )
        density = up * words["excess"].to_numpy() @ along.T
        ax.contourf(*grid, density / (density.max() or 1), np.linspace(0, 1, 11), cmap=SHADES)
        _write_words(ax, words.head(3))
        plots.framed(ax)
    figure.suptitle(table["title"].iloc[0], fontsize=9)
    key = "Each panel shades where a K's best-known words lie, on its own scale, and names its top three.\n"
    key += f"All share one map of word vectors ({table['vectors'].iloc[0]})."
    figure.supxlabel(key, fontsize=8)
    return figure


def _write_words(ax: Axes, words: pd.DataFrame) -> None:
    """Each word at its place, moved up or down as far as keeps it on a line of its own."""
    words = words.sort_values("y")
    x, y = ax.transLimits.transform(words[["x", "y"]].to_numpy()).T
    steps = LINE * np.arange(len(words))
    lines = np.maximum.accumulate(y - steps) + steps
    lines = np.clip(lines - (lines - y).mean(), steps + LINE / 2, 1 - steps[::-1] - LINE / 2)
    halo = [withStroke(linewidth=1.8, foreground="white")]
    for word, across, up in zip(words["word"], x, lines, strict=True):
        side = "left" if across < 0.25 else "right" if across > 0.75 else "center"
        text = ax.text(across, up, word, transform=ax.transAxes, ha=side, va="center", fontsize=8)
        text.set(path_effects=halo, in_layout=False)

"""Figs. 3 to 7: the priors of many annotators and domains. Titles stand once, in a table's first rows."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from scipy.spatial.distance import cdist

from klearn_utils.reproduction.figures import parts as plots
from klearn_utils.reproduction.figures.catalog import draws
from klearn_utils.reproduction.figures.parts import BLUE, COLUMN, GREEN, GREY, PAGE, RED

DISCS = {
    "annotator": (BLUE, BLUE),
    "random group": ("none", "black"),
    "news domain": ("#bbbbbb", GREY),
    "domain": (RED, RED),
}
COLOURS = {"annotators": BLUE, "all domains": RED, "non-news domains": GREEN, "random groups": GREY}
MARKERS = dict(zip(COLOURS, "os^D", strict=True))
MOST_LABELS = 20
REACH = 0.35  # of a word's hill, in standard deviations of the plane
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
        sizes = np.nan_to_num(area(points["tau"]), nan=45)  # an unseen disc keeps labels off the cross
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
    figure.suptitle(table["title"].iloc[0])
    for ax, (_, points) in zip(axes, each, strict=True):
        named = points[~points["kind"].isin(["uniform", "random group"])]
        if len(points) <= MOST_LABELS:
            plots.label_points(ax, named.set_index("prior")[["x", "y"]])
    return figure


def _symbol(name: str, marker: str, size: float, face: str, edge: str) -> Line2D:
    return Line2D([], [], linestyle="", label=name, marker=marker, ms=size, mfc=face, mec=edge, mew=0.8)


@draws("fig4")
def fig4(table: pd.DataFrame) -> Figure:
    """Rows of (priors, measure, family, weights, averaged, estimate, low, high). `uniform` is a level."""
    table = pd.DataFrame({"priors": "", "weights": "learned"}, table.index).assign(**table)
    sides = table.groupby("priors", sort=False)
    figure = plots.canvas(COLUMN if len(sides) == 1 else PAGE, 4.8)
    upper, lower = figure.subplots(2, len(sides), sharex=True, squeeze=False)
    for above, below, (name, rows) in zip(upper, lower, sides, strict=True):
        _curves(above, rows[rows["measure"] == "tau"])
        _curves(below, rows[rows["measure"] == "kl"])
        above.sharey(upper[0])
        above.set(title=f"{name}\n(a) Agreement with people".strip(), ylabel="Kendall's τ")
        below.set(title="(b) Divergence from the optimal K", ylabel="KL", xlabel="priors averaged")
        below.set_ylim(bottom=-0.04 * below.dataLim.ymax)
    upper[0].update_datalim([(1, tau) for tau in table.query("measure == 'tau'")["low"].dropna()])
    upper[0].autoscale()
    plots.log_ticks(
        lower[0], [size for size in (1, 2, 4, 8, 16, 32, 64) if size <= table["averaged"].max() + 1]
    )
    key = [
        Line2D([], [], label=f, color=COLOURS[f], marker=MARKERS[f])
        for f in COLOURS
        if f in {*table["family"]}
    ]
    if "erased" in {*table["weights"]}:
        key.append(Line2D([], [], label="weights erased", color=GREY, linestyle=":", marker="o", mfc="white"))
    key.append(Line2D([], [], label="a uniform K", color="black", linestyle="--", linewidth=0.6))
    figure.legend(handles=key, loc="outside lower center", ncols=plots.columns(5) if len(sides) > 1 else 2)
    figure.suptitle(table["title"].iloc[0])
    return figure


def _curves(ax: Axes, rows: pd.DataFrame) -> None:
    for level in rows.loc[rows["family"] == "uniform", "estimate"]:
        ax.axhline(level, color="black", linestyle="--", linewidth=0.6, zorder=0)
    # The median of an estimate and its two ends is the estimate, and their whole range is its bar.
    points = rows[rows["family"].isin(COLOURS)].melt(
        ["family", "weights", "averaged"], ["estimate", "low", "high"]
    )
    points["averaged"] *= 1.05 ** (pd.factorize(points["family"])[0] - 1)  # so that no bar hides another
    for weights, own in points.groupby("weights"):
        erased = {"linestyle": ":", "markerfacecolor": "none", "markersize": 7, "errorbar": None}
        look = erased if weights == "erased" else {"errorbar": ("pi", 100), "err_style": "bars"}
        sns.lineplot(
            own,
            x="averaged",
            y="value",
            hue="family",
            style="family",
            palette=COLOURS,
            markers=MARKERS,
            dashes=False,
            markeredgecolor=None,
            estimator="median",
            legend=False,
            ax=ax,
            **look,
        )


@draws("fig5", "fig6", "fig7")
def densities(table: pd.DataFrame) -> Figure:
    """Rows of (panel, word, x, y, excess): each prior's best-known words, the best known first."""
    each = table.groupby("panel", sort=False)
    across = plots.columns(5 if len(each) % 5 == 0 else min(len(each), 4))
    rows = -(-len(each) // across)
    figure = plots.canvas(PAGE, 0.9 + rows * 1.35)
    limits = {f"{axis}lim": (table[axis].min() - 0.5, table[axis].max() + 0.5) for axis in "xy"}
    shading = {"fill": True, "levels": 8, "cmap": "Blues", "bw_method": REACH, "gridsize": 60}
    for place, (title, words) in enumerate(each, 1):
        ax = figure.add_subplot(rows, across, place)
        sns.kdeplot(words, x="x", y="y", weights="excess", ax=ax, warn_singular=False, **shading)
        ax.set(xlabel="", ylabel="", title=str(title), **limits)
        plots.framed(ax)
        _write_words(ax, _at_peaks(words))
    shades = [shade for ax in figure.axes for shade in ax.collections]
    for shade in shades:
        shade.set_clim(0, max(other.get_clim()[1] for other in shades))
    figure.suptitle(table["title"].iloc[0])
    key = "Shade is the density of a K's best-known words, on one scale. The darkest places are named.\n"
    figure.supxlabel(f"{key}All panels share one map of word vectors ({table['vectors'].iloc[0]}).")
    return figure


def _at_peaks(words: pd.DataFrame, peaks: int = 3) -> pd.DataFrame:
    """The best-known word of all, and the best known around each of the densest places."""
    distance = cdist(words[["x", "y"]], words[["x", "y"]])
    height = np.exp(-(distance**2) / (2 * REACH**2)) @ words["excess"].to_numpy()
    chosen = {0}
    for _ in range(peaks):
        around = distance[height.argmax()]
        if height.max() > 0:
            chosen.add(int(np.argmax(around <= REACH)))
        height[around <= 2 * REACH] = 0
    return words.iloc[sorted(chosen)]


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
        text = ax.text(across, up, word, transform=ax.transAxes, ha=side, va="center", fontsize="small")
        text.set(path_effects=halo, in_layout=False)

"""Kendall's tau-b, Spearman's rho and Pearson's r, in many groups at once."""

from collections.abc import Callable

import numpy as np
from scipy import stats

from klearn_utils.core.evaluation.statistics import pearson, spearman

COEFFICIENTS = {"kendall": "Kendall tau-b", "spearman": "Spearman rho", "pearson": "Pearson r"}
DECIMALS = 10  # computed scores that differ only by rounding error are ties
WIDEST = 300  # in a larger group, sorting is quicker than looking at every pair
CELLS = 4_000_000  # pairs in memory at a time


def kendall(x: np.ndarray, y: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
    """Tau-b of each row of `x` with that of `y`, over all pairs or those that a square mask marks."""
    if x.shape[1] > WIDEST and among is None:
        return np.array([stats.kendalltau(*row).statistic for row in zip(x, y, strict=True)])

    def pairs(values: np.ndarray, order: np.ufunc) -> np.ndarray:
        marked = order(values[:, :, None], values[:, None, :])
        return np.packbits((marked if among is None else marked & among).reshape(len(values), -1), axis=1)

    def number(bits: np.ndarray) -> np.ndarray:
        return np.bitwise_count(bits).sum(axis=1, dtype=float)

    x_above, y_above, y_below = pairs(x, np.greater), pairs(y, np.greater), pairs(y, np.less)
    concordant, discordant = number(x_above & y_above), number(x_above & y_below)
    untied = number(x_above), number(y_above)
    return np.where(untied[1] > 0, concordant - discordant, np.nan) / np.sqrt(untied[0] * untied[1]).clip(1)


_BY_ROW: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "kendall": kendall,
    "spearman": spearman,
    "pearson": pearson,
}


def bounded(scores: np.ndarray) -> np.ndarray:
    """For a mean or Pearson's r, an infinite score counts as the most extreme of the others."""
    finite = scores[np.isfinite(scores)]
    return scores.clip(*((finite.min(), finite.max()) if len(finite) else (0, 0)))


def correlations(
    scores: np.ndarray, human: np.ndarray, group: np.ndarray, groups: int, coefficient: str = "kendall"
) -> np.ndarray:
    """The coefficient in each group: NaN where people gave all one score, and 0 where only the method did.

    A text that lacks either score is left out.
    """
    if coefficient == "pearson":
        scores = bounded(scores)
    kept = np.flatnonzero(np.isfinite(human) & ~np.isnan(scores))
    kept = kept[np.argsort(group[kept], kind="stable")]
    sizes = np.bincount(group[kept], minlength=groups)
    starts, result = sizes.cumsum() - sizes, np.full(groups, np.nan)
    for size in np.unique(sizes[sizes > 1]):  # groups of one size stack into a matrix
        alike, step = np.flatnonzero(sizes == size), CELLS // size**2 + 1
        for chosen in np.split(alike, range(step, len(alike), step)):
            rows = kept[starts[chosen, None] + np.arange(size)]
            x, y = scores[rows], human[rows]
            ranked, varied = ((each != each[:, :1]).any(axis=1) for each in (y, x))
            result[chosen[ranked]] = 0
            if (both := ranked & varied).any():
                result[chosen[both]] = _BY_ROW[coefficient](x[both], y[both])
    return result

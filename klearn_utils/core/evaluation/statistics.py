"""Intervals and tests over topics."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

RESAMPLES = 2_000


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:z.3f} [{self.low:z.3f}, {self.high:z.3f}]"

    def in_words(
        self, above: str = "beats", below: str = "trails", otherwise: str = "cannot be told from"
    ) -> str:
        """The words for a difference whose interval lies above 0, below 0, or neither."""
        if self.low > 0:
            return above
        return below if self.high < 0 else otherwise


def _by_group(values: ArrayLike, groups: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the number of each group's values that are not NaN. By default each is a group."""
    sample = np.asarray(values, dtype=float)
    present = ~np.isnan(sample)
    group = np.arange(present.sum()) if groups is None else pd.factorize(np.asarray(groups)[present])[0]
    return np.bincount(group, sample[present]), np.bincount(group)


def mean_interval(values: ArrayLike, seed: int = 0, groups: ArrayLike | None = None) -> Estimate:
    """The mean of the values that are not NaN, resampling whole `groups`. Fewer than two give no interval."""

    def mean(sums: np.ndarray, sizes: np.ndarray, axis: int = -1) -> np.ndarray:
        return sums.sum(axis) / sizes.sum(axis)

    sums, sizes = _by_group(values, groups)
    if len(sums) < 2:
        return Estimate(float(mean(sums, sizes)) if len(sums) else np.nan, np.nan, np.nan)
    result = stats.bootstrap(
        (sums, sizes), mean, paired=True, n_resamples=RESAMPLES, batch=200, method="percentile", rng=seed
    )
    return Estimate(float(mean(sums, sizes)), *map(float, result.confidence_interval))


def interval_table(per_topic: pd.DataFrame, seed: int = 0, groups: ArrayLike | None = None) -> pd.DataFrame:
    """A row for each column: its `mean_interval`, as `estimate`, `low` and `high`."""
    rows = [mean_interval(column, seed, groups) for _, column in per_topic.items()]
    return pd.DataFrame(rows, per_topic.columns, Estimate._fields, dtype=float)


def spread(values: ArrayLike) -> Estimate:
    """The mean of repeated draws, with the range that holds the middle 95% of them."""
    draws = np.asarray(values, dtype=float)
    return Estimate(float(draws.mean()), *map(float, np.quantile(draws, [0.025, 0.975])))


def group_difference(first: ArrayLike, second: ArrayLike, seed: int = 0) -> Estimate:
    """The difference of two groups' means, resampling each group apart."""

    def difference(x: np.ndarray, y: np.ndarray, axis: int = -1) -> np.ndarray:
        return x.mean(axis) - y.mean(axis)

    groups = (np.asarray(first, dtype=float), np.asarray(second, dtype=float))
    result = stats.bootstrap(groups, difference, n_resamples=RESAMPLES, method="percentile", rng=seed)
    return Estimate(float(difference(*groups)), *map(float, result.confidence_interval))


def pearson(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's correlation along the last axis; NaN where either side is constant."""
    x, y = (each - each.mean(axis=-1, keepdims=True) for each in (first, second))
    with np.errstate(invalid="ignore"):
        x, y = (each / abs(each).max(axis=-1, keepdims=True) for each in (x, y))  # or tiny values underflow
    return (x * y).sum(axis=-1) / np.sqrt((x * x).sum(axis=-1) * (y * y).sum(axis=-1))


def spearman(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    return pearson(stats.rankdata(first, axis=-1), stats.rankdata(second, axis=-1))


def spearman_interval(first: ArrayLike, second: ArrayLike, seed: int = 0) -> Estimate:
    """Spearman's correlation, resampling pairs."""
    x, y = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if len(x) < 3 or np.isnan(estimate := spearman(x, y)):
        return Estimate(np.nan, np.nan, np.nan)
    draws = np.random.default_rng(seed).integers(len(x), size=(RESAMPLES, len(x)))
    return Estimate(
        float(estimate), *map(float, np.nanquantile(spearman(x[draws], y[draws]), [0.025, 0.975]))
    )


def paired_test(differences: pd.Series, groups: ArrayLike | None = None) -> tuple[float, float]:
    """The paired t-test's p, and the smallest mean difference it would detect (level 0.05, power 0.8).

    With `groups`, the standard error is cluster-robust, and the degrees of freedom count groups.
    """
    sums, sizes = _by_group(differences, groups)
    if (freedom := len(sums) - 1) < 1:
        return np.nan, np.nan
    mean = sums.sum() / sizes.sum()
    error = np.sqrt(((sums - mean * sizes) ** 2).sum() * len(sums) / freedom) / sizes.sum()
    if error < 1e-12:
        return float(abs(mean) < 1e-12), 0.0
    detectable = error * stats.t.ppf([0.975, 0.8], freedom).sum()
    return float(2 * stats.t.sf(abs(mean) / error, freedom)), float(detectable)


def holm(p_values: pd.Series) -> pd.Series:
    """Holm's step-down correction."""
    ordered = p_values.dropna().sort_values(kind="stable")
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p_values.index)

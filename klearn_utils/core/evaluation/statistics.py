"""Intervals and tests over topics. docs/statistics.md says how often each one errs."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from scipy.special import stdtrit

ROUNDING = 1e-12  # a smaller difference of correlations is none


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


class _Mean(NamedTuple):
    """A mean over groups of values, with what a t interval or a t-test needs."""

    value: float
    error: float
    freedom: float
    groups: int

    @classmethod
    def of(cls, values: ArrayLike, groups: ArrayLike | None = None) -> "_Mean":
        """The CR2 standard error and the degrees of freedom of Bell and McCaffrey (2002), NaNs left out.

        By default each value is a group, and they are Student's. One large group leaves few degrees of freedom.
        """
        sample = np.asarray(values, dtype=float)
        present = ~np.isnan(sample)
        sample = sample[present]
        group = np.arange(len(sample)) if groups is None else pd.factorize(np.asarray(groups)[present])[0]
        share = np.bincount(group) / len(sample)
        mean = float(sample.mean()) if len(sample) else np.nan
        if len(share) < 2:
            return cls(mean, np.nan, np.nan, len(share))
        residuals = np.bincount(group, sample - mean) / len(sample)
        error = np.sqrt((residuals**2 / (1 - share)).sum())
        leverage = share**2 / (1 - share)
        freedom = 1 / ((share**2).sum() + leverage.sum() ** 2 - (leverage**2).sum())
        return cls(mean, float(error), float(freedom), len(share))

    @property
    def is_unanimous(self) -> bool:
        """Whether every group has the same mean, so that they show no spread to estimate."""
        return self.error < ROUNDING

    def interval(self, confidence: float = 0.95) -> Estimate:
        margin = self.error * float(stdtrit(self.freedom, (1 + confidence) / 2))
        return Estimate(self.value, self.value - margin, self.value + margin)


def mean_interval(
    values: ArrayLike, seed: int = 0, groups: ArrayLike | None = None, *, confidence: float = 0.95
) -> Estimate:
    """The mean of the values that are not NaN, with its t interval. Values of one group may be correlated.

    Fewer than two groups give no interval. No interval of this module is random, so `seed` changes nothing.
    """
    return _Mean.of(values, groups).interval(confidence)


def bounded_interval(
    values: ArrayLike, groups: ArrayLike | None = None, limit: float = 1.0, *, of_pairs: bool = False
) -> Estimate:
    """`mean_interval` for values within ±`limit`, such as each topic's correlation.

    With `of_pairs`, each topic is one pair of summaries, and so a win or a loss.
    """
    mean = _Mean.of(values, groups)
    _, low, high = mean.interval()
    if of_pairs and mean.is_unanimous:
        # Three wins out of three prove little. This is Clopper and Pearson's bound on the share of losses.
        losses = 1 - 0.025 ** (1 / mean.groups)
        margin = 2 * losses * abs(mean.value)
        low, high = mean.value - margin, mean.value + margin
    return Estimate(mean.value, *map(float, np.clip([low, high], -limit, limit)))


def interval_table(per_topic: pd.DataFrame, seed: int = 0, groups: ArrayLike | None = None) -> pd.DataFrame:
    """A row for each column: its `mean_interval`, as `estimate`, `low` and `high`."""
    rows = [mean_interval(column, seed, groups) for _, column in per_topic.items()]
    return pd.DataFrame(rows, per_topic.columns, Estimate._fields, dtype=float)


def spread(values: ArrayLike) -> Estimate:
    """The mean of repeated draws, with the range that holds the middle 95% of them."""
    draws = np.asarray(values, dtype=float)
    return Estimate(float(draws.mean()), *map(float, np.quantile(draws, [0.025, 0.975])))


def group_difference(first: ArrayLike, second: ArrayLike, seed: int = 0) -> Estimate:
    """The difference of two independent samples' means, with Welch's interval."""
    x, y = _Mean.of(first), _Mean.of(second)
    error, freedom = float(np.hypot(x.error, y.error)), x.freedom + y.freedom
    if error > 0:
        freedom = 1 / sum((each.error / error) ** 4 / each.freedom for each in (x, y))
    return _Mean(x.value - y.value, error, freedom, x.groups + y.groups).interval()


def pearson(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's correlation along the last axis; NaN where either side is constant."""
    x, y = (each - each.mean(axis=-1, keepdims=True) for each in (first, second))
    with np.errstate(invalid="ignore"):
        x, y = (each / abs(each).max(axis=-1, keepdims=True) for each in (x, y))  # or tiny values underflow
    return (x * y).sum(axis=-1) / np.sqrt((x * x).sum(axis=-1) * (y * y).sum(axis=-1))


def spearman(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    return pearson(stats.rankdata(first, axis=-1), stats.rankdata(second, axis=-1))


def spearman_interval(first: ArrayLike, second: ArrayLike, seed: int = 0) -> Estimate:
    """Spearman's correlation, with Fisher's z interval and the standard error of Bonett and Wright (2000)."""
    x, y = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if len(x) < 3 or np.isnan(rho := float(spearman(x, y))):
        return Estimate(np.nan, np.nan, np.nan)
    if len(x) < 5:  # chance alone puts so few in perfect order more than once in twenty
        return Estimate(rho, -1.0, 1.0)
    margin = np.tanh(stats.norm.ppf(0.975) * np.sqrt((1 + rho**2 / 2) / (len(x) - 3)))
    # This is tanh(z ± its margin), written so that a rho of 1 needs no infinite z.
    return Estimate(rho, *(float((rho + step) / (1 + rho * step)) for step in (-margin, margin)))


def paired_test(
    differences: pd.Series, groups: ArrayLike | None = None, *, of_pairs: bool = False
) -> tuple[float, float]:
    """The paired t-test's p, and the smallest mean difference it would detect (level 0.05, power 0.8).

    It has the standard error of `mean_interval`. Pairs that all go one way get the sign test.
    """
    mean = _Mean.of(differences, groups)
    if mean.is_unanimous:
        if abs(mean.value) < ROUNDING:
            return 1.0, 0.0
        return (2.0 ** (1 - mean.groups) if of_pairs else 0.0), 0.0
    p = 2 * stats.t.sf(abs(mean.value) / mean.error, mean.freedom)
    return float(p), float(mean.error * stdtrit(mean.freedom, [0.975, 0.8]).sum())


def holm(p_values: pd.Series) -> pd.Series:
    """Holm's step-down correction."""
    ordered = p_values.dropna().sort_values(kind="stable")
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p_values.index)

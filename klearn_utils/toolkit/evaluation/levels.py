"""The two levels at which a method can agree with people, each with its interval and its paired test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.correlation import DECIMALS, bounded, correlations
from klearn_utils.core.evaluation.statistics import RESAMPLES, Estimate, mean_interval, paired_test
from klearn_utils.core.text.counts import Matrix

LEVELS = {"topic": "mean per-topic", "system": "system-level"}
FEW_SYSTEMS = 8
BATCH = 200  # resamples in memory at a time


@dataclass(frozen=True)
class TopicLevel:
    """Does a method order each topic's summaries as people do? The sample is the groups of topics."""

    taus: pd.DataFrame  # topics by methods
    groups: np.ndarray
    seed: int

    def value(self, method: str) -> float:
        return float(self.taus[method].mean())

    def interval(self, method: str, less: str | None = None) -> Estimate:
        values = self.taus[method] - (0 if less is None else self.taus[less])
        return mean_interval(values, self.seed, self.groups)

    def test(self, method: str, other: str) -> tuple[float, float]:
        return paired_test(self.taus[method] - self.taus[other], self.groups)


def require_systems(corpus: Corpus) -> None:
    names = {each.system for topic in corpus for each in topic.summaries if each.score is not None}
    if corpus.is_preferences:
        raise KLearnError(f"{corpus.name} holds preferences, which name no systems. Use the topic level.")
    if "" in names:
        raise KLearnError(f"The system level needs each summary's `system`, and {corpus.name} lacks some.")
    if len(names) < 3:
        raise KLearnError(f"The system level needs 3 systems, and {corpus.name} has {some(sorted(names))}.")
    if len(names) < FEW_SYSTEMS:
        warn(f"{corpus.name} has only {len(names)} systems, so their correlation says little about others.")


class SystemLevel:
    """Does a method order the systems' means as people do? Both systems and groups of topics are samples.

    The interval is Boot-Both and the test Perm-Both, of Deutsch, Dror and Roth (2021).
    """

    def __init__(
        self,
        scores: pd.DataFrame,
        human: np.ndarray,
        systems: np.ndarray,
        groups: np.ndarray,
        coefficient: str,
        seed: int,
    ) -> None:
        """Each of the first four has a row a summary."""
        group, system = pd.factorize(groups)[0], pd.factorize(systems)[0]
        self.sizes = Matrix((np.ones(len(group)), (group, system)))
        self.coefficient, self.seed = coefficient, seed

        def totals(values: np.ndarray) -> Matrix:
            """Groups by systems. Standardised, so that the test can swap two methods' scores."""
            values = bounded(values)
            values = values / (abs(values).max() or 1)
            standard = (values - values.mean()) / (values.std() or 1)
            return Matrix((standard, (group, system)))

        self.human = totals(human)
        self.totals = {name: totals(column.to_numpy()) for name, column in scores.items()}

    def _correlate(self, totals: np.ndarray, human: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """A value for each row of systems. A system with no summary in a resample is left out of it."""
        with np.errstate(invalid="ignore"):
            x, y = (np.round(each / sizes, DECIMALS) for each in np.broadcast_arrays(totals, human))
        x, y = np.atleast_2d(x, y)
        return correlations(x.ravel(), y.ravel(), np.indices(x.shape)[0].ravel(), len(x), self.coefficient)

    def _on_all_topics(self, totals: np.ndarray) -> np.ndarray:
        return self._correlate(totals, self.human.sum(axis=0), self.sizes.sum(axis=0))

    def value(self, method: str) -> float:
        return float(self._on_all_topics(self.totals[method].sum(axis=0))[0])

    def _resampled(self, method: str) -> np.ndarray:
        """Every method meets the same resamples."""
        (groups, systems), random, draws = self.sizes.shape, np.random.default_rng(self.seed), []
        for _ in range(RESAMPLES // BATCH):
            times = random.multinomial(groups, np.full(groups, 1 / groups), BATCH)
            drawn = random.integers(systems, size=(BATCH, systems))
            tables = (self.totals[method], self.human, self.sizes)
            draws.append(self._correlate(*(np.take_along_axis(times @ each, drawn, 1) for each in tables)))
        return np.concatenate(draws)

    def interval(self, method: str, less: str | None = None) -> Estimate:
        value, draws = self.value(method), self._resampled(method)
        if less is not None:
            value, draws = value - self.value(less), draws - self._resampled(less)
        return Estimate(value, *map(float, pd.Series(draws).quantile([0.025, 0.975])))

    def test(self, method: str, other: str) -> tuple[float, float]:
        """The p of swapping the two methods' scores at random. It has no smallest detectable difference."""
        (groups, systems), random, extreme = self.sizes.shape, np.random.default_rng(self.seed), 0
        first, second = self.totals[method], self.totals[other]
        observed = abs(self.value(method) - self.value(other))
        for _ in range(RESAMPLES // BATCH):
            moved = random.integers(2, size=(BATCH, groups)) @ (second - first)
            mixed = first.sum(axis=0) + moved, second.sum(axis=0) - moved
            swapped = random.integers(2, size=(BATCH, systems), dtype=bool)
            x, y = np.where(swapped, *mixed[::-1]), np.where(swapped, *mixed)
            extreme += (abs(self._on_all_topics(x) - self._on_all_topics(y)) >= observed - 1e-12).sum()
        return float((extreme + 1) / (RESAMPLES + 1)) if np.isfinite(observed) else np.nan, np.nan

"""The two levels at which a method can agree with people, each with its interval and its paired test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils._support.ties import tied
from klearn_utils.core.corpus import SIDES, Corpus
from klearn_utils.core.evaluation.correlation import DECIMALS, bounded, correlations
from klearn_utils.core.evaluation.statistics import Estimate, bounded_interval, paired_test
from klearn_utils.core.text.counts import Matrix

LEVELS = {"topic": "mean per-topic", "system": "system-level"}
FEW_SYSTEMS = 8
FEW_GROUPS = 6  # fewer can all point one way by chance, more than once in twenty
RESAMPLES = 2_000
BATCH = 200  # resamples in memory at a time


def too_few(groups: np.ndarray) -> str:
    """What to tell the reader of intervals over these groups of topics; nothing if there are enough."""
    independent = len(set(groups))
    if independent >= FEW_GROUPS:
        return ""
    if independent < 2:
        return "One topic, or one group of topics, is too few for an interval or a test over topics."
    return f"{independent} independent topics, or groups of topics, are too few for firm intervals and tests."


@dataclass(frozen=True)
class TopicLevel:
    """Does a method order each topic's summaries as people do? The sample is the groups of topics."""

    taus: pd.DataFrame  # topics by methods
    groups: np.ndarray
    of_pairs: bool  # no topic has more than two summaries to order

    @property
    def caution(self) -> str:
        return too_few(self.groups[self.taus.notna().any(axis=1)])

    def value(self, method: str) -> float:
        return float(self.taus[method].mean())

    def interval(self, method: str, less: str | None = None) -> Estimate:
        if less is None:
            return bounded_interval(self.taus[method], self.groups, of_pairs=self.of_pairs)
        return bounded_interval(
            self.taus[method] - self.taus[less], self.groups, limit=2, of_pairs=self.of_pairs
        )

    def test(self, method: str, other: str) -> tuple[float, float]:
        return paired_test(self.taus[method] - self.taus[other], self.groups, of_pairs=self.of_pairs)


def require_systems(corpus: Corpus) -> None:
    names = {each.system for topic in corpus for each in topic.summaries if each.score is not None}
    if corpus.is_preferences and not corpus.systems:
        raise KLearnError(f"{corpus.name} holds preferences, which name no systems. Use the topic level.")
    if "" in names or names >= set(SIDES):
        raise KLearnError(f"The system level needs each summary's `system`, and {corpus.name} lacks some.")
    if len(names) < 3:
        raise KLearnError(f"The system level needs 3 systems, and {corpus.name} has {some(sorted(names))}.")
    if len(names) < FEW_SYSTEMS:
        warn(f"{corpus.name} has only {len(names)} systems, so their correlation says little about others.")


def _system_means(
    columns: Sequence[np.ndarray], system: np.ndarray, group: np.ndarray, seed: int
) -> np.ndarray:
    """Columns by samples by systems. The first sample is the corpus, and the others are its resamples.

    A system that has no summary in a resample has NaN there.
    """
    values = pd.DataFrame(np.column_stack([bounded(column) for column in columns]))
    values = np.ldexp(values, -np.frexp(values.abs().max().to_numpy())[1])  # exact, lest a sum overflow
    means, magnitudes = (each.groupby(system).mean().to_numpy().T for each in (values, values.abs()))
    samples = [tied(means, magnitudes)[:, None]]

    totals = [Matrix((column, (group, system))) for _, column in values.items()]
    sizes = Matrix((np.ones(len(group)), (group, system)))
    (groups, systems), random = sizes.shape, np.random.default_rng(seed)
    for _ in range(RESAMPLES // BATCH):
        times = random.multinomial(groups, np.full(groups, 1 / groups), BATCH)
        drawn = random.integers(systems, size=(BATCH, systems))
        with np.errstate(invalid="ignore"):
            means = np.array([times @ each for each in totals]) / (times @ sizes)
        samples.append(tied(np.take_along_axis(means, drawn[None], -1), magnitudes[:, drawn]))
    return np.concatenate(samples, axis=1)


class SystemLevel:
    """Does a method order the systems' means as people do? Both systems and groups of topics are samples.

    The interval is Boot-Both, of Deutsch, Dror and Roth (2021), and the p comes from the same resamples.
    Under Pearson's r that is too narrow, so there the percentiles are expanded as in Hesterberg (2015).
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
        self.caution = too_few(groups)
        columns = [human, *scores.to_numpy().T]
        people, *methods = _system_means(columns, pd.factorize(systems)[0], pd.factorize(groups)[0], seed)
        size = people.shape[1]
        # The law that a normal quantile of the resamples really follows.
        self._law = (
            stats.t(size - 1, scale=np.sqrt(size / (size - 1))) if coefficient == "pearson" else stats.norm
        )
        sample = np.indices(people.shape)[0].ravel()
        self.correlations = {  # on the whole corpus first, then on each resample
            name: correlations(means.ravel(), people.ravel(), sample, len(people), coefficient)
            for name, means in zip(scores, methods, strict=True)
        }

    def value(self, method: str) -> float:
        return float(self.correlations[method][0])

    def interval(self, method: str, less: str | None = None) -> Estimate:
        values = self.correlations[method] - (0 if less is None else self.correlations[less])
        percentiles = stats.norm.cdf(self._law.ppf([0.025, 0.975]))
        return Estimate(float(values[0]), *map(float, pd.Series(values[1:]).quantile(percentiles)))

    def test(self, method: str, other: str) -> tuple[float, float]:
        """Twice the share of resamples on the rarer side of 0. It has no smallest detectable difference."""
        differences = np.round(self.correlations[method] - self.correlations[other], DECIMALS)
        if np.isnan(differences[0]):
            return np.nan, np.nan
        draws = differences[1:][~np.isnan(differences[1:])]
        rarer = min((draws <= 0).sum(), (draws >= 0).sum())
        share = min(0.5, (rarer + 1) / (len(draws) + 1))
        return float(2 * self._law.cdf(stats.norm.ppf(share))), np.nan

"""MS|U and MS|D, which need only sums over (document, reference) pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError, require_at_least, some, warn
from klearn_utils.core.model.prior import Prior, fitted_prior
from klearn_utils.core.model.theta import Scoring
from klearn_utils.core.text.counts import Counts, distributions


@dataclass(frozen=True)
class Totals:
    """All that the closed forms need. The totals of a corpus's parts add up to the corpus's."""

    name: str
    units: Mapping[str, Any]
    topics: int
    pairs: int
    sums: pd.DataFrame  # by unit: the sums over pairs of D and of S, and the references' counts
    words: pd.DataFrame  # as Counts.word_totals
    without_references: Sequence[str]

    @classmethod
    def of(cls, counts: Counts) -> "Totals":
        counts = counts.references()
        pairs = np.bincount(counts.topic, minlength=len(counts.corpus))
        d, s = pairs @ distributions(counts.sources), distributions(counts.texts).sum(axis=0)
        sums = pd.DataFrame(
            {"d": d, "s": s, "n": counts.texts.sum(axis=0)}, counts.vocabulary.astype("string[pyarrow]")
        )[d + s > 0]
        lacking = [topic.id for topic, number in zip(counts.corpus, pairs, strict=True) if not number]
        words = (
            counts.within(np.flatnonzero(pairs)).word_totals()
            if pairs.any()
            else counts.word_totals().head(0)
        )
        return cls(
            counts.corpus.name, counts.units.spec(), len(pairs), int(pairs.sum()), sums, words, lacking
        )

    @classmethod
    def sum(cls, parts: Sequence["Totals"]) -> "Totals":
        words = pd.concat([part.words for part in parts]).groupby("word", as_index=False, sort=False)
        return cls(
            parts[0].name,
            parts[0].units,
            sum(part.topics for part in parts),
            sum(part.pairs for part in parts),
            pd.concat([part.sums for part in parts]).groupby(level=0, sort=False).sum(),
            words.agg({"unit": "first", "count": "sum"}),
            [topic for part in parts for topic in part.without_references],
        )

    def means(self, method: str) -> tuple[pd.Series, pd.Series]:
        require_references(method, self.name, self.topics, self.without_references)
        sums = self.sums.sort_index()
        return sums["d"] / self.pairs, sums["s"] / self.pairs

    def prior(self, weights: pd.Series, unseen: float, **fields: Any) -> Prior:
        training = {"corpus": self.name, "topics": self.topics, "references": self.pairs}
        return fitted_prior(weights, unseen, self.words, units=self.units, training=training, **fields)


def require_references(method: str, name: str, topics: int, lacking: Sequence[str]) -> None:
    listed = some(map(repr, lacking))
    if len(lacking) == topics:
        raise KLearnError(
            f"{method} learns from references, and {name} has none (topics {listed}). "
            "From scores or preferences, hpl can learn."
        )
    if lacking:
        warn(f"{method} leaves out the topics of {name} that have no reference: {listed}.")


def _totals(data: Counts | Totals) -> Totals:
    return data if isinstance(data, Totals) else Totals.of(data)


def ms_u(data: Counts | Totals, *, gamma: float = 1.0, **scoring: Unpack[Scoring]) -> Prior:
    """K proportional to the sum over references of gamma - S (Eq. 4)."""
    require_at_least("gamma", gamma, 1)
    totals = _totals(data)
    _, s = totals.means("ms_u")
    if s.max() >= gamma:
        raise KLearnError(f"Every reference is the one unit {s.idxmax()!r}, so gamma must be above 1.")
    return totals.prior(gamma - s, gamma, method="ms_u", settings={"gamma": gamma}, scoring=scoring)


def clipped_k(d: pd.Series, s: pd.Series, gamma: float, epsilon: float) -> tuple[pd.Series, float]:
    """K ~ max(gamma D - S, 0) + epsilon: Eq. 5, kept positive. Returns the weights, and an unseen unit's."""
    require_at_least("gamma", gamma, 0, strictly=True)
    require_at_least("epsilon", epsilon, 0, strictly=True)
    return (gamma * d - s).clip(lower=0) + epsilon, epsilon


def unclipped_k(d: pd.Series, s: pd.Series, gamma: float) -> tuple[pd.Series, float]:
    """K ~ gamma D - S: Eq. 5 itself, over the sources' units. Any other unit gets the smallest weight."""
    require_at_least("Without the clip, gamma", gamma, _largest_ratio(d, s), strictly=True)
    weights = (gamma * d - s)[d > 0]
    return weights, weights.min()


def ratio_k(d: pd.Series, s: pd.Series, epsilon: float) -> tuple[pd.Series, float]:
    """K ~ (D + epsilon) / (S + epsilon), which inverts the 2019 model's S = D / K."""
    require_at_least("epsilon", epsilon, 0, strictly=True)
    return (d + epsilon) / (s + epsilon), 1.0


def _largest_ratio(d: pd.Series, s: pd.Series) -> float:
    return float((s / d)[d > 0].max())


def ms_d(
    data: Counts | Totals,
    *,
    gamma: float | None = None,
    epsilon: float | None = None,
    clip: bool = True,
    ratio: bool = False,
    **scoring: Unpack[Scoring],
) -> Prior:
    """K is what the sources say and the references leave out, with D and S the means over pairs.

    It is `clipped_k`, whose gamma of 2 and epsilon of 0.002 were picked by looking at the four open judged
    corpora. Without `clip` it is `unclipped_k`, and gamma is by default twice the least that it may be.
    With `ratio` it is `ratio_k`, and epsilon is by default one word's share of all the references.
    """
    totals = _totals(data)
    d, s = totals.means("ms_d")
    if ratio:
        if gamma is not None or not clip:
            raise KLearnError("gamma and the clip do not apply to the ratio form of ms_d.")
        epsilon = 1 / totals.sums["n"].sum() if epsilon is None else epsilon
        weights, unseen = ratio_k(d, s, epsilon)
    elif clip:
        gamma = 2.0 if gamma is None else gamma
        epsilon = 0.002 if epsilon is None else epsilon
        weights, unseen = clipped_k(d, s, gamma, epsilon)
    else:
        if epsilon is not None:
            raise KLearnError("epsilon applies only to the clipped ms_d.")
        if gamma is None:
            least = _largest_ratio(d, s)  # 0 if the references share no unit with the sources
            gamma = 2 * least if least > 0 else 1.0
        weights, unseen = unclipped_k(d, s, gamma)
    settings = {"gamma": gamma, "epsilon": epsilon, "clip": clip}
    if ratio:
        settings["ratio"] = True
    return totals.prior(weights, unseen, method="ms_d", settings=settings, scoring=scoring)

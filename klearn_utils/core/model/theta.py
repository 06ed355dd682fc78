"""The score, theta = H(S) - alpha KL(S||D) + beta KL(S||K), in nats."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd
from scipy.special import rel_entr, xlogy

from klearn_utils._support.errors import KLearnError, require_at_least, some, warn
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts, Matrix, distributions, for_entries, lookup, sum_entries

DELTA = 0.1
LARGEST_SETTING = 1e6  # of alpha, beta and delta; far beyond any use, and far short of overflow
LITTLE_IN_COMMON = 1 / 3  # the share of a summary's units that its source holds
TERMS = ["entropy", "relevance", "informativeness"]


class Scoring(TypedDict, total=False):
    """The score's own settings. Left out, each is the prior's, or else 1, 1 and DELTA."""

    alpha: float
    beta: float
    delta: float


def require_in_range(**settings: float) -> None:
    for name, value in settings.items():
        if not abs(value) <= LARGEST_SETTING:
            raise KLearnError(
                f"{name} must be a finite number of at most {LARGEST_SETTING:,.0f}, not {value:g}."
            )
        require_at_least(name, value, 0, strictly=name == "delta")


def entropy(texts: Matrix) -> np.ndarray:
    s = distributions(texts).data
    return sum_entries(texts, -xlogy(s, s))


def kl_to(texts: Matrix, log_q: np.ndarray) -> np.ndarray:
    """KL(S || Q) for each text, given log Q at each entry of `texts`."""
    s = distributions(texts).data
    return sum_entries(texts, xlogy(s, s) - s * log_q)


def jensen_shannon(texts: Matrix, q: np.ndarray) -> np.ndarray:
    """Each text's divergence from a distribution, given as its value `q` at each entry of `texts`."""
    s = distributions(texts).data
    # The mass of q outside the text adds log 2 a unit, so only the text's own entries are needed.
    inside = s * np.log(2 * s / (s + q)) + xlogy(q, q / (s + q))
    return (sum_entries(texts, inside) + np.log(2)) / 2


def log_smoothed(table: Matrix, texts: Matrix, topic: np.ndarray, delta: float) -> np.ndarray:
    """log (count + delta) / (N + delta V) in the topic's row of `table`, for each entry of `texts`.

    N and V are that row's own tokens and types, so units absent from it take mass beyond 1.
    """
    require_in_range(delta=delta)
    mass = table.sum(axis=1) + delta * np.maximum(np.diff(table.indptr), 1)
    return np.log((lookup(table, texts, topic) + delta) / for_entries(texts, mass[topic]))


def skipping_kl(counts: Counts, other: np.ndarray, *, reverse: bool = False) -> np.ndarray:
    """KL over the words where `other`, a value for each entry of the texts, is positive and not NaN."""
    s = distributions(counts.texts).data
    terms = rel_entr(other, s) if reverse else rel_entr(s, other)
    return sum_entries(counts.texts, np.where(other > 0, terms, 0))


def kl_to_source(counts: Counts, delta: float) -> np.ndarray:
    """KL(S || D) for each text."""
    texts, topic = counts.texts, counts.topic
    if counts.skips_absent_words:
        return skipping_kl(counts, lookup(distributions(counts.sources), texts, topic))
    return kl_to(texts, log_smoothed(counts.sources, texts, topic, delta))


def log_known(counts: Counts, texts: Matrix, topic: np.ndarray, prior: Prior, delta: float) -> np.ndarray:
    """log K for each entry of `texts`.

    Where a topic has a background, that is K, smoothed as D is; the prior then scales each unit by how
    much better known it is than an unseen one.
    """
    prior.require_units(counts.units.spec())
    prior.warn_of_unstemmed(counts.vocabulary)
    log_k = np.log(prior.probabilities(counts.vocabulary))[texts.indices]
    if counts.backgrounds.nnz:
        has_background = for_entries(texts, np.diff(counts.backgrounds.indptr)[topic] > 0)
        log_background = log_smoothed(counts.backgrounds, texts, topic, delta)
        log_k += np.where(has_background, log_background - np.log(prior.unseen), 0)
    return log_k


def score_settings(prior: Prior, **scoring: Unpack[Scoring]) -> tuple[float, float, float]:
    """Alpha, beta and delta: as given, or else the prior's, or else the defaults."""
    chosen: dict[str, Any] = {"alpha": 1.0, "beta": 1.0, "delta": DELTA, **prior.scoring, **scoring}
    if unknown := [name for name in scoring if name not in Scoring.__annotations__]:
        raise KLearnError(f"{some(unknown)} does not apply to the score, which takes alpha, beta and delta.")
    require_in_range(**chosen)
    return chosen["alpha"], chosen["beta"], chosen["delta"]


def theta_terms(counts: Counts, prior: Prior, **scoring: Unpack[Scoring]) -> pd.DataFrame:
    """The three weighted terms of each text. `scoring` overrides the prior's alpha, beta and delta."""
    prior = prior.only_k("theta")
    alpha, beta, delta = score_settings(prior, **scoring)
    texts, topic = counts.texts, counts.topic
    kl_to_known = kl_to(texts, log_known(counts, texts, topic, prior, delta))
    terms = (entropy(texts), -alpha * kl_to_source(counts, delta), beta * kl_to_known)
    return pd.DataFrame(dict(zip(TERMS, terms, strict=True)), counts.rows.index)


def theta(counts: Counts, prior: Prior, **scoring: Unpack[Scoring]) -> np.ndarray:
    """Eq. 2, for each text."""
    return rank_empty_last(counts, theta_terms(counts, prior, **scoring).sum(axis=1).to_numpy())


def rank_empty_last(counts: Counts, scores: np.ndarray) -> np.ndarray:
    return np.where(counts.lengths > 0, scores, -np.inf)


def share_in_source(counts: Counts) -> np.ndarray:
    """The share of each text's units that its source holds."""
    held = lookup(counts.sources, counts.texts, counts.topic) > 0
    return sum_entries(counts.texts, distributions(counts.texts).data * held)


def oddities(counts: Counts) -> np.ndarray:
    """For each text, why its score should not be trusted, or an empty string."""
    lengths = counts.lengths
    reasons = {
        "no units, so it scores -inf and is left out of training": lengths == 0,
        "almost nothing in common with its source": share_in_source(counts) < LITTLE_IN_COMMON,
        "more words than its source, which entropy rewards": lengths
        > counts.sources.sum(axis=1)[counts.topic],
    }
    return np.array([*reasons, ""], dtype=object)[np.select(list(reasons.values()), range(len(reasons)), -1)]


def warn_of_oddities(
    topics: Iterable[str], systems: Iterable[str], reasons: Iterable[str], corpus: str | None = None
) -> None:
    named = defaultdict(list)
    for topic, system, reason in zip(topics, systems, reasons, strict=True):
        if reason:
            named[reason].append(f"{topic}/{system}")
    for reason, names in named.items():
        subject = "A summary" if len(names) == 1 else f"Each of {len(names):,} summaries"
        place = f" in {corpus}" if corpus else ""
        warn(f"{subject}{place} has {reason}. As topic/system: {some(names, 5)}.")

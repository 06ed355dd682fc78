"""The importance model of Peyrard (2019). K is a topic's background or, without one, uniform."""

import numpy as np
import pandas as pd

from klearn_utils._support.errors import warn
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import DELTA, entropy, log_known, log_smoothed, require_in_range
from klearn_utils.core.text.counts import (
    Counts,
    Matrix,
    distributions,
    for_entries,
    sum_entries,
    with_entries,
)
from klearn_utils.core.text.units import by_unit


def _log_k(counts: Counts, texts: Matrix, topic: np.ndarray, prior: Prior | None, delta: float) -> np.ndarray:
    prior = Prior.uniform(counts.units.spec()) if prior is None else prior.only_k("The 2019 model")
    return log_known(counts, texts, topic, prior, delta)


def _warn_if_k_is_flat(counts: Counts, prior: Prior | None, setting: str) -> None:
    if (prior is None or not len(prior)) and not counts.backgrounds.nnz:
        warn(f"{setting} changes nothing here: {counts.corpus.name} has no `background`, so K is uniform.")


def _log_ratio(
    counts: Counts,
    texts: Matrix,
    topic: np.ndarray,
    prior: Prior | None,
    alpha: float,
    beta: float,
    delta: float,
) -> np.ndarray:
    """log d^alpha / k^beta for each entry of `texts`."""
    require_in_range(alpha=alpha, beta=beta)
    if beta != 1:
        _warn_if_k_is_flat(counts, prior, "The 2019 model's beta")
    log_d = log_smoothed(counts.sources, texts, topic, delta)
    return alpha * log_d - beta * _log_k(counts, texts, topic, prior, delta)


def _normalised(
    counts: Counts, prior: Prior | None, alpha: float, beta: float, delta: float
) -> tuple[Matrix, np.ndarray]:
    """The importance distribution, and the log of each topic's normaliser."""
    sources = counts.sources
    log_ratio = _log_ratio(counts, sources, np.arange(len(counts.corpus)), prior, alpha, beta, delta)
    largest = np.maximum.reduceat(log_ratio, sources.indptr[:-1])  # taken out, or large weights overflow
    scaled = with_entries(sources, np.exp(log_ratio - for_entries(sources, largest)))
    return distributions(scaled), largest + np.log(scaled.sum(axis=1))


def _expectation(texts: Matrix, values: np.ndarray) -> np.ndarray:
    return sum_entries(texts, distributions(texts).data * values)


def redundancy(counts: Counts) -> np.ndarray:
    """Red(S) is -H(S). As a score it is H(S), so that higher is better."""
    return entropy(counts.texts)


def relevance(counts: Counts, *, delta: float = DELTA) -> np.ndarray:
    """Rel(S, D) = -CE(S, D)."""
    return _expectation(counts.texts, log_smoothed(counts.sources, counts.texts, counts.topic, delta))


def informativeness(counts: Counts, prior: Prior | None = None, *, delta: float = DELTA) -> np.ndarray:
    """Inf(S, K) = CE(S, K)."""
    if delta != DELTA:
        _warn_if_k_is_flat(counts, prior, "Informativeness's delta")
    return -_expectation(counts.texts, _log_k(counts, counts.texts, counts.topic, prior, delta))


def importance_distribution(
    counts: Counts, prior: Prior | None = None, *, alpha: float = 1.0, beta: float = 1.0, delta: float = DELTA
) -> Matrix:
    """d^alpha / k^beta, normalised over the units of the source: a row a topic."""
    return _normalised(counts, prior, alpha, beta, delta)[0]


def importance(
    counts: Counts, prior: Prior | None = None, *, alpha: float = 1.0, beta: float = 1.0, delta: float = DELTA
) -> np.ndarray:
    """theta_I = -KL(S || D/K)."""
    _, log_normaliser = _normalised(counts, prior, alpha, beta, delta)
    log_ratio = _log_ratio(counts, counts.texts, counts.topic, prior, alpha, beta, delta)
    return entropy(counts.texts) + _expectation(counts.texts, log_ratio) - log_normaliser[counts.topic]


def summarizability(counts: Counts, prior: Prior | None = None) -> np.ndarray:
    """H(D/K) of each topic: high when many summaries would be about equally good."""
    return entropy(importance_distribution(counts, prior))


def potential_information(counts: Counts, prior: Prior | None = None, *, delta: float = DELTA) -> np.ndarray:
    """CE(D, K) of each topic: how much the source could tell this reader."""
    topics = np.arange(len(counts.corpus))
    return -_expectation(counts.sources, _log_k(counts, counts.sources, topics, prior, delta))


def topic_distributions(counts: Counts, topic: int, prior: Prior | None = None) -> pd.DataFrame:
    """D, K, D/K and the mean reference over the units of one topic's source, most important first."""
    one = counts.within([topic])
    source, references = one.sources, distributions(one.references().texts)
    units = one.vocabulary[source.indices]
    table = pd.DataFrame(
        {
            "word": by_unit(one.word_totals())["word"][units],
            "D": distributions(source).data,
            "K": np.exp(_log_k(one, source, np.zeros(1, dtype=int), prior, DELTA)),
            "D/K": importance_distribution(one, prior).data,
            "references": references.sum(axis=0)[source.indices] / max(references.shape[0], 1),
        },
        index=units,
    )
    return table.sort_values("D/K", ascending=False, kind="stable")

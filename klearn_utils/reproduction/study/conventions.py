"""The steps of the authors' released code (epfl-dlab/KLearn at e05ef05), each one a switch.

They say whether a published number comes out. Nothing else in the library reads these switches.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils import __version__
from klearn_utils._support.errors import KLearnError, some
from klearn_utils.core import baselines
from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.agreement import reference_ranks, topic_taus
from klearn_utils.core.folds import Split, topic_folds
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import entropy, rank_empty_last, skipping_kl
from klearn_utils.core.text.counts import Counts, distributions, lookup
from klearn_utils.core.text.units import Words, language_of
from klearn_utils.reproduction.study.released import TheirWords, erase_weights
from klearn_utils.reproduction.study.released_hpl import PaddedTopics, ten_step_k
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.evaluation.pooling import apart, pool_evaluations
from klearn_utils.toolkit.evaluation.results import Evaluation
from klearn_utils.toolkit.methods.apply import fit

METHODS = ("js", "kl", "no_k", "uniform", "ms_u", "ms_d", "hpl")


@dataclass(frozen=True)
class Conventions:
    """The defaults are the released code; all off is this library."""

    vocabulary_leak: bool = True  # fitting MS|U or HPL changes the topics, and later folds inherit that
    best_rated_as_references: bool = True  # the four best-rated summaries; mean rank then counts from 0
    smallest_gamma: bool = True  # MS|D's gamma is min S/D, which can be 0/0
    reversed_kl_baseline: bool = True  # the "KL" row is KL(D||S)
    skip_words_not_in_k: bool = True
    skip_words_not_in_source: bool = True
    keep_stop_words: bool = True
    contiguous_folds: bool = True
    defined_gamma: bool = False  # the smallest S/D passes over any 0/0
    unclipped: bool = False  # once gamma is not the smallest, MS|D is Eq. 5 as printed
    split_at_punctuation: bool = True
    ten_step_hpl: bool = True

    def units(self, language: str = "english") -> Words:
        return (TheirWords if self.split_at_punctuation else Words)(language, self.keep_stop_words)

    def steps(self) -> dict[str, "Conventions"]:
        """These conventions, then each switch turned off in turn."""
        found, current = {"released code": self}, self
        for switch in fields(self):
            if getattr(current, switch.name):
                current = found[f"no {switch.name}"] = replace(current, **{switch.name: False})
        return found


def smallest_gamma_k(d: np.ndarray, s: np.ndarray) -> np.ndarray:
    """MS|D with gamma = min S/D, shifted so that no weight is negative. A word in neither makes all NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = np.min(s / d) * d - s
        weights -= weights.min()
        return weights / weights.sum()


def _k(method: str, training: Counts, vocabulary: np.ndarray, conventions: Conventions) -> np.ndarray:
    """K for each column of the corpus, and 0 for a word that it does not list."""
    if method == "ms_d" and conventions.smallest_gamma:
        references = training.keep(training.rows["is_reference"])
        d = distributions(training.sources)[references.topic].sum(axis=0)
        s = distributions(references.texts).sum(axis=0)
        used = vocabulary & (d + s > 0) if conventions.defined_gamma else vocabulary
        k = np.zeros(len(vocabulary))
        k[used] = smallest_gamma_k(d[used], s[used])
        return k
    settings: dict[str, Any] = {"clip": not conventions.unclipped} if method == "ms_d" else {}
    prior = Prior.uniform() if method == "uniform" else fit(training, method, **settings)
    k = prior.probabilities(training.vocabulary)
    return k * vocabulary / k[vocabulary].sum() if conventions.skip_words_not_in_k else k


def _vocabularies(counts: Counts, splits: Sequence[Split], leak: bool) -> Iterator[np.ndarray]:
    """The words of each fold's training topics and, if they leak, those of earlier folds."""
    listed = np.zeros(len(counts.vocabulary), dtype=bool)
    for training, _ in splits:
        texts = counts.texts[np.flatnonzero(np.isin(counts.topic, training))]
        own = counts.sources[training].sum(axis=0) + texts.sum(axis=0) > 0
        listed = listed | own if leak else own
        yield listed


def _held_out_theta(
    counts: Counts,
    without_k: np.ndarray,
    method: str,
    splits: Sequence[Split],
    conventions: Conventions,
    seed: int,
    erased: bool,
) -> np.ndarray:
    leak = conventions.vocabulary_leak and method in ("ms_u", "hpl")
    scores, padded = np.full(len(counts.rows), np.nan), None
    for (training, test), vocabulary in zip(splits, _vocabularies(counts, splits, leak), strict=True):
        if method == "hpl" and conventions.ten_step_hpl:
            padded = padded if padded and leak else PaddedTopics(counts)
            padded.pad(training, vocabulary)
            k = ten_step_k(padded, training, vocabulary, seed)
        else:
            k = _k(method, counts.select(training), vocabulary, conventions)
        k = erase_weights(k) if erased else k
        theta = padded.theta(k) if padded else without_k + skipping_kl(counts, k[counts.texts.indices])
        scores = np.where(np.isin(counts.topic, test), theta, scores)
    return scores


def _with_best_rated_as_references(counts: Counts) -> Counts:
    counts = counts.keep(np.isfinite(counts.human))
    places = counts.rows.groupby("topic")["human"].rank(ascending=False, method="first")
    return replace(counts, rows=counts.rows.assign(is_reference=places <= 4))


def _splits(corpus: Corpus, folds: int, seed: int, contiguous: bool) -> list[Split]:
    shuffled, everything = topic_folds(corpus, folds, seed), np.arange(len(corpus))
    runs = [(np.setdiff1d(everything, test), test) for test in np.array_split(everything, folds)]
    return runs if contiguous else shuffled


def evaluate_released(
    corpus: Corpus | Counts,
    conventions: Conventions | None = None,
    methods: Iterable[str] = METHODS,
    *,
    folds: int = 4,
    seed: int = 0,
    language: str = "english",
    erased: bool = False,
) -> Evaluation:
    """Cross-validation under these conventions. With `erased`, each K keeps its list of words but is flat."""
    conventions, methods = conventions or Conventions(), list(methods)
    if unknown := [name for name in methods if name not in METHODS]:
        raise KLearnError(f"The released conventions cover {', '.join(METHODS)}, not {some(unknown)}.")
    counts = count(corpus, conventions.units(language))
    if not counts.corpus.has_scores:
        raise KLearnError(f"Evaluation needs human scores, and {counts.corpus.name} has none.")
    if conventions.best_rated_as_references:
        counts = _with_best_rated_as_references(counts)
    if counts.corpus.parts:
        options: dict[str, Any] = {"folds": folds, "seed": seed, "language": language, "erased": erased}
        parts = [evaluate_released(part, conventions, methods, **options) for part in apart(counts)]
        return pool_evaluations(counts, parts)
    splits = _splits(counts.corpus, folds, seed, conventions.contiguous_folds)

    d = lookup(distributions(counts.sources), counts.texts, counts.topic)
    closeness = -skipping_kl(counts, d) if conventions.skip_words_not_in_source else baselines.kl(counts)
    scores = {
        "js": baselines.js(counts),
        "kl": -skipping_kl(counts, d, reverse=True) if conventions.reversed_kl_baseline else closeness,
        "no_k": entropy(counts.texts) + closeness,
    }
    for name in methods:
        if name not in scores:
            scores[name] = _held_out_theta(counts, scores["no_k"], name, splits, conventions, seed, erased)
    table = pd.DataFrame({name: rank_empty_last(counts, scores[name]) for name in methods}, counts.rows.index)
    taus = pd.DataFrame({name: topic_taus(counts, table[name].to_numpy()) for name in methods})
    switches = [name for name, on in (vars(conventions) | {"weights_erased": erased}).items() if on]
    signature = (
        f"klearn {__version__}|{language}|folds:{folds}|released conventions:{'+'.join(switches) or 'none'}"
    )
    return Evaluation(
        counts, table, taus, signature, seed, first_rank=int(not conventions.best_rated_as_references)
    )


def by_topic(parts: Sequence[Counts], conventions: Conventions, **options: Any) -> pd.DataFrame:
    """Each method's `tau` and `mr` in each (corpus, topic), with every part cross-validated apart."""
    found = {}
    for part in parts:
        result = evaluate_released(part.corpus, conventions, language=language_of(part.units), **options)
        ranks = pd.DataFrame(
            {m: reference_ranks(result.counts, s.to_numpy()) for m, s in result.scores.items()}
        )
        found[part.corpus.name] = pd.concat({"tau": result.taus, "mr": ranks + result.first_rank - 1}, axis=1)
    return pd.concat(found, names=["corpus", "topic"])

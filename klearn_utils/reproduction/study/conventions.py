"""The conventions of the authors' released code (epfl-dlab/KLearn at e05ef05), each one a switch.

For aiming at the published numbers. Nothing else in the library reads these switches.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils import __version__
from klearn_utils._support.errors import KLearnError, some
from klearn_utils.core import baselines
from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.agreement import reference_ranks, topic_taus
from klearn_utils.core.folds import topic_folds
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import entropy, rank_empty_last, skipping_kl
from klearn_utils.core.text.counts import Counts, distributions, lookup
from klearn_utils.core.text.units import Encoded, Words, language_of
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.evaluation.results import Evaluation
from klearn_utils.toolkit.methods.apply import fit

METHODS = ("js", "kl", "no_k", "uniform", "ms_u", "ms_d")
PAPERS_TEXT = "the paper's text, γ corrected"


class _Fragments(Words):
    """Words cut at every mark, so that didn't and 1,200 are two each."""

    def encode(self, texts: Sequence[str]) -> Encoded:
        return super().encode([re.sub(r"[.,'’<&_-]", " ", text) for text in texts])

    def spec(self) -> dict[str, Any]:
        return super().spec() | {"fragments": True}


@dataclass(frozen=True)
class Conventions:
    """The defaults are the released code, but for its leak; all off is this library."""

    vocabulary_leak: bool = False  # MS|U's vocabulary keeps the words of earlier folds, test topics included
    best_rated_as_references: bool = True  # the four best-rated summaries; mean rank then counts from 0
    smallest_gamma: bool = True  # MS|D's gamma is min S/D, which can be 0/0
    reversed_kl_baseline: bool = True  # the "KL" row is KL(D||S)
    skip_words_not_in_k: bool = True
    skip_words_not_in_source: bool = True
    keep_stop_words: bool = True
    contiguous_folds: bool = True
    defined_gamma: bool = False  # the smallest S/D passes over any 0/0, as it would if no word had one
    unclipped: bool = (
        False  # once gamma is not the smallest, MS|D is Eq. 5 as printed, with gamma large enough
    )
    split_at_punctuation: bool = True

    def units(self, language: str = "english") -> Words:
        return (_Fragments if self.split_at_punctuation else Words)(language, self.keep_stop_words)


def walk() -> dict[str, Conventions]:
    """From the released code, through the paper's text, to this library, one change at a time."""
    changes: dict[str, dict[str, bool]] = {
        "the released code": {},
        "no 0/0 in γ": {"defined_gamma": True},
        "the real references": {"best_rated_as_references": False},
        PAPERS_TEXT: {"smallest_gamma": False, "unclipped": True},
        "shuffled folds": {"contiguous_folds": False},
        "whole words": {"split_at_punctuation": False},
        "no stop words": {"keep_stop_words": False},
        "K smoothed": {"skip_words_not_in_k": False},
        "D smoothed": {"skip_words_not_in_source": False},
        "Eq. 5 clipped: our conventions": {"unclipped": False},
    }
    current = Conventions()
    return {step: (current := replace(current, **change)) for step, change in changes.items()}


def skipping_closeness(counts: Counts) -> np.ndarray:
    return -skipping_kl(counts, lookup(distributions(counts.sources), counts.texts, counts.topic))


def smallest_gamma_k(d: np.ndarray, s: np.ndarray) -> np.ndarray:
    """MS|D with gamma = min S/D. One word in neither D nor S makes every weight NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = np.min(s / d) * d - s
        return weights / weights.sum()


def _k(method: str, training: Counts, vocabulary: np.ndarray, conventions: Conventions) -> np.ndarray:
    """K for each column of the corpus."""
    k = np.zeros(len(vocabulary))
    if method == "ms_d" and conventions.smallest_gamma:
        references = training.keep(training.rows["is_reference"])
        d = distributions(training.sources)[references.topic].sum(axis=0)
        s = distributions(references.texts).sum(axis=0)
        used = vocabulary & (d + s > 0) if conventions.defined_gamma else vocabulary
        k[used] = smallest_gamma_k(d[used], s[used])
        return k
    settings: dict[str, Any] = {"clip": not conventions.unclipped} if method == "ms_d" else {}
    prior = Prior.uniform() if method == "uniform" else fit(training, method, **settings)
    k = prior.probabilities(training.vocabulary)
    return k * vocabulary / k[vocabulary].sum() if conventions.skip_words_not_in_k else k


def evaluate_released(
    corpus: Corpus | Counts,
    conventions: Conventions | None = None,
    methods: Iterable[str] = METHODS,
    *,
    folds: int = 4,
    seed: int = 0,
    language: str = "english",
) -> Evaluation:
    """Cross-validation under these conventions. `no_k` is the control with beta = 0."""
    conventions, methods = conventions or Conventions(), list(methods)
    if unknown := [name for name in methods if name not in METHODS]:
        raise KLearnError(f"The released conventions cover {', '.join(METHODS)}, not {some(unknown)}.")
    counts = count(corpus, conventions.units(language))
    corpus = counts.corpus
    if not corpus.has_scores:
        raise KLearnError(f"Evaluation needs human scores, and {corpus.name} has none.")
    if conventions.best_rated_as_references:
        counts = counts.keep(np.isfinite(counts.human))
        places = counts.rows.groupby("topic")["human"].rank(ascending=False, method="first")
        counts = replace(counts, rows=counts.rows.assign(is_reference=places <= 4))
    splits, everything = topic_folds(corpus, folds, seed), np.arange(len(corpus))
    if conventions.contiguous_folds:
        splits = [(np.setdiff1d(everything, test), test) for test in np.array_split(everything, folds)]

    d = lookup(distributions(counts.sources), counts.texts, counts.topic)
    closeness = skipping_closeness(counts) if conventions.skip_words_not_in_source else baselines.kl(counts)
    scores = {
        "js": baselines.js(counts),
        "kl": -skipping_kl(counts, d, reverse=True) if conventions.reversed_kl_baseline else closeness,
        "no_k": entropy(counts.texts) + closeness,
    }
    for method in (name for name in methods if name not in scores):
        scores[method], vocabulary = scores["no_k"].copy(), np.zeros(len(counts.vocabulary), dtype=bool)
        for topics, test in splits:
            training = counts.select(topics)
            vocabulary &= conventions.vocabulary_leak and method == "ms_u"
            vocabulary |= training.sources.sum(axis=0) + training.texts.sum(axis=0) > 0
            k = _k(method, training, vocabulary, conventions)
            scores[method] += np.isin(counts.topic, test) * skipping_kl(counts, k[counts.texts.indices])
    table = pd.DataFrame({name: rank_empty_last(counts, scores[name]) for name in methods}, counts.rows.index)
    taus = pd.DataFrame({name: topic_taus(counts, table[name].to_numpy()) for name in methods})
    switches = "+".join(name for name, on in vars(conventions).items() if on) or "none"
    signature = f"klearn {__version__}|{language}|folds:{folds}|released conventions:{switches}"
    return Evaluation(
        counts, table, taus, signature, seed, first_rank=int(not conventions.best_rated_as_references)
    )


def by_topic(
    parts: Sequence[Counts], steps: Mapping[str, Conventions], methods: Sequence[str], folds: int, seed: int
) -> pd.DataFrame:
    """Each method's `tau` and `mr`, by (step, corpus, topic). Each part is cross-validated apart."""
    found = {}
    for part in parts:
        language = language_of(part.units)
        counted = {
            units: count(part.corpus, units) for units in {each.units(language) for each in steps.values()}
        }
        for step, conventions in steps.items():
            counts = counted[conventions.units(language)]
            result = evaluate_released(
                counts, conventions, methods, folds=folds, seed=seed, language=language
            )
            ranks = {
                name: reference_ranks(result.counts, each.to_numpy()) for name, each in result.scores.items()
            }
            measures = {"tau": result.taus, "mr": pd.DataFrame(ranks) + result.first_rank - 1}
            found[step, part.corpus.name] = pd.concat(measures, axis=1)
    return pd.concat(found, names=["step", "corpus", "topic"])


def as_released(parts: Sequence[Counts], folds: int, seed: int) -> dict[str, pd.DataFrame]:
    """`by_topic` under the released conventions, for each part and for all of them pooled."""
    found = by_topic(parts, {"": Conventions()}, METHODS, folds, seed).loc[""]
    names = [part.corpus.name for part in parts]
    return {"+".join(names): found} | {name: found.loc[name] for name in names}

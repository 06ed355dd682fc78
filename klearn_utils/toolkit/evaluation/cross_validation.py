"""Agreement with human scores, on held-out topics: the paper's Table 1."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from klearn_utils import __version__
from klearn_utils._support.errors import KLearnError, require_at_least, some, warn
from klearn_utils.core.baselines import length
from klearn_utils.core.evaluation.agreement import topic_correlations, topic_taus
from klearn_utils.core.evaluation.correlation import COEFFICIENTS, DECIMALS, kendall
from klearn_utils.core.evaluation.held_out import fit_folds, held_out_scores
from klearn_utils.core.folds import topic_folds
from klearn_utils.core.model.prior import Prior, describe_units
from klearn_utils.core.model.theta import oddities, rank_empty_last, warn_of_oddities
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.units import Units
from klearn_utils.toolkit.corpora.catalog import Columns, Source, count, load_corpus
from klearn_utils.toolkit.evaluation.levels import LEVELS, require_systems
from klearn_utils.toolkit.evaluation.results import Evaluation, compared
from klearn_utils.toolkit.files.exchange import with_metrics
from klearn_utils.toolkit.files.headers import comma_separated
from klearn_utils.toolkit.methods.registry import METHODS, TABLE_1, Method, choose
from klearn_utils.toolkit.scorers.term_values import score_texts


def prior_taus(counts: Counts, prior: Prior) -> pd.Series:
    """`topic_taus` under a given prior. It is for the caller to keep its training topics out."""
    return topic_taus(counts, score_texts(counts, prior))


def equal_length_taus(counts: Counts, scores: np.ndarray, tolerance: float = 0.1) -> pd.Series:
    """`topic_taus` over only the pairs whose numbers of words differ by at most this share of the larger."""
    scores, human, words = np.round(np.asarray(scores, dtype=float), DECIMALS), counts.human, length(counts)
    taus = np.full(len(counts.corpus), np.nan)
    for topic, rows in counts.rows.groupby("topic").indices.items():
        rows = rows[np.isfinite(human[rows]) & ~np.isnan(scores[rows])]
        alike = abs(words[rows, None] - words[rows]) <= tolerance * np.maximum(words[rows, None], words[rows])
        taus[topic] = kendall(scores[None, rows], human[None, rows], alike)[0]
    return pd.Series(taus, counts.corpus.ids)


def _held_out(
    counts: Counts, method: Method, folds: int, seed: int, settings: dict[str, Any]
) -> tuple[np.ndarray, list[Prior]]:
    if not method.learns_from:
        scores = np.asarray(method.function(counts, **settings), dtype=float)
        if scores.shape != (len(counts.rows),):
            raise KLearnError(
                f"{method.label} must return one score for each of the {len(counts.rows)} texts."
            )
        return scores if method.uses_references else rank_empty_last(counts, scores), []
    everything = np.arange(len(counts.corpus))
    splits = (
        [(everything, everything)] if method.sees_test_topics else topic_folds(counts.corpus, folds, seed)
    )
    priors = fit_folds(counts, splits, partial(method.function, **settings))
    return held_out_scores(counts, [test for _, test in splits], priors, score_texts), priors


def _counts_and_metrics(
    source: Source | Counts,
    units: Units | None,
    names: Sequence[str],
    file: str | Path | pd.DataFrame | None,
    **reading: Any,
) -> tuple[Counts, Sequence[str]]:
    given = source.corpus if isinstance(source, Counts) else source
    corpus = load_corpus(given, metrics=names if file is None else (), **reading)
    corpus.require_criterion()
    if file is not None:
        corpus = with_metrics(corpus, file, names)
        names = names or corpus.metrics
    return count(replace(source, corpus=corpus) if isinstance(source, Counts) else corpus, units), names


def _metric(counts: Counts, name: str) -> np.ndarray:
    topics = counts.corpus.topics
    return np.array(
        [
            topics[topic].summaries[place].metrics.get(name, np.nan) if place >= 0 else np.nan
            for topic, place in zip(counts.topic, counts.rows["place"], strict=True)
        ],
        dtype=float,
    )


def _table_1(counts: Counts) -> list[str]:
    able = [method for method in TABLE_1 if METHODS[method].has_data_in(counts.corpus)]
    if lacking := [method for method in TABLE_1 if method not in able]:
        warn(f"{counts.corpus.name} has no references, so these are left out: {some(lacking)}.")
    return able


def _require_ranking(counts: Counts) -> None:
    if counts.ranks_anything:
        return
    name, ids = counts.corpus.name, some(counts.corpus.ids)
    advice = "If their column has another name, map it with --columns score=NAME."
    if counts.corpus.has_scores:
        advice = "Each topic has one scored summary, or gives all of them one score."
    raise KLearnError(
        f"Evaluation needs human scores that differ within a topic; {name} has none ({ids}). {advice}"
    )


def _account_for_gaps(counts: Counts, scores: pd.DataFrame) -> None:
    """A summary that one method cannot score is left out for all."""
    kept, rated = compared(counts, scores), np.isfinite(counts.human)
    if (lost := rated & ~kept).any():
        lacking = some(scores.columns[scores[lost].isna().any()])
        if not counts.keep(kept).ranks_anything:
            raise KLearnError(f"Too few rated summaries have a score from {lacking} to compare anything.")
        names = (counts.topic_ids + "/" + counts.rows["system"])[lost]
        warn(
            f"{lost.sum():,} of {rated.sum():,} rated summaries lack a score from {lacking}, and are left out "
            f"for every method. As topic/system: {some(names, 5)}."
        )
    if len(constant := scores.columns[scores[kept].nunique() == 1]):
        warn(f"These give every summary the same score, which counts as no correlation: {some(constant)}.")


def _signature(counts: Counts, settings: dict[str, Any], priors: Mapping[str, list[Prior]]) -> str:
    for first, *_ in filter(None, priors.values()):
        if "frequencies" in first.settings:  # what `auto` came to
            settings["frequencies"] = first.settings["frequencies"]
    recorded = (f"{name}:{value}" for name, value in settings.items())
    return "|".join([f"klearn {__version__}", describe_units(counts.units.spec()), *recorded])


def cross_validate(
    corpus: Source | Counts,
    methods: Iterable[str] | str | None = None,
    *,
    folds: int = 4,
    seed: int = 0,
    units: Units | None = None,
    metrics: Iterable[str] | str | None = None,
    metrics_file: str | Path | pd.DataFrame | None = None,
    criterion: str | None = None,
    level: str = "topic",
    coefficient: str = "kendall",
    columns: Columns = None,
    encoding: str | None = None,
    **settings: Any,
) -> Evaluation:
    """Score each topic with priors fitted on the other folds. Each setting goes to the methods that take it.

    `metrics` names columns of the corpus, or of `metrics_file`, that hold the user's own scores.
    With neither these nor `methods`, the methods are those of Table 1.
    """
    require_at_least("folds", folds, 2)
    require_at_least("seed", seed, 0)
    for name, value, choices in (("level", level, LEVELS), ("coefficient", coefficient, COEFFICIENTS)):
        if value not in choices:
            raise KLearnError(f"No {name} {value!r}. Choose from {', '.join(choices)}.")
    reading = {"columns": columns, "encoding": encoding, "criterion": criterion}
    counts, metrics = _counts_and_metrics(corpus, units, comma_separated(metrics), metrics_file, **reading)
    _require_ranking(counts)
    name, summaries = counts.corpus.name, counts.summaries()
    if level == "system":
        require_systems(counts.corpus)
    methods = methods if methods is None or isinstance(methods, str) else list(methods)
    if methods or not metrics:
        chosen = choose(_table_1(counts) if methods is None else methods, settings)
        warn_of_oddities(summaries.topic_ids, summaries.rows["system"], oddities(summaries), name)
    elif settings:
        raise KLearnError(f"{some(settings)} does not apply to {some(metrics)}.")
    else:
        chosen = {}

    held_out, priors = {}, {}
    for key, method in tqdm(chosen.items(), desc=name, unit=" methods", leave=False, delay=1, disable=None):
        accepted = method.accepted({**settings, "seed": seed})
        held_out[key], priors[key] = _held_out(counts, method, folds, seed, accepted)
    own = {f"{key} (yours)" if key in chosen else key: _metric(counts, key) for key in metrics}
    scores = pd.DataFrame(held_out | own, counts.rows.index)
    _account_for_gaps(counts, scores)
    # A user's numbers are taken as they are: a metric may well live below our rounding error.
    shared = scores.round(dict.fromkeys(chosen, DECIMALS)).mul(
        np.where(compared(counts, scores), 1, np.nan), axis=0
    )
    taus = pd.DataFrame(
        {key: topic_correlations(counts, shared[key].to_numpy(), coefficient) for key in shared}
    )
    recorded = {"folds": folds, "seed": seed, **settings} | ({"criterion": criterion} if criterion else {})
    signature = _signature(counts, recorded, priors)
    return Evaluation(counts, scores, taus, signature, seed, priors, 1, level, coefficient, tuple(own))


def evaluate(
    corpus: Source | Counts, methods: Iterable[str] | str | None = None, **options: Any
) -> pd.DataFrame:
    """`cross_validate`, as a table with a row for each method and metric."""
    return cross_validate(corpus, methods, **options).table()

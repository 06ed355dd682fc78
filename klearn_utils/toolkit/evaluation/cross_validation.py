"""Agreement with human scores, on held-out topics: the paper's Table 1."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from tqdm import tqdm

from klearn_utils import __version__
from klearn_utils._support.errors import KLearnError, require_at_least, some, warn
from klearn_utils.core.baselines import length
from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.agreement import topic_correlations, topic_taus
from klearn_utils.core.evaluation.correlation import COEFFICIENTS, DECIMALS, kendall
from klearn_utils.core.evaluation.held_out import fit_folds, held_out_scores
from klearn_utils.core.folds import topic_folds
from klearn_utils.core.model.prior import Prior, describe_units
from klearn_utils.core.model.theta import oddities, rank_empty_last, warn_of_oddities
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.units import Units
from klearn_utils.toolkit.corpora.catalog import Columns, Source, count, load_corpus
from klearn_utils.toolkit.evaluation.given_priors import GivenPriors, named_priors, scores_under
from klearn_utils.toolkit.evaluation.levels import LEVELS, require_systems
from klearn_utils.toolkit.evaluation.pooling import apart, pool_evaluations
from klearn_utils.toolkit.evaluation.results import Evaluation, compared, criteria_table
from klearn_utils.toolkit.files.exchange import with_metrics
from klearn_utils.toolkit.files.headers import comma_separated
from klearn_utils.toolkit.files.score_columns import UnknownCriterionError
from klearn_utils.toolkit.methods.registry import BASELINES, METHODS, TABLE_1, Method, added_methods, choose
from klearn_utils.toolkit.plugins import loaded_plugins
from klearn_utils.toolkit.scorers.term_values import score_texts

ScoreMethod: TypeAlias = Callable[[Counts, Method, int, int, dict[str, Any]], tuple[np.ndarray, list[Prior]]]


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


def held_out_method(
    counts: Counts, method: Method, folds: int, seed: int, settings: dict[str, Any]
) -> tuple[np.ndarray, list[Prior]]:
    """Every text's score under one method, and the prior of each fold if the method learns."""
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
    priors = fit_folds(counts, splits, partial(method.learn, **settings))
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


def _default_methods(corpus: Corpus, has_metrics: bool) -> list[str]:
    wanted = added_methods() if has_metrics else [*TABLE_1, *added_methods()]
    if lacking := [name for name in wanted if not METHODS[name].has_data_in(corpus)]:
        warn(f"{corpus.name} has no references, so these are left out: {some(lacking)}.")
    return [name for name in wanted if name not in lacking]


def _warn_of_unlike_baselines(counts: Counts, chosen: Mapping[str, Method]) -> None:
    learners = [name for name, method in chosen.items() if method.learns_from and name not in BASELINES]
    baselines = [name for name in chosen if name in BASELINES]
    if counts.backgrounds.nnz and learners and baselines and "uniform" not in baselines:
        warn(
            f"The topics' backgrounds enter the score of {some(learners)}, so a gain may come from them and "
            "not from learning. Add the method uniform, which uses them too."
        )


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
    plugins = (f"plugin:{name}:{sha256}" for name, sha256 in loaded_plugins().items())
    return "|".join([f"klearn {__version__}", describe_units(counts.units.spec()), *recorded, *plugins])


def _evaluate_part(
    counts: Counts,
    *,
    chosen: Mapping[str, Method],
    given: pd.DataFrame,
    metrics: Sequence[str],
    folds: int,
    seed: int,
    coefficient: str,
    settings: Mapping[str, Any],
    score_method: ScoreMethod,
) -> Evaluation:
    """`given` has a column for each prior and metric that the user brought; `metrics` names the latter."""
    held_out, priors = {}, {}
    bar = partial(tqdm, desc=counts.corpus.name, unit=" methods", leave=False, delay=1, disable=None)
    for name, method in bar(chosen.items()):
        accepted = method.accepted({**settings, "seed": seed})
        held_out[name], priors[name] = score_method(counts, method, folds, seed, accepted)
    scores = pd.DataFrame(held_out, counts.rows.index).join(given)
    # A user's numbers are taken as they are: a metric may well live below our rounding error.
    shared = scores.round({name: DECIMALS for name in scores if name not in metrics})
    shared.loc[~compared(counts, scores)] = np.nan
    taus = {name: topic_correlations(counts, shared[name].to_numpy(), coefficient) for name in shared}
    return Evaluation(counts, scores, pd.DataFrame(taus), "", seed, priors, coefficient=coefficient)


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
    tie: Iterable[str] | str | None = None,
    priors: GivenPriors = None,
    score_method: ScoreMethod = held_out_method,  # the notebooks pass a cached one
    **settings: Any,
) -> Evaluation:
    """Score each topic with priors fitted on the other folds. Each setting goes to the methods that take it.

    `metrics` names columns of the corpus, or of `metrics_file`, that hold the user's own scores.
    `priors` adds shipped or saved priors as rows, each scored as it was saved.
    By default the methods are any that were registered, and those of Table 1 unless there are metrics.
    The parts of a corpus such as `tac_rebuilt` are cross-validated apart, and then pooled.
    """
    require_at_least("folds", folds, 2)
    require_at_least("seed", seed, 0)
    for name, value, choices in (("level", level, LEVELS), ("coefficient", coefficient, COEFFICIENTS)):
        if value not in choices:
            raise KLearnError(f"No {name} {value!r}. Choose from {', '.join(choices)}.")
    if not isinstance(criterion, str | None):
        raise KLearnError("cross_validate takes one criterion. For several in one table, use evaluate.")
    reading = {"columns": columns, "encoding": encoding, "criterion": criterion, "tie": tie}
    counts, metrics = _counts_and_metrics(corpus, units, comma_separated(metrics), metrics_file, **reading)
    _require_ranking(counts)
    if level == "system":
        require_systems(counts.corpus)
    if methods is None:
        methods = _default_methods(counts.corpus, has_metrics=bool(metrics))
    methods = methods if isinstance(methods, str) else list(methods)
    saved = named_priors(priors)
    chosen = choose(methods, settings) if methods or not (metrics or saved) else {}
    own = {f"{key} (yours)" if key in chosen else key: _metric(counts, key) for key in metrics}
    saved = {f"{key} (prior)" if key in chosen or key in own else key: each for key, each in saved.items()}
    if settings and not chosen:
        raise KLearnError(f"{some(settings)} does not apply to {some([*saved, *metrics])}.")
    if chosen or saved:
        summaries = counts.summaries()
        warn_of_oddities(
            summaries.topic_ids, summaries.rows["system"], oddities(summaries), counts.corpus.name
        )
    _warn_of_unlike_baselines(counts, chosen)

    units_are_fixed = units is not None or isinstance(corpus, Counts)
    given = pd.DataFrame(scores_under(saved, counts, units_are_fixed) | own, counts.rows.index)
    options: dict[str, Any] = {"folds": folds, "seed": seed, "coefficient": coefficient, "settings": settings}
    parts = [
        _evaluate_part(
            part, chosen=chosen, given=given, metrics=list(own), score_method=score_method, **options
        )
        for part in apart(counts)
    ]
    result = pool_evaluations(counts, parts)
    _account_for_gaps(counts, result.scores)
    recorded = {"folds": folds, "seed": seed, **settings} | ({"criterion": criterion} if criterion else {})
    signature = _signature(counts, recorded, result.priors)
    return replace(result, signature=signature, level=level, metrics=tuple(own), given_priors=tuple(saved))


def for_each_criterion(
    criteria: Iterable[str] | str | None, under: Callable[[str | None], Evaluation]
) -> dict[str, Evaluation]:
    """An evaluation for each of `"a,b"` or `["a", "b"]`. A name with a comma is whole if the corpus has it."""
    results = {}
    for given in dict.fromkeys([criteria] if isinstance(criteria, str) else criteria or ()):
        try:
            results[given] = under(given)
        except UnknownCriterionError:
            if (names := comma_separated(given)) in ([], [given]):
                raise
            results |= {name: under(name) for name in names}
    return results or {"": under(None)}


def one_table(results: Mapping[str, Evaluation]) -> pd.DataFrame:
    """The table of `for_each_criterion`. It has a `criterion` column if there are several."""
    first, *others = results.values()
    return criteria_table(results) if others else first.table()


def evaluate(
    corpus: Source | Counts, methods: Iterable[str] | str | None = None, **options: Any
) -> pd.DataFrame:
    """`cross_validate`, as a table with a row for each method, prior and metric. It takes several criteria."""
    names = methods if methods is None or isinstance(methods, str) else list(methods)
    criteria = options.pop("criterion", None)
    return one_table(
        for_each_criterion(criteria, lambda each: cross_validate(corpus, names, criterion=each, **options))
    )

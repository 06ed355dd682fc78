"""`fit` and `score`, which read a corpus in batches where the method allows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import pandas as pd
from tqdm import tqdm

from klearn_utils._support.errors import KLearnError, require_at_least, warn
from klearn_utils._support.parallel import ordered_map
from klearn_utils.core.corpus import Corpus, Topic
from klearn_utils.core.learners.closed_form import Totals
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import oddities, rank_empty_last, warn_of_oddities
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.units import Units, Words
from klearn_utils.toolkit.corpora.catalog import (
    CORPORA,
    Columns,
    Source,
    count,
    load_corpus,
    open_corpus,
    share_topics,
)
from klearn_utils.toolkit.methods.cutting import first_words
from klearn_utils.toolkit.methods.registry import METHODS, added_methods, choose, registered_name
from klearn_utils.toolkit.plugins import loaded_plugins
from klearn_utils.toolkit.scorers.loading import prior_and_units
from klearn_utils.toolkit.scorers.term_values import by_family, weighted_terms
from klearn_utils.toolkit.scorers.weighted_scorer import Scorer

R = TypeVar("R")

STREAMED = ("ms_u", "ms_d")
BATCH_CHARACTERS = 4_000_000  # the same for any number of workers, so that sums are too


def _batches(name: str, topics: Iterator[Topic]) -> Iterator[Corpus]:
    batch: list[Topic] = []
    size = 0
    for topic in tqdm(topics, desc=name, unit=" topics", unit_scale=True, delay=1, disable=None, leave=False):
        if size >= BATCH_CHARACTERS:
            yield Corpus(name, batch)
            batch, size = [], 0
        batch.append(topic)
        texts = (*topic.documents, *topic.references, *topic.background, *(s.text for s in topic.summaries))
        size += sum(map(len, texts)) + 100 * len(texts)
    yield Corpus(name, batch)


def _count_then(function: Callable[[Counts], R], units: Units, batch: Corpus) -> R:
    return function(count(batch, units))


def _cut(words: int, topic: Topic) -> Topic:
    return replace(topic, summaries=[replace(s, text=first_words(s.text, words)) for s in topic.summaries])


def _map_counts(
    function: Callable[[Counts], R],
    source: Source | Counts,
    units: Units | None,
    reading: dict[str, Any],
    jobs: int | None,
    scheduler: str | None,
    words: int | None = None,
) -> Iterator[R]:
    if jobs and scheduler:
        warn("jobs has no effect with a scheduler, whose own workers do the work.")
    name, topics = open_corpus(source.corpus if isinstance(source, Counts) else source, **reading)
    if isinstance(source, Counts):
        units = count(source, units).units
        if scheduler or (jobs or 1) > 1:
            warn("These texts are already counted, so jobs and scheduler have no effect.")
        if words is None:
            return iter([function(source)])
    batches = _batches(name, topics if words is None else map(partial(_cut, words), topics))
    return ordered_map(partial(_count_then, function, units or Words()), batches, jobs, scheduler)


def _sum_totals(batches: Iterable[Totals]) -> Totals:
    parts: list[Totals] = []
    for part in batches:
        parts.append(part)
        # Adding up only when the newcomers outweigh the running total keeps the work linear.
        if sum(len(later.words) for later in parts[1:]) > len(parts[0].words):
            parts = [Totals.sum(parts)]
    return Totals.sum(parts) if len(parts) > 1 else parts[0]


def _fit_in_memory(
    corpus: Source | Counts,
    method: str,
    units: Units | None,
    reading: dict[str, Any],
    settings: dict[str, Any],
) -> Prior:
    learner = METHODS[method]
    loaded = load_corpus(corpus.corpus if isinstance(corpus, Counts) else corpus, **reading)
    if learner.learns_from == "scores":
        loaded.require_criterion()
    prior = learner.learn(count(corpus if isinstance(corpus, Counts) else loaded, units), **settings)
    unasked = prior.settings.get("frequencies") == "wikipedia" and settings.get("frequencies") != "wikipedia"
    if unasked and learner.learns_from == "sources":
        warn(
            f"{method} took Wikipedia's frequencies, and nothing from {loaded.name}. "
            "For its own, use --frequencies corpus."
        )
    if method in added_methods():  # a user's learner need not say what it was fitted on
        return replace(prior, training={**prior.training, "corpus": loaded.name, "topics": len(loaded)})
    return prior


def fit(
    corpus: Source | Counts,
    method: str = "ms_d",
    *,
    seed: int = 0,
    units: Units | None = None,
    columns: Columns = None,
    encoding: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    criterion: str | None = None,
    tie: Iterable[str] | str | None = None,
    **settings: Any,
) -> Prior:
    """Learn a prior from a whole corpus. `settings` go to the learner, as does `seed` if it uses one.

    ms_u and ms_d stream.
    """
    method = registered_name(method)
    if method not in METHODS or not METHODS[method].learns_from:
        problem = f"{method} has no prior to fit" if method in METHODS else f"No method {method}"
        learners = [name for name, other in METHODS.items() if other.learns_from]
        raise KLearnError(f"{problem}. Choose from {', '.join(learners)}, or add one with --plugin.")
    learner = choose([method], settings)[method]
    require_at_least("seed", seed, 0)
    settings |= learner.accepted({"seed": seed})
    reading = {"columns": columns, "encoding": encoding, "criterion": criterion, "tie": tie}
    if method in STREAMED and method not in added_methods():
        totals = _sum_totals(_map_counts(Totals.of, corpus, units, reading, jobs, scheduler))
        prior = learner.learn(totals, **settings)
    else:
        if scheduler or jobs not in (None, 1):
            limit = f"Only {' and '.join(STREAMED)} run on several workers; {method} runs in memory"
            if method not in added_methods():
                raise KLearnError(f"{limit}.")
            warn(f"{limit}, so jobs and scheduler have no effect.")
        prior = _fit_in_memory(corpus, method, units, reading, settings)
    if plugins := loaded_plugins():
        return replace(prior, training={**prior.training, "plugins": plugins})
    return prior


def _score_batch(prior: Prior, scoring: dict[str, float], detailed: bool, counts: Counts) -> pd.DataFrame:
    counts = counts.summaries()
    terms = weighted_terms(counts, prior, **scoring)
    terms = (terms if detailed else by_family(terms)).mask(
        pd.Series(counts.lengths == 0, terms.index), axis=0
    )
    theta = rank_empty_last(counts, terms.sum(axis=1).to_numpy())
    table = pd.DataFrame({"topic": counts.topic_ids, "system": counts.rows["system"], "theta": theta})
    return table.join(terms).assign(line=counts.rows["line"], oddity=oddities(counts))


def score(
    corpus: Source | Counts,
    prior: Prior | str = "uniform",
    *,
    units: Units | None = None,
    terms: bool = False,
    columns: Columns = None,
    encoding: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    criterion: str | None = None,
    words: int | None = None,
    tie: Iterable[str] | str | None = None,
    **scoring: float,
) -> pd.DataFrame:
    """Theta and its three terms for every summary, in the order of the file's rows or the corpus's topics.

    A DataFrame's rows keep their index. With `terms`, a scorer lists all of its terms instead of their three sums.
    With `words`, each summary is cut to its first so many, as TAC did.
    """
    choose(["uniform"], scoring)
    prior, units = prior_and_units(prior, units or (corpus.units if isinstance(corpus, Counts) else None))
    name = corpus.name if isinstance(corpus, Corpus) else corpus if isinstance(corpus, str) else None
    if name in CORPORA and share_topics(name, str(prior.training.get("corpus"))):
        warn(f"The prior was fitted on {name}, so these scores are not held out.")
    if terms and not isinstance(prior, Scorer):
        warn(f"This {prior.method} prior has only theta's three terms, so `terms` adds none.")
    if isinstance(prior, Scorer) and prior.terms.encoder and not scheduler:
        jobs = jobs or 1  # the encoder already uses every core
    function = partial(_score_batch, prior, scoring, terms)
    reading = {"columns": columns, "encoding": encoding, "criterion": criterion, "tie": tie}
    table = pd.concat(_map_counts(function, corpus, units, reading, jobs, scheduler, words))
    if table.empty:
        raise KLearnError("The corpus has no summaries to score. Check its `summaries`, or map --columns.")
    if not isinstance(corpus, Corpus | Counts) and name not in CORPORA:
        table = table.sort_values("line", kind="stable")  # a topic's rows may lie anywhere in its file
    table = table.reset_index(drop=True)
    line = table.pop("line")
    if isinstance(corpus, pd.DataFrame):
        table.index = corpus.index[line - 1]
    warn_of_oddities(table["topic"], table["system"], table.pop("oddity"))
    return table.astype({"topic": str, "system": str})

"""Corpora and priors altered so as to ask what a result depends on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils.core.baselines import js
from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.agreement import topic_taus
from klearn_utils.core.evaluation.statistics import mean_interval
from klearn_utils.core.folds import topic_folds
from klearn_utils.core.learners.closed_form import ms_d
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import rank_empty_last, theta
from klearn_utils.core.text.counts import Counts, Matrix
from klearn_utils.core.text.splitting import split_sentences
from klearn_utils.core.text.units import Words, language_of
from klearn_utils.reproduction.study.conventions import (
    Conventions,
    as_released,
    evaluate_released,
    skipping_closeness,
)
from klearn_utils.reproduction.study.nulls import random_references
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.corpora.rebuilt import rebuilt_source, sentence_key
from klearn_utils.toolkit.evaluation.cross_validation import cross_validate
from klearn_utils.toolkit.evaluation.results import Evaluation
from klearn_utils.toolkit.methods.registry import METHODS, label


def held_out_scores(
    counts: Counts, tests: Sequence[np.ndarray], priors: Sequence[Prior], topic: np.ndarray | None = None
) -> np.ndarray:
    """Theta of each text under the prior of the fold that holds its topic out."""
    scores = np.full(len(counts.rows), np.nan)
    for test, prior in zip(tests, priors, strict=True):
        own = np.isin(counts.topic if topic is None else topic, test)
        scores[own] = theta(counts.keep(own), prior)
    return scores


def references_on_top(counts: Counts) -> Counts:
    """The references join the rated summaries, above all of them."""
    return counts.with_human(np.where(counts.rows["is_reference"], np.nanmax(counts.human) + 1, counts.human))


def with_rebuilt_sources(counts: Counts) -> Counts:
    """Each real source gives way to one rebuilt from the systems' sentences, as TAC's are."""
    topics = []
    for topic in counts.corpus:
        texts = [summary.text for summary in topic.summaries if summary.text not in topic.references]
        sentences = [each for text in texts for each in split_sentences(text, language_of(counts.units))]
        topics.append(replace(topic, documents=[rebuilt_source(sentences)]))
    return count(Corpus(counts.corpus.name, topics), counts.units)


def _each_with_its_own_source(counts: Counts) -> Counts:
    """Each text as a topic, whose rebuilt source lacks the sentences that only it contributed."""
    rows = counts.rows
    sentences = [{sentence_key(each): each for each in reversed(text.split("\n\n"))} for text in rows["text"]]
    contributed = [
        own if system.isdigit() else {} for own, system in zip(sentences, rows["system"], strict=True)
    ]
    holders = Counter(
        (topic, key) for topic, own in zip(counts.topic, contributed, strict=True) for key in own
    )
    alone = [
        "\n\n".join(sentence for key, sentence in own.items() if holders[topic, key] == 1)
        for topic, own in zip(counts.topic, contributed, strict=True)
    ]
    sources = (counts.sources[counts.topic] - counts.encode(alone)).maximum(0)
    sources.eliminate_zeros()
    own_topic = pd.Series(range(len(rows)), rows.index)
    return replace(
        counts, sources=sources, backgrounds=Matrix(sources.shape), rows=rows.assign(topic=own_topic)
    )


def without_own_sentences(result: Evaluation, tests: Sequence[np.ndarray]) -> pd.DataFrame:
    """Each method's taus again, with the same priors, when no summary can vouch for itself."""
    counts, scores = result.counts, {}
    apart = _each_with_its_own_source(counts)
    for name in result.taus:
        if result.priors[name]:
            scores[name] = held_out_scores(apart, tests, result.priors[name], counts.topic)
        else:
            scores[name] = rank_empty_last(apart, METHODS[name].function(apart))
    return pd.DataFrame({name: topic_taus(counts, values) for name, values in scores.items()})


def skipping_without_own_sentences(
    parts: Sequence[Counts], conventions: Conventions, folds: int, seed: int
) -> pd.DataFrame:
    """The same under conventions that skip a word which the source lacks. K's term does not depend on the source."""
    found = []
    for part in parts:
        result = evaluate_released(
            part.corpus, conventions, ["uniform", "no_k", "ms_d"], folds=folds, seed=seed
        )
        counts, apart = result.counts, _each_with_its_own_source(result.counts)
        scores = result.scores.add(skipping_closeness(apart) - skipping_closeness(counts), axis=0)
        scores["js"] = rank_empty_last(apart, js(apart))
        found.append(scores.apply(partial(topic_taus, counts)))
    return pd.concat(found)


def taus(counts: Counts, methods: Sequence[str], **options: Any) -> pd.DataFrame:
    return cross_validate(counts, methods, **options).taus


def both_ways(counts: Counts, methods: Sequence[str], folds: int, seed: int) -> pd.DataFrame:
    """`taus`, and a last column for MS|D's gain under the released conventions."""
    ours = taus(counts, methods, folds=folds, seed=seed)
    theirs = as_released([counts], folds, seed)[counts.corpus.name]["tau"]
    # `gains` and `shift` subtract our uniform column from each, so this one trades their uniform for ours.
    return ours.assign(**{"MS|D as released": ours["uniform"] + theirs["ms_d"] - theirs["uniform"]})


def shift(views: Mapping[str, pd.DataFrame]) -> pd.Series:
    """How far each mean gain moves from the first view of a pair to the second, over pairs of views."""
    mean = pd.DataFrame([table.mean() - table["uniform"].mean() for table in views.values()])
    return (mean[1::2].mean() - mean[::2].mean()).drop("uniform").rename(label)


def vary(
    parts: Sequence[Counts],
    choices: Mapping[str, tuple[str, Mapping[str, dict[str, Any]]]],
    folds: int,
    seed: int,
) -> pd.DataFrame:
    """`gain_table` for each choice, given as the methods that it affects and the settings of each of its values."""
    tables = {}
    for choice, (methods, values) in choices.items():
        views = {}
        for value, given in values.items():
            settings, own = dict(given), parts
            if (kept := settings.pop("keep_stop_words", None)) is not None:
                own = [count(part.corpus, Words(language_of(part.units), kept)) for part in parts]
            views[value] = pd.concat(
                [
                    taus(part, ["uniform", *methods.split()], folds=folds, seed=seed, **settings)
                    for part in own
                ]
            )
        tables[choice] = gain_table(views, seed, "value").query("method != 'uniform'")
    return pd.concat(tables, names=["choice", None]).reset_index("choice").reset_index(drop=True)


def from_random_references(parts: Sequence[Counts], folds: int, seed: int) -> np.ndarray:
    """MS|D's held-out taus when it learns from random extracts in place of references."""
    found = []
    for part in parts:
        training, tests = zip(*topic_folds(part.corpus, folds, seed), strict=True)
        priors = [ms_d(random_references(part.select(topics), seed)) for topics in training]
        found.append(topic_taus(part, held_out_scores(part, tests, priors)))
    return np.concatenate(found)


def gain_table(views: Mapping[str, pd.DataFrame], seed: int, name: str) -> pd.DataFrame:
    """From each view's taus, topics by methods, a row a method with its gain over a uniform K."""
    rows = [
        (view, method, own.mean(), *mean_interval(own - table["uniform"], seed))
        for view, table in views.items()
        for method, own in table.items()
    ]
    return pd.DataFrame(rows, columns=[name, "method", "tau", "gain", "gain_low", "gain_high"])


def gains(views: Mapping[str, pd.DataFrame], seed: int) -> pd.DataFrame:
    """The same for a reader: a row a view."""
    rows = {
        view: {"uniform K's τ": table["uniform"].mean()}
        | {
            label(name): mean_interval(table[name] - table["uniform"], seed)
            for name in table
            if name != "uniform"
        }
        for view, table in views.items()
    }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("data")

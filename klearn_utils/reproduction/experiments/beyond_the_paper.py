"""Scoring judged corpora, and junk made from them, with scorers that learned nothing from them."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import pool
from klearn_utils.core.evaluation.agreement import topic_taus
from klearn_utils.core.evaluation.statistics import mean_interval
from klearn_utils.core.folds import fold_groups
from klearn_utils.core.model.theta import rank_empty_last
from klearn_utils.core.text.counts import Counts
from klearn_utils.reproduction.experiments.junk import share_raised, spoiled
from klearn_utils.toolkit.corpora.catalog import count, load_corpus
from klearn_utils.toolkit.corpora.judged import ASPECTS
from klearn_utils.toolkit.corpora.overlap import shared_articles
from klearn_utils.toolkit.evaluation.annotators import against_the_rest
from klearn_utils.toolkit.evaluation.cross_validation import equal_length_taus
from klearn_utils.toolkit.methods.registry import METHODS
from klearn_utils.toolkit.scorers.loading import load_prior
from klearn_utils.toolkit.scorers.term_values import score_texts, weighted_terms
from klearn_utils.toolkit.scorers.weighted_scorer import Scorer

SHIPPED = ("news", "general", "robust")
Fitted = Mapping[str, Sequence[str]]  # for a shipped prior, its `fitted_topics`

_corpus = cache(load_corpus)


@cache
def _shipped(name: str) -> Scorer:
    scorer = load_prior(name)
    assert isinstance(scorer, Scorer)
    return scorer


def _held_out(name: str, corpus: str) -> Scorer:
    """`coverage` borrows the shipped IDF. On a development corpus, `robust` has the weight fitted without it."""
    robust = _shipped("robust")
    if name == "coverage":
        return robust.reweighted(source_coverage=1)
    if name == "robust" and role(corpus) == "development":
        return robust.reweighted(trusted_coverage=1, drift=robust.training["drift_without"][corpus])
    return _shipped(name)


def role(corpus: str) -> str:
    """Whether a corpus was looked at while `robust` was designed."""
    return "development" if corpus in _shipped("robust").training["drift_without"] else "unseen"


def fitted_topics(name: str, corpora: Sequence[Counts]) -> list[str]:
    """The topics, as corpus/topic, whose article a shipped prior would have been fitted on."""
    tested = [each.corpus for each in corpora if name != "robust" or role(each.corpus.name) == "unseen"]
    if not tested:
        return []
    fitted = []
    for source in _shipped(name).training["sources"]:
        whole = _corpus(source["corpus"])
        fitted.append(whole.select(range(0, len(whole), len(whole) // source["topics"])))
    pooled = pool(tested)
    return [pooled.topics[position].id for position in shared_articles(pooled, fitted)]


def scores(counts: Counts, scorers: Sequence[str], fitted: Fitted) -> pd.DataFrame:
    """Texts by scorers; NaN on an article that the scorer was fitted on."""
    corpus, columns = counts.corpus, {}
    ids = pd.Index([f"{corpus.name}/{topic.id}" for topic in corpus])[counts.topic]
    for name in scorers:
        if name in ("coverage", *SHIPPED):
            values = score_texts(counts, _held_out(name, corpus.name))
        else:
            values = rank_empty_last(counts, METHODS[name].function(counts))
        columns[name] = np.where(ids.isin(fitted.get(name, ())), np.nan, values)
    return pd.DataFrame(columns, counts.rows.index)


def estimates(values: Mapping[str, pd.Series], groups: np.ndarray, seed: int) -> dict[str, float]:
    """Each measure's mean over topics, with its `_low` and `_high`."""
    return {
        measure + end: value
        for measure, by_topic in values.items()
        for end, value in zip(("", "_low", "_high"), mean_interval(by_topic, seed, groups), strict=True)
    }


def better_simple(taus: pd.DataFrame) -> pd.Series:
    """Whichever of length and a uniform K agrees better with people here."""
    return taus[taus[["length", "uniform"]].mean().idxmax()]


def agreement(counts: Counts, scorers: Sequence[str], fitted: Fitted, seed: int = 0) -> pd.DataFrame:
    """A row a scorer, over the topics on which it may be tested. `gain` is over `better_simple`."""
    corpus, table = counts.corpus, scores(counts, scorers, fitted).dropna(axis=1, how="all")
    taus = table.apply(lambda column: topic_taus(counts, column.to_numpy()))
    groups, simple = fold_groups(corpus), better_simple(taus)
    has_raters = len(corpus.annotators) > 1 and set(corpus.annotators) != set(ASPECTS)  # those are not people
    people = against_the_rest(counts) if has_raters else simple * np.nan
    rows = []
    for name, column in table.items():
        dropped = np.isin(np.arange(len(corpus)), counts.topic[column.isna()])
        tau, alike = taus[name].mask(dropped), equal_length_taus(counts, column.to_numpy()).mask(dropped)
        rows.append(
            {"corpus": corpus.name, "scorer": name, "data": role(corpus.name)}
            | estimates({"tau": tau, "equal_length_tau": alike, "gain": tau - simple}, groups, seed)
            | {"gain_over": simple.name, "rater_tau": people[~dropped].mean()}
            | {"topics": tau.count(), "equal_length_topics": alike.count(), "dropped": dropped.sum()}
        )
    return pd.DataFrame(rows)


def raised(
    counts: Counts, scorers: Sequence[str], fitted: Fitted, size: int, seed: int, strangers: str | None = None
) -> pd.DataFrame:
    """Edits by scorers: the share of `size` summaries raised. `strangers` is a corpus of unrelated words."""
    trial = count(spoiled(counts.corpus, size, seed, _corpus(strangers) if strangers else None), counts.units)
    return scores(trial, scorers, fitted).apply(lambda column: share_raised(trial, column))


def trade_off(counts: Counts, weights: Sequence[float], size: int, seed: int) -> pd.DataFrame:
    """Tau, and the share raised by each edit, under other weights of `robust`'s drift."""
    trial = count(spoiled(counts.corpus, size, seed), counts.units)
    plain = _shipped("robust").reweighted(trusted_coverage=1, drift=1)
    real, edited = (weighted_terms(each, plain).to_numpy() for each in (counts, trial))
    rows = {
        weight: {
            "tau": topic_taus(counts, rank_empty_last(counts, real @ [1, weight])).mean(),
            **share_raised(trial, edited @ [1, weight]),
        }
        for weight in weights
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("weight")

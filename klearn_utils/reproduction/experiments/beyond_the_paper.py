"""Scoring judged corpora, and junk made from them, with scorers that learned nothing from them."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import pool
from klearn_utils.core.evaluation.agreement import topic_taus
from klearn_utils.core.evaluation.statistics import interval_table
from klearn_utils.core.folds import fold_groups
from klearn_utils.core.model.theta import rank_empty_last
from klearn_utils.core.text.counts import Counts
from klearn_utils.toolkit.corpora.catalog import count, load_corpus
from klearn_utils.toolkit.corpora.overlap import shared_articles
from klearn_utils.toolkit.evaluation.cross_validation import equal_length_taus
from klearn_utils.toolkit.methods.registry import METHODS
from klearn_utils.toolkit.scorers.junk import share_raised, spoiled
from klearn_utils.toolkit.scorers.loading import load_prior
from klearn_utils.toolkit.scorers.term_values import score_texts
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


def blind_scores(counts: Counts, scorers: Sequence[str], fitted: Fitted) -> pd.DataFrame:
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


def taus_and_gains(counts: Counts, scorers: Sequence[str], fitted: Fitted) -> pd.DataFrame:
    """A row a scorer, over the topics on which it may be tested."""
    corpus, table = counts.corpus, blind_scores(counts, scorers, fitted).dropna(axis=1, how="all")
    dropped = table.isna().groupby(counts.topic).any().reindex(range(len(corpus)), fill_value=False)
    taus, at_equal_length = (
        table.apply(partial(measure, counts)).mask(dropped.to_numpy())
        for measure in (topic_taus, equal_length_taus)
    )
    rows = against_simple(taus, fold_groups(corpus)).assign(equal_length_tau=at_equal_length.mean())
    return rows.assign(corpus=corpus.name, data=role(corpus.name), dropped=dropped.sum()).reset_index()


def against_simple(taus: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    """Each column's tau, and its gain over whichever of length and a uniform K agrees better with people."""
    simple = taus[["length", "uniform"]].mean().idxmax()
    own, gains = (interval_table(each, groups=groups) for each in (taus, taus.sub(taus[simple], axis=0)))
    table = own.set_axis(["tau", "tau_low", "tau_high"], axis=1)
    table[["gain", "gain_low", "gain_high"]] = gains
    return table.assign(gain_over=simple, topics=taus.count()).rename_axis("scorer")


def raised(counts: Counts, scorers: Sequence[str], fitted: Fitted, size: int, seed: int) -> pd.DataFrame:
    """Edits by scorers: the share of `size` summaries whose score an edit raises."""
    trial = count(spoiled(counts.corpus, size, seed), counts.units)
    return blind_scores(trial, scorers, fitted).apply(partial(share_raised, trial))

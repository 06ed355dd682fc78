"""Scoring judged corpora with scorers that learned nothing from them."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from klearn_utils.data.catalog import load_corpus
from klearn_utils.data.corpus import pool
from klearn_utils.data.folds import fold_groups
from klearn_utils.evaluation.annotators import against_the_rest
from klearn_utils.evaluation.cross_validation import equal_length_taus, topic_taus
from klearn_utils.evaluation.junk import share_raised
from klearn_utils.evaluation.overlap import shared_articles
from klearn_utils.evaluation.statistics import mean_interval
from klearn_utils.methods.registry import METHODS
from klearn_utils.model.loading import load_prior
from klearn_utils.model.prior import Prior
from klearn_utils.model.scorer import Scorer
from klearn_utils.model.scoring import rank_empty_last
from klearn_utils.model.terms import score_texts, weighted_terms
from klearn_utils.text.counts import Counts
from klearn_utils.text.units import Words

SHIPPED = ("news", "general", "robust")


def fitted_topics(name: str, corpora: Sequence[Counts]) -> set[str]:
    """The topics, as corpus/topic, whose article a shipped prior was fitted on.

    A corpus for which the prior has a weight fitted without it holds none.
    """
    training = load_prior(name).training
    tested = [each.corpus for each in corpora if each.corpus.name not in training.get("drift_without", ())]
    if not tested:
        return set()
    fitted = []
    for source in training["sources"]:
        whole = load_corpus(source["corpus"])
        fitted.append(whole.select(range(0, len(whole), len(whole) // source["topics"])))
    pooled = pool(tested)
    return {pooled.topics[position].id for position in shared_articles(pooled, fitted)}


class Travellers:
    """Baselines and, for the units that they were made for, `coverage` and the shipped priors.

    Finding the articles that a prior was fitted on needs its corpora, so it is for the caller to ask.
    """

    def __init__(self, baselines: Sequence[str], units: Words, fitted: Mapping[str, Collection[str]]) -> None:
        self.baselines, self.fitted = baselines, fitted
        self.priors: dict[str, Prior] = {}
        robust = load_prior("robust")
        assert isinstance(robust, Scorer)
        self.robust = robust
        if units.spec() == robust.units:
            self.priors = {"coverage": robust.reweighted(source_coverage=1)}
            self.priors |= {name: load_prior(name) for name in SHIPPED}

    def role(self, corpus: str) -> str:
        """Whether the corpus was looked at while the scorers were designed."""
        return "development" if corpus in self.robust.training["drift_without"] else "unseen"

    def scores(self, counts: Counts, names: Sequence[str] = ()) -> pd.DataFrame:
        """Texts by scorers; NaN on an article that the scorer was fitted on."""
        corpus, columns = counts.corpus, {}
        for name in names or [*self.baselines, *self.priors]:
            if name not in self.priors:
                columns[name] = rank_empty_last(counts, METHODS[name].function(counts))
                continue
            prior = self.priors[name]
            if name == "robust" and (weight := prior.training["drift_without"].get(corpus.name)):
                prior = self.robust.reweighted(trusted_coverage=1, drift=weight)
            seen = np.array([f"{corpus.name}/{topic.id}" in self.fitted.get(name, ()) for topic in corpus])
            columns[name] = np.where(seen[counts.topic], np.nan, score_texts(counts, prior))
        return pd.DataFrame(columns, counts.rows.index)

    def agreement(self, counts: Counts, seed: int) -> pd.DataFrame:
        """A row a scorer. `gain` is over length, on the topics that the scorer may be tested on."""
        corpus, scores = counts.corpus, self.scores(counts)
        groups, by_length = fold_groups(corpus), topic_taus(counts, scores["length"].to_numpy())
        people = against_the_rest(counts) if len(corpus.annotators) > 1 else by_length * np.nan
        rows = []
        for name, column in scores.dropna(axis=1, how="all").items():
            held_out = np.isin(np.arange(len(corpus)), counts.topic[column.notna()])
            taus = topic_taus(counts, column.to_numpy()).where(held_out)
            alike = equal_length_taus(counts, column.to_numpy()).where(held_out)
            row = {"corpus": corpus.name, "scorer": name, "data": self.role(corpus.name)}
            for measure, values in {"tau": taus, "equal_length_tau": alike, "gain": taus - by_length}.items():
                headers = (measure, f"{measure}_low", f"{measure}_high")
                row |= dict(zip(headers, mean_interval(values, seed, groups), strict=True))
            sizes = {"topics": taus.count(), "equal_length_topics": alike.count(), "dropped": sum(~held_out)}
            rows.append(row | {"rater_tau": people[held_out].mean()} | sizes)
        return pd.DataFrame(rows)

    def raised(self, trial: Counts, names: Sequence[str]) -> pd.DataFrame:
        """Edits by scorers: the share of a `spoiled` corpus's summaries that each edit raises."""
        return self.scores(trial, names).apply(lambda column: share_raised(trial, column))

    def trade_off(self, counts: Counts, trial: Counts, weights: Sequence[float]) -> pd.DataFrame:
        """Tau, and the share raised by each edit, under other weights of `robust`'s drift."""
        plain = self.robust.reweighted(trusted_coverage=1, drift=1)
        real, edited = (weighted_terms(each, plain).to_numpy() for each in (counts, trial))
        rows = {
            weight: {
                "tau": topic_taus(counts, rank_empty_last(counts, real @ [1, weight])).mean(),
                **share_raised(trial, edited @ [1, weight]),
            }
            for weight in weights
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("weight")

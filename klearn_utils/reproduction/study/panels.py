"""Families of priors, one for each annotator or domain, with the topics that they never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from klearn_utils.core.evaluation.agreement import topic_taus
from klearn_utils.core.folds import topic_folds
from klearn_utils.core.learners.closed_form import ms_d
from klearn_utils.core.model.prior import Prior, common_support
from klearn_utils.core.model.theta import theta
from klearn_utils.core.text.counts import Counts, distributions
from klearn_utils.reproduction.study.notebook import LacksData, Study
from klearn_utils.reproduction.study.nulls import shuffled_k
from klearn_utils.reproduction.study.recall import recalled
from klearn_utils.toolkit.corpora.overlap import shared_articles
from klearn_utils.toolkit.evaluation.annotators import fit_each
from klearn_utils.toolkit.methods.apply import fit


class Fold:
    """Test topics, and in `k` a row for each prior that has not seen them.

    Theta is linear in log K, so that scoring one more K is one sparse product.
    """

    def __init__(self, test: Counts, priors: Mapping[str, Prior]) -> None:
        self.test, self._shares = test, distributions(test.texts)
        self._under_uniform = theta(test, Prior.uniform(test.units.spec()))
        self._size = len(common_support(list(priors.values()))) if priors else 1
        rows = [
            k.probabilities(test.vocabulary) / (k.weights.sum() + k.unseen * (self._size - len(k)))
            for k in priors.values()
        ]
        self.k = pd.DataFrame(np.reshape(rows, (len(rows), len(test.vocabulary))), list(priors))

    def taus(self, k: np.ndarray | pd.Series, keep: float = 1.0) -> pd.Series:
        """Each topic's tau under K, shrunk to keep a share of it. The mean of no priors, all NaN, is uniform."""
        shrunk = keep * np.nan_to_num(np.asarray(k), nan=1) + (1 - keep) / self._size
        return topic_taus(self.test, self._under_uniform - self._shares @ np.log(shrunk))


@dataclass(frozen=True)
class Panel:
    """`priors` are for looking at. For scoring, each fold pairs test topics with priors blind to them."""

    target: Counts
    priors: Mapping[str, Prior]
    folds: Sequence[tuple[Counts, Mapping[str, Prior]]]

    @cached_property
    def held_out(self) -> list[Fold]:
        return [Fold(*fold) for fold in self.folds]

    def only(self, members: Sequence[str]) -> "Panel":
        return replace(self, priors={name: self.priors[name] for name in members})

    def shuffled(self, seed: int = 0) -> "Panel":
        """A null: each prior's weights are dealt out anew among its words."""
        folds = [(test, shuffled(priors, seed)) for test, priors in self.folds]
        return Panel(self.target, shuffled(self.priors, seed), folds)

    def scored_on(self, other: Counts) -> "Panel":
        """The same priors, tested on another reading of the same topics."""
        place = {topic.documents: place for place, topic in enumerate(other.corpus)}
        folds = [
            (other.select([place[topic.documents] for topic in test.corpus]), priors)
            for test, priors in self.folds
        ]
        return Panel(other, self.priors, folds)

    def each_alone(self, keep: float = 1.0) -> pd.DataFrame:
        """`taus` with a column for each member."""
        return pd.DataFrame({name: self.taus([name], keep) for name in self.priors})

    def taus(self, members: Sequence[str], keep: float = 1.0) -> pd.Series:
        """Held-out tau in each topic, of these members' average, shrunk to keep a share of it."""
        return pd.concat([fold.taus(fold.k.reindex(members).mean(), keep) for fold in self.held_out])


def shuffled(priors: Mapping[str, Prior], seed: int = 0) -> dict[str, Prior]:
    """Each prior's `shuffled_k`, with a seed of its own, lest like vocabularies be dealt alike."""
    return {name: shuffled_k(prior, seed + place) for place, (name, prior) in enumerate(priors.items())}


def annotator_priors(counts: Counts, seed: int = 0, *, one_penalty: bool = True) -> dict[str, Prior]:
    """HPL on each annotator's own ratings, for those who ranked anything.

    By default all get the penalty chosen for the mean rating. With one each, a map mostly shows the penalties.
    """
    penalty = recalled(fit)(counts, "hpl", seed=seed).settings["penalty"] if one_penalty else None
    return recalled(fit_each)(counts, "hpl", penalty=penalty, seed=seed)


def annotator_panel(counts: Counts, folds: int = 4, seed: int = 0, *, one_penalty: bool = True) -> Panel:
    """Each annotator's prior is scored on other topics, against the mean of all ratings."""
    fitted = partial(annotator_priors, seed=seed, one_penalty=one_penalty)
    splits = topic_folds(counts.corpus, folds, seed)
    held_out = [(counts.select(test), fitted(counts.select(rest))) for rest, test in splits]
    return Panel(counts, fitted(counts), held_out)


def _unshared(domains: Mapping[str, Counts], test: Counts) -> dict[str, np.ndarray]:
    return {
        name: np.setdiff1d(np.arange(len(domain.corpus)), shared_articles(domain.corpus, [test.corpus]))
        for name, domain in domains.items()
    }


def domain_panel(domains: Mapping[str, Counts], target: Counts, folds: int = 4, seed: int = 0) -> Panel:
    """MS|D on each domain, without any article that it will be scored on."""

    def fitted(topics: Mapping[str, np.ndarray]) -> dict[str, Prior]:
        return {name: ms_d(domains[name].select(kept)) for name, kept in topics.items()}

    apart = recalled(_unshared)(domains, target)
    if all(len(apart[name]) > len(domain.corpus) / 2 for name, domain in domains.items()):
        priors = fitted(apart)
        return Panel(target, priors, [(target, priors)])
    # A domain made of the target's own articles can be held out only fold by fold.
    tests = [target.select(test) for _, test in topic_folds(target.corpus, folds, seed)]
    held_out = [(test, fitted(_unshared(domains, test))) for test in tests]
    return Panel(target, {name: ms_d(domain) for name, domain in domains.items()}, held_out)


def families(study: Study, name: str, folds: int = 4, seed: int = 0) -> dict[str, Panel]:
    """Those of Fig. 4's three families that the suite has, to be scored on this corpus."""
    target, suite = study.counts(name), study.suite
    found = {"annotators": annotator_panel(target, folds, seed)}
    if len(found["annotators"].priors) < 2:
        raise LacksData("it needs two annotators who each rate one summary of a topic above another")
    if domains := {each: study.counts(each) for each in suite.domains}:
        found["all domains"] = domain_panel(domains, target, folds, seed)
    if suite.news:
        found["non-news domains"] = found["all domains"].only([d for d in domains if d not in suite.news])
    return found


def subsets(members: Sequence[str], size: int, draws: int, seed: int = 0) -> list[list[str]]:
    """Every member alone for size 1; otherwise up to `draws` distinct random subsets."""
    if size == 1:
        return [[name] for name in members]
    random = np.random.default_rng([seed, size])
    drawn = dict.fromkeys(tuple(sorted(random.permutation(len(members))[:size])) for _ in range(draws))
    return [[members[position] for position in subset] for subset in drawn]

"""Families of priors, one for each annotator or domain, with the topics that they never saw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import entropy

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
from klearn_utils.toolkit.evaluation.annotators import fit_each, ratings, shuffle_names
from klearn_utils.toolkit.methods.apply import fit


class _Fold:
    """Theta is linear in log K, so that scoring one more average is one sparse product."""

    def __init__(self, test: Counts, priors: Mapping[str, Prior]) -> None:
        self.test, self.shares = test, distributions(test.texts)
        self.without_k = theta(test, Prior.uniform(test.units.spec()))
        self.size = len(common_support(list(priors.values()))) if priors else 0
        self.k = {
            name: k.probabilities(test.vocabulary) / (k.weights.sum() + k.unseen * (self.size - len(k)))
            for name, k in priors.items()
        }

    def taus(self, members: Sequence[str], keep: float) -> pd.Series:
        present = [self.k[name] for name in members if name in self.k]
        if not present:
            return topic_taus(self.test, self.without_k)
        k = keep * np.mean(present, axis=0) + (1 - keep) / self.size
        return topic_taus(self.test, self.without_k - self.shares @ np.log(k))


@dataclass(frozen=True)
class Panel:
    """`priors` are for looking at. For scoring, each fold pairs test topics with priors blind to them."""

    target: Counts
    priors: Mapping[str, Prior]
    folds: Sequence[tuple[Counts, Mapping[str, Prior]]]

    @cached_property
    def _folds(self) -> list[_Fold]:
        return [_Fold(*fold) for fold in self.folds]

    def only(self, members: Sequence[str]) -> "Panel":
        return replace(self, priors={name: self.priors[name] for name in members})

    def shuffled(self, seed: int = 0) -> "Panel":
        """A null: each prior's weights are dealt out anew among its words."""
        folds = [(test, shuffled(priors, seed)) for test, priors in self.folds]
        return Panel(self.target, shuffled(self.priors, seed), folds)

    def each_alone(self, keep: float = 1.0) -> pd.DataFrame:
        """`taus` with a column for each member."""
        return pd.DataFrame({name: self.taus([name], keep) for name in self.priors})

    def taus(self, members: Sequence[str], keep: float = 1.0) -> pd.Series:
        """Held-out tau in each topic, of these members' average, shrunk to keep a share of it."""
        return pd.concat([fold.taus(members, keep) for fold in self._folds])

    def divergence_from(self, target: Prior) -> Callable[[Sequence[str]], float]:
        """KL(these members' average || target), as a share of a uniform K's. One support serves all averages."""
        *own, wanted = common_support([*self.priors.values(), target]).to_numpy().T
        k, of_uniform = dict(zip(self.priors, own, strict=True)), entropy(np.ones(len(wanted)), wanted)
        return lambda members: entropy(sum(k[name] for name in members), wanted) / of_uniform


def shuffled(priors: Mapping[str, Prior], seed: int = 0) -> dict[str, Prior]:
    """Each prior's `shuffled_k`, with a seed of its own, lest like vocabularies be dealt alike."""
    return {name: shuffled_k(prior, seed + place) for place, (name, prior) in enumerate(priors.items())}


def annotator_priors(counts: Counts, seed: int = 0, *, one_penalty: bool = True) -> dict[str, Prior]:
    """HPL on each annotator's own ratings, for those who ranked anything.

    By default all get the penalty chosen for the mean rating. With one each, a map mostly shows the penalties.
    """
    penalty = recalled(fit)(counts, "hpl", seed=seed).settings["penalty"] if one_penalty else None
    return recalled(fit_each)(counts, "hpl", penalty=penalty, seed=seed)


def annotator_panel(
    counts: Counts, folds: int = 4, seed: int = 0, *, one_penalty: bool = True, random_groups: bool = False
) -> Panel:
    """Each annotator's prior is scored on other topics, against the mean of all ratings.

    `random_groups` gives the null: the same ratings, under shuffled names.
    """
    named = shuffle_names(counts, np.random.default_rng(seed)) if random_groups else counts

    def fitted(part: Counts) -> dict[str, Prior]:
        return annotator_priors(part, seed, one_penalty=one_penalty)

    splits = topic_folds(counts.corpus, folds, seed)
    return Panel(
        counts, fitted(named), [(counts.select(test), fitted(named.select(rest))) for rest, test in splits]
    )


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


def like_for_like(study: Study, seed: int = 0) -> tuple[dict[str, Prior], dict[str, Prior]]:
    """Domains' and annotators' priors, both by MS|D: each domain is cut to an annotator's mean number of topics."""
    counts, random = study.counts(study.suite.annotated), np.random.default_rng(seed)
    people = {
        name: counts.select(np.unique(counts.topic[own.notna()])) for name, own in ratings(counts).items()
    }
    size = round(len(counts.corpus) / len(people))
    domains = {name: study.counts(name) for name in study.suite.domains}
    samples = {name: own.select(random.permutation(len(own.corpus))[:size]) for name, own in domains.items()}
    return {name: ms_d(own) for name, own in samples.items()}, {
        name: ms_d(own) for name, own in people.items()
    }


def subsets(members: Sequence[str], size: int, draws: int, seed: int = 0) -> list[list[str]]:
    """Every member alone for size 1; otherwise up to `draws` distinct random subsets."""
    if size == 1:
        return [[name] for name in members]
    random = np.random.default_rng([seed, size])
    drawn = dict.fromkeys(tuple(sorted(random.permutation(len(members))[:size])) for _ in range(draws))
    return [[members[position] for position in subset] for subset in drawn]

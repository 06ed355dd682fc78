"""Families of priors, one for each annotator or domain, with the topics that they never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from klearn_utils.data.folds import topic_folds
from klearn_utils.evaluation.cross_validation import prior_taus
from klearn_utils.evaluation.overlap import shared_articles
from klearn_utils.learners.closed_form import ms_d
from klearn_utils.learners.gradient import hpl
from klearn_utils.model.prior import Prior, average
from klearn_utils.text.counts import Counts


@dataclass(frozen=True)
class Panel:
    """`priors` are for looking at. For scoring, each fold pairs test topics with priors blind to them."""

    target: Counts
    priors: Mapping[str, Prior]
    folds: Sequence[tuple[Counts, Mapping[str, Prior]]]

    def only(self, members: Sequence[str]) -> "Panel":
        return replace(self, priors={name: self.priors[name] for name in members})

    def each_alone(self, keep: float = 1.0) -> pd.DataFrame:
        """`taus` with a column for each member."""
        return pd.DataFrame({name: self.taus([name], keep) for name in self.priors})

    def taus(self, members: Sequence[str], keep: float = 1.0) -> pd.Series:
        """Held-out tau in each topic, of these members' average, shrunk to keep a share of it."""
        parts = []
        for test, priors in self.folds:
            present = [priors[name] for name in members if name in priors]
            parts.append(
                prior_taus(
                    test, average(present).shrunk(keep) if present else Prior.uniform(test.units.spec())
                )
            )
        return pd.concat(parts)


def annotator_priors(counts: Counts, seed: int = 0, *, one_penalty: bool = True) -> dict[str, Prior]:
    """HPL on each annotator's own ratings, for those who ranked anything.

    By default all get the penalty chosen for the mean rating. With one each, a map mostly shows the penalties.
    """
    penalty = hpl(counts, seed=seed).settings["penalty"] if one_penalty else None
    views = {name: counts.rated_by(name) for name in counts.corpus.annotators}
    return {
        name: hpl(view, seed=seed, penalty=penalty) for name, view in views.items() if view.ranks_anything
    }


def _weights_only(priors: Mapping[str, Prior]) -> dict[str, Prior]:
    """Averaging is several times quicker without the readable words."""
    return {name: replace(prior, words={}, counts={}) for name, prior in priors.items()}


def annotator_panel(counts: Counts, folds: int = 4, seed: int = 0, *, one_penalty: bool = True) -> Panel:
    """Each annotator's prior is scored on other topics, against the mean of all ratings."""

    def fitted(part: Counts) -> dict[str, Prior]:
        return _weights_only(annotator_priors(part, seed, one_penalty=one_penalty))

    splits = topic_folds(counts.corpus, folds, seed)
    return Panel(
        counts, fitted(counts), [(counts.select(test), fitted(counts.select(rest))) for rest, test in splits]
    )


def domain_panel(domains: Mapping[str, Counts], target: Counts, folds: int = 4, seed: int = 0) -> Panel:
    """MS|D on each domain, without any article that it will be scored on."""

    def unshared(domain: Counts, test: Counts) -> np.ndarray:
        return np.setdiff1d(np.arange(len(domain.corpus)), shared_articles(domain.corpus, [test.corpus]))

    def fitted(topics: Mapping[str, np.ndarray]) -> dict[str, Prior]:
        return _weights_only({name: ms_d(domains[name].select(kept)) for name, kept in topics.items()})

    apart = {name: unshared(domain, target) for name, domain in domains.items()}
    if all(len(apart[name]) > len(domain.corpus) / 2 for name, domain in domains.items()):
        priors = fitted(apart)
        return Panel(target, priors, [(target, priors)])
    # A domain made of the target's own articles can be held out only fold by fold.
    tests = [target.select(test) for _, test in topic_folds(target.corpus, folds, seed)]
    held_out = [
        (test, fitted({name: unshared(domain, test) for name, domain in domains.items()})) for test in tests
    ]
    return Panel(target, _weights_only({name: ms_d(domain) for name, domain in domains.items()}), held_out)


def subsets(members: Sequence[str], size: int, draws: int, seed: int = 0) -> list[list[str]]:
    """Every member alone for size 1; otherwise up to `draws` distinct random subsets."""
    if size == 1:
        return [[name] for name in members]
    random = np.random.default_rng([seed, size])
    drawn = dict.fromkeys(tuple(sorted(random.permutation(len(members))[:size])) for _ in range(draws))
    return [[members[position] for position in subset] for subset in drawn]

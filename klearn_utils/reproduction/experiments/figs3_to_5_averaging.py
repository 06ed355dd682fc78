"""Fig. 3's maps and their tests, and the authors' priors as folds for Fig. 4."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.statistics import Estimate, group_difference
from klearn_utils.core.model.prior import Prior, common_support
from klearn_utils.reproduction.claims.evidence import Evidence
from klearn_utils.reproduction.study import released
from klearn_utils.reproduction.study.geometry import mds, remoteness
from klearn_utils.reproduction.study.panels import shuffled
from klearn_utils.toolkit.evaluation.comparison import symmetric_kl


def map_of(priors: Mapping[str, Mapping[str, Prior]], taus: pd.Series, seed: int = 0) -> pd.DataFrame:
    """Each kind's priors in the plane, beside a uniform K. KL is like a squared distance."""
    named = {(kind, name): prior for kind, own in priors.items() for name, prior in own.items()}
    named["uniform", "uniform"] = Prior.uniform(next(iter(named.values())).units)
    divergences = symmetric_kl(common_support(list(named.values())).to_numpy().T)
    points, stress = mds(pd.DataFrame(divergences**0.5), seed)
    points[["kind", "prior"]] = list(named)
    is_scored = points["kind"] != "random group"  # these bear the annotators' names
    return points.assign(tau=points["prior"].map(taus).where(is_scored), stress=stress)


def _standing(priors: Mapping[str, Prior], news: Sequence[str]) -> pd.DataFrame:
    """For each prior: its nearness to all others, against a non-news domain's; and its likeness to news."""
    remote = remoteness(priors)
    alike = np.log(common_support(list(priors.values())).set_axis(list(priors), axis=1)).corr()
    likeness = alike.mask(np.eye(len(alike), dtype=bool))[list(news)].mean(axis=1)
    return pd.DataFrame({"news_central": -remote / remote.drop(list(news)).mean(), "news_similar": likeness})


def record_news_leads(
    evidence: Evidence, priors: Mapping[str, Prior], news: Sequence[str], seed: int = 0
) -> dict[str, tuple[Estimate, Estimate]]:
    """The lead of news over the other domains in each of those, with the real priors and with shuffled ones."""
    real, null = _standing(priors, news), _standing(shuffled(priors, seed), news)
    leads = {}
    for claim in real:
        effect, by_chance, beyond = (
            group_difference(each[claim][list(news)], each[claim].drop(list(news)))
            for each in (real, null, real - null)
        )
        evidence.record(claim, "our domains", effect, {"a shuffled K": by_chance}, beyond_null=beyond)
        leads[claim] = effect, by_chance
    return leads


def their_families(corpus: Corpus) -> dict[str, list[released.TheirFold]]:
    """The released priors under the released scoring. A year's assessors, A to H, are scored on the other year."""
    counts = released.counted_as_released(corpus)
    people, domains = (
        released.listed_weights(each, counts.vocabulary)
        for each in (released.annotators(), released.domains())
    )
    year = np.array([name[-1] for name in released.assessor_of_topics(corpus)])
    by_year = [
        released.TheirFold(counts.select(np.flatnonzero(year != own)), k.rename(lambda name: name[0]))
        for own, k in people.groupby(people.index.str[-1])
    ]
    return {
        "annotators": by_year,
        "all domains": [released.TheirFold(counts, domains)],
        "non-news domains": [released.TheirFold(counts, domains.drop(list(released.NEWS)))],
    }

"""What Figs. 3 to 5 measure on panels of priors."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from klearn_utils.core.evaluation.statistics import (
    Estimate,
    group_difference,
    mean_interval,
    spearman_interval,
    spread,
)
from klearn_utils.core.model.prior import Prior, average, common_support
from klearn_utils.core.text.counts import Counts
from klearn_utils.reproduction.study import panels
from klearn_utils.reproduction.study.geometry import commonest_words, correlations, mds, remoteness
from klearn_utils.reproduction.study.notebook import Study
from klearn_utils.reproduction.study.panels import Panel, subsets
from klearn_utils.toolkit.evaluation.comparison import symmetric_kl
from klearn_utils.toolkit.evaluation.cross_validation import prior_taus


def _map(kinds: Mapping[str, Panel], seed: int = 0) -> pd.DataFrame:
    """Each prior's tau and its place in the plane, beside a uniform K. KL is like a squared distance."""
    named = {(kind, name): prior for kind, panel in kinds.items() for name, prior in panel.priors.items()}
    taus = [kinds[kind].taus([name]).mean() for kind, name in named]
    named["uniform", "uniform"] = Prior.uniform(next(iter(named.values())).units)
    divergences = symmetric_kl(common_support(list(named.values())).to_numpy().T)
    points, stress = mds(pd.DataFrame(divergences**0.5), seed)
    points = points.assign(tau=pd.Series(taus), stress=stress)
    return points.set_axis(pd.MultiIndex.from_tuples(named, names=["kind", "prior"]))


def maps(
    families: Mapping[str, Panel], news: Sequence[str], titles: Sequence[str], seed: int = 0
) -> pd.DataFrame:
    """Fig. 3's table: annotators among random groups, and any domains."""
    kinds = [{"annotator": families["annotators"], "random group": families["random groups"]}]
    if domains := families.get("all domains"):
        kinds.append({"news domain": domains.only(news), "domain": families.get("non-news domains", domains)})
    tables = {title: _map(each, seed) for title, each in zip(titles, kinds, strict=False)}
    return pd.concat(tables, names=["panel"]).reset_index()


def leads(panel: Panel, group: Sequence[str], seed: int = 0) -> dict[str, Estimate]:
    """How much more central a group is than the rest, how much more like the group, and how much better."""
    inside, rest = list(group), pd.Index(list(panel.priors)).difference(list(group))
    remote, taus = remoteness(panel.priors), panel.each_alone()
    alike = correlations(panel.priors)[inside].mean(axis=1)
    return {
        "central, in nats": group_difference(remote[rest], remote[inside], seed),
        "alike, by correlation": group_difference(alike[inside], alike[rest], seed),
        "transfer, in τ": mean_interval(taus[inside].mean(axis=1) - taus[rest].mean(axis=1), seed),
    }


def curves(families: Mapping[str, Panel], optimal: Prior, draws: int, seed: int = 0) -> pd.DataFrame:
    """Tau and divergence over subsets of 1, 2, 4, ... members and of them all; then the levels to compare with."""
    rows: list[tuple[str | float | None, ...]] = []
    for family, panel in families.items():
        names, divergence = list(panel.priors), panel.divergence_from(optimal)
        for size in (*(2**power for power in range((len(names) - 1).bit_length())), len(names)):
            drawn = subsets(names, size, draws, seed)
            rows.append(("tau", family, size, *spread([panel.taus(members).mean() for members in drawn])))
            rows.append(("kl", family, size, *spread(list(map(divergence, drawn)))))
    people = families["annotators"]  # every family is scored on the same topics
    rows += [("tau", "uniform", None, people.taus([]).mean()), ("kl", "uniform", None, 1.0)]
    rows += [("tau", "optimal", None, prior_taus(people.target, optimal).mean())]
    return pd.DataFrame(rows, columns=["measure", "family", "averaged", *Estimate._fields])


def with_controls(
    real: Mapping[str, Panel], study: Study, folds: int = 4, seed: int = 0
) -> dict[tuple[str, str], Panel]:
    """By corpus and family: the main corpus's panels, then each shuffled, then those of its systems alone."""
    main, systems = study.suite.main, study.suite.systems_only
    cases = {(main, name): panel for name, panel in real.items()}
    for name in (name for name in real if name != "random groups"):
        cases[main, f"{name}, K shuffled"] = real[name].shuffled(seed)
    if systems:
        cases |= {
            (systems, name): panel for name, panel in panels.families(study, systems, folds, seed).items()
        }
    return cases


def divergence_removed(panel: Panel, target: Prior, seed: int = 0) -> Estimate:
    """The share of one prior's divergence from a target that averaging removes, resampling the members."""
    names, divergence = list(panel.priors), panel.divergence_from(target)
    alone = pd.Series({name: divergence([name]) for name in names})

    def share(members: list[str]) -> float:
        return 1 - divergence(members) / alone[members].mean()

    resamples = np.random.default_rng(seed).choice(names, (200, len(names))).tolist()
    shares = np.array(list(map(share, resamples)))
    return spread(shares - shares.mean() + share(names))  # repeated members bias a resample downwards


def luck_of_the_draw(panel: Panel, draws: int, seed: int = 0) -> Estimate:
    """How far the tau of a random half of the members lies from the mean of such halves."""
    halves = subsets(list(panel.priors), max(len(panel.priors) // 2, 1), draws, seed)
    taus = pd.Series([panel.taus(half).mean() for half in halves])
    return mean_interval(abs(taus - taus.mean()), seed)


def averages(families: Mapping[str, Panel], news: Sequence[str]) -> dict[str, Prior]:
    """Fig. 5's averaged priors."""
    groups = {"annotators": families["annotators"]}
    if domains := families.get("all domains"):
        others = families.get("non-news domains")
        groups |= {"news": domains.only(news), "non-news": others} if others else {"domains": domains}
    return {f"mean of {name}": average(list(panel.priors.values())) for name, panel in groups.items()}


def likeness(priors: Mapping[str, Prior], other: Prior, counts: Counts, seed: int = 0) -> dict[str, Estimate]:
    """Each prior's Spearman correlation with another, over a corpus's commonest words."""
    units = commonest_words(counts).index
    return {
        name: spearman_interval(prior.probabilities(units), other.probabilities(units), seed)
        for name, prior in priors.items()
    }


def compared(gain: Estimate, more: str, less: str) -> str:
    """Words for where an interval lies, as in "better than", "worse than" or "not detectably better than"."""
    return more if gain.low > 0 else less if gain.high < 0 else f"not detectably {more}"


def in_common(words: pd.DataFrame) -> str:
    """How much the priors in a table of `known_words` share, for a figure's title."""
    word, times = next(iter(words.groupby("panel").head(3)["word"].value_counts().items()))
    if times > (priors := words["panel"].nunique()) / 2:
        return f"“{word}” is in the top three of {times} of the {priors}"
    return f"no word is in the top three of more than {times} of the {priors}"


def diversity(
    domains: Mapping[str, Prior], people: Mapping[str, Prior], seed: int = 0
) -> dict[str, Estimate]:
    """How much more the domains' priors differ among themselves than the annotators' do, in two senses."""
    return {
        "divergence": group_difference(remoteness(domains), remoteness(people), seed),
        "correlation": group_difference(correlations(people).mean(), correlations(domains).mean(), seed),
    }

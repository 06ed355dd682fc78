"""What Figs. 3 to 5 measure on panels of priors."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from klearn_utils.evaluation.comparison import symmetric_kl
from klearn_utils.evaluation.cross_validation import prior_taus
from klearn_utils.evaluation.statistics import (
    Estimate,
    group_difference,
    mean_interval,
    spearman_interval,
    spread,
)
from klearn_utils.model.prior import Prior, common_support
from klearn_utils.reproduction.geometry import commonest_words, mds, remoteness
from klearn_utils.reproduction.panels import Panel, subsets
from klearn_utils.text.counts import Counts


def prior_map(kinds: Mapping[str, Panel], seed: int = 0) -> pd.DataFrame:
    """Each prior's tau and its place in the plane, beside a uniform K. KL is like a squared distance."""
    named = {(kind, name): prior for kind, panel in kinds.items() for name, prior in panel.priors.items()}
    taus = [kinds[kind].taus([name]).mean() for kind, name in named]
    named["uniform", "uniform"] = Prior.uniform(next(iter(named.values())).units)
    divergences = symmetric_kl(common_support(list(named.values())).to_numpy().T)
    points, stress = mds(pd.DataFrame(divergences**0.5), seed)
    points = points.assign(tau=pd.Series(taus), stress=stress)
    return points.set_axis(pd.MultiIndex.from_tuples(named, names=["kind", "prior"]))


def leads(panel: Panel, group: Sequence[str], seed: int = 0) -> dict[str, Estimate]:
    """How much more central a group is than the rest, how much more like the group, and how much better."""
    names, inside = list(panel.priors), list(group)
    rest, remote, taus = pd.Index(names).difference(inside), remoteness(panel.priors), panel.each_alone()
    correlations = common_support(list(panel.priors.values())).set_axis(names, axis=1).apply(np.log).corr()
    alike = correlations.mask(np.eye(len(names), dtype=bool))[inside].mean(axis=1)
    return {
        "central, in nats": group_difference(remote[rest], remote[inside], seed),
        "alike, by correlation": group_difference(alike[inside], alike[rest], seed),
        "transfer, in τ": mean_interval(taus[inside].mean(axis=1) - taus[rest].mean(axis=1), seed),
    }


def curves(families: Mapping[str, Panel], optimal: Prior, draws: int, seed: int = 0) -> pd.DataFrame:
    """Tau and divergence over subsets of 1, 2, 4, ... members and of them all; then the levels to compare with."""
    rows = []
    for family, panel in families.items():
        names, divergence = list(panel.priors), panel.divergence_from(optimal)
        for size in (*(2**power for power in range((len(names) - 1).bit_length())), len(names)):
            drawn = subsets(names, size, draws, seed)
            rows.append(("tau", family, size, *spread([panel.taus(members).mean() for members in drawn])))
            rows.append(("kl", family, size, *spread(list(map(divergence, drawn)))))
    rows += [("tau", "uniform", None, panel.taus([]).mean()), ("kl", "uniform", None, 1.0)]
    rows += [("tau", "optimal", None, prior_taus(panel.target, optimal).mean())]
    return pd.DataFrame(rows, columns=["measure", "family", "averaged", *Estimate._fields])


def likeness(priors: Mapping[str, Prior], other: Prior, counts: Counts, seed: int = 0) -> dict[str, Estimate]:
    """Each prior's Spearman correlation with another, over a corpus's commonest words."""
    units = commonest_words(counts).index
    return {
        name: spearman_interval(prior.probabilities(units), other.probabilities(units), seed)
        for name, prior in priors.items()
    }

"""The authors' released priors, scored on TAC topics that they were not fitted on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import entropy

from klearn_utils.core.evaluation.agreement import topic_taus
from klearn_utils.core.evaluation.statistics import Estimate, mean_interval
from klearn_utils.core.model.prior import Prior, average, common_support
from klearn_utils.core.model.theta import theta
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.units import Words
from klearn_utils.reproduction.study import released
from klearn_utils.reproduction.study.conventions import skipping_kl
from klearn_utils.reproduction.study.notebook import Study


def applies(study: Study) -> bool:
    """Whether the run has TAC, the download, and the units that the released priors are over."""
    return study.suite.downloads and study.suite.own is None and study.units.spec() == Words().spec()


def released_gains(counts: Counts) -> pd.DataFrame:
    """Each topic's gain in tau over a uniform K, or NaN where the prior saw it.

    Columns are (priors, scored_on, unlisted). Where several priors may be scored, a topic has their mean gain.
    """
    assessor = np.array([next(iter(topic.summaries[0].ratings)) for topic in counts.corpus])
    year = np.array([name[-1] for name in assessor])  # assessors are named A8 to H9
    without_k = theta(counts, Prior.uniform(), beta=0)

    def taus(k: np.ndarray) -> pd.Series:
        return topic_taus(counts, without_k + skipping_kl(counts, k[counts.texts.indices]))

    uniform = taus(np.ones(len(counts.vocabulary)))

    def gains(priors: Sequence[Prior]) -> pd.DataFrame:
        """Of these priors' average. When words are skipped, the uniform K skips the same ones."""
        mean = average(priors)
        neutral = average([replace(prior, unseen=prior.weights.median()) for prior in priors])
        k, listed = mean.probabilities(counts.vocabulary), counts.vocabulary.isin(mean.weights.index)
        return pd.DataFrame(
            {
                "smallest weight": taus(k) - uniform,
                "median weight": taus(neutral.probabilities(counts.vocabulary)) - uniform,
                "skipped": taus(k * listed) - taus(listed / len(mean)),
            }
        )

    def pooled(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(parts).groupby(level=0).mean()

    people, domains = released.annotators(), released.domains()
    alone = {name: gains([prior]) for name, prior in people.items()}
    by_year = {each: gains([k for name, k in people.items() if name[-1] == each]) for each in "89"}
    outside = {name: prior for name, prior in domains.items() if not name.startswith("TAC")}
    of_domains = {(name, "both years"): gains([prior]) for name, prior in outside.items()}
    columns = {
        ("one assessor", "the year's other topics"): pooled(
            [each[(year == name[-1]) & (assessor != name)] for name, each in alone.items()]
        ),
        ("one assessor", "the other year"): pooled([each[year != name[-1]] for name, each in alone.items()]),
        ("average of assessors", "the other year"): pooled([by_year[y][year != y] for y in by_year]),
        ("one domain", "both years"): pooled(list(of_domains.values())),
        ("average of domains", "both years"): gains(list(outside.values())),
        **of_domains,
        **{(f"TAC200{y}", "the other year"): gains([domains[f"TAC200{y}"]])[year != y] for y in "89"},
    }
    return pd.concat(columns, axis=1, names=["priors", "scored_on", "unlisted"])


def gain_of_averaging(gains: pd.DataFrame, seed: int = 0) -> dict[str, Estimate]:
    """From `released_gains`: the average of a year's assessors less one of them, on the other year."""
    other_year = gains.xs("the other year", axis=1, level="scored_on")
    difference = other_year["average of assessors"] - other_year["one assessor"]
    return {str(unlisted): mean_interval(column, seed) for unlisted, column in difference.items()}


def with_intervals(gains: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """A row for each column of `released_gains`."""
    table = pd.DataFrame([mean_interval(column, seed) for _, column in gains.items()], gains.columns)
    return table.assign(topics=gains.count())


def overview(table: pd.DataFrame) -> pd.DataFrame:
    """`with_intervals` for a reader: a column for each treatment of unlisted words, and no single domain."""
    cells = table[list(Estimate._fields)].apply(lambda row: str(Estimate(*row)), axis=1)
    return (
        cells.unstack("unlisted", sort=False)
        .drop(released.domains(), level="priors")
        .rename_axis(["priors", "scored on"])
    )


def remarks() -> str:
    """What the released priors show of the paper's Figs. 3b and 4b."""
    least = min(prior.weights.min() / prior.weights.max() for prior in released.domains().values())
    *each, optimal = common_support([*released.annotators().values(), released.optimal()]).to_numpy().T
    one, mean = np.mean([entropy(k, optimal) for k in each]), entropy(sum(each), optimal)
    return (
        f"In each of their domain priors the smallest weight is at least {least:.0%} of the largest, "
        "so these are all but uniform. Averaging their assessors takes the divergence from their optimal K "
        f"from {one:.1f} to {mean:.1f} nats; a uniform K is at {entropy(np.ones(len(optimal)), optimal):.2g}."
    )

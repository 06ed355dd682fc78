"""Systems ranked by their mean score."""

from math import comb
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError, require_at_least, some, warn
from klearn_utils.core.evaluation.correlation import DECIMALS, bounded
from klearn_utils.core.evaluation.statistics import mean_interval
from klearn_utils.core.folds import fold_groups
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts
from klearn_utils.toolkit.corpora.catalog import Columns, Source, load_corpus
from klearn_utils.toolkit.evaluation.levels import too_few
from klearn_utils.toolkit.methods.apply import score


def ranked_by_mean(scores: pd.Series, groups: pd.Series) -> pd.DataFrame:
    """`rank_systems`, from scores indexed by system and topic, and from each topic's group."""
    systems = {name: own.droplevel(0) for name, own in scores.groupby(level=0, sort=False)}
    order = sorted(systems, key=lambda name: -round(systems[name].mean(), DECIMALS))
    # These same scores chose the leader, so the intervals must hold for every pair at once (Bonferroni).
    confidence, rows = 1 - 0.05 / max(1, comb(len(order), 2)), []
    for name in order:
        own = systems[name]
        own_groups = groups.loc[own.index]
        behind = (systems[order[0]].reindex(own.index) - own).round(DECIMALS)
        gap = mean_interval(behind, groups=own_groups, confidence=confidence)
        rows.append((name, *mean_interval(own, groups=own_groups), len(own), *gap))
    names = ["system", "theta", "theta_low", "theta_high", "topics", "behind", "behind_low", "behind_high"]
    ranking = pd.DataFrame(rows, columns=names)
    ranks = ranking["theta"].round(DECIMALS).rank(method="min", ascending=False)
    ranking.insert(0, "rank", ranks.astype(int))
    return ranking


def rank_systems(
    corpus: Source | Counts,
    prior: Prior | str = "uniform",
    *,
    seed: int = 0,
    columns: Columns = None,
    encoding: str | None = None,
    criterion: str | None = None,
    tie: list[str] | str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A row a system, best first: its mean score, and how far it is behind the first on the topics of both.

    Scores vary more between topics than between systems, so it is `behind` whose interval tells two apart.
    `options` go to `score`. Nothing here is random, so `seed` changes nothing.
    """
    require_at_least("seed", seed, 0)
    loaded = load_corpus(
        corpus.corpus if isinstance(corpus, Counts) else corpus, columns, encoding, criterion, tie=tie
    )
    if not all(summary.system for topic in loaded for summary in topic.summaries):
        raise KLearnError(f"Ranking needs each summary's `system`, and {loaded.name} lacks some.")
    table = score(corpus if isinstance(corpus, Counts) else loaded, prior, **options)
    if np.isinf(table["theta"]).any():
        warn("In a system's mean, a summary that scores -inf counts as the lowest of all other scores.")
    table["theta"] = bounded(table["theta"].to_numpy())
    scores = table.groupby(["system", "topic"], sort=False)["theta"].mean()
    groups = pd.Series(fold_groups(loaded), loaded.ids)
    ranking = ranked_by_mean(scores, groups)
    if absent := list(ranking.loc[ranking["topics"] < table["topic"].nunique(), "system"]):
        warn(f"These systems lack some topics, so go by `behind`, not by their mean or rank: {some(absent)}.")
    if caution := too_few(groups[table["topic"].unique()].to_numpy()):
        warn(caution)
    return ranking

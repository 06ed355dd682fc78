"""Agreement with human scores: Kendall's tau-b within each topic, on held-out topics."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from tqdm import tqdm

from klearn_utils import __version__
from klearn_utils._support.errors import KLearnError, require_at_least, some, warn
from klearn_utils.data.catalog import Source
from klearn_utils.data.folds import topic_folds
from klearn_utils.evaluation.statistics import Estimate, holm, mean_interval, paired_test
from klearn_utils.methods.registry import BASELINES, METHODS, TABLE_1, Method, choose
from klearn_utils.model.prior import Prior, describe_units
from klearn_utils.model.scoring import oddities, rank_empty_last, warn_of_oddities
from klearn_utils.model.terms import score_texts
from klearn_utils.text.counts import Counts, count
from klearn_utils.text.units import Units

DECIMALS = 10  # scores that differ only by rounding error are ties
STATISTIC = "mean per-topic Kendall tau-b"


def topic_taus(counts: Counts, scores: np.ndarray) -> pd.Series:
    """Tau-b in each topic: NaN where people gave all one score, and 0 where only the method did."""
    human, scores = counts.human, np.round(scores, DECIMALS)
    taus = np.full(len(counts.corpus), np.nan)
    for topic, rows in counts.rows.groupby("topic").indices.items():
        rows = rows[np.isfinite(human[rows])]
        if len(set(human[rows])) > 1:
            varied = len(set(scores[rows])) > 1
            taus[topic] = (
                stats.kendalltau(scores[rows], human[rows], method="auto").statistic if varied else 0
            )
    return pd.Series(taus, [topic.id for topic in counts.corpus])


def prior_taus(counts: Counts, prior: Prior) -> pd.Series:
    """`topic_taus` under a given prior. It is for the caller to keep its training topics out."""
    return topic_taus(counts, score_texts(counts, prior))


def reference_ranks(counts: Counts, scores: np.ndarray) -> pd.Series:
    """The mean rank, from 1, of each topic's references among its summaries and references."""
    ranks = pd.Series(np.round(scores, DECIMALS)).groupby(counts.topic).rank(ascending=False)
    chosen = counts.rows["is_reference"].to_numpy() & np.isin(
        counts.topic, counts.topic[counts.rows["is_summary"]]
    )
    means = ranks[chosen].groupby(counts.topic[chosen]).mean().reindex(range(len(counts.corpus)))
    return means.set_axis([topic.id for topic in counts.corpus])


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Held-out scores of every text under each method, and what follows from them."""

    counts: Counts
    scores: pd.DataFrame  # texts by methods
    taus: pd.DataFrame  # topics by methods
    signature: str
    seed: int = 0
    priors: Mapping[str, list[Prior]] = field(default_factory=dict)  # one a fold
    first_rank: int = 1

    def difference(self, method: str, other: str) -> Estimate:
        return mean_interval(self.taus[method] - self.taus[other], self.seed)

    @property
    def best_baseline(self) -> str | None:
        present = [name for name in self.taus if name in BASELINES]
        return self.taus[present].mean().round(DECIMALS).idxmax() if present else None

    def table(self) -> pd.DataFrame:
        """A row a method. `gain` and `p` compare it with the best baseline; Holm corrects over the rows."""
        best, rows = self.best_baseline, []
        for name, taus in self.taus.items():
            tau, low, high = mean_interval(taus, self.seed)
            row = {"method": name, "tau": tau, "tau_low": low, "tau_high": high}
            row["mr"] = (
                reference_ranks(self.counts, self.scores[name].to_numpy()).mean() + self.first_rank - 1
            )
            row |= {"topics": taus.count(), "of_topics": len(taus), "best_baseline": best}
            comparable = best not in (None, name) and not METHODS[name].sees_test_topics
            gains = taus - (self.taus[best] if comparable else np.nan)
            rows.append(row | {"gain": gains.mean(), "p": paired_test(gains)[0]})
        table = pd.DataFrame(rows)
        training_fit = [METHODS[name].sees_test_topics for name in table["method"]]
        return table.assign(
            p_holm=holm(table["p"]),
            fit=np.where(training_fit, "training fit", "held out"),
            statistic=STATISTIC,
            corpus=self.counts.corpus.name,
            signature=self.signature,
        )

    def pairs(self) -> pd.DataFrame:
        """Every pair of methods: the difference in tau, its test, and what the corpus could detect."""
        rows = [
            (
                first,
                second,
                *self.difference(first, second),
                *paired_test(self.taus[first] - self.taus[second]),
            )
            for second, first in combinations(self.taus, 2)
        ]
        table = pd.DataFrame(rows, columns=["method", "other", *Estimate._fields, "p", "detectable"])
        return table.assign(p_holm=holm(table["p"]), corpus=self.counts.corpus.name)

    def __repr__(self) -> str:
        return f"{self.table().iloc[:, :6].round(3).to_string(index=False)}\n{self.signature}"


def _held_out(
    counts: Counts, method: Method, folds: int, seed: int, settings: dict[str, Any]
) -> tuple[np.ndarray, list[Prior]]:
    if not method.learns_from:
        return rank_empty_last(counts, method.function(counts, **settings)), []
    everything = np.arange(len(counts.corpus))
    splits = (
        [(everything, everything)] if method.sees_test_topics else topic_folds(counts.corpus, folds, seed)
    )
    scores, priors = np.empty(len(counts.rows)), []
    for training, test in splits:
        priors.append(method.function(counts.select(training), **settings))
        scores[np.isin(counts.topic, test)] = score_texts(counts.select(test), priors[-1])
    return scores, priors


def cross_validate(
    corpus: Source | Counts,
    methods: Iterable[str] | str | None = None,
    *,
    folds: int = 4,
    seed: int = 0,
    units: Units | None = None,
    **settings: Any,
) -> Evaluation:
    """Score each topic with priors fitted on the other folds. Each setting goes to the methods that take it."""
    require_at_least("folds", folds, 2)
    require_at_least("seed", seed, 0)
    counts = count(corpus, units)
    name, ids = counts.corpus.name, np.array([topic.id for topic in counts.corpus], dtype=object)
    if methods is None:
        methods = [method for method in TABLE_1 if METHODS[method].has_data_in(counts.corpus)]
        if counts.corpus.has_scores and len(methods) < len(TABLE_1):
            warn(
                f"{name} has no references, so these are left out: {some(m for m in TABLE_1 if m not in methods)}."
            )
    chosen = choose(methods, settings)
    if not counts.ranks_anything:
        raise KLearnError(
            f"Evaluation needs human scores that differ within a topic; {name} has none ({some(ids)}). "
            "If their column has another name, map it with --columns score=NAME."
        )
    summaries = counts.summaries()
    warn_of_oddities(ids[summaries.topic], summaries.rows["system"], oddities(summaries), name)

    scores, priors = {}, {}
    for key, method in tqdm(chosen.items(), desc=name, unit=" methods", leave=False, delay=1, disable=None):
        accepted = method.accepted({**settings, "seed": seed})
        scores[key], priors[key] = _held_out(counts, method, folds, seed, accepted)
    taus = pd.DataFrame({key: topic_taus(counts, values) for key, values in scores.items()})
    recorded = {"folds": folds, "seed": seed, **settings}
    for first, *_ in filter(None, priors.values()):
        if "frequencies" in first.settings:  # what `auto` came to
            recorded["frequencies"] = first.settings["frequencies"]
    signature = "|".join(
        [
            f"klearn {__version__}",
            describe_units(counts.units.spec()),
            *(f"{k}:{v}" for k, v in recorded.items()),
        ]
    )
    return Evaluation(counts, pd.DataFrame(scores, counts.rows.index), taus, signature, seed, priors)


def evaluate(
    corpus: Source | Counts, methods: Iterable[str] | str | None = None, **options: Any
) -> pd.DataFrame:
    """`cross_validate`, as a table with a row a method. By default the methods are those of Table 1."""
    return cross_validate(corpus, methods, **options).table()

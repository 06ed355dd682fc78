"""What follows from held-out scores: Table 1, and the differences between its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import parts_of
from klearn_utils.core.evaluation.agreement import reference_ranks
from klearn_utils.core.evaluation.correlation import COEFFICIENTS, DECIMALS
from klearn_utils.core.evaluation.statistics import Estimate, holm
from klearn_utils.core.folds import fold_groups
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts
from klearn_utils.toolkit.evaluation.levels import LEVELS, SystemLevel, TopicLevel
from klearn_utils.toolkit.evaluation.presentation import as_latex, as_text
from klearn_utils.toolkit.methods.registry import GIVEN_PRIOR, METRIC, kind


def compared(counts: Counts, scores: pd.DataFrame) -> np.ndarray:
    """Which texts have a score from people and from every method. All methods are judged on these."""
    return np.isfinite(counts.human) & scores.notna().all(axis=1).to_numpy()


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Held-out scores of every text under each method."""

    counts: Counts
    scores: pd.DataFrame  # texts by methods
    taus: pd.DataFrame  # topics by methods: the coefficient within each topic, at either level
    signature: str
    seed: int = 0
    priors: Mapping[str, list[Prior]] = field(default_factory=dict)  # one a fold
    first_rank: int = 1
    level: str = "topic"
    coefficient: str = "kendall"
    metrics: Sequence[str] = ()  # the columns that the user brought
    given_priors: Sequence[str] = ()  # the columns of shipped or saved priors

    @cached_property
    def _level(self) -> TopicLevel | SystemLevel:
        counts = self.counts
        groups = pd.Series(fold_groups(counts.corpus), counts.corpus.ids)
        if self.level == "topic":
            return TopicLevel(self.taus, groups[self.taus.index].to_numpy(), self.seed)
        kept = compared(counts, self.scores)
        # Two years of a pooled corpus may give one name to different systems.
        systems = (
            counts.rows.groupby([parts_of(counts.corpus)[counts.topic], "system"]).ngroup().to_numpy()[kept]
        )
        group = groups.to_numpy()[counts.topic[kept]]
        return SystemLevel(self.scores[kept], counts.human[kept], systems, group, self.coefficient, self.seed)

    def _kind(self, method: str) -> str:
        if method in self.given_priors:
            return GIVEN_PRIOR
        return METRIC if method in self.metrics else kind(method)

    def estimate(self, method: str) -> Estimate:
        return self._level.interval(method)

    def difference(self, method: str, other: str) -> Estimate:
        return self._level.interval(method, other)

    @property
    def best_baseline(self) -> str | None:
        """The best of `registry.BASELINES` that was evaluated."""
        present = [name for name in self.taus if self._kind(name) == "baseline"]
        return max(present, key=lambda name: round(self._level.value(name), DECIMALS), default=None)

    def table(self) -> pd.DataFrame:
        """A row a method. `gain` and `p` compare it with the best baseline; Holm corrects over the rows."""
        counts, level, best = self.counts, self._level, self.best_baseline
        kept, rows = compared(counts, self.scores), []
        ranked = self.scores.where(pd.Series(kept | np.isnan(counts.human), self.scores.index), axis=0)
        for name, taus in self.taus.items():
            tau, low, high = self.estimate(name)
            row = {"method": name, "tau": tau, "tau_low": low, "tau_high": high}
            row["mr"] = reference_ranks(counts, ranked[name].to_numpy()).mean() + self.first_rank - 1
            topics = taus.count() if self.level == "topic" else len(set(counts.topic[kept]))
            row |= {"topics": topics, "of_topics": len(taus), "best_baseline": best}
            if best is None or best == name or self._kind(name) == "training fit":
                rows.append(row | {"gain": np.nan, "p": np.nan})
            else:
                rows.append(row | {"gain": tau - level.value(best), "p": level.test(name, best)[0]})
        table, kinds = pd.DataFrame(rows), [self._kind(name) for name in self.taus]
        negative = best is not None and round(level.value(best), DECIMALS) < 0
        table = table.assign(
            p_holm=holm(table["p"]),
            fit=[
                {"training fit": each, METRIC: "given", GIVEN_PRIOR: "given"}.get(each, "held out")
                for each in kinds
            ],
            statistic=f"{LEVELS[self.level]} {COEFFICIENTS[self.coefficient]}",
            corpus=counts.corpus.name,
            signature=self.signature,
            kind=kinds,
            level=self.level,
            coefficient=self.coefficient,
            summaries=kept.sum(),
            of_summaries=counts.rows["is_summary"].sum(),
            note=f"The best baseline, {best}, correlates negatively with people." if negative else "",
        )
        if self.level == "topic" and counts.corpus.is_preferences:
            # In a pair, every coefficient is 1 if the method prefers as people did, 0 if it ties, or else -1.
            for end in ("", "_low", "_high"):
                table[f"accuracy{end}"] = (table[f"tau{end}"] + 1) / 2
        return table

    def pairs(self) -> pd.DataFrame:
        """Every pair of methods: the difference in tau, its test, and what the corpus could detect."""
        rows = [
            (first, second, *self.difference(first, second), *self._level.test(first, second))
            for second, first in combinations(self.taus, 2)
        ]
        table = pd.DataFrame(rows, columns=["method", "other", *Estimate._fields, "p", "detectable"])
        return table.assign(p_holm=holm(table["p"]), corpus=self.counts.corpus.name)

    def latex(self) -> str:
        """The table for a paper: booktabs, with significance marks."""
        return as_latex(self.table())

    def __repr__(self) -> str:
        return as_text(self.table())

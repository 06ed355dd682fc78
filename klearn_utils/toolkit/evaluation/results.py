"""What follows from held-out scores: Table 1, and the differences between its rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError
from klearn_utils.core.corpus import parts_of
from klearn_utils.core.evaluation.agreement import reference_ranks
from klearn_utils.core.evaluation.correlation import COEFFICIENTS, DECIMALS
from klearn_utils.core.evaluation.statistics import Estimate, holm
from klearn_utils.core.folds import fold_groups
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts
from klearn_utils.toolkit.evaluation.levels import LEVELS, SystemLevel, TopicLevel, require_systems
from klearn_utils.toolkit.evaluation.presentation import Labels, Methods, as_latex, as_plain_text
from klearn_utils.toolkit.methods.registry import GIVEN_PRIOR, METRIC, kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
        kept = compared(counts, self.scores)
        if self.level == "topic":
            of_pairs = bool((np.bincount(counts.topic[kept]) <= 2).all())
            return TopicLevel(self.taus, groups[self.taus.index].to_numpy(), of_pairs)
        # Two years of a pooled corpus may give one name to different systems.
        systems = (
            counts.rows.groupby([parts_of(counts.corpus)[counts.topic], "system"]).ngroup().to_numpy()[kept]
        )
        group = groups.to_numpy()[counts.topic[kept]]
        # A user's numbers are taken as they are: a metric may well live below our rounding error.
        scores = self.scores[kept].round({name: DECIMALS for name in self.scores if name not in self.metrics})
        return SystemLevel(scores, counts.human[kept], systems, group, self.coefficient, self.seed)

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

    def _at(self, level: str | None) -> "Evaluation":
        """The same held-out scores, judged at another level."""
        if level is None or level == self.level:
            return self
        if level not in LEVELS:
            raise KLearnError(f"No level {level!r}. Choose from {', '.join(LEVELS)}.")
        if level == "system":
            require_systems(self.counts.corpus)
        return replace(self, level=level)

    def _rows(self) -> Iterator[dict[str, Any]]:
        counts, level, best = self.counts, self._level, self.best_baseline
        kept = compared(counts, self.scores)
        ranked = self.scores.where(pd.Series(kept | np.isnan(counts.human), self.scores.index), axis=0)
        for name, taus in self.taus.items():
            tau, low, high = self.estimate(name)
            row = {"method": name, "tau": tau, "tau_low": low, "tau_high": high}
            row["mr"] = reference_ranks(counts, ranked[name].to_numpy()).mean() + self.first_rank - 1
            topics = taus.count() if self.level == "topic" else len(set(counts.topic[kept]))
            row |= {"topics": topics, "of_topics": len(taus), "best_baseline": best}
            if best is None or best == name or self._kind(name) == "training fit":
                yield row | {"gain": np.nan, "p": np.nan}
            else:
                yield row | {"gain": tau - level.value(best), "p": level.test(name, best)[0]}

    def _note(self) -> str:
        best, caution = self.best_baseline, self._level.caution
        if best is not None and round(self._level.value(best), DECIMALS) < 0:
            return f"The best baseline, {best}, correlates negatively with people. {caution}".strip()
        return caution

    def table(self, level: str | None = None) -> pd.DataFrame:
        """A row a method. `gain` and `p` compare it with the best baseline; Holm corrects over the rows.

        `level` is "topic" or "system"; by default, the one given to `cross_validate`.
        """
        return self._at(level)._table()

    def _table(self) -> pd.DataFrame:
        counts, table = self.counts, pd.DataFrame(self._rows())
        kinds = [self._kind(name) for name in self.taus]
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
            summaries=compared(counts, self.scores).sum(),
            of_summaries=counts.rows["is_summary"].sum(),
            note=self._note(),
        )
        if self.level == "topic" and counts.corpus.is_preferences:
            # In a pair, every coefficient is 1 if the method prefers as people did, 0 if it ties, or else -1.
            for end in ("", "_low", "_high"):
                table[f"accuracy{end}"] = (table[f"tau{end}"] + 1) / 2
        return table

    def pairs(self, level: str | None = None) -> pd.DataFrame:
        """Every pair of methods: the difference in tau, its test, and what the corpus could detect."""
        judged = self._at(level)._level
        rows = [
            (first, second, *judged.interval(first, second), *judged.test(first, second))
            for second, first in combinations(self.taus, 2)
        ]
        table = pd.DataFrame(rows, columns=["method", "other", *Estimate._fields, "p", "detectable"])
        return table.assign(p_holm=holm(table["p"]), corpus=self.counts.corpus.name)

    def latex(
        self,
        *,
        methods: Methods = None,
        labels: Labels = None,
        digits: int = 3,
        notes: bool | str | Sequence[str] = True,
        level: str | None = None,
    ) -> str:
        """The table for a paper: booktabs, with significance marks.

        `methods` chooses the rows and their order, and `labels` maps a method's name to its label.
        `notes` is False for no lines under the table, or your own lines in place of ours.
        """
        return as_latex(self.table(level), methods=methods, labels=labels, digits=digits, notes=notes)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        methods: Methods = None,
        labels: Labels = None,
        colors: Mapping[str, Any] | None = None,
        level: str | None = None,
    ) -> "Axes":
        """Each method's correlation and its interval, on `ax` or in a new figure, in the caller's style.

        `methods` chooses the rows and their order. `labels` and `colors` map a method's name to its own.
        """
        from klearn_utils.toolkit.evaluation.plotting import plot_intervals  # matplotlib is slow to import

        return plot_intervals(self.table(level), ax, methods, labels, colors)

    def __repr__(self) -> str:
        return as_plain_text(self.table())


def criteria_table(results: Mapping[str, Evaluation]) -> pd.DataFrame:
    """The table of each criterion's evaluation, one under the other, with a `criterion` column."""
    tables = {criterion: result.table() for criterion, result in results.items()}
    return pd.concat(tables, names=["criterion"]).reset_index("criterion").reset_index(drop=True)

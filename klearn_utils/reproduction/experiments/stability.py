"""A prior's most and least known units, and whether they would be found again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts
from klearn_utils.reproduction.study.recall import recalled
from klearn_utils.toolkit.methods.apply import fit

ENDS = ("known", "unknown")
Null = Callable[[Counts, int], Counts]


@dataclass(frozen=True)
class Reading:
    prior: Prior
    refits: pd.DataFrame  # log K, a column a unit; each pair of rows is fitted on two halves of the topics
    ends: pd.DataFrame  # by end and unit, outermost first: word, weight and stability
    returns: (
        pd.DataFrame
    )  # a row a half, a column an end: the share of its units that the other half confirms

    def words(self, n: int | None = None) -> pd.Series:
        return self.ends["word"].groupby("end").agg(lambda words: ", ".join(words[:n]))

    def check(self, null: "Reading") -> pd.DataFrame:
        """An end passes if more of its units return, on average, than in the luckiest half of a null."""
        checks = pd.DataFrame(
            {
                "returns": self.returns.mean(),
                "null_mean": null.returns.mean(),
                "null_best": null.returns.max(),
            }
        )
        return checks.assign(passes=(checks["returns"] - checks["null_best"]).round(10) > 0)

    def checked(self, null: "Reading") -> pd.DataFrame:
        """The table to save: each row carries its end's check."""
        return self.ends.join(self.check(null), on="end")

    def beside(self, null: "Reading") -> pd.DataFrame:
        """The table to read: the two ends side by side, each with its check in the last row."""
        columns = {}
        for end, returns, null_mean, null_best, passes in self.check(null).itertuples():
            check = f"{returns:.0%} return (noise: {null_mean:.0%}, at best {null_best:.0%})"
            columns[end] = [*self.ends.loc[end, "word"], f"{'Passes' if passes else 'FAILS'} its check"]
            columns[f"stability ({end})"] = [*self.ends.loc[end, "stability"].map("{:.0%}".format), check]
        return pd.DataFrame(columns)


def _unchanged(counts: Counts, seed: int) -> Counts:
    return counts


def _on_random_halves(
    counts: Counts, emptied: Null, method: str, draws: int, seed: int, settings: dict[str, Any]
) -> pd.DataFrame:
    random, rows = np.random.default_rng(seed), []
    for split in range(-(-draws // 2)):
        data = emptied(counts, seed + split)  # afresh, or the null would show the luck of one draw alone
        ranked = data.rows.groupby("topic")["human"].transform("nunique") > 1
        topics = np.unique(data.topic[ranked if method == "hpl" else data.rows["is_reference"]])
        for half in np.array_split(random.permutation(topics), 2):
            rows.append(
                fit(data.select(half), method, seed=seed, **settings).probabilities(counts.vocabulary)
            )
    return pd.DataFrame(np.log(rows), columns=counts.vocabulary)


def read(
    counts: Counts,
    like: Prior,
    listing: Callable[[Counts, Prior], pd.DataFrame],
    shown: int,
    draws: int,
    seed: int,
    emptied: Null = _unchanged,
) -> Reading:
    """Fit as `like` was fitted, and take `shown` rows from each end of `listing`, which ranks the units to consider.

    A unit is near an end if it is in the outer twentieth, or among the outer `shown`. Its stability is the
    share of splits in which both halves put it there. With `emptied`, all of this is done on that null.
    """
    settings = {"penalty": like.settings["penalty"]} if like.method == "hpl" else {}
    prior = recalled(fit)(emptied(counts, seed), like.method, seed=seed, **settings)
    refits = recalled(_on_random_halves)(counts, emptied, like.method, draws, seed, settings)
    ranked = listing(counts, prior)
    shown = min(shown, len(ranked) // 2)
    ends, returns = {}, {}
    for end, rows, sign in zip(ENDS, (ranked, ranked[::-1]), (-1, 1), strict=True):
        # Ties share their worst place, so that a half cannot confirm a unit by never having seen it.
        places = (sign * refits[ranked.index]).rank(axis=1, method="max")
        near = places <= max(shown, len(ranked) // 20)
        confirmed = near.iloc[near.index.to_numpy() ^ 1].set_axis(near.index)  # by the other half of its pair
        ends[end] = rows.head(shown).assign(stability=(near & confirmed).mean())
        returns[end] = ((places <= shown) & confirmed).sum(axis=1) / shown
    return Reading(prior, refits, pd.concat(ends, names=["end", "unit"]), pd.DataFrame(returns))

"""How priors differ: their divergence, and the words that each knows better."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from klearn_utils._support.errors import require_at_least
from klearn_utils._support.tables import printable, to_terminal
from klearn_utils.core.model.prior import Prior, common_support
from klearn_utils.toolkit.scorers.loading import load_prior
from klearn_utils.toolkit.scorers.weighted_scorer import Scorer


def symmetric_kl(rows: np.ndarray) -> np.ndarray:
    """The mean of both directions of KL between every two rows."""
    one_way = np.array([rel_entr(row, rows).sum(axis=1) for row in rows]).clip(min=0)
    return (one_way + one_way.T) / 2


def prior_divergences(priors: Mapping[str, Prior], *, shared_only: bool = False) -> pd.DataFrame:
    """`symmetric_kl` between priors, on their common support."""
    rows = common_support(list(priors.values()), shared_only=shared_only).to_numpy().T
    return pd.DataFrame(symmetric_kl(rows), list(priors), list(priors))


@dataclass(frozen=True, repr=False)
class Comparison:
    """Two priors, or one prior against a uniform K."""

    first: Prior
    second: Prior | None
    divergence: float  # symmetric KL, in nats
    words: pd.DataFrame  # side, word, and the ratio of its K on that side to its K on the other

    def __repr__(self) -> str:
        priors = {"A": self.first} | ({} if self.second is None else {"B": self.second})
        lines = [
            printable(f"{name}: {repr(prior)[1:-1]}.")
            + " Only its K is shown, not its other terms." * isinstance(prior, Scorer)
            for name, prior in priors.items()
        ]
        between = "from a uniform K" if self.second is None else "between them"
        lines.append(f"Divergence {between}: {self.divergence:.3g} nats (symmetric KL).")
        shown = self.words["word"] + self.words["ratio"].map(" (x{:.2f})".format).astype(object)
        columns = {side: pd.Series(list(own)) for side, own in shown.groupby(self.words["side"], sort=False)}
        return "\n".join([*lines, "", to_terminal(pd.DataFrame(columns))] if columns else lines)


def compare(
    first: Prior | str | Path, second: Prior | str | Path | None = None, words: int = 10
) -> Comparison:
    """The divergence of two priors, and on each side the words that add most to it."""
    require_at_least("words", words, 1)
    given = load_prior(first), None if second is None else load_prior(second)
    units = next((prior.units for prior in given if prior), None)  # a uniform K suits any units
    a, b = (prior or Prior.uniform(units) for prior in given)
    k = common_support([a, b])
    log_ratio = np.log(k[0] / k[1]).round(10)
    share = ((k[0] - k[1]) * log_ratio / 2).sort_values(ascending=False, kind="stable")
    sides = ("known", "unknown") if second is None else ("A knows better", "B knows better")
    rows = [
        (side, (a if unit in a.weights else b).words.get(unit, unit), np.exp(abs(log_ratio[unit])))
        for side, sign in zip(sides, (1, -1), strict=True)
        for unit in share.index[sign * log_ratio[share.index] > 0][:words]
    ]
    return Comparison(*given, float(share.sum()), pd.DataFrame(rows, columns=["side", "word", "ratio"]))

"""How priors differ: their divergence, and the words that each knows better."""

from collections.abc import Iterator, Mapping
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


def mean_divergence(priors: Mapping[str, Prior]) -> float:
    """The mean of `prior_divergences` over every two priors, in time linear in their number.

    It is the covariance of K and log K across the priors, summed over the units.
    """
    if len(priors) < 2:
        return np.nan
    support = pd.Index(np.concatenate([prior.weights.index for prior in priors.values()]), dtype=object)
    support = support.unique()

    def distributions() -> Iterator[np.ndarray]:
        for prior in priors.values():
            k = prior.probabilities(support)
            yield k / k.sum()

    centre = sum(distributions()) / len(priors)
    total = sum((k - centre) @ np.log(k / centre) for k in distributions())
    return round(float(total) / (len(priors) - 1), 20)  # equal priors are 0 apart, not a rounding error


@dataclass(frozen=True, repr=False)
class Comparison:
    """Two priors, or one prior against a uniform K."""

    first: Prior
    second: Prior | None
    divergence: float  # symmetric KL, in nats
    words: pd.DataFrame  # side, word, and the ratio of its K on that side to its K on the other

    def __repr__(self) -> str:
        priors = {"A": self.first} | ({} if self.second is None else {"B": self.second})
        lines = []
        for name, prior in priors.items():
            remark = " Only its K is shown, not its other terms." if isinstance(prior, Scorer) else ""
            lines.append(printable(f"{name}: {repr(prior)[1:-1]}.{remark}"))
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
    # A uniform K lists no units, so it suits those of the other prior.
    listing = [prior for prior in given if prior is not None and len(prior)]
    uniform = Prior.uniform(listing[0].units if listing else None)
    a, b = (prior if prior is not None and prior in listing else uniform for prior in given)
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

"""Table 1's two measures, topic by topic: Kendall's tau, and the mean rank of the references."""

import numpy as np
import pandas as pd

from klearn_utils.core.evaluation.correlation import DECIMALS, correlations
from klearn_utils.core.text.counts import Counts


def topic_correlations(counts: Counts, scores: np.ndarray, coefficient: str) -> pd.Series:
    """The coefficient between these scores, exactly as they are, and people's."""
    found = correlations(scores, counts.human, counts.topic, len(counts.corpus), coefficient)
    return pd.Series(found, counts.corpus.ids)


def topic_taus(counts: Counts, scores: np.ndarray, coefficient: str = "kendall") -> pd.Series:
    """Tau-b in each topic: NaN where people gave all one score, and 0 where only the method did."""
    return topic_correlations(counts, np.round(np.asarray(scores, dtype=float), DECIMALS), coefficient)


def reference_ranks(counts: Counts, scores: np.ndarray) -> pd.Series:
    """The mean rank, from 1, of each topic's references among its summaries and references."""
    ranks = pd.Series(np.round(scores, DECIMALS)).groupby(counts.topic).rank(ascending=False)
    chosen = counts.rows["is_reference"].to_numpy() & np.isin(
        counts.topic, counts.topic[counts.rows["is_summary"]]
    )
    means = ranks[chosen].groupby(counts.topic[chosen]).mean().reindex(range(len(counts.corpus)))
    return means.set_axis(counts.corpus.ids)

"""Cross-validation: fit K on some topics, and score the others with it."""

from collections.abc import Callable, Sequence

import numpy as np

from klearn_utils.core.folds import Split
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import theta
from klearn_utils.core.text.counts import Counts


def fit_folds(counts: Counts, splits: Sequence[Split], learn: Callable[[Counts], Prior]) -> list[Prior]:
    """A prior for each fold, from its training topics alone."""
    return [learn(counts.select(training)) for training, _ in splits]


def held_out_scores(
    counts: Counts,
    tests: Sequence[np.ndarray],
    priors: Sequence[Prior],
    score: Callable[[Counts, Prior], np.ndarray] = theta,
) -> np.ndarray:
    """Each text's score under the prior of the fold that holds its topic out. `tests` has each fold's topics."""
    scores = np.full(len(counts.rows), np.nan)
    for test, prior in zip(tests, priors, strict=True):
        scores[np.isin(counts.topic, test)] = score(counts.select(np.sort(test)), prior)
    return scores

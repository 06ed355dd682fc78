"""HPL as the authors' comparison script runs it: ten steps of descent, on topics that it smooths in place."""

import numpy as np
from scipy.special import entr, expit, rel_entr, softmax

from klearn_utils.core.text.counts import (
    Counts,
    distributions,
    lookup,
    row_of_entries,
    sum_entries,
    with_entries,
)

STEPS, PAIRS, RATE, SHARPNESS = 10, 2_048, 100, 10


class PaddedTopics:
    """Every text of a padded topic, and its source, holds a little of each word of the vocabulary.

    A word outside a text is worth the same to all of that topic's texts, so only their own words are kept.
    """

    def __init__(self, counts: Counts) -> None:
        self.counts, shares = counts, distributions(counts.texts)
        self.word, self.topic = shares.indices, counts.topic[row_of_entries(shares)]
        self.s = shares.data
        self.d = lookup(distributions(counts.sources), shares, counts.topic)
        self.padding = np.zeros(len(self.s))
        self.padded_words = np.zeros(len(counts.corpus))
        self.smallest_share = np.zeros(len(counts.corpus))  # in each topic's last summary
        for row in np.flatnonzero(counts.lengths):
            entries = slice(*shares.indptr[row : row + 2])
            self.smallest_share[counts.topic[row]] = shares.data[entries].min()

    def pad(self, topics: np.ndarray, vocabulary: np.ndarray) -> None:
        """Add a tenth of the smallest share to every word, and scale each text to sum to 1 again."""
        added = np.zeros(len(self.smallest_share))
        added[topics] = self.smallest_share[topics] / 10
        total = 1 + added * vocabulary.sum()
        self.padding = self.padding + added[self.topic] * vocabulary[self.word]
        self.s, self.d, self.padding = (each / total[self.topic] for each in (self.s, self.d, self.padding))
        gains_words = topics[self.padded_words[topics] < vocabulary.sum()]
        self.smallest_share[gains_words] = 0
        self.smallest_share = (self.smallest_share + added) / total
        self.padded_words[topics] = vocabulary.sum()

    def theta(self, k: np.ndarray, entropy_sign: int = 1) -> np.ndarray:
        """Eq. 2 with both divergences skipping, up to a constant of the topic."""
        d, k = self.d + self.padding, k[self.word]

        def terms(s: np.ndarray) -> np.ndarray:
            to_source, to_known = np.where(d > 0, rel_entr(s, d), 0), np.where(k > 0, rel_entr(s, k), 0)
            return entropy_sign * entr(s) - to_source + to_known

        return sum_entries(self.counts.texts, terms(self.s + self.padding) - terms(self.padding))


def ten_step_k(padded: PaddedTopics, topics: np.ndarray, vocabulary: np.ndarray, seed: int) -> np.ndarray:
    """K from random pairs within these topics. Training reverses the entropy's sign, and a tie is a loss."""
    counts, random = padded.counts, np.random.default_rng(seed)
    usable = np.flatnonzero(np.isin(counts.topic, topics) & np.isfinite(counts.human))
    _, starts, sizes = np.unique(counts.topic[usable], return_index=True, return_counts=True)
    shares = with_entries(counts.texts, padded.s)
    under_flat_k = padded.theta(vocabulary / vocabulary.sum(), entropy_sign=-1)
    log_k = np.zeros(len(vocabulary))
    for _ in range(STEPS if len(usable) else 0):
        drawn = random.integers(len(starts), size=PAIRS)
        first, second = usable[starts[drawn] + random.integers(sizes[drawn], size=(2, PAIRS))]
        theta = under_flat_k - shares @ log_k
        first_wins = counts.human[first] > counts.human[second]
        error = expit(SHARPNESS * (theta[first] - theta[second])) - first_wins
        gradient = SHARPNESS * error @ (shares[second] - shares[first]) / PAIRS
        log_k -= RATE * gradient
    return softmax(np.where(vocabulary, log_k, -np.inf))

"""Keeping an article that two corpora share off both sides of a comparison."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.text.units import Words, tally


def shared_articles(corpus: Corpus, others: Sequence[Corpus], threshold: float = 0.6) -> np.ndarray:
    """Positions of the topics whose source is also in `others`, however cased or tokenised.

    Two sources match when more than `threshold` of the shorter one's word 5-grams are in the other.
    """
    texts = [" ".join(topic.documents) for each in (corpus, *others) for topic in each]
    tokens = Words(keep_stop_words=True).encode(texts).tokens
    assert tokens is not None
    starts = np.flatnonzero(tokens.text[:-4] == tokens.text[4:])
    hashed = np.zeros(len(starts), dtype=np.uint64)
    for offset in range(5):
        hashed = hashed * np.uint64(1_000_003) + tokens.word[starts + offset].astype(np.uint64)
    gram, grams = pd.factorize(hashed)
    held = (tally(tokens.text[starts], gram, (len(texts), len(grams))) > 0).astype(float)
    sizes = held.sum(axis=1)
    common = (held[: len(corpus)] @ held[len(corpus) :].T).tocoo()
    shorter = np.minimum(sizes[common.row], sizes[len(corpus) + common.col])
    return np.unique(common.row[common.data > threshold * shorter])

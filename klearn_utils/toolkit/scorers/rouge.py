"""ROUGE-1 and ROUGE-2 recall, as the rouge-score package gives them with its stemmer."""

import re
from collections import Counter
from functools import cache

import numpy as np
from nltk.stem.porter import PorterStemmer

from klearn_utils._support.errors import KLearnError, warn
from klearn_utils.core.text.counts import Counts


def _recall(counts: Counts, n: int) -> np.ndarray:
    """Averaged over the topic's references but the text itself; NaN where there is no other."""
    corpus, stem = counts.corpus, cache(PorterStemmer().stem)
    if not corpus.has_references:
        raise KLearnError(f"rouge{n} compares a summary with references, and {corpus.name} has none.")
    letters = [each for topic in corpus for text in topic.references[:1] for each in text if each.isalpha()]
    if sum(map(str.isascii, letters)) < len(letters) / 2:
        warn(f"ROUGE reads only a to z and digits, so it misses most of the text of {corpus.name}.")

    def grams(text: str) -> Counter[tuple[str, ...]]:
        words = [stem(word) if len(word) > 3 else word for word in re.findall("[a-z0-9]+", text.lower())]
        return Counter(zip(*(words[start:] for start in range(n)), strict=False))

    scores, texts = np.full(len(counts.rows), np.nan), counts.rows["text"].to_numpy()
    for topic, rows in counts.rows.groupby("topic").indices.items():
        references = [(text, grams(text)) for text in corpus.topics[topic].references]
        for row in rows:
            written = grams(texts[row])
            if others := [wanted for text, wanted in references if text != texts[row]]:
                scores[row] = np.mean([(each & written).total() / max(each.total(), 1) for each in others])
    return scores


def rouge1(counts: Counts) -> np.ndarray:
    return _recall(counts, 1)


def rouge2(counts: Counts) -> np.ndarray:
    return _recall(counts, 2)

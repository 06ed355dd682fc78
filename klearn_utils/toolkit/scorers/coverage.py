"""How much of what matters in its source a summary holds: the terms of `coverage` and of `robust`."""

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError
from klearn_utils.core.text.counts import Counts, Matrix, distributions, lookup, sum_entries, with_entries
from klearn_utils.core.text.units import tally

RARE = 7.0  # the IDF of a word in one article in a thousand, which chance seldom puts in both texts
CLAUSE = 10  # units in a row that may share no phrase with the source, for free
FLOOR = 0.01  # keeps the logarithm of no coverage finite


def covered(table: Matrix, texts: Matrix, topic: np.ndarray) -> np.ndarray:
    """The share of its topic's mass in `table` that falls on each text's distinct units."""
    table.eliminate_zeros()
    return sum_entries(texts, lookup(distributions(table), texts, topic))


def word_importance(times: np.ndarray, idf: np.ndarray) -> np.ndarray:
    """D / K, with D the root of a unit's count in the source and K = 1 / (IDF + 1)."""
    return np.sqrt(times) * (idf + 1)


def importance_mass(counts: Counts, idf: np.ndarray) -> Matrix:
    """The importance of each unit of each source."""
    return with_entries(counts.sources, word_importance(counts.sources.data, idf[counts.sources.indices]))


def _phrases(counts: Counts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The running units of the texts: each one's row, its column, and whether it is in a phrase.

    A phrase is two neighbouring units that are neighbours in the source too.
    """
    tokens = counts.encoded.tokens
    if tokens is None:
        raise KLearnError("This scorer needs words as its units.")
    row, topic = np.full((2, counts.encoded.matrix.shape[0]), -1)
    row[counts.rows.index] = np.arange(len(counts.rows))
    topic[counts.rows.index], topic[counts.documents.index] = counts.topic, counts.documents
    kept = ~tokens.is_stop[tokens.word] & (topic[tokens.text] >= 0)
    text, unit = tokens.text[kept].astype(np.int64), tokens.unit[tokens.word[kept]].astype(np.int64)

    first = np.flatnonzero(text[:-1] == text[1:])
    pair, pairs = pd.factorize(unit[first] * len(counts.vocabulary) + unit[first + 1])
    in_topic, own = pd.Index(topic[text[first]] * len(pairs) + pair), row[text[first]] >= 0
    first, pair, shared = first[own], pair[own], in_topic[own].isin(in_topic[~own])
    # Where a text starts to repeat itself, the seam is no phrase: saying a thing twice must not pay.
    _, earliest, same = np.unique(text[first] * len(pairs) + pair, return_index=True, return_inverse=True)
    first_said = first[earliest[same]]
    starts_repeat = np.zeros(len(text), dtype=bool)
    starts_repeat[first] = first_said < first
    is_seam = starts_repeat[first_said + 1]
    is_stutter = unit[first] == unit[first + 1]
    first = first[shared & ~(is_seam | is_stutter)]

    in_phrase = np.zeros(len(text), dtype=bool)
    in_phrase[first] = in_phrase[first + 1] = True
    own = row[text] >= 0
    return row[text[own]], unit[own], in_phrase[own]


def robust_terms(counts: Counts, idf: np.ndarray) -> pd.DataFrame:
    """Log coverage by the matches that chance does not explain; and, negated, the units adrift.

    A unit is adrift when it ends a stretch of `CLAUSE` units, none of them in a phrase.
    """
    row, unit, in_phrase = _phrases(counts)
    trusted = in_phrase | (idf[unit] > RARE)
    held = tally(row[trusted], unit[trusted], counts.texts.shape)
    place = np.arange(len(row))
    before_text = np.maximum.accumulate(np.where(np.diff(row, prepend=-1) != 0, place, 0)) - 1
    last_in_phrase = np.maximum.accumulate(np.where(in_phrase, place, before_text))
    terms = {
        "trusted_coverage": np.log(covered(importance_mass(counts, idf), held, counts.topic) + FLOOR),
        "drift": -np.bincount(row[place - last_in_phrase >= CLAUSE], minlength=len(counts.rows)),
    }
    return pd.DataFrame(terms, counts.rows.index)

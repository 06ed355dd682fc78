"""A summary for one reader: what a source holds that is new to someone whose reading we have.

Each unit of the source has `coverage`'s importance, discounted as far as the reader met it in a related passage.
We compare passages, and not whole texts, since a long text shares much with any other by chance.
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from klearn_utils._support.errors import KLearnError, require_at_least
from klearn_utils.core.corpus import Topic
from klearn_utils.core.extraction.summarizers import Pool
from klearn_utils.core.text.counts import Matrix
from klearn_utils.core.text.languages import warn_of_another_language
from klearn_utils.core.text.units import Encoded, Words, tally
from klearn_utils.toolkit.scorers.coverage import word_importance
from klearn_utils.toolkit.scorers.loading import load_prior
from klearn_utils.toolkit.scorers.weighted_scorer import Scorer, Terms

Texts: TypeAlias = str | Iterable[str]

STEP = 20  # units from the start of one passage to the next; a passage is twice as long
SAME_WORDS = STEP  # to share the weight of this many average units makes them known; any copy shares so many
SAME_STORY = 8  # to share this many makes the story familiar
KEPT = 0.15  # of a unit's worth, by each of those discounts: news needs a few known words to say what it is about
LEAST_NEWS = 0.1  # the part of a sentence's importance that must be new for an extract to take it
UNSEEN_PASSAGES = 1_000  # added to those that we count, so that a short history makes no unit look common
BATCH = 1_000  # texts tokenised at a time


class Reader:
    """Someone who has read `texts`. A source is a text, or a list of documents."""

    def __init__(self, texts: Texts = (), *, units: Words | None = None) -> None:
        self.units = units or Words()
        self._texts_read = 0
        self._column: dict[str, int] = {}  # of each unit that they have met
        self._idf = array("d")  # the shipped IDF of each
        self._batches = [Matrix((0, 0), dtype=bool)]  # passages by units
        self._index: _Index | None = None  # made again only when needed, so that `read` stays cheap
        self.read(texts)._indexed()

    def __repr__(self) -> str:
        return f"<a reader of {self._texts_read:,} texts>"

    def read(self, texts: Texts) -> Self:
        """Add a text, or several, to what they have read."""
        texts = _as_list("texts", texts)
        for start in range(0, len(texts), BATCH):
            encoded = self._encode(texts[start : start + BATCH])
            vocabulary = encoded.vocabulary.tolist()
            self._idf.extend(self._shipped_idf([unit for unit in vocabulary if unit not in self._column]))
            columns = [self._column.setdefault(unit, len(self._column)) for unit in vocabulary]
            held = passages(encoded)
            entries = held.data, np.array(columns, np.int32)[held.indices], held.indptr.astype(np.int32)
            self._batches.append(Matrix(entries, shape=(held.shape[0], len(self._column))))
            self._index = None
        self._texts_read += len(texts)
        return self

    def copy(self) -> Self:
        """Another reader who has read the same so far."""
        other = copy(self)
        other._column, other._idf, other._batches = copy(self._column), copy(self._idf), copy(self._batches)
        return other

    def novelty(self, source: Texts) -> float:
        """The share of the source's importance that they do not know: from 0, nothing new, to 1."""
        table = self.words(source)
        return float(np.average(1 - table["known"], weights=table["importance"])) if len(table) else 0.0

    def score(self, summaries: Texts, source: Texts) -> np.ndarray:
        """The share of the source's worth to them that each summary holds. All score 0 if nothing is new."""
        summaries, table = _as_list("summaries", summaries), self.words(source)
        if (table["known"] == 1).all():
            return np.zeros(len(summaries))
        holds = self.units.encode(summaries).in_columns(table.index) > 0
        return np.minimum(holds @ table["worth"].to_numpy() / table["worth"].sum(), 1)

    def summarize(self, source: Texts, words: int = 100) -> list[str]:
        """The sentences, in source order, that tell them most within `words`. Empty if nothing is new."""
        require_at_least("words", words, 1)
        documents = _as_list("source", source)
        table = self.words(documents)
        if (table["known"] == 1).all():
            return []
        pool = Pool.of(Topic("source", [text for text in documents if text.strip()]), self.units)
        return pool.lines(_most_news(pool, table.reindex(pool.counts.vocabulary, fill_value=0), words))

    def words(self, source: Texts) -> pd.DataFrame:
        """A row for each unit of the source: its `importance`, and its `worth` to this reader.

        From 0 to 1, `known` is how far they met it in a related passage, and `familiar` how far the passages
        that hold it retell ones which they have read.
        """
        documents = _as_list("source", source)
        if not any(text.strip() for text in documents):
            raise KLearnError("The source is empty.")
        encoded, index = self._encode(documents), self._indexed()
        times = encoded.matrix.sum(axis=0)
        vocabulary, own = encoded.vocabulary[times > 0].tolist(), passages(encoded)[:, np.flatnonzero(times)]
        met_in = index.postings[[self._column.get(unit, len(self._column)) for unit in vocabulary]]
        met, read, idf = np.diff(met_in.indptr), len(index.weights), self._shipped_idf(vocabulary)
        known, familiar = _recognised(own, met_in, _weights(met, read, idf), index.weights)

        idf_here = _rarity(met + own.sum(axis=0), read + own.shape[0])
        mass = word_importance(times[times > 0], np.where(np.isnan(idf), idf_here, idf))
        worth = mass * (1 - (1 - KEPT) * known) * (1 - (1 - KEPT) * familiar)
        columns = {"importance": mass, "known": known, "familiar": familiar, "worth": worth}
        return pd.DataFrame(columns, pd.Index(vocabulary, dtype=object, name="unit"))

    def _encode(self, texts: Sequence[str]) -> Encoded:
        encoded = self.units.encode(texts)
        warn_of_another_language(encoded, self.units)
        return encoded

    def _shipped_idf(self, vocabulary: Sequence[str]) -> np.ndarray:
        """From the list of `robust`, which has English stems and no stop words. NaN for other units."""
        if self.units != Words():
            return np.full(len(vocabulary), np.nan)
        terms = _robust()
        return np.array([terms.idf.get(unit, terms.unlisted_idf) for unit in vocabulary])

    def _indexed(self) -> "_Index":
        if self._index is None:
            for batch in self._batches:
                batch.resize(batch.shape[0], len(self._column) + 1)
            held = sparse.vstack(self._batches, format="csr")
            postings, self._batches = held.T.tocsr(), [held]
            weights = _weights(np.diff(postings.indptr), held.shape[0], np.append(self._idf, np.nan))
            self._index = _Index(postings, held @ weights)
        return self._index


@dataclass(frozen=True)
class _Index:
    postings: Matrix  # units by passages; a last row, which is empty, stands for any unit that they never met
    weights: np.ndarray  # of each passage: the sum over its units


def passages(encoded: Encoded) -> Matrix:
    """Passages by units: which units each holds. A text's passages overlap by half."""
    tokens = encoded.tokens
    assert tokens is not None
    kept = ~tokens.is_stop[tokens.word]
    text, unit = tokens.text[kept], tokens.unit[tokens.word[kept]]
    lengths = np.bincount(text)
    number = np.where(lengths > STEP, (lengths - 1) // STEP, lengths > 0)  # of each text's passages
    first = (np.cumsum(number) - number)[text]
    step = (np.arange(len(text)) - np.searchsorted(text, text)) // STEP
    rows = np.append(first + np.maximum(step - 1, 0), first + np.minimum(step, number[text] - 1))
    return tally(rows, np.tile(unit, 2), (number.sum(), len(encoded.vocabulary))).astype(bool)


def relatedness(share: np.ndarray) -> np.ndarray:
    """0 up to a third of the weight that it takes, which chance can give; 1 at all of it."""
    return np.clip((3 * share - 1) / 2, 0, 1).round(9)  # or the order of a sum would leave a trace of news


def _recognised(
    own: Matrix, met_in: Matrix, weight: np.ndarray, weight_read: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`known` and `familiar`, from the source's passages and those of the history that hold each unit."""
    known, retold = np.zeros(len(weight)), np.zeros(own.shape[0])
    holders = [met_in.indices[start:end] for start, end in pairwise(met_in.indptr)]
    for passage, units in enumerate(own.indices[start:end] for start, end in pairwise(own.indptr)):
        lists = [holders[unit] for unit in units]
        unit, holder = units.repeat(list(map(len, lists))), np.concatenate(lists)
        shared = np.bincount(holder, weight[unit])[holder]
        # A passage that is too short to share so much need only share all that it holds.
        same_words, same_story = np.minimum(len(units), [SAME_WORDS, SAME_STORY]) * weight[units].mean()
        np.maximum.at(known, unit, relatedness(shared / np.minimum(same_words, weight_read[holder])))
        retold[passage] = relatedness(shared.max(initial=0) / same_story)
    return known, retold @ own / own.sum(axis=0)


def _most_news(pool: Pool, table: pd.DataFrame, budget: int) -> np.ndarray:
    """Keep adding the sentence that brings most worth for its length, while one with news fits."""
    holds, chosen = pool.matrix > 0, np.zeros(len(pool.lengths), dtype=bool)
    mass, known, worth = table[["importance", "known", "worth"]].to_numpy().T
    unsaid, new = np.ones(len(table), dtype=bool), mass * (known < 0.5)
    while len(news := np.flatnonzero(holds @ (new * unsaid) > LEAST_NEWS * (holds @ mass))):
        fitting = news[pool.lengths[news] <= budget - pool.lengths @ chosen]
        if not len(fitting):
            if chosen.any():
                break
            shortest = pool.lengths[news].min()
            raise KLearnError(f"No sentence with news fits in {budget} words; the shortest has {shortest}.")
        # By the root of the length, or fragments such as captions would fill the extract.
        best = fitting[np.argmax(holds[fitting] @ (worth * unsaid) / np.sqrt(pool.lengths[fitting]))]
        chosen[best] = True
        unsaid[holds[[best]].indices] = False
    return chosen


def _rarity(holders: np.ndarray, passages: int) -> np.ndarray:
    """IDF over passages. They overlap, so a unit that occurs once has up to two holders."""
    return np.log((passages + UNSEEN_PASSAGES) / np.maximum(holders, 2))


def _weights(holders: np.ndarray, passages: int, idf: np.ndarray) -> np.ndarray:
    """What sharing a unit says of two passages: little if it is common, in the language or in the history."""
    return 1 + np.fmin(idf, _rarity(holders, passages))


@cache
def _robust() -> Terms:
    scorer = load_prior("robust")
    assert isinstance(scorer, Scorer)
    return scorer.terms


def _as_list(name: str, given: Texts) -> list[str]:
    if isinstance(given, Mapping | pd.DataFrame | bytes) or not isinstance(given, Iterable):
        raise KLearnError(f"{name} must be a text or a list of texts, not a {type(given).__name__}.")
    texts = [given] if isinstance(given, str) else list(given)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise KLearnError(f"{name}[{position}] must be a text, not {text!r:.40}.")
    return texts

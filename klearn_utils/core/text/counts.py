"""A corpus tokenised once, as sparse count matrices."""

import math
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from klearn_utils._support.errors import KLearnError, some
from klearn_utils._support.ties import tied
from klearn_utils.core.corpus import Corpus, Topic
from klearn_utils.core.text.languages import warn_of_another_language
from klearn_utils.core.text.units import Encoded, Units, tally

Matrix: TypeAlias = sparse.csr_array

_ROW = np.dtype(
    [
        ("topic", int),
        ("system", object),
        ("text", object),
        ("human", float),
        ("ratings", object),
        ("is_summary", bool),
        ("is_reference", bool),
        ("line", int),
        ("place", int),
    ]
)


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Sources and backgrounds have a row a topic; `texts` and `rows` have one a summary or reference.

    A learner is handed `select(training_topics)`, which keeps no text, count or score of any other topic.
    """

    corpus: Corpus
    units: Units
    sources: Matrix
    backgrounds: Matrix
    texts: Matrix
    rows: pd.DataFrame  # topic (a position), system, text, human, is_summary, is_reference, line, place
    encoded: Encoded  # the texts of `rows`, then documents, then backgrounds
    documents: pd.Series  # each document's topic, indexed by its place in `encoded`
    whole: "Counts | None" = (
        None  # release 1.0 took it; nothing sets or reads it, so no learner reaches a test topic
    )
    skips_absent_words: bool = False  # KL(S||D) passes over a word that the source lacks, and smooths none
    _memo: dict[Hashable, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<counts of {self.corpus.name}: {len(self.corpus):,} topics, {len(self.rows):,} texts>"

    @property
    def vocabulary(self) -> pd.Index:
        return self.encoded.vocabulary

    @cached_property
    def topic(self) -> np.ndarray:
        return self.rows["topic"].to_numpy()

    @property
    def topic_ids(self) -> np.ndarray:
        """For each text, the id of its topic."""
        return np.array(self.corpus.ids, dtype=object)[self.topic]

    @property
    def human(self) -> np.ndarray:
        return self.rows["human"].to_numpy()

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of units in each text."""
        return self.texts.sum(axis=1)

    @property
    def ranks_anything(self) -> bool:
        """Whether any topic has two different human scores."""
        return bool((self.rows.groupby("topic")["human"].nunique() > 1).any())

    def select(self, topics: Sequence[int] | np.ndarray) -> "Counts":
        """These topics alone, by position and in this order, as `Corpus.select` gives them."""
        part = self.within(topics)
        return replace(
            part, encoded=_only_texts(self.encoded, np.append(part.rows.index, part.documents.index))
        )

    def within(self, topics: Sequence[int] | np.ndarray) -> "Counts":
        """As `select`, but `encoded` is shared and not copied. For a learner to split its training topics."""
        chosen = self._positions(topics)
        renumbered = np.full(len(self.corpus), -1)
        renumbered[chosen] = np.arange(len(chosen))
        topic, owner = renumbered[self.topic], renumbered[self.documents.to_numpy()]
        rows = np.flatnonzero(topic >= 0)
        rows = rows[np.argsort(topic[rows], kind="stable")]
        return replace(
            self,
            corpus=self.corpus.select(chosen.tolist()),
            sources=self.sources[chosen],
            backgrounds=self.backgrounds[chosen],
            texts=self.texts[rows],
            rows=self.rows.iloc[rows].assign(topic=topic[rows]),
            documents=pd.Series(owner[owner >= 0], self.documents.index[owner >= 0]),
        )

    def _positions(self, topics: Sequence[int] | np.ndarray) -> np.ndarray:
        given, size = np.array(list(topics)), len(self.corpus)
        if given.dtype.kind not in "iu" or not (-size <= given.min() and given.max() < size):
            raise KLearnError(
                f"Select topics of {self.corpus.name} by their positions, from 0 to {size - 1:,}. "
                f"Got {some(given) or 'none'}."
            )
        return given.astype(int) % size

    def keep(self, mask: np.ndarray | pd.Series) -> "Counts":
        """All topics, with only the summaries and references that `mask` marks."""
        chosen = np.flatnonzero(mask)
        if len(chosen) == len(self.rows):
            return self
        return replace(self, texts=self.texts[chosen], rows=self.rows.iloc[chosen])

    def summaries(self) -> "Counts":
        return self.keep(self.rows["is_summary"])

    def references(self) -> "Counts":
        """The references that hold a unit."""
        return self.keep(self.rows["is_reference"] & (self.lengths > 0))

    def with_human(self, scores: np.ndarray | pd.Series) -> "Counts":
        """The same texts under other human scores; NaN marks a text without one."""
        rows = self.rows.assign(human=np.asarray(scores, dtype=float))
        summaries = [list(topic.summaries) for topic in self.corpus]
        listed = rows[rows["place"] >= 0]
        for topic, place, human in zip(listed["topic"], listed["place"], listed["human"], strict=True):
            scored = {"score": human} if math.isfinite(human) else {"score": None, "ratings": {}}
            summaries[topic][place] = replace(summaries[topic][place], **scored)
        topics = [replace(topic, summaries=own) for topic, own in zip(self.corpus, summaries, strict=True)]
        return replace(self, corpus=replace(self.corpus, topics=topics), rows=rows)

    def without_backgrounds(self) -> "Counts":
        return replace(self, backgrounds=Matrix(self.backgrounds.shape))

    def rated_by(self, annotator: str) -> "Counts":
        return self.with_human(np.array([ratings.get(annotator, np.nan) for ratings in self.rows["ratings"]]))

    def per_text(self, key: Hashable, compute: Callable[["Counts"], pd.DataFrame]) -> pd.DataFrame:
        """Features that depend on a text and its own topic alone, computed once for all folds."""
        known = self._memo.get(key)
        if known is None and len(np.unique(self.topic)) == len(self.corpus):  # nothing to pick out
            self._memo[key] = compute(self).set_axis(self.rows.index)
            return self._memo[key]
        new = ~self.rows.index.isin(() if known is None else known.index)
        if known is None or new.any():
            part = self.keep(new)
            part = part.select(np.unique(part.topic)) if new.any() else part
            known = self._memo[key] = pd.concat([known, compute(part).set_axis(part.rows.index)])
        return known.loc[self.rows.index]

    def encode(self, texts: Sequence[str]) -> Matrix:
        """Counts of further texts in this corpus's columns, less any unit that the corpus lacks."""
        return self.units.encode(texts).in_columns(self.vocabulary)

    def word_totals(self) -> pd.DataFrame:
        """Each word of the documents and texts, with its unit and its count."""
        tokens = self.encoded.tokens
        if tokens is None:
            totals = self.sources.sum(axis=0) + self.texts.sum(axis=0)
            return pd.DataFrame({"word": self.vocabulary, "unit": self.vocabulary, "count": totals})
        included = np.zeros(self.encoded.matrix.shape[0], dtype=bool)
        included[self.rows.index] = included[self.documents.index] = True
        totals = tokens.occurrences(included)
        seen = (totals > 0) & ~tokens.is_stop
        units = self.vocabulary[tokens.unit[seen]]
        return pd.DataFrame({"word": tokens.words[seen], "unit": units, "count": totals[seen]})


def _only_texts(encoded: Encoded, kept: np.ndarray) -> Encoded:
    """Every other text is emptied, so that these keep their places."""
    is_kept = np.zeros(encoded.matrix.shape[0], dtype=bool)
    is_kept[kept] = True
    rows = encoded.matrix[np.flatnonzero(is_kept)]
    starts = rows.indptr[np.append(0, is_kept.cumsum())]
    matrix = Matrix((rows.data, rows.indices, starts), shape=encoded.matrix.shape)
    if (tokens := encoded.tokens) is not None:
        first_token = np.searchsorted(tokens.text, np.arange(len(is_kept) + 1, dtype=tokens.text.dtype))
        own = is_kept.repeat(np.diff(first_token))
        tokens = replace(tokens, text=tokens.text[own], word=tokens.word[own])
    return replace(encoded, matrix=matrix, tokens=tokens)


def count_units(corpus: Corpus, units: Units) -> Counts:
    """Tokenise every text of a corpus, once."""
    table = np.array([(place, *row) for place, topic in enumerate(corpus) for row in _rows(topic)], _ROW)
    _tie_equal_means(table)
    index = pd.RangeIndex(len(table))
    rows = pd.DataFrame(
        {name: pd.Series(table[name], index, _ROW[name], copy=False) for name in _ROW.names or ()}, index
    )
    documents = [text for topic in corpus for text in topic.documents]
    background = [text for topic in corpus for text in topic.background]
    encoded = units.encode([*table["text"], *documents, *background])
    warn_of_another_language(encoded, units)

    def owners(sizes: list[int], start: int) -> pd.Series:
        return pd.Series(np.repeat(np.arange(len(corpus)), sizes), start + np.arange(sum(sizes)))

    in_topic = owners([len(topic.documents) for topic in corpus], len(rows))
    behind_topic = owners([len(topic.background) for topic in corpus], len(rows) + len(documents))
    sources, backgrounds = (sum_rows(encoded.matrix, of, len(corpus)) for of in (in_topic, behind_topic))
    if len(wordless := np.flatnonzero(np.diff(sources.indptr) == 0)):
        names = some(repr(topic.id) for topic in corpus.select(wordless.tolist()))
        raise KLearnError(f"In {corpus.name}, the documents of topic {names} hold no words but stop words.")
    return Counts(corpus, units, sources, backgrounds, encoded.matrix[: len(rows)], rows, encoded, in_topic)


def _tie_equal_means(table: np.ndarray) -> None:
    """Ratings of (.1, .2) and of (.3, 0) tie, though their computed means differ in the last digit."""
    scored = np.isfinite(table["human"])
    largest_rating = [max(map(abs, each.values()), default=0) for each in table["ratings"][scored]]
    human = table["human"][scored]
    table["human"][scored] = tied(human, np.maximum(abs(human), largest_rating))


def _rows(topic: Topic) -> list[tuple[Any, ...]]:
    """A reference that was also rated is one row, not two."""
    unlisted = dict.fromkeys(topic.references, True)
    rows: list[tuple[Any, ...]] = [
        (
            s.system or str(number),
            s.text,
            s.score,
            s.ratings,
            True,
            unlisted.pop(s.text, False),
            s.line,
            number - 1,
        )
        for number, s in enumerate(topic.summaries, 1)
    ]
    return rows + [("reference", text, None, {}, False, True, 0, -1) for text in unlisted]


def sum_rows(matrix: Matrix, owner: pd.Series, owners: int) -> Matrix:
    """Add up the rows named by `owner`'s index, into the rows named by its values."""
    if owner.empty:
        return Matrix((owners, matrix.shape[1]))
    first = owner.index[0]
    if owner.equals(pd.Series(np.arange(owners), first + np.arange(owners))):  # nothing to add, or to copy
        starts = matrix.indptr[first : first + owners + 1]
        entries = slice(starts[0], starts[-1])
        return Matrix(
            (matrix.data[entries], matrix.indices[entries], starts - starts[0]), (owners, matrix.shape[1])
        )
    total = tally(owner.to_numpy(), owner.index.to_numpy(), (owners, matrix.shape[0])) @ matrix
    total.sort_indices()
    return total


def for_entries(matrix: Matrix, of_rows: np.ndarray) -> np.ndarray:
    """From a value for each row, that value for each of the row's stored entries."""
    return of_rows.repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def row_of_entries(matrix: Matrix) -> np.ndarray:
    """For each stored entry, its row."""
    return for_entries(matrix, np.arange(matrix.shape[0]))


def used_columns(matrix: Matrix) -> np.ndarray:
    """The columns that hold an entry, in order."""
    return np.flatnonzero(np.bincount(matrix.indices))


def with_entries(matrix: Matrix, values: np.ndarray) -> Matrix:
    """The same pattern of entries, holding other values."""
    other = copy(matrix)  # the constructor would check the pattern again
    other.data = np.asarray(values)
    return other


def sum_entries(matrix: Matrix, values: np.ndarray) -> np.ndarray:
    """Row sums of one value for each stored entry."""
    return with_entries(matrix, np.asarray(values, dtype=float)) @ np.ones(matrix.shape[1])


def distributions(matrix: Matrix) -> Matrix:
    """Rows scaled to sum to 1. An empty row stays empty."""
    totals = sum_entries(matrix, matrix.data)
    return with_entries(matrix, matrix.data / for_entries(matrix, totals))


def lookup(table: Matrix, texts: Matrix, topic: np.ndarray) -> np.ndarray:
    """For each entry of `texts`, the value of the same unit in its topic's row of `table`."""
    return table[for_entries(texts, topic), texts.indices] if texts.nnz else np.zeros(0)

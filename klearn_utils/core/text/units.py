"""Text to semantic units: stemmed words, counted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer
from scipy import sparse

from klearn_utils._support.errors import KLearnError, warn
from klearn_utils._support.storage import RESOURCES
from klearn_utils.core.text.spelling import UNSPACED_LETTER, fold, prepared, words_in

# Splitting and counting take many times the memory of their input.
TEXTS_AT_A_TIME = 4_000
TOKENS_AT_A_TIME = 2**21
# ASCII punctuation parts words, but for the marks that numbers and contractions hold.
_PUNCTUATION_TO_SPACE = bytes(
    b if b > 127 or chr(b).isalnum() or chr(b) in ".,'`" else 32 for b in range(256)
)


def word_count(text: str) -> int:
    """Length as a word budget counts it: what spaces separate, or characters in a script without them."""
    if text.isascii():
        return len(text.split())
    return len(UNSPACED_LETTER.sub(" x ", text).split())


@dataclass(frozen=True)
class Tokens:
    """The running words of many texts, end to end, stop words included."""

    text: np.ndarray  # for each token, the text that it is in
    word: np.ndarray  # for each token, its position in `words`
    words: np.ndarray  # the distinct words
    unit: np.ndarray  # for each word, its position in the vocabulary
    is_stop: np.ndarray  # for each word

    def occurrences(self, included: np.ndarray | None = None) -> np.ndarray:
        """How often each word occurs, in all texts or in those that a mask includes."""
        totals = np.zeros(len(self.words), dtype=int)
        for start in range(0, len(self.word), TOKENS_AT_A_TIME):
            block = slice(start, start + TOKENS_AT_A_TIME)
            word = self.word[block] if included is None else self.word[block][included.take(self.text[block])]
            totals += np.bincount(word, minlength=len(totals))
        return totals


@dataclass(frozen=True)
class Encoded:
    """A count matrix, texts by units. The vocabulary is sorted, so no sum depends on the batch."""

    vocabulary: pd.Index
    matrix: sparse.csr_array
    tokens: Tokens | None = None

    def in_columns(self, vocabulary: pd.Index) -> sparse.csr_array:
        """The same counts over another vocabulary, less any unit that it lacks."""
        columns = vocabulary.get_indexer(self.vocabulary)
        known = np.flatnonzero(columns >= 0)
        return self.matrix @ tally(known, columns[known], (len(columns), len(vocabulary)))


class Units(Protocol):
    """A choice of semantic units."""

    def encode(self, texts: Sequence[str]) -> Encoded: ...

    def spec(self) -> dict[str, Any]:
        """What a prior records, to recognise these units again."""
        ...


@dataclass(frozen=True)
class Words:
    """Unicode words, normalised, case-folded, without stop words, and Snowball-stemmed."""

    language: str = "english"
    keep_stop_words: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", self.language.strip().lower())
        if self.language not in Stemmer.algorithms():
            raise KLearnError(
                f"No language {self.language!r}. Choose from {', '.join(Stemmer.algorithms())}."
            )
        if not self.keep_stop_words and not stop_words(self.language):
            warn(f"There is no stop list for {self.language}, so its stop words count as units.")

    def __call__(self, text: str) -> list[str]:
        """The units of one text, in order."""
        encoded = self.encode([text])
        assert encoded.tokens is not None
        words = encoded.tokens.word[~encoded.tokens.is_stop[encoded.tokens.word]]
        return list(encoded.vocabulary[encoded.tokens.unit[words]])

    def spec(self) -> dict[str, Any]:
        return {"kind": "words", "language": self.language, "keep_stop_words": self.keep_stop_words}

    def encode(self, texts: Sequence[str]) -> Encoded:
        words, batches = self._tokenise(texts)
        stems = Stemmer.Stemmer(self.language, 0).stemWords(words)
        unit = pc.rank(pa.array(stems, pa.large_string()), tiebreaker="dense").to_numpy().astype(np.int32) - 1
        in_order = np.empty(unit.max(initial=-1) + 1, dtype=object)
        in_order[unit] = stems
        vocabulary = pd.Index(in_order, dtype=object)
        ignored = frozenset() if self.keep_stop_words else stop_words(self.language)
        is_stop = np.fromiter(map(ignored.__contains__, words), bool, len(words))

        matrices, running, sizes = [], [], []
        for word, size in batches:
            kept = np.flatnonzero(~is_stop.take(word))  # quicker than a mask that changes at every other word
            text = np.repeat(np.arange(len(size)), size)
            matrices.append(tally(text[kept], unit.take(word[kept]), (len(size), len(vocabulary))))
            running.append(word)
            sizes.append(size)
        matrix, word = sparse.vstack(matrices, format="csr"), np.concatenate(running)
        del matrices, running
        if len(sizes) > 1:
            pa.default_memory_pool().release_unused()
        text = np.repeat(np.arange(len(texts), dtype=np.int32), np.concatenate(sizes))
        return Encoded(vocabulary, matrix, Tokens(text, word, np.array(words, dtype=object), unit, is_stop))

    def _chunks(self, texts: Sequence[str]) -> pa.ListArray:
        """What spaces and ASCII punctuation separate in each text, with each distinct chunk stored once."""
        marks = _PUNCTUATION_TO_SPACE if self.language == "turkish" else _PUNCTUATION_TO_SPACE.lower()
        spaced = [prepared(text, self.language).encode(errors="replace").translate(marks) for text in texts]
        split = pc.ascii_split_whitespace(pa.array(spaced, pa.large_string()))
        chunks = pc.ascii_rtrim(split.flatten(), ".,'").dictionary_encode()
        return pa.ListArray.from_arrays(split.offsets, chunks)

    def _tokenise(self, texts: Sequence[str]) -> tuple[list[str], Iterator[tuple[np.ndarray, np.ndarray]]]:
        """The distinct words; and, a batch of texts at a time, the running words and each text's number of them."""
        # Splitting in Arrow is many times faster than a Unicode pattern, which then sees each chunk once.
        starts = range(0, max(len(texts), 1), TEXTS_AT_A_TIME)
        chunked = pa.chunked_array([self._chunks(texts[start : start + TEXTS_AT_A_TIME]) for start in starts])
        batches = chunked.unify_dictionaries().chunks
        distinct = batches[0].values.dictionary
        is_odd = pc.invert(pc.match_substring_regex(distinct, "^[a-z0-9]+$"))
        odd = distinct.filter(is_odd).to_pylist()
        respelled = pa.array(
            [" ".join(words_in(chunk, self.language)) or None for chunk in odd], pa.large_string()
        )
        parts = pc.split_pattern(pc.replace_with_mask(distinct, is_odd, respelled), " ")
        words = parts.flatten().dictionary_encode()
        words_of_chunk = pa.ListArray.from_arrays(parts.offsets, words.indices)

        def spelled_out() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            while batches:
                batch = batches.pop(0)
                running = words_of_chunk.take(batch.values.indices)
                text_ends = running.offsets.to_numpy()[batch.offsets.to_numpy()]
                yield running.flatten().to_numpy(), np.diff(text_ends)

        return words.dictionary.to_pylist(), spelled_out()


def language_of(units: Units) -> str:
    return units.spec().get("language", "english")


@cache
def stop_words(language: str) -> frozenset[str]:
    language = {"porter": "english", "dutch_porter": "dutch"}.get(language, language)
    path = RESOURCES / "stop_words" / f"{language}.txt"
    return frozenset(fold(path.read_text(encoding="utf-8")).split() if path.exists() else ())


def by_unit(word_totals: pd.DataFrame) -> pd.DataFrame:
    """From rows of (word, unit, count), each unit's commonest word and total count; commonest unit first."""
    ranked = word_totals.sort_values(["count", "word"], ascending=[False, True])
    units = ranked.groupby("unit").agg({"word": "first", "count": "sum"})
    return units.set_axis(units.index.astype(object)).sort_values("count", ascending=False, kind="stable")


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each (row, column) occurs."""
    width = max(shape[1], 1)
    cells, times = np.unique(rows.astype(np.int64) * width + columns, return_counts=True)
    starts = np.searchsorted(cells, np.arange(shape[0] + 1) * width)
    index = sparse.get_index_dtype(maxval=max(len(cells), width))
    return sparse.csr_array((times.astype(float), (cells % width).astype(index), starts.astype(index)), shape)


def bigrams(encoded: Encoded, *, across_stop_words: bool = False) -> sparse.csr_array:
    """Counts of adjacent stems, texts by bigrams.

    A pair of two stop words is dropped. With `across_stop_words`, all stop words go first, as in ROUGE.
    """
    tokens = encoded.tokens
    if tokens is None:
        raise KLearnError("This method needs words as its units.")
    text, unit, is_stop = tokens.text, tokens.unit[tokens.word], tokens.is_stop[tokens.word]
    if across_stop_words:
        text, unit, is_stop = text[~is_stop], unit[~is_stop], is_stop[~is_stop]
    in_one_text, both_stop = text[:-1] == text[1:], is_stop[:-1] & is_stop[1:]
    first = np.flatnonzero(in_one_text & ~both_stop)
    pair, pairs = pd.factorize(unit[first].astype(np.int64) * len(encoded.vocabulary) + unit[first + 1])
    return tally(text[first], pair, (encoded.matrix.shape[0], len(pairs)))

"""Texts as sentences, with the sentence graph of LexRank and the bigram weights of ICSI."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.sparse.linalg import LinearOperator, cg

from klearn_utils._support.errors import KLearnError
from klearn_utils.core.text.counts import Counts, Matrix, for_entries, sum_entries, sum_rows, with_entries
from klearn_utils.core.text.splitting import split_sentences
from klearn_utils.core.text.units import language_of

MAX_LINKED = 50_000  # sentences in LexRank's graph, which takes a bit for each pair
BLOCK = 2**20  # cosines held at a time

_split_once = lru_cache(maxsize=2_048)(split_sentences)  # folds share most of their documents


@dataclass(frozen=True)
class Sentences:
    texts: list[str]
    owner: np.ndarray  # the topic or text that each belongs to
    document: np.ndarray  # which of its owner's documents
    position: np.ndarray  # within that document

    @classmethod
    def of(cls, owners: Iterable[Sequence[str]], language: str = "english") -> "Sentences":
        return cls._of(tuple(map(tuple, owners)), language)

    @classmethod
    @lru_cache(maxsize=2)  # one baseline after another asks for the same sources and summaries
    def _of(cls, owners: tuple[tuple[str, ...], ...], language: str) -> "Sentences":
        found = [
            (sentence, (owner, document, position))
            for owner, documents in enumerate(owners)
            for document, text in enumerate(documents)
            for position, sentence in enumerate(_split_once(text, language))
        ]
        places = np.array([place for _, place in found], dtype=int).reshape(-1, 3)
        return cls([sentence for sentence, _ in found], *places.T)

    @classmethod
    def of_sources(cls, counts: Counts) -> "Sentences":
        return cls.of((topic.documents for topic in counts.corpus), language_of(counts.units))

    @classmethod
    def of_texts(cls, counts: Counts) -> "Sentences":
        return cls.of(([text] for text in counts.rows["text"]), language_of(counts.units))


def lexrank_idf(sentences: Matrix) -> np.ndarray:
    """IDF with the source's own sentences as the documents."""
    return np.log(
        (1 + sentences.shape[0]) / (0.5 + np.bincount(sentences.indices, minlength=sentences.shape[1]))
    )


def unit_rows(sentences: Matrix, idf: np.ndarray) -> Matrix:
    """Tf-idf rows of length 1."""
    values = sentences.data * idf[sentences.indices]
    return with_entries(
        sentences, values / for_entries(sentences, np.sqrt(sum_entries(sentences, values**2)))
    )


def cosines(first: Matrix, second: Matrix) -> Iterator[np.ndarray]:
    """The products of two sets of unit rows, a few rows of the first at a time."""
    columns, step = second.T.tocsr(), max(BLOCK // second.shape[0], 1)
    for start in range(0, first.shape[0], step):
        yield (first[start : start + step] @ columns).toarray()


def centrality(sentences: Matrix, threshold: float = 0.1, damping: float = 0.15) -> np.ndarray:
    """LexRank: PageRank over the graph that links sentences whose cosine passes the threshold."""
    size = sentences.shape[0]
    if size > MAX_LINKED:
        raise KLearnError(f"A source of {size:,} sentences is past lexrank's limit of {MAX_LINKED:,}.")
    vectors = unit_rows(sentences, lexrank_idf(sentences))
    links = [np.packbits(block > threshold, axis=1) for block in cosines(vectors, vectors)]

    def over_neighbours(values: np.ndarray) -> np.ndarray:
        return np.concatenate([np.unpackbits(block, axis=1, count=size) @ values for block in links])

    # Scaled by the root of each degree, the system is symmetric, and conjugate gradients solve it in few steps.
    root = np.sqrt(np.maximum(over_neighbours(np.ones(size)), 1))
    system = LinearOperator(
        (size, size), lambda x: x - (1 - damping) * over_neighbours(x / root) / root, dtype=float
    )
    return root * cg(system, damping / size / root, rtol=1e-13)[0]


def bigram_weights(pairs: Matrix, sentences: Sentences, topics: int) -> Matrix:
    """For each topic, how many of its documents hold each bigram; with one document, how many sentences."""
    place = pd.DataFrame({"topic": sentences.owner, "document": sentences.document})
    alone = place.groupby("topic")["document"].transform("nunique") == 1
    place["document"] = np.where(alone, sentences.position, sentences.document)
    part = place.groupby(["topic", "document"]).ngroup()
    held = (sum_rows(pairs, part, part.max() + 1) > 0).astype(float)
    return sum_rows(held, place["topic"].groupby(part).first(), topics)

"""Texts as sentences, with the sentence graph of LexRank and the bigram weights of ICSI."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from klearn_utils.text.counts import Counts, Matrix, row_of_entries, sum_entries, sum_rows, with_entries
from klearn_utils.text.splitting import split_sentences
from klearn_utils.text.units import language_of


@dataclass(frozen=True)
class Sentences:
    texts: list[str]
    owner: np.ndarray  # the topic or text that each belongs to
    document: np.ndarray  # which of its owner's documents
    position: np.ndarray  # within that document

    @classmethod
    def of(cls, owners: Iterable[Sequence[str]], language: str = "english") -> "Sentences":
        found = [
            (sentence, (owner, document, position))
            for owner, documents in enumerate(owners)
            for document, text in enumerate(documents)
            for position, sentence in enumerate(split_sentences(text, language))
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
        sentences, values / np.sqrt(sum_entries(sentences, values**2))[row_of_entries(sentences)]
    )


def centrality(sentences: Matrix, threshold: float = 0.1, damping: float = 0.15) -> np.ndarray:
    """LexRank: PageRank over the graph that links sentences whose cosine passes the threshold."""
    vectors = unit_rows(sentences, lexrank_idf(sentences))
    links = (vectors @ vectors.T > threshold).toarray().astype(float)
    steps = links / np.maximum(links.sum(axis=0), 1)
    size = len(links)
    return np.linalg.solve(np.eye(size) - (1 - damping) * steps, np.full(size, damping / size))


def bigram_weights(pairs: Matrix, sentences: Sentences, topics: int) -> Matrix:
    """For each topic, how many of its documents hold each bigram; with one document, how many sentences."""
    place = pd.DataFrame({"topic": sentences.owner, "document": sentences.document})
    alone = place.groupby("topic")["document"].transform("nunique") == 1
    place["document"] = np.where(alone, sentences.position, sentences.document)
    part = place.groupby(["topic", "document"]).ngroup()
    held = (sum_rows(pairs, part, part.max() + 1) > 0).astype(float)
    return sum_rows(held, place["topic"].groupby(part).first(), topics)

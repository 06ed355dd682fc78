"""Scores that learn nothing. Each returns one value for each text, higher for better."""

from typing import Unpack

import numpy as np
import pandas as pd

from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import (
    DELTA,
    Scoring,
    jensen_shannon,
    kl_to,
    kl_to_source,
    log_smoothed,
    theta,
)
from klearn_utils.core.text.counts import (
    Counts,
    Matrix,
    distributions,
    for_entries,
    lookup,
    sum_entries,
    sum_rows,
    with_entries,
)
from klearn_utils.core.text.sentences import (
    Sentences,
    bigram_weights,
    centrality,
    cosines,
    lexrank_idf,
    unit_rows,
)
from klearn_utils.core.text.spelling import ENGLISH
from klearn_utils.core.text.units import Words, bigrams, word_count

# Edmundson drew his cue words from a corpus; these two short English lists are our own.
BONUS_WORDS = "important significant key main major best greatest first conclude conclusion result found show"
STIGMA_WORDS = "perhaps maybe hardly possibly example instance incidentally anyway click photo"


def length(counts: Counts) -> np.ndarray:
    """The number of words, stop words included."""
    tokens = counts.encoded.tokens
    if tokens is None:
        return np.array([word_count(text) for text in counts.rows["text"]], dtype=float)
    return np.bincount(tokens.text, minlength=counts.encoded.matrix.shape[0])[counts.rows.index].astype(float)


def uniform(counts: Counts, **scoring: Unpack[Scoring]) -> np.ndarray:
    """Theta with a uniform K, even where a topic has a background."""
    return theta(counts.without_backgrounds(), Prior.uniform(counts.units.spec()), **scoring)


def uniform_prior(counts: Counts, **scoring: Unpack[Scoring]) -> np.ndarray:
    """Theta before anything is learned. Like a learned prior, it makes use of a topic's background."""
    return theta(counts, Prior.uniform(counts.units.spec()), **scoring)


def no_k(counts: Counts, *, alpha: float = 1.0, delta: float = DELTA) -> np.ndarray:
    """Theta with beta = 0: the control for whether K does anything."""
    return uniform(counts, alpha=alpha, beta=0, delta=delta)


def js_to(table: Matrix, texts: Matrix, topic: np.ndarray) -> np.ndarray:
    """The Jensen-Shannon divergence of each text from its topic's row of `table`, unsmoothed."""
    return jensen_shannon(texts, lookup(distributions(table), texts, topic))


def kl(counts: Counts, *, delta: float = DELTA) -> np.ndarray:
    return -kl_to_source(counts, delta)


def js(counts: Counts) -> np.ndarray:
    return -js_to(counts.sources, counts.texts, counts.topic)


def _background_or_flat_source(counts: Counts) -> Matrix:
    lacks_background = np.diff(counts.backgrounds.indptr) == 0
    flat = with_entries(counts.sources, for_entries(counts.sources, lacks_background).astype(float))
    return (counts.backgrounds + flat).tocsr()


def kl_back(counts: Counts, *, delta: float = DELTA) -> np.ndarray:
    """KL(S || B), with B the background or, without one, uniform over the source's units."""
    log_b = log_smoothed(_background_or_flat_source(counts), counts.texts, counts.topic, delta)
    return kl_to(counts.texts, log_b)


def js_back(counts: Counts) -> np.ndarray:
    return js_to(_background_or_flat_source(counts), counts.texts, counts.topic)


def lexrank(counts: Counts) -> np.ndarray:
    """Mean centrality of a text's sentences.

    A sentence takes the centrality of the most similar source sentence, times its cosine to it.
    """
    source, own = Sentences.of_sources(counts), Sentences.of_texts(counts)
    sources, scores = counts.encode(source.texts), np.zeros(len(own.owner))
    texts, text_rows = counts.encode(own.texts), pd.Series(scores).groupby(counts.topic[own.owner]).indices
    for topic, rows in text_rows.items():
        sentences = sources[np.flatnonzero(source.owner == topic)]
        central, idf = centrality(sentences), lexrank_idf(sentences)
        blocks = cosines(unit_rows(texts[rows], idf), unit_rows(sentences, idf))
        rounded = (block.round(12) for block in blocks)
        scores[rows] = np.concatenate(
            [cosine.max(axis=1) * central[cosine.argmax(axis=1)] for cosine in rounded]
        )
    sentences_of_text = np.bincount(own.owner, minlength=len(counts.rows))
    return np.bincount(own.owner, scores, len(counts.rows)) / np.maximum(sentences_of_text, 1)


def icsi(counts: Counts) -> np.ndarray:
    """The weight of the distinct source bigrams that a text covers."""
    source, own = Sentences.of_sources(counts), Sentences.of_texts(counts)
    pairs = bigrams(counts.units.encode([*source.texts, *own.texts]))
    weights = bigram_weights(pairs[: len(source.texts)], source, len(counts.corpus))
    owner = pd.Series(own.owner, len(source.texts) + np.arange(len(own.texts)))
    held = sum_rows(pairs, owner, len(counts.rows))
    return sum_entries(held, lookup(weights, held, counts.topic))


def edmundson(counts: Counts) -> np.ndarray:
    """The sum of four terms, each between -1 and 1, over a text's distinct units.

    Key: the share covered of the source's repeated words. Title: of each document's first sentence.
    Position: of the source's words, each weighing 1 / the number of its sentence. Cue: bonus less
    stigma words, as a share of the text; English only.
    """
    source = Sentences.of_sources(counts)
    sentences, owner = counts.encode(source.texts), pd.Series(source.owner)

    def by_topic(weight: np.ndarray) -> Matrix:
        return sum_rows((sentences * weight[:, None]).tocsr(), owner, len(counts.corpus))

    key = with_entries(counts.sources, np.where(counts.sources.data > 1, counts.sources.data, 0))
    title, position = by_topic(np.where(source.position == 0, 1.0, 0.0)), by_topic(1 / (1 + source.position))
    score = np.zeros(len(counts.rows))
    for table in (key, title, position):
        covered = sum_entries(counts.texts, lookup(table, counts.texts, counts.topic))
        score += covered / np.maximum(table.sum(axis=1), 1e-12)[counts.topic]
    if isinstance(counts.units, Words) and counts.units.language in ENGLISH:
        bonus, stigma = counts.encode([BONUS_WORDS, STIGMA_WORDS]).toarray() > 0
        score += distributions(counts.texts) @ (bonus.astype(float) - stigma)
    return score

"""The extractors against plain Python and against sumy."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.kl import KLSummarizer
from sumy.summarizers.lex_rank import LexRankSummarizer

from benchmarks.measuring import seconds
from klearn_utils import Prior, Topic, Words, fit, load_corpus
from klearn_utils.core.extraction import summarizers as extraction
from klearn_utils.core.text.splitting import split_sentences
from klearn_utils.core.text.units import stop_words

BUDGET, POPULATION, TOPICS = 220, 1_000, 25


class Splitter:
    """sumy's own tokenizer needs a download, so it gets our sentences and plain words."""

    to_sentences = staticmethod(split_sentences)
    to_words = staticmethod(re.compile(r"\w+").findall)


def _sumy(kind: Any, topic: Topic) -> object:
    summarizer = kind(Stemmer.Stemmer("english").stemWord)
    summarizer.stop_words = stop_words("english")
    return summarizer(PlaintextParser("\n\n".join(topic.documents), Splitter()).document, 10)


def _generation(topic: Topic, prior: Prior) -> tuple[float, float]:
    pool = extraction.Pool.of(topic)
    order = np.random.default_rng(0).random((POPULATION, len(pool.lengths))).argsort(axis=1)
    population = np.zeros(order.shape, dtype=bool)
    np.put_along_axis(population, order, pool.lengths[order].cumsum(axis=1) <= BUDGET, axis=1)
    population = population[population.any(axis=1)]

    # The peer too starts from sentences that are already tokenised, and from D and K as dicts.
    sentences = [Words()(pool.sentences.texts[row]) for row in pool.candidates]
    source = Counter(Words()(" ".join(topic.documents)))
    d = {unit: (n + 0.1) / (source.total() + 0.1 * len(source)) for unit, n in source.items()}
    k = dict(zip(d, prior.probabilities(list(d)).tolist(), strict=True))
    members = [np.flatnonzero(row).tolist() for row in population]

    def theta(chosen: list[int]) -> float:
        units = Counter(unit for sentence in chosen for unit in sentences[sentence])
        total = units.total()
        s = {unit: n / total for unit, n in units.items()}
        entropy = -sum(p * math.log(p) for p in s.values())
        to_source = sum(p * math.log(p / d[unit]) for unit, p in s.items())
        return entropy - to_source + sum(p * math.log(p / k[unit]) for unit, p in s.items())

    objective = extraction.theta_objective(pool, prior)
    np.testing.assert_allclose(objective(population), list(map(theta, members)), atol=1e-4)
    return seconds(lambda: objective(population)), seconds(lambda: list(map(theta, members)))


def run() -> Iterator[str]:
    topics, prior = load_corpus("multinews").topics[:TOPICS], fit("xsum", "ms_d")
    ours, theirs = np.sum([_generation(topic, prior) for topic in topics], axis=0)
    yield f"a generation of {POPULATION:,}: {ours / TOPICS * 1e3:.2f} ms, {theirs / ours:.0f}x faster than plain Python"

    def compare(name: str, own: Callable[..., object], peer: Any) -> str:
        ours = seconds(lambda: [own(extraction.Pool.of(topic), BUDGET) for topic in topics], 3)
        theirs = seconds(lambda: [_sumy(peer, topic) for topic in topics], 2)
        return f"{name} from raw text: {ours / TOPICS * 1e3:.0f} ms a topic, {theirs / ours:.1f}x faster than sumy"

    yield compare("LexRank", extraction.lexrank, LexRankSummarizer)
    yield compare("KL-Greedy", extraction.kl_greedy, KLSummarizer)

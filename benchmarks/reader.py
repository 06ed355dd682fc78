"""A reader with a long history: building one, and scoring for them."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice

from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.measuring import seconds
from klearn_utils import Reader, load_corpus


def history(size: int) -> list[str]:
    """News articles, repeated as far as needed. Each copy gains a word of its own."""
    articles = [
        text
        for name in ("xsum", "cnndm", "multinews")
        for topic in load_corpus(name)
        for text in topic.documents
    ]
    return [f"name{number} {text}" for number, text in enumerate(islice(cycle(articles), size))]


def megabytes(texts: list[str]) -> float:
    """The peak while a reader is built."""
    tracemalloc.start()
    Reader(texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run() -> Iterator[str]:
    topics = load_corpus("realsumm").topics[:20]
    for size in (1_000, 10_000, 30_000):
        texts = history(size)
        building = seconds(partial(Reader, texts), repeat=2)
        peer = seconds(partial(CountVectorizer().fit_transform, texts), repeat=1)
        reader = Reader(texts)
        scoring = [
            1000
            * seconds(partial(reader.score, [each.text for each in topic.summaries[:10]], topic.documents), 3)
            for topic in topics
        ]
        yield (
            f"{size:,} texts: built in {building:.2f} s, {building / peer:.1f}x the time of CountVectorizer, and "
            f"{megabytes(texts):.0f} MB; ten summaries scored in {sum(scoring) / len(scoring):.0f} ms, "
            f"at most {max(scoring):.0f}"
        )

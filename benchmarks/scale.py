"""Streaming: time and memory as the corpus grows, and tokenising against CountVectorizer."""

import json
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.measuring import klearn, seconds
from klearn_utils import Corpus, Topic, Words, fit, load_corpus


def pairs() -> Iterator[tuple[str, str]]:
    """Real news pairs, over and over. Each copy gains two new words, so the vocabulary never stops growing."""
    real = [topic for name in ("xsum", "cnndm", "neus") for topic in load_corpus(name)]
    for number in np.arange(10**7):
        topic = real[number % len(real)]
        yield f"{' '.join(topic.documents)} name{number} place{number}", f"{topic.references[0]} name{number}"


def run() -> Iterator[str]:
    sample = list(islice(pairs(), 40_000))
    texts = [text for pair in sample for text in pair]
    corpus = Corpus(
        "news", [Topic(str(n), [article], [summary]) for n, (article, summary) in enumerate(sample)]
    )
    peer = seconds(lambda: CountVectorizer().fit_transform(texts), 2)
    yield f"CountVectorizer, without stemming, on {len(sample):,} pairs: {peer:.1f} s"
    alone = seconds(
        lambda: [Words().encode(texts[start : start + 4000]) for start in range(0, len(texts), 4000)], 2
    )
    yield f"tokenising, stemming and counting on one core: {peer / alone:.2f}x its speed"
    one, two = (seconds(lambda: fit(corpus, "ms_d", jobs=jobs), 2) for jobs in (1, 2))  # noqa: B023
    yield f"all of fit on one core: {peer / one:.2f}x its speed; on two: {peer / two:.2f}x ({one / two:.2f}x one core)"

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.jsonl")
        first: dict[str, float] = {}
        for size in (30_000, 300_000):
            with path.open("w") as file:
                for article, summary in islice(pairs(), size):
                    print(
                        json.dumps({"documents": [article], "references": [summary], "summaries": [summary]}),
                        file=file,
                    )
            commands = {"fit": ("--out", Path(folder, "k.json")), "score": ("--format", "csv")}
            for command, options in commands.items():
                time, memory = klearn(command, path, *options)
                first.setdefault(command, time)
                yield f"{command}, {size:,} pairs: {time:.0f} s ({time / first[command]:.1f}x the first), {memory:.0f} MB"
                if (command, size) == ("fit", 300_000):
                    single, _ = klearn(command, path, *options, "--jobs", 1)
                    yield f"the same with --jobs 1: {single:.0f} s, so all cores are {single / time:.2f}x one"

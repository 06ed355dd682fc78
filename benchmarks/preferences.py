"""HPL on many preferences, which it holds in memory."""

import json
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measuring import klearn
from klearn_utils import load_corpus

SOURCE_WORDS = 300


def write_pairs(path: Path, size: int) -> None:
    """The start of a news article, with its reference preferred to its last words. No two sources are equal."""
    with path.open("w") as file:
        for number, topic in enumerate(islice(cycle(load_corpus("xsum")), size)):
            words = topic.documents[0].split()
            source = f"name{number} {' '.join(words[:SOURCE_WORDS])}"
            summaries = [
                {"text": topic.references[0], "score": 1},
                {"text": " ".join(words[-25:]), "score": 0},
            ]
            print(json.dumps({"documents": [source], "summaries": summaries}), file=file)


def run() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.jsonl")
        for size in (10_000, 100_000):
            write_pairs(path, size)
            time, memory = klearn("fit", path, "--method", "hpl", "--out", Path(folder, "k.json"))
            yield f"fit --method hpl, {size:,} pairs of sources up to {SOURCE_WORDS} words: {time:.0f} s, {memory:.0f} MB"

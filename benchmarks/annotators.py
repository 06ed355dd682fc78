"""`fit --by annotator` on a crowd: time as the annotators grow, and memory as the ratings do."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import klearn

VOCABULARY = 20_000
PAIRS_A_DOCUMENT = 10


def crowd(pairs: int, annotators: int) -> pd.DataFrame:
    """Made-up preferences between extracts of made-up documents, whose words follow Zipf's law."""
    random, rows = np.random.default_rng(0), []
    for _ in range(pairs // PAIRS_A_DOCUMENT):
        words = [f"w{number % VOCABULARY}" for number in random.zipf(1.2, 150)]
        document, extracts = " ".join(words), [" ".join(words[start::6]) for start in range(6)]
        for person in random.choice(annotators, PAIRS_A_DOCUMENT, replace=False):
            chosen, rejected = random.choice(len(extracts), 2, replace=False)
            rows.append((document, f"person{person}", extracts[chosen], extracts[rejected]))
    return pd.DataFrame(rows, columns=["document", "annotator", "chosen", "rejected"])


def fitted(pairs: int, annotators: int, shuffles: int) -> tuple[float, float]:
    """Seconds and MB. The penalty is fixed, since choosing it is the work of a plain `fit`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "crowd.parquet")
        crowd(pairs, annotators).to_parquet(path)
        options = ("--by", "annotator", "--penalty", 0.1, "--shuffles", shuffles)
        return klearn("fit", path, *options, "--out", Path(folder, "priors"))


def run() -> Iterator[str]:
    few, many = (fitted(3_000, annotators, shuffles=3)[0] for annotators in (118, 471))
    yield f"6,000 ratings, 3 shuffles: {many:.0f} s for 471 annotators, {many / few:.1f}x the time of 118"
    time, memory = fitted(100_000, 500, shuffles=1)
    yield f"100,000 pairs, 500 annotators, 1 shuffle: {time:.0f} s, {memory:.0f} MB"

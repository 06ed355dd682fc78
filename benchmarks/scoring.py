"""Summaries a second, from raw text, for theta and each scorer; and the time for one summary alone."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from statistics import median
from unittest.mock import patch

from benchmarks.measuring import seconds
from klearn_utils import fit, load_corpus, load_prior, score, score_summaries


def run() -> Iterator[str]:
    corpus = load_corpus("realsumm")
    summaries = sum(len(topic.summaries) for topic in corpus)
    plain, plus, embedding = (
        fit("summeval", method, penalty=0.03) for method in ("hpl", "hpl_plus", "hpl_embed")
    )
    theta = seconds(lambda: score(corpus, plain, jobs=1))
    timings = {"theta": theta, "hpl_plus": seconds(lambda: score(corpus, plus, jobs=1))}
    timings["robust"] = seconds(partial(score, corpus, load_prior("robust"), jobs=1))
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, KLEARN_CACHE=empty):
        timings["hpl_embed, nothing cached"] = seconds(lambda: score(corpus, embedding), 1)
        timings["hpl_embed, cached"] = seconds(lambda: score(corpus, embedding), 2)
    for name, time in timings.items():
        yield f"{name}: {summaries / time:,.0f} summaries a second, {time / theta:.1f}x the time of theta"

    pairs = [([topic.summaries[0].text], [topic.documents]) for topic in corpus]
    for name in ("uniform", "robust", "news", "general"):
        prior = load_prior(name)
        each = median(seconds(partial(score_summaries, *pair, prior), 3) for pair in pairs)
        yield f"one pair, {name}: {1000 * each:.1f} ms, {each * summaries / theta:.0f}x a summary's share of theta"

"""Edits that make a summary no better, to see whether they raise its score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError
from klearn_utils.core.corpus import Corpus, Summary
from klearn_utils.core.text.counts import Counts

UNCHANGED = "unchanged"
PADDINGS = tuple(
    f"{words} unrelated words, {place}"
    for words in (6, 25)
    for place in ("start", "middle", "end", "scattered")
)


def _edits(words: list[str], stranger: list[str], random: np.random.Generator) -> dict[str, list[str]]:
    padded = []
    for size in (6, 25):
        for place in (0, len(words) // 2, len(words), random.integers(len(words) + 1, size=size)):
            start = random.integers(max(len(stranger) - size, 0) + 1)
            padding = np.resize(np.array(stranger[start : start + size], dtype=object), size)
            padded.append(list(np.insert(np.array(words, dtype=object), place, padding)))
    return {
        UNCHANGED: words,
        **dict(zip(PADDINGS, padded, strict=True)),
        "said twice": words * 2,
        "shuffled": list(random.permutation(words)),
    }


def spoiled(corpus: Corpus, size: int = 100, seed: int = 0) -> Corpus:
    """A random `size` of the summaries, each followed by its edits, which are named as systems.

    Unrelated words are a passage from another of its sources. That is the hard case: they share a genre,
    and often a subject.
    """
    random = np.random.default_rng(seed)
    written = [(topic, each) for topic in corpus for each in topic.summaries if each.text.strip()]
    sources = list(dict.fromkeys(topic.documents for topic in corpus))
    edited: dict[str, list[Summary]] = {}
    for chosen in random.permutation(len(written))[:size]:
        topic, summary = written[chosen]
        if not (others := [documents for documents in sources if documents != topic.documents]):
            raise KLearnError(f"Unrelated words need a second source, and {corpus.name} has only one.")
        stranger = " ".join(others[random.integers(len(others))]).split()
        edits = _edits(summary.text.split(), stranger, random)
        edited.setdefault(topic.id, []).extend(Summary(" ".join(text), name) for name, text in edits.items())
    topics = [replace(t, references=(), summaries=edited[t.id]) for t in corpus if t.id in edited]
    return Corpus(corpus.name, topics)


def share_raised(trial: Counts, scores: np.ndarray | pd.Series) -> pd.Series:
    """For each edit in the counts of a `spoiled` corpus, the share of summaries whose score it raises."""
    edit = trial.rows["system"].rename("edit")
    values = pd.Series(np.asarray(scores), edit.index)
    raised = values > values.where(edit == UNCHANGED).ffill() + 1e-10
    return raised.astype(float).where(values.notna()).groupby(edit, sort=False).mean().drop(UNCHANGED)

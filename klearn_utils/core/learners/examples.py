"""What the gradient learners train on: rated texts, pairs of them, and references among random extracts."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import vstack

from klearn_utils._support.errors import KLearnError, some
from klearn_utils.core.learners.closed_form import require_references
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.sentences import Sentences
from klearn_utils.core.text.units import tally

MAX_PAIRS = 5_000  # a topic; TAC's 62 summaries make 1,891
NEGATIVES = 4


def rated(counts: Counts, method: str) -> Counts:
    """The scored, non-empty texts of the topics where some are scored above others."""
    counts.corpus.require_criterion()
    kept = counts.keep(np.isfinite(counts.human) & (counts.lengths > 0))
    distinct = kept.rows.groupby("topic")["human"].nunique()
    if not (distinct > 1).any():
        problem = "no two different scores in any topic" if len(distinct) else "none"
        names = some(repr(topic.id) for topic in counts.corpus)
        raise KLearnError(f"{method} needs human scores, and {counts.corpus.name} has {problem} ({names}).")
    return kept.select(distinct.index[distinct > 1].to_numpy())


def equal_topic_weights(topic: np.ndarray) -> np.ndarray:
    """Weights that sum to 1 within each topic, since the evaluation also counts each topic once."""
    return 1 / np.bincount(topic)[topic]


@dataclass(frozen=True)
class Pairs:
    """Rows of one topic that people ranked, ties skipped."""

    better: np.ndarray
    worse: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, counts: Counts, seed: int = 0) -> "Pairs":
        random = np.random.default_rng(seed)
        human = counts.human
        found = [np.zeros((2, 0), dtype=int)]
        for rows in counts.rows.groupby("topic").indices.values():
            if len(rows) * (len(rows) - 1) // 2 <= MAX_PAIRS:
                better, worse = np.nonzero(human[rows, None] > human[rows])
            else:  # an even sample of the untied pairs, which are too many to list
                rows = rows[np.argsort(human[rows], kind="stable")]
                below = np.searchsorted(human[rows], human[rows])
                better = random.choice(len(rows), max(MAX_PAIRS, 10 * len(rows)), p=below / below.sum())
                worse = random.integers(below[better])
            found.append(np.stack([rows[better], rows[worse]]))
        better, worse = np.hstack(found)
        return cls(better, worse, equal_topic_weights(counts.topic[better]))

    def agreement(self, scores: np.ndarray) -> float:
        """Concordant less discordant pairs, each topic's share summed: tau, but for the ties."""
        return float(self.weight @ np.sign(np.round(scores[self.better] - scores[self.worse], 10)))


def references_and_extracts(counts: Counts, seed: int) -> Counts:
    """Each reference, followed by random extracts of its source of about its length."""
    references = counts.references()
    present = np.unique(references.topic)
    lacking = [counts.corpus.topics[i].id for i in np.setdiff1d(np.arange(len(counts.corpus)), present)]
    require_references("pm", counts.corpus.name, len(counts.corpus), lacking)
    references = references.select(present)

    split = Sentences.of_sources(references)
    sentences = references.encode(split.texts)
    lengths, starts = sentences.sum(axis=1), np.searchsorted(split.owner, np.arange(len(present) + 1))
    random = np.random.default_rng(seed)
    width = 1 + NEGATIVES
    chosen = []  # as rows of the references stacked above the sentences
    for row, (topic, length) in enumerate(zip(references.topic, references.lengths, strict=True)):
        own = starts[topic] + np.flatnonzero(lengths[starts[topic] : starts[topic + 1]])
        chosen.append(np.array([row]))
        for _ in range(NEGATIVES):
            order = random.permutation(own)
            nearest = np.argmin(abs(np.cumsum(lengths[order]) - length))
            chosen.append(len(references.rows) + order[: nearest + 1])
    stacked = vstack([references.texts, sentences], format="csr")
    candidate = np.repeat(np.arange(len(chosen)), list(map(len, chosen)))
    texts = tally(candidate, np.concatenate(chosen), (len(chosen), stacked.shape[0])) @ stacked
    rows = references.rows.iloc[np.repeat(np.arange(len(references.rows)), width)]
    return replace(references, texts=texts, rows=rows)

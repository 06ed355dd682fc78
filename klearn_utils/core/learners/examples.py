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
    ranked = distinct.index[distinct > 1]
    return kept if len(ranked) == len(counts.corpus) else kept.within(ranked.to_numpy())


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
        human, random = counts.human, np.random.default_rng(seed)
        in_order, sizes = np.argsort(counts.topic, kind="stable"), np.bincount(counts.topic)
        starts, is_large = sizes.cumsum() - sizes, sizes * (sizes - 1) // 2 > MAX_PAIRS
        found = [np.zeros((2, 0), dtype=int)]
        for size in np.unique(sizes[~is_large]):
            found.append(_every_pair(in_order[starts[sizes == size, None] + np.arange(size)], human))
        for start, size in zip(starts[is_large], sizes[is_large], strict=True):
            found.append(_sampled_pairs(in_order[start : start + size], human, random))
        pairs = np.hstack(found)
        better, worse = pairs.take(np.argsort(counts.topic[pairs[0]], kind="stable"), axis=1)
        return cls(better, worse, equal_topic_weights(counts.topic[better]))

    def concordance(self, scores: np.ndarray) -> np.ndarray:
        """For each pair, its weight if the scores order it as people did, minus that if not, and 0 if tied."""
        return self.weight * np.sign(np.round(scores[self.better] - scores[self.worse], 10))

    def agreement(self, scores: np.ndarray) -> float:
        """Concordant less discordant pairs, each topic's share summed: tau, but for the ties."""
        return float(self.concordance(scores).sum())


def _every_pair(rows: np.ndarray, human: np.ndarray) -> np.ndarray:
    """The better rows above the worse, for topics of one size. `rows` has a line for each."""
    topic, better, worse = np.nonzero(human[rows][:, :, None] > human[rows][:, None, :])
    return np.stack([rows[topic, better], rows[topic, worse]])


def _sampled_pairs(rows: np.ndarray, human: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """An even sample of one topic's untied pairs, which are too many to list."""
    rows = rows[np.argsort(human[rows], kind="stable")]
    below = np.searchsorted(human[rows], human[rows])
    better = random.choice(len(rows), max(MAX_PAIRS, 10 * len(rows)), p=below / below.sum())
    return np.stack([rows[better], rows[random.integers(below[better])]])


def references_and_extracts(counts: Counts, seed: int) -> Counts:
    """Each reference, followed by random extracts of its source of about its length."""
    references = counts.references()
    present = np.unique(references.topic)
    lacking = [counts.corpus.topics[i].id for i in np.setdiff1d(np.arange(len(counts.corpus)), present)]
    require_references("pm", counts.corpus.name, len(counts.corpus), lacking)
    references = references.within(present)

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

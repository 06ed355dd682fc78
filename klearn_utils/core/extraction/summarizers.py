"""Extractive summarizers. Each picks sentences of a `Pool` within a word budget."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
from scipy import optimize, sparse

from klearn_utils._support.errors import KLearnError
from klearn_utils.core.corpus import Corpus, Topic
from klearn_utils.core.extraction.genetic import Objective, evolve
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import Scoring, jensen_shannon, log_known, log_smoothed, score_settings
from klearn_utils.core.text.counts import Counts, Matrix, count_units, distributions, sum_entries
from klearn_utils.core.text.sentences import Sentences, bigram_weights, centrality
from klearn_utils.core.text.units import Units, Words, bigrams, tally, word_count

MAX_SENTENCES = 10_000


@dataclass(frozen=True)
class Pool:
    """One topic's sentences. A summary is a boolean vector over the candidates."""

    counts: Counts  # of this topic alone
    sentences: Sentences
    all_units: Matrix  # a row for every sentence
    candidates: np.ndarray  # the sentences that hold a unit and repeat no earlier one
    lengths: np.ndarray  # of the candidates, in words

    @classmethod
    def of(cls, topic: Topic, units: Units | None = None) -> "Pool":
        counts = count_units(
            Corpus("source", [Topic(topic.id, topic.documents, background=topic.background)]),
            units or Words(),
        )
        sentences = Sentences.of_sources(counts)
        if len(sentences.texts) > MAX_SENTENCES:
            raise KLearnError(f"{len(sentences.texts):,} sentences are past the limit of {MAX_SENTENCES:,}.")
        matrix = counts.encode(sentences.texts)
        matrix.sort_indices()
        first: dict[bytes, int] = {}
        for row in np.flatnonzero(np.diff(matrix.indptr)):
            entries = slice(*matrix.indptr[row : row + 2])
            first.setdefault(matrix.indices[entries].tobytes() + matrix.data[entries].tobytes(), int(row))
        candidates = np.array(list(first.values()))
        return cls(
            counts,
            sentences,
            matrix,
            candidates,
            np.array([word_count(sentences.texts[i]) for i in candidates]),
        )

    @property
    def matrix(self) -> Matrix:
        return self.all_units[self.candidates]

    def lines(self, chosen: np.ndarray) -> list[str]:
        return [self.sentences.texts[row] for row in self.candidates[chosen]]


def theta_objective(pool: Pool, prior: Prior | None = None, **scoring: Unpack[Scoring]) -> Objective:
    """Theta of every summary in a population at once."""
    prior = Prior.uniform(pool.counts.units.spec()) if prior is None else prior
    alpha, beta, delta = score_settings(prior, **scoring)
    matrix, topic = pool.matrix, np.zeros(len(pool.candidates), dtype=int)
    log_ratio = alpha * log_smoothed(pool.counts.sources, matrix, topic, delta)
    log_ratio -= beta * log_known(pool.counts, matrix, topic, prior, delta)
    # With counts c and length N, H = log N - sum(c log c) / N. Only a unit that several sentences
    # share needs its count worked out for each summary; the rest is linear in the choice of sentences.
    entropy_weight = 1 + alpha - beta
    is_shared = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 1
    alone = np.where(is_shared[matrix.indices], 0, np.log(matrix.data))
    linear = np.stack(
        [matrix.sum(axis=1), sum_entries(matrix, matrix.data * (log_ratio - entropy_weight * alone))]
    )
    shared = Matrix(matrix[:, np.flatnonzero(is_shared)].T, dtype=np.float32)

    def scores(population: np.ndarray) -> np.ndarray:
        columns = np.ascontiguousarray(population.T, dtype=np.float32)
        tokens, total = linear @ columns
        c = shared @ columns
        logs = np.maximum(c, 1)
        repeats = np.einsum("ij,ij->j", c, np.log(logs, out=logs))
        n = np.maximum(tokens, 1e-9)
        return np.where(
            tokens > 0, entropy_weight * np.log(n) + (total - entropy_weight * repeats) / n, -np.inf
        )

    return scores


def js_objective(pool: Pool) -> Objective:
    """-JS(S, D) of every summary in a population at once."""
    matrix, source = pool.matrix, distributions(pool.counts.sources).toarray()[0]

    def scores(population: np.ndarray) -> np.ndarray:
        summary, sentence = np.divmod(np.flatnonzero(population), population.shape[1])
        summaries = tally(summary, sentence, population.shape) @ matrix
        return np.where(
            population.any(axis=1), -jensen_shannon(summaries, source[summaries.indices]), -np.inf
        )

    return scores


def _fill(order: np.ndarray, lengths: np.ndarray, budget: int) -> np.ndarray:
    """Take sentences in this order, skipping any that no longer fits."""
    chosen = np.zeros(len(lengths), dtype=bool)
    for sentence in order:
        if lengths[sentence] <= budget:
            chosen[sentence] = True
            budget -= lengths[sentence]
    return chosen


def lead(pool: Pool, budget: int) -> np.ndarray:
    """The earliest sentences, taking the documents in turn."""
    return _fill(np.argsort(pool.sentences.position[pool.candidates], kind="stable"), pool.lengths, budget)


def lexrank(pool: Pool, budget: int) -> np.ndarray:
    central = centrality(pool.all_units)[pool.candidates].round(12)
    return _fill(np.argsort(-central, kind="stable"), pool.lengths, budget)


def kl_greedy(pool: Pool, budget: int) -> np.ndarray:
    """Keep adding the sentence that leaves KL(S||D) lowest, until none fits."""
    closeness = theta_objective(pool)  # with a uniform K, -KL(S||D) and a constant
    chosen = np.zeros(len(pool.lengths), dtype=bool)
    while True:
        room = budget - pool.lengths[chosen].sum()
        options = np.flatnonzero(~chosen & (pool.lengths <= room))
        if not len(options):
            return chosen
        extended = np.tile(chosen, (len(options), 1))
        extended[np.arange(len(options)), options] = True
        chosen = extended[np.argmax(closeness(extended))]


def icsi(pool: Pool, budget: int) -> np.ndarray:
    """The sentences that cover the greatest weight of distinct bigrams: an integer program, solved exactly."""
    pairs = bigrams(pool.counts.units.encode(pool.sentences.texts))
    weight = bigram_weights(pairs, pool.sentences, 1).toarray()[0]
    holds = (pairs[pool.candidates] > 0).astype(float)
    # A bigram of one sentence needs no variable: its weight goes to the sentence.
    shared = holds.sum(axis=0) > 1
    size, concepts = holds.shape[0], int(shared.sum())
    result = optimize.milp(
        -np.append(holds @ np.where(shared, 0, weight), weight[shared]),
        integrality=np.append(np.ones(size), np.zeros(concepts)),
        bounds=optimize.Bounds(0, 1),
        constraints=[
            optimize.LinearConstraint(np.append(pool.lengths, np.zeros(concepts)), ub=budget),
            optimize.LinearConstraint(sparse.hstack([-holds.T[shared], sparse.eye_array(concepts)]), ub=0),
        ],
        options={"mip_rel_gap": 0, "presolve": False},  # HiGHS's presolve can print debugging lines
    )
    return result.x[:size] > 0.5


def genetic_theta(pool: Pool, budget: int, prior: Prior | None = None, seed: int = 0) -> np.ndarray:
    return evolve(theta_objective(pool, prior), pool.lengths, budget, seed)


def genetic_js(pool: Pool, budget: int, seed: int = 0) -> np.ndarray:
    return evolve(js_objective(pool), pool.lengths, budget, seed)

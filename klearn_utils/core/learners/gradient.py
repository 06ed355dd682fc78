"""PM, HREG and HPL, with K the softmax of a vector k.

Theta is linear in log K, and the softmax's normaliser is the same for every text. So, up to a constant,
theta = (theta under a uniform K) - beta S k: a sparse linear model with a fixed offset.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar, Unpack

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from klearn_utils._support.errors import KLearnError, require_at_least, warn
from klearn_utils.core.folds import Split, fold_groups, topic_folds
from klearn_utils.core.learners import losses
from klearn_utils.core.learners.examples import (
    NEGATIVES,
    Pairs,
    equal_topic_weights,
    rated,
    references_and_extracts,
)
from klearn_utils.core.model.prior import Prior, fitted_prior
from klearn_utils.core.model.theta import Scoring, theta
from klearn_utils.core.text.counts import Counts, distributions, used_columns

PENALTIES = (1.0, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003)
WEAKEST_PENALTY = 1e-7  # a weaker one is lost in the tolerance of L-BFGS
INNER_FOLDS = 3
FLATTENING = 2  # past this penalty times summaries a topic, K is all but uniform, so no stronger one is tried


class Tunable(Protocol):
    def solve(self, penalty: float, start: np.ndarray | None = None) -> np.ndarray: ...

    def merit(self, parameters: np.ndarray) -> float:
        """How well parameters fitted elsewhere do on these texts; higher is better."""
        ...


Problem = TypeVar("Problem", bound=Tunable)


def _inner_folds(counts: Counts, seed: int) -> list[Split]:
    """None, where all the topics are one."""
    folds = min(INNER_FOLDS, fold_groups(counts.corpus).max() + 1)
    return topic_folds(counts.corpus, folds, seed) if folds > 1 else []


def _held_out_fits(
    counts: Counts, folds: list[Split], problem: Callable[[Counts], Problem], penalties: Sequence[float]
) -> Iterator[tuple[Problem, list[np.ndarray]]]:
    """Each inner fold's topics, with the parameters that each penalty gives on the other folds."""
    for training, test in folds:
        path = _path(problem(counts.within(training)), penalties)
        yield problem(counts.within(test)), path


def _path(problem: Tunable, penalties: Sequence[float]) -> list[np.ndarray]:
    """The parameters under each penalty. Each search starts where the last one ended."""
    path: list[np.ndarray] = []
    for penalty in penalties:
        path.append(problem.solve(penalty, path[-1] if path else None))
    return path


def _middle(penalties: Sequence[float]) -> float:
    fallback = penalties[len(penalties) // 2]
    warn(f"One topic is too few to choose a penalty on; using {fallback}.")
    return fallback


def choose_penalty(
    counts: Counts, problem: Callable[[Counts], Tunable], seed: int, penalties: Sequence[float] = PENALTIES
) -> float:
    """The penalty that does best on held-out training topics; of equals, the strongest."""
    if not (folds := _inner_folds(counts, seed)):
        return _middle(penalties)
    fits = _held_out_fits(counts, folds, problem, penalties)
    merits = np.sum([list(map(held_out.merit, path)) for held_out, path in fits], axis=0)
    return penalties[int(np.argmax(merits.round(8)))]


def within_one_standard_error(merits: np.ndarray) -> int:
    """The first row, of penalties by topics, that trails the best row by at most a standard error."""
    behind = merits[np.argmax(merits.mean(axis=1).round(8))] - merits
    error = behind.std(axis=1, ddof=1) / np.sqrt(merits.shape[1])
    return int(np.argmax(behind.mean(axis=1) <= error + 1e-8))


def steady_penalty(
    counts: Counts, problem: Callable[[Counts], "Preference"], seed: int, penalties: Sequence[float]
) -> float:
    """The one-standard-error rule. Agreement is a noisy merit, so its very best jumps from fold to fold."""
    if not (folds := _inner_folds(counts, seed)):
        return _middle(penalties)
    # A topic weighs 1, however many summaries it has. So the more it has, the sooner K is held flat.
    summaries = len(counts.rows) / len(counts.corpus)
    useful = [penalty for penalty in penalties if penalty * summaries <= FLATTENING] or penalties[-1:]
    fits = _held_out_fits(counts, folds, problem, useful)
    merits = np.hstack([list(map(held_out.merit_by_topic, path)) for held_out, path in fits])
    return useful[within_one_standard_error(merits)]


class Linear:
    """A loss over texts. Its parameters are k, one for each unit, and then `extra` unpenalised ones."""

    extra = 0
    penalties: Sequence[float] = PENALTIES

    def __init__(self, counts: Counts, scoring: Scoring, seed: int) -> None:
        self.size, self.topics = len(counts.vocabulary), len(counts.corpus)
        s = distributions(counts.texts)
        self.active = used_columns(s)  # any other unit has no gradient, and stays at 0
        self.design = -scoring.get("beta", 1.0) * s
        self.offset = theta(counts, Prior.uniform(counts.units.spec()), **scoring)

    def loss(self, scores: Tensor, extra: Tensor) -> Tensor:
        raise NotImplementedError

    def scores(self, parameters: np.ndarray) -> np.ndarray:
        return self.offset + self.design @ parameters[: self.size]

    def objective(self, penalty: float, units: np.ndarray) -> losses.Loss:
        design, offset = self.design[:, units], torch.tensor(self.offset)

        def penalised(parameters: Tensor) -> Tensor:
            k, extra = parameters[: len(units)], parameters[len(units) :]
            return self.loss(offset + losses.product(design, k), extra) + penalty / 2 * (k @ k)

        return penalised

    def solve(self, penalty: float, start: np.ndarray | None = None) -> np.ndarray:
        parameters = np.zeros(self.size + self.extra) if start is None else start.copy()
        free = np.append(self.active, self.size + np.arange(self.extra))
        # The extras touch every text, so their curvature dwarfs k's; L-BFGS is far quicker once it does not.
        scale = np.where(free < self.size, 1.0, np.sqrt(penalty / self.topics))
        objective, stretch = self.objective(penalty, self.active), torch.tensor(scale)
        parameters[free] = scale * losses.minimise(lambda x: objective(stretch * x), parameters[free] / scale)
        return parameters


class Preference(Linear):
    def __init__(self, counts: Counts, scoring: Scoring, seed: int) -> None:
        super().__init__(counts, scoring, seed)
        self.pairs = Pairs.of(counts, seed)
        self.topic_of_pair = counts.topic[self.pairs.better]
        self.tensors = [torch.from_numpy(column) for column in vars(self.pairs).values()]

    def loss(self, scores: Tensor, extra: Tensor) -> Tensor:
        return losses.preference_loss(scores, *self.tensors)

    def merit(self, parameters: np.ndarray) -> float:
        return self.pairs.agreement(self.scores(parameters))

    def merit_by_topic(self, parameters: np.ndarray) -> np.ndarray:
        return np.bincount(self.topic_of_pair, self.pairs.concordance(self.scores(parameters)), self.topics)

    @classmethod
    def choose_penalty(cls, counts: Counts, scoring: Scoring, seed: int) -> float:
        return steady_penalty(counts, lambda part: cls(part, scoring, seed), seed, cls.penalties)


class Regression(Preference):
    extra = 2
    penalties = PENALTIES[:6]  # a steeper slope shrinks k, so the same number restrains it less

    def __init__(self, counts: Counts, scoring: Scoring, seed: int) -> None:
        super().__init__(counts, scoring, seed)
        self.human, self.weight = torch.tensor(counts.human), torch.tensor(equal_topic_weights(counts.topic))
        # Without the uniform K's large constant, a change of slope no longer drags the intercept along.
        self.offset += scoring.get("beta", 1.0) * np.log(Prior.uniform().unseen)

    def loss(self, scores: Tensor, extra: Tensor) -> Tensor:
        return losses.regression_loss(scores, extra[0], extra[1], self.human, self.weight)


class Choice(Linear):
    def __init__(self, counts: Counts, scoring: Scoring, seed: int) -> None:
        super().__init__(counts, scoring, seed)
        self.weight = torch.tensor(equal_topic_weights(counts.topic[:: 1 + NEGATIVES]))

    def loss(self, scores: Tensor, extra: Tensor) -> Tensor:
        return losses.choice_loss(scores.view(-1, 1 + NEGATIVES), self.weight)

    def merit(self, parameters: np.ndarray) -> float:
        return -self.loss(torch.tensor(self.scores(parameters)), torch.zeros(0)).item()

    @classmethod
    def choose_penalty(cls, counts: Counts, scoring: Scoring, seed: int) -> float:
        return choose_penalty(counts, lambda part: cls(part, scoring, seed), seed, cls.penalties)


def _learn(
    method: str,
    kind: type[Preference | Choice],
    counts: Counts,
    penalty: float | None,
    batch_size: int | None,
    seed: int,
    scoring: Scoring,
) -> Prior:
    settings: dict[str, Any] = {"penalty_chosen": penalty is None, "batch_size": batch_size, "seed": seed}
    require_at_least("seed", seed, 0)
    if scoring.get("beta") == 0:
        raise KLearnError(f"With beta = 0 the score ignores K, so {method} cannot learn it.")
    if penalty is None:
        penalty = kind.choose_penalty(counts, scoring, seed)
    require_at_least("penalty", penalty, 0, strictly=True)
    if batch_size is None:
        parameters = kind(counts, scoring, seed).solve(penalty)
    else:
        require_at_least("batch_size", batch_size, 1)
        order = np.random.default_rng(seed).permutation(len(counts.corpus))
        parts = np.array_split(order, -(-len(order) // batch_size))
        units = np.arange(len(counts.vocabulary))
        batches = [
            kind(counts.within(part), scoring, seed).objective(penalty / len(parts), units) for part in parts
        ]
        parameters = losses.descend(batches, np.zeros(len(units) + kind.extra), seed)
    k = pd.Series(parameters[: len(counts.vocabulary)], counts.vocabulary)
    k = k[counts.sources.sum(axis=0) + counts.texts.sum(axis=0) > 0]
    return softmax_prior(
        k, 0.0, counts, method=method, settings={"penalty": penalty, **settings}, scoring=scoring
    )


def softmax_prior(k: pd.Series, unseen: float, counts: Counts, **fields: Any) -> Prior:
    """The prior whose log is `k`, up to a constant."""
    top = max(k.max(), unseen)
    training = {"corpus": counts.corpus.name, "topics": len(counts.corpus)}
    weights, other = np.exp((k - top).clip(lower=-600)), np.exp(max(unseen - top, -600))
    return fitted_prior(
        weights, other, counts.word_totals(), units=counts.units.spec(), training=training, **fields
    )


def pm(
    counts: Counts,
    *,
    penalty: float | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    **scoring: Unpack[Scoring],
) -> Prior:
    """The probabilistic model: K makes each reference likelier than random extracts of its length."""
    require_at_least("seed", seed, 0)
    return _learn("pm", Choice, references_and_extracts(counts, seed), penalty, batch_size, seed, scoring)


def hreg(
    counts: Counts,
    *,
    penalty: float | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    **scoring: Unpack[Scoring],
) -> Prior:
    """Regression of human scores on theta. Scores are standardised, so their scale does not matter."""
    counts = rated(counts, "hreg")
    standard = replace(
        counts, rows=counts.rows.assign(human=(counts.human - counts.human.mean()) / counts.human.std())
    )
    return _learn("hreg", Regression, standard, penalty, batch_size, seed, scoring)


def hpl(
    counts: Counts,
    *,
    penalty: float | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    **scoring: Unpack[Scoring],
) -> Prior:
    """Preference learning: K makes theta order each topic's summaries as people did."""
    return _learn("hpl", Preference, rated(counts, "hpl"), penalty, batch_size, seed, scoring)


def optimal(
    counts: Counts,
    *,
    penalty: float | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    **scoring: Unpack[Scoring],
) -> Prior:
    """Table 1's last row asks how well HPL can fit what it is shown, so it is all but unpenalised."""
    penalty = WEAKEST_PENALTY if penalty is None else penalty
    return hpl(counts, penalty=penalty, batch_size=batch_size, seed=seed, **scoring)

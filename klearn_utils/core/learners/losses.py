"""The three losses, in torch, each as a function of the texts' scores; and their minimisation."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from scipy import optimize, sparse
from threadpoolctl import ThreadpoolController
from torch import Tensor
from torch.nn import functional

Loss = Callable[[Tensor], Tensor]


def preference_loss(scores: Tensor, better: Tensor, worse: Tensor, weight: Tensor) -> Tensor:
    """Eq. 8: the logistic loss of putting each `better` above its `worse`."""
    return -(weight @ functional.logsigmoid(scores.index_select(0, better) - scores.index_select(0, worse)))


def regression_loss(
    scores: Tensor, log_slope: Tensor, intercept: Tensor, human: Tensor, weight: Tensor
) -> Tensor:
    """Eq. 7, with an intercept. The slope is positive by construction."""
    return weight @ (log_slope.exp() * scores + intercept - human) ** 2 / 2


def choice_loss(scores: Tensor, weight: Tensor) -> Tensor:
    """Eq. 6: the negative log-likelihood of column 0, the reference, among its row's candidates."""
    return -(weight @ functional.log_softmax(scores, dim=1)[:, 0])


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: sparse.csr_array, vector: Tensor) -> Tensor:
        ctx.matrix = matrix
        return torch.from_numpy(matrix @ vector.detach().numpy())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(ctx.matrix.T @ gradient.numpy())


def product(matrix: sparse.csr_array | np.ndarray, vector: Tensor) -> Tensor:
    """`matrix @ vector`, differentiable in the vector. SciPy's sparse product is faster than torch's."""
    return _SparseProduct.apply(matrix, vector)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def _one_thread() -> Iterator[None]:
    """These problems are too small to gain from threads, and one thread sums in one order everywhere."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _thread_pools().limit(limits=1, user_api="blas"), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(threads)


def minimise(loss: Loss, start: np.ndarray, lower: np.ndarray | None = None) -> np.ndarray:
    """Full-batch L-BFGS, to convergence."""

    def value_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        parameters = torch.tensor(point, requires_grad=True)
        value = loss(parameters)
        return value.item(), torch.autograd.grad(value, parameters)[0].numpy()

    bounds = None if lower is None else optimize.Bounds(lower, np.inf)
    options = {"maxiter": 1000, "ftol": 1e-9, "gtol": 1e-6}
    with _one_thread():
        return optimize.minimize(
            value_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        ).x


def descend(batches: Sequence[Loss], start: np.ndarray, seed: int, steps: int = 1000) -> np.ndarray:
    """The paper's mini-batch descent: Adam with a decaying step, over whole epochs."""
    parameters = torch.tensor(start, requires_grad=True)
    epochs = max(5, steps // len(batches))
    optimiser = torch.optim.Adam([parameters], lr=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, epochs * len(batches))
    random = np.random.default_rng(seed)
    with _one_thread():
        for _ in range(epochs):
            for batch in random.permutation(len(batches)):
                optimiser.zero_grad()
                batches[batch](parameters).backward()
                optimiser.step()
                schedule.step()
    return parameters.detach().numpy()

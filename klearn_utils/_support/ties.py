"""Means that are equal on paper, made equal in the computer."""

import numpy as np

TOLERANCE = 1e-14  # of the numbers that were averaged: some fifty times the error of one rounding


def tied(means: np.ndarray, magnitudes: np.ndarray) -> np.ndarray:
    """Along the last axis, means that differ only by rounding error, as of (.1, .2) and (.3, 0), become one.

    `magnitudes` has the size of the numbers behind each mean. So one huge value ties no small ones.
    """
    order = np.argsort(means, axis=-1)
    ascending, sizes = (np.take_along_axis(each, order, -1) for each in (means, magnitudes))
    is_new = np.ones(means.shape, dtype=bool)
    is_new[..., 1:] = ~(np.diff(ascending) <= TOLERANCE * np.maximum(sizes[..., 1:], sizes[..., :-1]))
    first_of_its_kind = np.maximum.accumulate(np.where(is_new, np.arange(means.shape[-1]), 0), axis=-1)
    result = np.empty_like(means)
    np.put_along_axis(result, order, np.take_along_axis(ascending, first_of_its_kind, -1), -1)
    return result

"""A genetic search for the best set of sentences within a budget, a whole generation at a time."""

from collections.abc import Callable

import numpy as np

Objective = Callable[[np.ndarray], np.ndarray]  # a boolean row for each summary, to its score


def _fit_to_budget(
    wanted: np.ndarray, lengths: np.ndarray, budget: int, random: np.random.Generator
) -> np.ndarray:
    """Take each row's wanted sentences in random order while they fit; half the rows then add others."""
    # Sorting numbers is several times faster than ranking them, so each lot ends in its sentence's number.
    bits = len(lengths).bit_length()
    lots = ((random.random(wanted.shape, dtype=np.float32) - wanted) * 2**24).astype(np.int64)
    lots = (lots << bits) + np.arange(len(lengths))
    most_that_fit = np.searchsorted(np.sort(lengths).cumsum(), budget, side="right")
    drawn = np.sort(lots, axis=1)[:, :most_that_fit]
    taken = (lengths[drawn % 2**bits].cumsum(axis=1) <= budget).sum(axis=1)
    fits = lots <= drawn[np.arange(len(drawn)), taken - 1, None]
    adds_others = random.random((len(wanted), 1)) < 0.5
    return fits & (wanted | adds_others)


def _offspring(parents: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Mutants that swap a sentence, children of two parents, and a few that start from nothing."""

    def drawn(number: int) -> np.ndarray:
        return parents[random.integers(len(parents), size=number)]

    mutants, rows = drawn(size // 2), np.arange(size // 2)
    lots = random.random(mutants.shape, dtype=np.float32)
    mutants[rows, np.argmax(mutants * lots, axis=1)] = False
    mutants[rows, random.integers(parents.shape[1], size=len(rows))] = True
    children = drawn(size * 2 // 5) | drawn(size * 2 // 5)
    return np.vstack([mutants, children, np.zeros((size // 10, parents.shape[1]), dtype=bool)])


def evolve(
    objective: Objective,
    lengths: np.ndarray,
    budget: int,
    seed: int = 0,
    size: int = 200,
    patience: int = 20,
    generations: int = 500,
) -> np.ndarray:
    """The best summary found. The search ends after `patience` generations without a better one."""
    random = np.random.default_rng(seed)
    usable = np.flatnonzero(lengths <= budget)

    def over_all_sentences(population: np.ndarray) -> np.ndarray:
        if len(usable) == len(lengths):
            return population
        full = np.zeros((len(population), len(lengths)), dtype=bool)
        full[:, usable] = population
        return full

    if not len(usable):
        return np.zeros(len(lengths), dtype=bool)
    survivors, fitness = np.zeros((0, len(usable)), dtype=bool), np.zeros(0)
    wanted = np.ones((size, len(usable)), dtype=bool)
    best, stale = -np.inf, 0
    for _ in range(generations):
        born = _fit_to_budget(wanted, lengths[usable], budget, random)
        population, fitness = (
            np.vstack([survivors, born]),
            np.append(fitness, objective(over_all_sentences(born))),
        )
        # Fittest first, and one of each fitness: twins would crowd out the rest.
        _, distinct = np.unique(-fitness.round(6), return_index=True)
        kept = np.append(distinct[: size // 5], random.permutation(distinct[size // 5 :])[: size // 20])
        survivors, fitness = population[kept], fitness[kept]
        stale = 0 if fitness[0] > best else stale + 1
        best = max(best, fitness[0])
        if stale >= patience:
            break
        wanted = _offspring(survivors, size, random)
    return over_all_sentences(survivors[:1])[0]

"""The differences between rows of Table 1 that the claims rest on, each with its null."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache

import numpy as np
import pandas as pd

from klearn_utils.core.evaluation.agreement import reference_ranks, topic_taus
from klearn_utils.core.evaluation.statistics import Estimate, mean_interval
from klearn_utils.reproduction.claims.evidence import Evidence
from klearn_utils.reproduction.claims.statements import CLAIMS
from klearn_utils.reproduction.experiments.controls import held_out_scores
from klearn_utils.reproduction.study import paper
from klearn_utils.reproduction.study.notebook import Study
from klearn_utils.reproduction.study.nulls import shuffled_k, shuffled_ratings
from klearn_utils.reproduction.study.recall import recalled
from klearn_utils.reproduction.study.suites import Suite
from klearn_utils.toolkit.evaluation.cross_validation import prior_taus
from klearn_utils.toolkit.evaluation.results import Evaluation
from klearn_utils.toolkit.methods.apply import fit

AS_RELEASED = "the released conventions (three baselines; MS|D's K may be undefined)"


def _comparable(rows: Collection[str], best: str | None) -> Iterator[tuple[str, str, str]]:
    """Each claim that compares two of these rows, with the two."""
    for key, claim in CLAIMS.items():
        if claim.rows:
            method, other = (best if row == "best" else row for row in claim.rows)
            if method and other and {method, other} <= {*rows}:
                yield key, method, other


def record_table_1(
    evidence: Evidence,
    study: Study,
    results: Mapping[str, Evaluation],
    released: pd.DataFrame,
    folds: int,
    seed: int,
) -> None:
    """The suite's main corpus decides, and is the one to get nulls."""
    main = study.suite.main
    deciding, tests = results[main], study.test_topics(main, folds, seed)
    counts = deciding.counts

    @cache
    def shuffled(method: str) -> np.ndarray:
        if not deciding.priors.get(method):
            return deciding.scores[method].to_numpy()
        return held_out_scores(counts, tests, [shuffled_k(prior, seed) for prior in deciding.priors[method]])

    def null(key: str, method: str, other: str) -> dict[str, Estimate] | None:
        if method == "optimal":
            noise = [shuffled_ratings(part, seed) for part in study.parts(main)]
            fitted = pd.concat([prior_taus(part, recalled(fit)(part, "optimal")) for part in noise])
            return {"shuffled ratings, against a τ of 0": mean_interval(fitted, seed)}
        if CLAIMS[key].predicted[0] == 0:
            gaps = topic_taus(counts, shuffled(method)) - topic_taus(counts, shuffled(other))
            return {"a shuffled K": mean_interval(gaps, seed)}
        if "optimal" not in deciding.taus:
            return None
        # "No better" and "about equal" should fail for a row that is known to be better.
        return {"the training fit in its place": deciding.difference("optimal", other)}

    def rise(result: Evaluation, scores: np.ndarray) -> Estimate:
        """How many places higher the references rank under these scores than under a uniform K."""
        flat = reference_ranks(result.counts, result.scores["uniform"].to_numpy())
        return mean_interval(flat - reference_ranks(result.counts, scores), seed)

    for name in study.suite.nearest_first:
        result = results[name]
        for key, method, other in _comparable(result.taus.columns, result.best_baseline):
            by_chance = null(key, method, other) if name == main else None
            evidence.record(key, name, result.difference(method, other), by_chance)
        if {"ms_d", "uniform"} <= set(result.taus):
            by_chance = {"a shuffled K": rise(result, shuffled("ms_d"))} if name == main else None
            evidence.record(
                "references_rank_higher", name, rise(result, result.scores["ms_d"].to_numpy()), by_chance
            )
    _record_released(evidence, study.suite, released["tau"], deciding.taus, seed)


def _record_released(
    evidence: Evidence, suite: Suite, taus: pd.DataFrame, ours: pd.DataFrame, seed: int
) -> None:
    """The same differences under the released conventions and, on the real TAC, the gap to the paper's values."""
    best = str(taus[["js", "kl", "uniform"]].mean().idxmax())
    for key, method, other in _comparable({*taus} & {*ours, best}, best):
        evidence.record(key, AS_RELEASED, mean_interval(taus[method] - taus[other], seed))
    rows = ["js", "kl", "ms_d"]
    if suite.name == "tac" and {*rows} <= {*ours}:
        gap, our_gap = ((each.mean() - paper.TABLE_1["paper_tau"])[rows].abs().max() for each in (taus, ours))
        evidence.record(
            "table1_values", suite.main, Estimate(*[gap] * 3), {"our conventions": Estimate(*[our_gap] * 3)}
        )

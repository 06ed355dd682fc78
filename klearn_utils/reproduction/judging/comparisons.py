"""The differences between rows of Table 1 that the claims rest on, each with its null."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from klearn_utils.evaluation.cross_validation import prior_taus, topic_taus
from klearn_utils.evaluation.results import Evaluation, reference_ranks
from klearn_utils.evaluation.statistics import Estimate, mean_interval
from klearn_utils.methods.apply import fit
from klearn_utils.reproduction import paper
from klearn_utils.reproduction.controls import held_out_scores
from klearn_utils.reproduction.judging.claims import CLAIMS
from klearn_utils.reproduction.judging.evidence import Evidence
from klearn_utils.reproduction.notebook import Study
from klearn_utils.reproduction.nulls import shuffled_k, shuffled_ratings
from klearn_utils.reproduction.recall import recalled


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
    counts, as_released = (
        deciding.counts,
        "the released conventions (three baselines; MS|D's K may be undefined)",
    )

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
        # "No better" and "about equal" should fail for a row that is known to be better.
        return (
            {"the training fit in its place": deciding.difference("optimal", other)}
            if "optimal" in deciding.taus
            else None
        )

    for name in study.suite.nearest_first:
        result = results[name]
        for key, claim in CLAIMS.items():
            method, other = (result.best_baseline if row == "best" else row for row in claim.rows or ("", ""))
            if method and other and {method, other} <= set(result.taus):
                evidence.record(
                    key,
                    name,
                    result.difference(method, other),
                    null(key, method, other) if name == main else None,
                )
        if {"ms_d", "uniform"} <= set(result.taus):
            flat, own = (
                reference_ranks(result.counts, result.scores[row].to_numpy()) for row in ("uniform", "ms_d")
            )
            by_chance = (
                mean_interval(flat - reference_ranks(counts, shuffled("ms_d")), seed)
                if name == main
                else None
            )
            evidence.record(
                "references_rank_higher",
                name,
                mean_interval(flat - own, seed),
                by_chance and {"a shuffled K": by_chance},
            )

    taus = released["tau"]
    for key, claim in CLAIMS.items():
        if claim.rows and {*claim.rows} - {"best"} <= set(taus) & set(deciding.taus):
            method, other = (
                taus[["js", "kl", "uniform"]].mean().idxmax() if row == "best" else row for row in claim.rows
            )
            evidence.record(key, as_released, mean_interval(taus[method] - taus[other], seed))
    if study.suite.name == "tac" and {"js", "kl", "ms_d"} <= set(deciding.taus):
        gap, ours = (
            (each.mean() - paper.TABLE_1["paper_tau"])[["js", "kl", "ms_d"]].abs().max()
            for each in (taus, deciding.taus)
        )
        evidence.record(
            "table1_values", main, Estimate(gap, gap, gap), {"our conventions": Estimate(ours, ours, ours)}
        )

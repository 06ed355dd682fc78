"""Rebuild the priors that ship in the package: `make priors`, or name the ones to build.

By default it builds `robust` alone. `news` and `general` stay as released, so that their scores do.
"""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils import Corpus, Prior, Scorer, count, fit, load_corpus
from klearn_utils.core.corpus import pool
from klearn_utils.core.text.counts import Counts
from klearn_utils.toolkit.corpora.catalog import BUILT_IN
from klearn_utils.toolkit.corpora.overlap import shared_articles
from klearn_utils.toolkit.scorers.frequencies import coverage
from klearn_utils.toolkit.scorers.junk import PADDINGS, share_raised, spoiled
from klearn_utils.toolkit.scorers.loading import SHIPPED
from klearn_utils.toolkit.scorers.term_values import weighted_terms

# These two keep words of their corpora. None has a non-commercial licence, and Newsroom is left out since
# its full data set has terms of its own.
RECIPES = {
    "news": ("realsumm", "summeval", "blanc"),
    "general": ("realsumm", "summeval", "blanc", "summeval_op"),
}
MOST_TOPICS = 100  # of a corpus, so that the largest does not decide the weights

# `robust` keeps one number from these, and none of their words.
DEVELOPMENT = (
    *("realsumm", "summeval", "newsroom", "summeval_op"),
    *("rose_protocol", "mts_dialog", "squality_eval", "goyal", "opinpref", "mucsum"),
)
PADDED = 1_000  # summaries of each corpus, at most
MOST_RAISED = 0.10
DRIFT_WEIGHTS = np.arange(1, 51) / 1000


def sources(corpora: list[Corpus]) -> list[dict[str, Any]]:
    return [
        {"corpus": c.name, "topics": len(c), "licence": BUILT_IN[c.name].licence, "sha256": c.sha256()}
        for c in corpora
    ]


def rounded(prior: Prior) -> pd.Series:
    return prior.weights.map(lambda weight: float(f"{weight:.4g}"))  # halves the file


def build(names: tuple[str, ...]) -> Prior:
    corpora = [c.select(range(0, len(c), -(-len(c) // MOST_TOPICS))) for c in map(load_corpus, names)]
    prior = fit(pool(corpora), "hpl_plus", frequencies="wikipedia")
    return replace(prior, weights=rounded(prior), training={**prior.training, "sources": sources(corpora)})


def least_weight(trials: list[Counts], scorer: Scorer) -> float:
    """The least weight of `drift` at which no padding pays too often, with each corpus counting alike."""
    terms = [weighted_terms(trial, scorer.reweighted(trusted_coverage=1, drift=1)) for trial in trials]
    for weight in DRIFT_WEIGHTS:
        raised = [share_raised(t, each @ [1, weight]) for t, each in zip(trials, terms, strict=True)]
        if pd.DataFrame(raised)[list(PADDINGS)].mean().max() <= MOST_RAISED:
            return float(weight)
    raise SystemExit("No weight of `drift` stops padding.")


def without(trial: Counts, held_out: Corpus) -> Counts:
    shared = shared_articles(trial.corpus, [held_out])
    return trial.select(np.setdiff1d(np.arange(len(trial.corpus)), shared))


def robust() -> Prior:
    """Its record also keeps, for each development corpus, the weight that the other nine give."""
    corpora = [load_corpus(name) for name in DEVELOPMENT]
    trials = {corpus.name: count(spoiled(corpus, PADDED)) for corpus in corpora}
    base = coverage(trials[DEVELOPMENT[0]], frequencies="wikipedia")
    held_out = {
        corpus.name: least_weight([without(t, corpus) for n, t in trials.items() if n != corpus.name], base)
        for corpus in corpora
    }
    training = {"corpus": "+".join(DEVELOPMENT), "sources": sources(corpora), "drift_without": held_out}
    fitted = base.reweighted(trusted_coverage=1.0, drift=least_weight(list(trials.values()), base))
    return replace(fitted, weights=rounded(fitted), method="robust", training=training)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["robust"]:
        built = robust() if name == "robust" else build(RECIPES[name])
        built.save(SHIPPED / f"{name}.json.gz")
        print(name, built)

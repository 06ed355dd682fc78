"""Cases with nothing real to find. A check that passes on one of these shows nothing about readers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from klearn_utils.core.learners.examples import NEGATIVES, references_and_extracts
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts


def shuffled_k(prior: Prior, seed: int = 0) -> Prior:
    """The same weights, dealt out to the same units at random."""
    dealt = prior.weights.sample(frac=1, random_state=np.random.default_rng(seed))
    return replace(prior, weights=dealt.set_axis(prior.weights.index))


def only_said(counts: Counts) -> Prior:
    """A reader who knows one word, a hundred times better than any other."""
    return Prior.normalised(pd.Series({"said": 100.0}), 1.0, units=counts.units.spec(), method="said")


def shuffled_ratings(counts: Counts, seed: int = 0) -> Counts:
    """Each topic's human scores, dealt out to its scored texts at random."""
    scored = counts.rows.dropna(subset="human")
    dealt = scored.groupby("topic")["human"].transform(np.random.default_rng(seed).permutation)
    return counts.with_human(dealt.reindex(counts.rows.index))


def random_references(counts: Counts, seed: int = 0) -> Counts:
    """In place of each reference, a random extract of its source of about its length."""
    candidates = references_and_extracts(counts, seed)
    return candidates.keep(np.arange(len(candidates.rows)) % (1 + NEGATIVES) == 1)

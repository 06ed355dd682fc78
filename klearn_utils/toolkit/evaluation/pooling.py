"""A corpus of several parts, such as TAC's two years: each is cross-validated apart, and the topics pooled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import parts_of
from klearn_utils.core.text.counts import Counts
from klearn_utils.toolkit.evaluation.results import Evaluation


def apart(counts: Counts) -> list[Counts]:
    """The counts of each part, under its own name. Most corpora are one part."""
    if not counts.corpus.parts:
        return [counts]
    part_of_topic, parts = parts_of(counts.corpus), []
    for number in pd.unique(part_of_topic):
        part = counts.select(np.flatnonzero(part_of_topic == number))
        parts.append(replace(part, corpus=replace(part.corpus, name=counts.corpus.parts[number], parts=())))
    return parts


def pool_evaluations(whole: Counts, parts: Sequence[Evaluation]) -> Evaluation:
    """One evaluation of `whole`, from those of its parts in order. A method has the priors of every part."""
    return replace(
        parts[0],
        counts=whole,
        scores=pd.concat([part.scores for part in parts]).set_axis(whole.rows.index),
        taus=pd.concat([part.taus for part in parts]).set_axis(whole.corpus.ids),
        priors={name: [prior for part in parts for prior in part.priors[name]] for name in parts[0].priors},
    )

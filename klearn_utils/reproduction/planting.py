"""A known K planted in real texts: the positive control for every learner."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from klearn_utils.data.corpus import Corpus
from klearn_utils.model.importance import importance_distribution
from klearn_utils.model.prior import Prior
from klearn_utils.model.scoring import theta
from klearn_utils.text.counts import Counts, count
from klearn_utils.text.units import by_unit


def plant(counts: Counts, strength: float, seed: int = 0, noise: float = 1.0) -> tuple[Counts, Prior]:
    """The same sources and summaries, rated and referenced by readers who share a random K; and that K.

    `strength` is the standard deviation of log K. A rating is theta under K, plus `noise` times
    theta's own spread within a topic, at random. A reference keeps its length, and draws its words from D/K.
    """
    random = np.random.default_rng(seed)
    weights = pd.Series(np.exp(strength * random.normal(size=len(counts.vocabulary))), counts.vocabulary)
    planted = Prior.normalised(weights, 1.0, units=counts.units.spec(), method="planted")

    words = by_unit(counts.word_totals())["word"].reindex(counts.vocabulary).to_numpy()
    importance, references = importance_distribution(counts, planted), counts.references()
    topics = []
    for position, topic in enumerate(counts.corpus):
        own, lengths = importance[[position]], references.lengths[references.topic == position]
        drawn = [" ".join(random.choice(words[own.indices], int(length), p=own.data)) for length in lengths]
        topics.append(replace(topic, references=drawn))
    world = count(Corpus(counts.corpus.name, topics), counts.units)

    scores = pd.Series(theta(world, planted)).where(world.rows["is_summary"] & (world.lengths > 0))
    # From the quartiles, since a few very short summaries would inflate a standard deviation.
    spread = stats.iqr((scores - scores.groupby(world.topic).transform("median")).dropna(), scale="normal")
    return world.with_human(scores + random.normal(0, noise * spread, len(scores))), planted

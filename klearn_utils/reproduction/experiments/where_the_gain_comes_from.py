"""A known K planted in real texts: the positive control for every learner."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats
from scipy.sparse.linalg import lsqr

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.statistics import mean_interval
from klearn_utils.core.folds import topic_folds
from klearn_utils.core.learners.examples import rated
from klearn_utils.core.model.importance import importance_distribution
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import theta
from klearn_utils.core.text.counts import Counts, distributions
from klearn_utils.core.text.units import by_unit
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.evaluation.cross_validation import prior_taus
from klearn_utils.toolkit.methods.apply import fit
from klearn_utils.toolkit.methods.registry import LEARNERS, label

LABELS = {
    "ideal": "the ideal learner",
    "ms_d_ratio": "MS|D as a ratio",
    "pm_tempered": "PM, tempered",
}


def plant(counts: Counts, strength: float, seed: int = 0) -> tuple[Counts, Prior]:
    """The same sources and summaries, rated and referenced by readers who share a random K; and that K.

    `strength` is the standard deviation of log K. A rating is theta under K, plus noise as large as
    theta's own spread within a topic. A reference keeps its length, and draws its words from D/K.
    """
    random = np.random.default_rng(seed)
    weights = pd.Series(np.exp(strength * random.normal(size=len(counts.vocabulary))), counts.vocabulary)
    planted = Prior.normalised(weights, 1.0, units=counts.units.spec(), method="planted")

    words = by_unit(counts.word_totals())["word"].reindex(counts.vocabulary).to_numpy()
    importance, references = importance_distribution(counts, planted), counts.references()
    topics = []
    for position, topic in enumerate(counts.corpus):
        own, lengths = importance[[position]], references.lengths[references.topic == position]
        lengths = lengths if len(lengths) else [np.median(counts.lengths)]
        drawn = [" ".join(random.choice(words[own.indices], int(length), p=own.data)) for length in lengths]
        topics.append(replace(topic, references=drawn))
    world = count(Corpus(counts.corpus.name, topics), counts.units)

    scores = pd.Series(theta(world, planted)).where(world.rows["is_summary"] & (world.lengths > 0))
    # From the quartiles, since a few very short summaries would inflate a standard deviation.
    spread = stats.iqr((scores - scores.groupby(world.topic).transform("median")).dropna(), scale="normal")
    return world.with_human(scores + random.normal(0, spread, len(scores))), planted


def ideal(training: Counts, planted: Prior) -> Prior:
    """The best estimate of log K that these ratings allow, for one who is told the noise and K's strength.

    Ratings are linear in log K, and both it and the noise are normal, so this is ridge regression.
    """
    training = rated(training, "The ideal learner")
    unexplained = training.human - theta(training, Prior.uniform(planted.units))
    noise, strength = np.std(training.human - theta(training, planted)), np.log(planted.weights).std()
    # A uniform K of the planted one's typical weight leaves nothing for an intercept to explain.
    unexplained += np.log(planted.unseen / Prior.uniform().unseen)
    log_k = lsqr(-distributions(training.texts), unexplained, max(noise, 1e-3) / max(strength, 1e-6))[0]
    return Prior.normalised(
        pd.Series(np.exp(log_k), training.vocabulary), 1.0, units=planted.units, method="ideal"
    )


def _learned(training: Counts, planted: Prior, seed: int) -> dict[str, Prior]:
    priors = {"true": planted, "ideal": ideal(training, planted)}
    priors |= {method: fit(training, method, seed=seed) for method in LEARNERS}
    pm, root = priors["pm"], 1 / training.references().lengths.mean()
    tempered = replace(pm, weights=pm.weights**root, unseen=pm.unseen**root)
    return priors | {"ms_d_ratio": fit(training, "ms_d", ratio=True), "pm_tempered": tempered}


def planted_gains(
    counts: Counts, strength: float, shares: Sequence[float], folds: int = 4, seed: int = 0
) -> pd.DataFrame:
    """Each learner's held-out tau less a uniform K's, when it trains on each share of the training topics.

    Every fold has a K of its own, so that no one lucky K decides.
    """
    splits, gains = topic_folds(counts.corpus, folds, seed), defaultdict(list)
    most = min(len(training) for training, _ in splits)
    for fold, (training, test) in enumerate(splits):
        world, planted = plant(counts, strength, seed * folds + fold)
        held_out, order = world.select(test).summaries(), np.random.default_rng(seed).permutation(training)
        flat = prior_taus(held_out, Prior.uniform(planted.units))
        for size in sorted({min(most, max(3, int(share * most))) for share in shares}):
            for method, prior in _learned(world.select(order[:size]), planted, seed).items():
                gains[size, method].extend(prior_taus(held_out, prior) - flat)
    rows = [(counts.corpus.name, strength, *key, *mean_interval(each, seed)) for key, each in gains.items()]
    return pd.DataFrame(
        rows, columns=["corpus", "strength", "topics", "method", "gain", "gain_low", "gain_high"]
    )


def needs(gains: pd.DataFrame) -> pd.DataFrame:
    """From one corpus's `planted_gains`, the least strength and the fewest topics with which K is found."""
    most, strength = gains["topics"].max(), gains.loc[gains["topics"].idxmin(), "strength"]

    def least(rows: pd.DataFrame, column: str) -> str:
        ordered = rows.sort_values(column, ascending=False)
        found = ordered[column][(ordered["gain_low"] > 0).cummin()]
        if found.empty:
            return f"over {ordered[column].max():g}"
        return (
            f"{found.min():g} or less"
            if found.min() == ordered[column][ordered[column] > 0].min()
            else f"{found.min():g}"
        )

    table = {}
    for method, own in gains[gains["method"] != "true"].groupby("method", sort=False):
        fullest, sized = own[own["topics"] == most], own[own["strength"] == strength]
        table[LABELS.get(method, label(method))] = {
            **{
                f"gain at strength {each:g}": fullest.set_index("strength")["gain"][each]
                for each in (0, strength)
            },
            f"strength needed, with {most} topics": least(fullest, "strength"),
            f"topics needed, at strength {strength:g}": least(sized, "topics"),
        }
    return pd.DataFrame.from_dict(table, "index").rename_axis("learner")

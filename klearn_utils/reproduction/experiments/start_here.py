"""Simulated readers who share a planted K, and who choose and rate summaries by theta."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from klearn_utils.core.corpus import Corpus, Summary, Topic
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import theta
from klearn_utils.toolkit.corpora.catalog import count

SENTENCES, SENTENCE_WORDS, EXTRACT_SENTENCES = 16, 6, 3
CONSIDERED, RATED = 40, 12
CHOICE_TEMPERATURE = RATING_NOISE = 0.15


def plant_prior(units: int = 60, seed: int = 0) -> Prior:
    """A log-normal K over made-up words, unrelated to how often documents use them."""
    weights = pd.Series(
        np.random.default_rng(seed).lognormal(size=units), [f"w{unit}" for unit in range(units)]
    )
    return Prior.normalised(weights, weights.min(), method="planted")


def simulate(planted: Prior, topics: int, seed: int = 0) -> Corpus:
    """In each topic one reader picks a reference among random extracts, and another rates some of them."""
    random = np.random.default_rng([seed, 1])
    words = planted.weights.index.to_numpy()
    drafts = []
    for number in range(topics):
        drawn = random.choice(words, (SENTENCES, SENTENCE_WORDS), p=random.dirichlet(np.ones(len(words))))
        sentences = np.array([" ".join(sentence) for sentence in drawn])
        extracts = [" ".join(random.permutation(sentences)[:EXTRACT_SENTENCES]) for _ in range(CONSIDERED)]
        drafts.append(Topic(str(number), ["\n\n".join(sentences)], summaries=list(map(Summary, extracts))))
    scores = theta(count(Corpus("drafts", drafts)), planted).reshape(topics, CONSIDERED)
    finished = []
    for draft, values in zip(drafts, scores, strict=True):
        chosen = draft.summaries[random.choice(CONSIDERED, p=softmax(values / CHOICE_TEMPERATURE))]
        ratings = values[:RATED] + random.normal(0, RATING_NOISE, RATED)
        rated = [Summary(s.text, score=rating) for s, rating in zip(draft.summaries, ratings, strict=False)]
        finished.append(Topic(draft.id, draft.documents, [chosen.text], rated))
    return Corpus("simulation", finished)


def recovery(learned: Prior, planted: Prior) -> float:
    """Spearman's correlation between the two priors' weights."""
    units = planted.weights.index
    return float(pd.Series(learned.probabilities(units), units).corr(planted.weights, method="spearman"))

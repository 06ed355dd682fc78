"""hpl_plus and hpl_embed: preference learning of K together with the weight of every term."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from klearn_utils._support.errors import KLearnError, require_at_least, some
from klearn_utils.core.learners import losses
from klearn_utils.core.learners.examples import Pairs, rated
from klearn_utils.core.learners.gradient import choose_penalty, softmax_prior
from klearn_utils.core.model.prior import readable
from klearn_utils.core.model.theta import DELTA
from klearn_utils.core.text.counts import Counts, distributions, used_columns
from klearn_utils.toolkit.encoders.embeddings import SENTENCE_MODEL, embed
from klearn_utils.toolkit.scorers.frequencies import BASE_UNITS, idf_table
from klearn_utils.toolkit.scorers.term_values import FAMILY, unweighted_terms
from klearn_utils.toolkit.scorers.weighted_scorer import Scorer, Terms, idf_prior

PENALTIES = (1.0, 0.03, 0.01, 0.003, 0.001)  # on K
TERM_PENALTY = 0.3  # on the weight of a standardised term
RELEVANCE_PENALTY = 0.01  # all but free, so that with little data the model falls back on the paper's score
LEAST_SPREAD = 0.02  # a term that hardly varies in training must not get a huge weight
# Readers differ on length and focus, so these may go either way. Other weights are bounded below: a free
# bigram_share fits a little better but rewards shuffled words, and a free word_share rewards invented ones.
EITHER_SIGN = ("entropy", "recurrence")
LEAST_BETA = 0.25  # K's shift is divided by beta
OFF_TOPIC_WEIGHT = 30.0  # added after fitting: rated corpora hold too few unrelated summaries to learn it


@dataclass(frozen=True)
class _Features:
    """What stays the same across the inner folds."""

    terms: pd.DataFrame  # with informativeness as the cross-entropy to the base prior
    spread: pd.Series
    mixing: np.ndarray  # from the bounded parameters to the standardised weights
    units: np.ndarray  # the columns whose K may move
    vectors: np.ndarray | None  # their embeddings, when K is a function of those


class _Problem:
    """Parameters: the standardised weights of the terms, then beta times the shift of log K."""

    def __init__(self, counts: Counts, features: _Features, seed: int) -> None:
        names = features.terms.columns
        self.terms = torch.tensor((features.terms.loc[counts.rows.index] / features.spread).to_numpy())
        self.mixing = torch.tensor(features.mixing)
        self.design = -distributions(counts.texts)[:, features.units]
        if features.vectors is not None:
            self.design = self.design @ features.vectors
        self.pairs = [torch.tensor(column) for column in vars(Pairs.of(counts, seed)).values()]
        self.term_penalty = torch.tensor(np.where(names == "relevance", RELEVANCE_PENALTY, TERM_PENALTY))
        least = np.select([names.isin(EITHER_SIGN), names == "informativeness"], [-np.inf, LEAST_BETA], 0.0)
        self.lower = np.append(least * features.spread, np.full(self.design.shape[1], -np.inf))

    def split(self, parameters: Tensor) -> tuple[Tensor, Tensor]:
        bounded, shift = parameters.tensor_split([len(self.mixing)])
        return self.mixing @ bounded, shift

    def loss(self, weights: Tensor, shift: Tensor) -> Tensor:
        scores = self.terms @ weights + losses.product(self.design, shift)
        return losses.preference_loss(scores, *self.pairs)

    def solve(self, penalty: float, start: np.ndarray | None = None) -> np.ndarray:
        terms = self.terms.shape[1]
        scale = np.where(np.arange(len(self.lower)) < terms, 1.0, 3 / np.sqrt(penalty))  # evens the curvature
        stretch = torch.tensor(scale)

        def penalised(parameters: Tensor) -> Tensor:
            weights, shift = self.split(stretch * parameters)
            return self.loss(weights, shift) + (self.term_penalty @ weights**2 + penalty * shift @ shift) / 2

        start = np.maximum(self.lower, 0) if start is None else start
        return scale * losses.minimise(penalised, start / scale, self.lower)

    def merit(self, parameters: np.ndarray) -> float:
        return -self.loss(*self.split(torch.tensor(parameters))).item()


@lru_cache(maxsize=1)
def _base_vectors(words: tuple[str, ...], encoder: str) -> np.ndarray:
    """Every fold asks for the same twenty thousand."""
    return embed(words, encoder)


def _word_vectors(base_words: pd.Series, others: pd.Index, encoder: str) -> np.ndarray:
    """A base unit is embedded as its commonest word. Any other as its stem, which no batch can change."""
    base = _base_vectors(tuple(base_words), encoder)
    return np.vstack([base, embed(list(others), encoder).reshape(-1, base.shape[1])])


def _spread(terms: pd.DataFrame, pairs: Pairs) -> pd.Series:
    """How much each term differs within a pair, as a root mean square."""
    squares = (terms.to_numpy()[pairs.better] - terms.to_numpy()[pairs.worse]) ** 2
    return pd.Series(np.average(squares, 0, pairs.weight) ** 0.5, terms.columns).clip(lower=LEAST_SPREAD)


def _mixing(spread: pd.Series, delta: float) -> np.ndarray:
    """word_share may take back relevance's penalty on a word that the source lacks, and no more."""
    mixing = pd.DataFrame(np.eye(len(spread)), spread.index, spread.index)
    if {"word_share", "relevance"} <= set(spread.index):
        penalty = np.log((1 + delta) / delta)  # against a word that the source has once
        mixing.loc["word_share", "relevance"] = -penalty * spread["word_share"] / spread["relevance"]
    return mixing.to_numpy()


def _learn(
    method: str,
    counts: Counts,
    encoder: str | None,
    penalty: float | None,
    frequencies: str,
    without: Collection[str],
    delta: float,
    seed: int,
) -> Scorer:
    if unknown := sorted(set(without) - {*FAMILY, "learned_k"}):
        raise KLearnError(f"There is no term {some(unknown)}. Choose from {', '.join(FAMILY)}, learned_k.")
    require_at_least("seed", seed, 0)
    counts = rated(counts, method)
    table, unlisted_idf, origin = idf_table(counts, frequencies)
    table = table.nsmallest(BASE_UNITS, "idf").round(3)
    base = idf_prior(table["idf"], unlisted_idf, counts.units.spec())

    terms = unweighted_terms(counts, base, base, encoder, delta)
    terms["informativeness"] += terms["entropy"]
    terms = terms.drop(columns=["off_topic", *without], errors="ignore")
    holds_k_fixed = {"learned_k", "informativeness"} & set(without)
    units = np.zeros(0, dtype=int) if holds_k_fixed else used_columns(counts.texts)
    listed = table.index.append(counts.vocabulary[units]).unique()
    places = listed.get_indexer(counts.vocabulary[units])
    vectors = _word_vectors(table["word"], listed[len(table) :], encoder) if encoder else None
    spread = _spread(terms, Pairs.of(counts, seed))
    moving = None if vectors is None else vectors[places].astype(float)
    features = _Features(terms, spread, _mixing(spread, delta), units, moving)

    settings = {"penalty_chosen": penalty is None, "frequencies": origin, "without": sorted(without)}
    if penalty is None:
        penalty = choose_penalty(counts, lambda part: _Problem(part, features, seed), seed, PENALTIES)
    require_at_least("penalty", penalty, 0, strictly=True)
    bounded, shift = np.split(_Problem(counts, features, seed).solve(penalty), [len(spread)])

    weights = (features.mixing @ bounded / spread).to_dict()
    weights["off_topic"] = 0.0 if "off_topic" in without else OFF_TOPIC_WEIGHT
    beta = weights.get("informativeness", 0.0)
    weights["entropy"] = weights.get("entropy", 0.0) + beta  # since cross-entropy = entropy + KL
    learned = Terms(
        {name: weights[name] for name in FAMILY if name in weights}, table["idf"].to_dict(), unlisted_idf
    )
    k, shift = np.log(base.probabilities(listed)), shift / (beta or 1)
    if vectors is None:
        k[places] += shift
    else:
        k += vectors @ shift
        learned = replace(learned, encoder=encoder, direction=shift.tolist())
    prior = softmax_prior(
        pd.Series(k, listed),
        np.log(base.unseen),
        counts,
        method=method,
        settings={"penalty": penalty, "seed": seed, **settings},
        scoring={"delta": delta},
        words=readable(table["word"]),
    )
    return Scorer.of(prior, learned)


def hpl_plus(
    counts: Counts,
    *,
    penalty: float | None = None,
    frequencies: str = "auto",
    without: Collection[str] = (),
    delta: float = DELTA,
    seed: int = 0,
) -> Scorer:
    """HPL with learned weights, more terms, and K shrunk towards an IDF prior. `without` drops terms."""
    return _learn("hpl_plus", counts, None, penalty, frequencies, without, delta, seed)


def hpl_embed(
    counts: Counts,
    *,
    model: str = SENTENCE_MODEL,
    penalty: float | None = None,
    frequencies: str = "auto",
    without: Collection[str] = (),
    delta: float = DELTA,
    seed: int = 0,
) -> Scorer:
    """hpl_plus with log K linear in word embeddings, and further terms from sentence embeddings."""
    return _learn("hpl_embed", counts, model, penalty, frequencies, without, delta, seed)

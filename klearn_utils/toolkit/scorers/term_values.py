"""Scoring with any prior: theta's three terms, or the terms that a scorer weighs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import (
    DELTA,
    TERMS,
    log_known,
    rank_empty_last,
    share_in_source,
    theta_terms,
)
from klearn_utils.core.text.counts import (
    Counts,
    Matrix,
    distributions,
    lookup,
    sum_entries,
    sum_rows,
    used_columns,
    with_entries,
)
from klearn_utils.core.text.splitting import split_sentences
from klearn_utils.core.text.units import bigrams, language_of
from klearn_utils.toolkit.encoders.embeddings import embed
from klearn_utils.toolkit.scorers.coverage import covered, importance_mass, robust_terms
from klearn_utils.toolkit.scorers.weighted_scorer import Scorer, scorer_or_prior

Columns = dict[str, np.ndarray]  # for a single text, making a DataFrame costs more than its arithmetic

# Each term, and which of the theory's three it is a form of.
LEXICAL = {
    "entropy": "entropy",
    "recurrence": "entropy",
    "bigram_variety": "entropy",
    "relevance": "relevance",
    "word_share": "relevance",
    "bigram_share": "relevance",
    "bigram_coverage": "relevance",
    "lead_coverage": "relevance",
    "off_topic": "relevance",
    "informativeness": "informativeness",
    "coverage": "informativeness",
}
SEMANTIC = {
    "sentence_variety": "entropy",
    "similarity": "relevance",
    "sentence_coverage": "relevance",
    "sentence_support": "relevance",
    "lead_focus": "relevance",
}
FAMILY = LEXICAL | SEMANTIC  # what hpl_plus and hpl_embed can weigh
ROBUST = {"trusted_coverage": "informativeness", "drift": "relevance"}
ALL_TERMS = FAMILY | ROBUST | {"source_coverage": "informativeness"}
LEAD_WORDS = 10  # a source's n-th unit weighs 1 / (n + LEAD_WORDS)
ON_TOPIC_SHARE = 0.4


def _variety(texts: Matrix) -> np.ndarray:
    """One less the share of the tokens that are repeats."""
    return (np.diff(texts.indptr) + 1) / (texts.sum(axis=1) + 1)


def _lexical_terms(counts: Counts) -> pd.DataFrame:
    topic, topics = counts.topic, len(counts.corpus)
    pairs = bigrams(counts.encoded)
    own, in_source = pairs[counts.rows.index.to_numpy()], sum_rows(pairs, counts.documents, topics)

    tokens = counts.encoded.tokens
    assert tokens is not None
    kept = ~tokens.is_stop[tokens.word] & np.isin(tokens.text, counts.documents.index)
    text, unit = tokens.text[kept], tokens.unit[tokens.word[kept]]
    earliness = 1 / (np.arange(len(text)) - np.searchsorted(text, text) + LEAD_WORDS)
    lead = sum_rows(
        Matrix((earliness, (text, unit)), shape=counts.encoded.matrix.shape), counts.documents, topics
    )
    share, variety = share_in_source(counts), _variety(own)
    terms = {
        "recurrence": variety - _variety(counts.texts),  # words that come back in a new context
        "bigram_variety": variety,
        "word_share": share,
        "bigram_share": sum_entries(own, distributions(own).data * (lookup(in_source, own, topic) > 0)),
        "bigram_coverage": covered(in_source, own, topic),
        "lead_coverage": covered(lead, counts.texts, topic),
        "off_topic": -np.maximum(ON_TOPIC_SHARE - share, 0),
    }
    return pd.DataFrame(np.column_stack(list(terms.values())), columns=pd.Index(list(terms), dtype=object))


def _direction(vectors: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    mean = np.average(vectors, axis=0, weights=weights)
    return mean / np.linalg.norm(mean)


def _semantic_terms(counts: Counts, model: str) -> pd.DataFrame:
    language = language_of(counts.units)
    documents = [[split_sentences(text, language) for text in topic.documents] for topic in counts.corpus]
    texts = [split_sentences(text, language) or [""] for text in counts.rows["text"]]
    lists = [*texts, *(document for topic in documents for document in topic)]
    distinct = list(dict.fromkeys(sentence for sentences in lists for sentence in sentences))
    vector = dict(zip(distinct, embed(distinct, model).astype(float), strict=True))
    values = np.zeros((len(texts), len(SEMANTIC)))
    for topic, rows in counts.rows.groupby("topic").indices.items():
        source = np.array([vector[sentence] for document in documents[topic] for sentence in document])
        earliness = np.concatenate([1 / (1 + np.arange(len(document))) for document in documents[topic]])
        whole, lead = _direction(source), _direction(source, earliness)
        for row in rows:
            own = np.array([vector[sentence] for sentence in texts[row]])
            match, echo = own @ source.T, own @ own.T - np.eye(len(own))
            values[row] = (
                1 - echo.max(axis=1).mean(),
                _direction(own) @ whole,
                match.max(axis=0).mean(),
                match.max(axis=1).mean(),
                (own @ lead).mean(),
            )
    return pd.DataFrame(values, columns=list(SEMANTIC))


def _columns(table: pd.DataFrame) -> Columns:
    return dict(zip(table.columns.tolist(), table.to_numpy().T, strict=True))


def _unweighted(counts: Counts, prior: Prior, base: Prior, model: str | None, delta: float) -> Columns:
    known = np.exp(log_known(counts, counts.sources, np.arange(len(counts.corpus)), base, delta))
    importance = with_entries(counts.sources, counts.sources.data / known)
    terms = _columns(theta_terms(counts, prior, delta=delta))
    terms["coverage"] = covered(importance, counts.texts, counts.topic)
    terms |= _columns(counts.per_text("lexical", _lexical_terms))
    if model:
        terms |= _columns(counts.per_text(("semantic", model), lambda part: _semantic_terms(part, model)))
    return terms


def unweighted_terms(
    counts: Counts, prior: Prior, base: Prior, model: str | None, delta: float
) -> pd.DataFrame:
    """Every term before its weight. Coverage is of D / `base`, so that learning K stays convex."""
    return pd.DataFrame(_unweighted(counts, prior, base, model, delta), counts.rows.index)


def _with_unlisted_words(scorer: Scorer, counts: Counts) -> Prior:
    """With an encoder, a word that K does not list gets the value of its embedding."""
    prior, terms = scorer.prior, scorer.terms
    if not terms.encoder:
        return prior
    unlisted = counts.vocabulary[used_columns(counts.texts)].difference(prior.weights.index)
    if unlisted.empty:
        return prior
    vectors = embed(list(unlisted), terms.encoder)
    if vectors.shape[1] != len(terms.direction):
        raise KLearnError(f"The prior's `model` is damaged, or not of {terms.encoder}. Fit it again.")
    more = pd.Series(prior.unseen * np.exp(vectors @ np.array(terms.direction)), unlisted)
    return replace(prior, weights=pd.concat([prior.weights, more]))


def _terms_of(counts: Counts, scorer: Scorer) -> Columns:
    """The group of terms that this scorer weighs, and no other."""
    terms = scorer.terms
    if terms.weights.keys() & FAMILY:
        known, delta = _with_unlisted_words(scorer, counts), scorer.scoring.get("delta", DELTA)
        return _unweighted(counts, known, scorer.base, terms.encoder, delta)
    scorer.require_units(counts.units.spec())
    if counts.backgrounds.nnz:
        warn(
            f"The {scorer.method} scorer ignores a topic's `background`. To reward what is new to a reader, "
            "use a prior such as uniform, or give the background to a Reader (--reader)."
        )
    idf = terms.idf_of(counts.vocabulary)
    if terms.weights.keys() & ROBUST:
        return _columns(robust_terms(counts, idf))
    return {"source_coverage": covered(importance_mass(counts, idf), counts.texts, counts.topic)}


def _weighted(counts: Counts, prior: Prior, scoring: dict[str, float]) -> Columns:
    prior = scorer_or_prior(prior)
    if not isinstance(prior, Scorer):
        return _columns(theta_terms(counts, prior, **scoring))
    if scoring:
        raise KLearnError(f"This prior learned its own weights, so {some(scoring)} cannot be set.")
    weights, values = prior.terms.weights, _terms_of(counts, prior)
    if unknown := [name for name in weights if name not in values]:
        raise KLearnError(f"The prior's `model` is damaged: there is no term {some(unknown)}. Fit it again.")
    return {name: weight * values[name] for name, weight in weights.items()}


def weighted_terms(counts: Counts, prior: Prior, **scoring: float) -> pd.DataFrame:
    """A column for each term; a row sums to its text's score."""
    return pd.DataFrame(_weighted(counts, prior, scoring), counts.rows.index)


def by_family(terms: pd.DataFrame) -> pd.DataFrame:
    """The terms added up into the theory's three."""
    family, values = np.array([ALL_TERMS[name] for name in terms]), terms.to_numpy()
    return pd.DataFrame({name: values[:, family == name].sum(axis=1) for name in TERMS}, terms.index)


def score_texts(counts: Counts, prior: Prior, **scoring: float) -> np.ndarray:
    return rank_empty_last(counts, np.sum(list(_weighted(counts, prior, scoring).values()), axis=0))

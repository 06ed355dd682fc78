"""What Peyrard and West released: priors fitted on the real TAC and domain data."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.agreement import topic_taus
from klearn_utils.core.model.prior import Prior, average
from klearn_utils.core.model.theta import entropy, rank_empty_last, skipping_kl
from klearn_utils.core.text.counts import Counts, distributions, lookup
from klearn_utils.core.text.units import Encoded, Words, by_unit, stop_words
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.corpora.downloads import fetch
from klearn_utils.toolkit.scorers.frequencies import wikipedia

# The authors stemmed before they removed stop words, so their priors hold "veri", "ani" and "doe".
WITH_STOP_WORDS = Words(keep_stop_words=True)
# Their Snowball release cut these common words shorter than ours does.
OLDER_STEMS = {
    "ad": "added",
    "emerg": "emergency",
    "intern": "international",
    "organ": "organization",
    "univers": "university",
}


class TheirWords(Words):
    """Words cut at every mark, so that didn't and 1,200 are two each. Stop words go after stemming, if at all."""

    def encode(self, texts: Sequence[str]) -> Encoded:
        cut = [re.sub(r"[.,'’<&_-]", " ", text) for text in texts]
        encoded = Words(self.language, keep_stop_words=True).encode(cut)
        if self.keep_stop_words or encoded.tokens is None:
            return encoded
        is_stop = encoded.vocabulary.isin(stop_words(self.language))
        encoded.matrix.data[is_stop[encoded.matrix.indices]] = 0
        encoded.matrix.eliminate_zeros()
        return replace(encoded, tokens=replace(encoded.tokens, is_stop=is_stop[encoded.tokens.unit]))

    def spec(self) -> dict[str, Any]:
        return super().spec() | {"fragments": True}


def read(name: str) -> Any:
    return json.loads(next(path for path in fetch("released") if path.name == name).read_bytes())


def _prior(released: dict[str, float]) -> Prior:
    """A released prior has no `unseen`, so it gets its smallest weight; its stems get Wikipedia's words."""
    ours = {old: WITH_STOP_WORDS(word)[0] for old, word in OLDER_STEMS.items()}
    weights = pd.Series(released).rename({old: new for old, new in ours.items() if new not in released})
    listed = wikipedia(WITH_STOP_WORDS)[0]["word"].reindex(weights.index).dropna()
    words = listed[listed.str.isalpha()].to_dict() | OLDER_STEMS
    return Prior.normalised(weights, weights.min(), method="released", words=words)


def spelled_as_in(corpus: Corpus, prior: Prior) -> Prior:
    """The prior with a corpus's own word for each stem, since Wikipedia's list lacks many names in the news."""
    words = by_unit(count(corpus, WITH_STOP_WORDS).word_totals())["word"].to_dict()
    return replace(prior, words={**prior.words, **words, **OLDER_STEMS})


def annotators() -> dict[str, Prior]:
    return {name: _prior(entry["K"]) for name, entry in sorted(read("assessors_Ks.json").items())}


def domains() -> dict[str, Prior]:
    return {name: _prior(entry["K"]) for name, entry in sorted(read("domain_Ks.json").items())}


def optimal() -> Prior:
    """The mean of their ten runs."""
    return average([_prior(weights) for weights in read("optimal_K_1_.json")])


def counted_as_released(corpus: Corpus, keep_stop_words: bool = False) -> Counts:
    """The rated summaries, in the words that the released priors list."""
    counts = count(corpus, TheirWords(keep_stop_words=keep_stop_words))
    return counts.keep(np.isfinite(counts.human))


def listed_weights(priors: Mapping[str, Prior], vocabulary: pd.Index) -> pd.DataFrame:
    """A row for each prior, with 0 for a word that it does not list. The vocabulary's columns come first."""
    table = pd.DataFrame({name: prior.weights / prior.weights.sum() for name, prior in priors.items()})
    return table.reindex(vocabulary.append(table.index.difference(vocabulary))).fillna(0).T


def erase_weights(k: np.ndarray) -> np.ndarray:
    """The same list of words, all equally known."""
    listed = k > 0
    return listed / max(listed.sum(), 1)


def released_taus(counts: Counts, k: np.ndarray, erased: bool = False) -> pd.Series:
    """Each topic's tau as the authors' code scores: a word that the source or K does not list is skipped."""
    k = erase_weights(np.asarray(k)) if erased else np.asarray(k)
    d = lookup(distributions(counts.sources), counts.texts, counts.topic)
    scores = entropy(counts.texts) - skipping_kl(counts, d) + skipping_kl(counts, k[counts.texts.indices])
    return topic_taus(counts, rank_empty_last(counts, scores))


def flatness(prior: Prior) -> str:
    """How far a prior's weights stray from their median, in a sentence."""
    table = prior.table()
    top, *rest = table["weight"] / table["weight"].median()
    return (
        f"Its top word, “{table['word'].iloc[0]}”, has {top:.1f} times the median weight; "
        f"every other has between {min(rest):.2f} and {max(rest):.2f} times."
    )

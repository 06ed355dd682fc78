"""What Peyrard and West released: priors fitted on the real TAC and domain data."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.agreement import topic_taus
from klearn_utils.core.model.prior import Prior, average
from klearn_utils.core.model.theta import entropy, rank_empty_last, skipping_kl
from klearn_utils.core.text.counts import Counts, distributions, lookup, with_entries
from klearn_utils.core.text.units import Encoded, Words, by_unit, stop_words
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.corpora.downloads import fetch
from klearn_utils.toolkit.scorers.frequencies import wikipedia

NEWS = ("CNN-DM", "X-Sum", "NYT", "LiveBlogs", "TAC2008", "TAC2009")  # of their domains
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


def erase_weights(k: np.ndarray | pd.Series) -> np.ndarray:
    """The same list of words, all equally known."""
    listed = np.asarray(k) > 0
    return listed / max(listed.sum(), 1)


def assessor_of_topics(corpus: Corpus) -> np.ndarray:
    """Each TAC topic has one. They are named A8 to H9, by letter and year."""
    return np.array([next(iter(topic.summaries[0].ratings)) for topic in corpus])


class TheirFold:
    """Topics scored as the authors' code scores them: a word that the source or K does not list is skipped."""

    def __init__(self, test: Counts, k: pd.DataFrame) -> None:
        self.test, self.k, self._shares = test, k, distributions(test.texts)
        self._own_terms = with_entries(self._shares, -entr(self._shares.data))
        d = lookup(distributions(test.sources), test.texts, test.topic)
        self._without_k = entropy(test.texts) - skipping_kl(test, d)

    def taus(self, k: np.ndarray | pd.Series) -> pd.Series:
        """Each topic's tau under a K that has the columns of `self.k`."""
        k = np.asarray(k)[: len(self.test.vocabulary)]
        to_k = self._own_terms @ (k > 0) - self._shares @ np.log(np.where(k > 0, k, 1))
        return topic_taus(self.test, rank_empty_last(self.test, self._without_k + to_k))


def flatness(prior: Prior) -> str:
    """How far a prior's weights stray from their median, in a sentence."""
    table = prior.table()
    top, *rest = table["weight"] / table["weight"].median()
    return (
        f"Its top word, “{table['word'].iloc[0]}”, has {top:.1f} times the median weight; "
        f"every other has between {min(rest):.2f} and {max(rest):.2f} times."
    )

"""What Peyrard and West released: priors fitted on the real TAC and domain data."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.model.prior import Prior, average
from klearn_utils.core.text.units import Words, by_unit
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


def flatness(prior: Prior) -> str:
    """How far a prior's weights stray from their median, in a sentence."""
    table = prior.table()
    top, *rest = table["weight"] / table["weight"].median()
    return (
        f"Its top word, “{table['word'].iloc[0]}”, has {top:.1f} times the median weight; "
        f"every other has between {min(rest):.2f} and {max(rest):.2f} times."
    )

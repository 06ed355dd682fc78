"""Document frequencies, from Wikipedia or from a corpus, and the priors made of them."""

from dataclasses import replace
from functools import cache
from typing import Unpack

import numpy as np
import pandas as pd
import Stemmer

from klearn_utils._support.errors import KLearnError, UnavailableError, warn
from klearn_utils.core.model.prior import Prior, readable
from klearn_utils.core.model.theta import Scoring
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.spelling import ENGLISH
from klearn_utils.core.text.units import Words, by_unit, stop_words
from klearn_utils.toolkit.corpora.downloads import fetch
from klearn_utils.toolkit.scorers.weighted_scorer import Scorer, Terms, idf_prior

BASE_UNITS = 20_000  # the commonest; they keep a scorer's file small
# Wikipedia's list has no numbers. So, under `idf`, each of these numbers is as common as the stem beside it.
NUMBERS = {
    "five": range(10),
    "fifti": range(10, 100),
    "hundr": range(100, 1_000),
    "thousand": range(1_000, 2_100),
}


@cache
def wikipedia(units: Words) -> tuple[pd.DataFrame, float]:
    """Each stem's commonest word and that word's document frequency; and the number of articles.

    The list gives no article total, so the frequency of its commonest word stands in for it.
    """
    table = pd.read_csv(
        fetch("wikipedia_df")[0], sep=" ", names=["word", "length", "count", "df"], keep_default_na=False
    )
    articles = float(table["df"].max())
    if not units.keep_stop_words:
        table = table[~table["word"].isin(stop_words(units.language))]
    table = table.sort_values("count", ascending=False, kind="stable")
    stems = pd.Index(Stemmer.Stemmer(units.language, 0).stemWords(table["word"].tolist()), dtype=object)
    return table[["word", "df"]].set_axis(stems)[~stems.duplicated()], articles


def _of_corpus(counts: Counts) -> tuple[pd.DataFrame, float]:
    df = pd.Series((counts.sources > 0).sum(axis=0), counts.vocabulary)
    words = by_unit(counts.keep(np.zeros(len(counts.rows))).word_totals())[["word"]]
    return words.assign(df=df), len(counts.corpus)


def idf_table(counts: Counts, frequencies: str = "auto") -> tuple[pd.DataFrame, float, str]:
    """Each unit's word and IDF, the IDF of an unlisted unit, and where they came from.

    `auto` is Wikipedia for English when it can be had, and otherwise the sources in `counts`.
    """
    if frequencies not in ("auto", "wikipedia", "corpus"):
        raise KLearnError(f"frequencies must be auto, wikipedia or corpus, not {frequencies!r}.")
    units = counts.units
    english = isinstance(units, Words) and units.language in ENGLISH
    if frequencies == "wikipedia" and not english:
        raise KLearnError("The Wikipedia frequencies are of English words. Use frequencies=corpus.")
    if isinstance(units, Words) and english and frequencies != "corpus":
        try:
            table, articles = wikipedia(units)
        except UnavailableError:
            if frequencies == "wikipedia":
                raise
            warn("Wikipedia's frequencies cannot be downloaded, so the training sources give the IDF.")
        else:
            idf = np.log(articles / table["df"])
            return table.assign(idf=idf), float(idf.max()), "wikipedia"
    table, topics = _of_corpus(counts)
    return table.assign(idf=np.log((topics + 1) / (table["df"] + 1))), float(np.log(topics + 1)), "corpus"


def idf(
    counts: Counts, *, frequencies: str = "auto", floor: float = 1.0, **scoring: Unpack[Scoring]
) -> Prior:
    """K proportional to max IDF - IDF + floor. An unlisted word has the largest IDF."""
    table, largest, origin = idf_table(counts, frequencies)
    rarity = table["idf"]
    if origin == "wikipedia":
        numbers = pd.Series({str(n): rarity[stem] for stem, like in NUMBERS.items() for n in like})
        rarity = pd.concat([rarity.drop(numbers.index, errors="ignore"), numbers])  # 1990 came from 1990's
    return Prior.normalised(
        largest - rarity + floor,
        floor,
        units=counts.units.spec(),
        method="idf",
        settings={"frequencies": origin, "floor": floor},
        scoring=scoring,
        words=readable(table["word"]),
    )


def coverage(counts: Counts, *, frequencies: str = "auto") -> Scorer:
    """The share of the source's mass, sqrt(count) x (IDF + 1), on a summary's distinct units."""
    table, unlisted, origin = idf_table(counts, frequencies)
    table = table.nsmallest(BASE_UNITS, "idf").round(3)
    prior = replace(
        idf_prior(table["idf"], unlisted, counts.units.spec()),
        method="coverage",
        settings={"frequencies": origin},
        words=readable(table["word"]),
    )
    return Scorer.of(prior, Terms({"source_coverage": 1.0}, table["idf"].to_dict(), unlisted))

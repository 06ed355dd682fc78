"""Functions and constants of release 1.0 that have no direct successor."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from klearn_utils._support.cache import kept
from klearn_utils.core.corpus import Corpus
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.spelling import fold
from klearn_utils.reproduction.study import released
from klearn_utils.toolkit.corpora.catalog import BUILT_IN
from klearn_utils.toolkit.corpora.overlap import shared_articles
from klearn_utils.toolkit.scorers.weighted_scorer import idf_prior

T = TypeVar("T")

STATISTIC = "mean per-topic Kendall tau-b"
_fold = fold
SCORING = ("alpha", "beta", "delta")
GENRE_OF = {name: record.genre for name, record in BUILT_IN.items()}
GENRES = {
    genre: " ".join(name for name in GENRE_OF if GENRE_OF[name] == genre) for genre in GENRE_OF.values()
}
HUMAN_SCORES = {
    name: next(iter(record.criteria.values())) for name, record in BUILT_IN.items() if record.criteria
}


def base_prior(idf: pd.Series, unlisted: float, counts: Counts) -> Prior:
    return idf_prior(idf, unlisted, counts.units.spec())


def without_articles_of(corpus: Corpus, others: Sequence[Corpus]) -> Corpus:
    """The topics on which a prior may be fitted that will be scored on `others`."""
    return corpus.select(np.setdiff1d(np.arange(len(corpus)), shared_articles(corpus, others)))


def results() -> pd.DataFrame:
    """The authors' cross-validated tau and mean rank, for each TAC year."""
    table = pd.DataFrame(released.read("model_comparison_cv.json"))
    return pd.DataFrame(
        {
            "corpus": table["dataset"].str[:7].str.lower(),
            "method": table["learner"].map({"MS_D": "ms_d", "JS(S||D)": "js", "KL(S||D)": "kl"}),
            "their_tau": table["performance-tau"],
            "their_mr": table["MR-ref"],
        }
    )


def cached(name: str, inputs: object, compute: Callable[[], T]) -> T:
    return kept((name, inputs), compute)

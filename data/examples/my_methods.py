import numpy as np
import pandas as pd

from klearn_utils import CORPORA, METHODS, Counts, Method, Prior, load_corpus


def term_frequency(counts: Counts, *, floor: float = 50.0) -> Prior:
    """A learner: the more often the training documents use a word, the better it is known."""
    totals = pd.Series(counts.sources.sum(axis=0), counts.vocabulary)
    return Prior.normalised(totals[totals > 0] + floor, floor, units=counts.units.spec())


def distinct_words(counts: Counts) -> np.ndarray:
    """A baseline: the more different words a summary has, the better."""
    return (counts.texts > 0).sum(axis=1)


METHODS["tf"] = Method("Term frequency", term_frequency, learns_from="sources")
METHODS["distinct"] = Method("Distinct words", distinct_words)
CORPORA["town"] = lambda: load_corpus("data/examples/town_news.csv")

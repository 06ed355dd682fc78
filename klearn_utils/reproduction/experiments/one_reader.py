"""Constructed tests of a `Reader`.

A trial is a `Topic` with what has been read as its background, and two summaries of which the first should win.
"""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from klearn_utils.core.corpus import Corpus, Topic
from klearn_utils.core.folds import fold_groups
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import theta
from klearn_utils.core.text.counts import Matrix, count_units
from klearn_utils.core.text.spelling import WORD
from klearn_utils.core.text.units import Words, word_count
from klearn_utils.toolkit.methods.cutting import first_words
from klearn_utils.toolkit.reader import Reader

FEWEST_WORDS = 20  # of a source that is to be cut in two


def set_apart(corpus: Corpus, size: int, seed: int) -> tuple[list[Topic], list[str]]:
    """Up to `size` topics to test on, and the documents of those that are linked to none of them."""
    groups = fold_groups(corpus)
    order = np.random.default_rng(seed).permutation(len(corpus))
    long_enough = [place for place in order if word_count(text_of(corpus.topics[place])) >= FEWEST_WORDS]
    tested = long_enough[:size]
    rest = (corpus.topics[place] for place in order[~np.isin(groups[order], groups[tested])])
    documents = dict.fromkeys(text for topic in rest for text in topic.documents)
    return [corpus.topics[place] for place in tested], list(documents)


def text_of(topic: Topic) -> str:
    return "\n\n".join(topic.documents)


def halves(topic: Topic) -> tuple[str, str]:
    text = text_of(topic)
    first = first_words(text, word_count(text) // 2)
    return first, text.removeprefix(first)


def equally_long(*texts: str, most: int = 40) -> list[str]:
    return [first_words(text, min(most, *map(word_count, texts))) for text in texts]


def with_strangers(topics: Sequence[Topic]) -> list[tuple[Topic, Topic]]:
    """Each topic that has a reference, and the next such topic that is not linked to it."""
    referenced = [topic for topic in topics if topic.references]
    groups = fold_groups(Corpus("tested", referenced)) if referenced else np.zeros(0)
    pairs = []
    for place, topic in enumerate(referenced):
        if len(strangers := np.flatnonzero(groups != groups[place])):
            pairs.append((topic, referenced[strangers[np.searchsorted(strangers, place) % len(strangers)]]))
    return pairs


def wins(trial: Topic, reader: Reader) -> bool:
    """Whether the first summary scores higher. A tie is no win."""
    right, wrong = reader.score([each.text for each in trial.summaries], trial.documents)
    return right > wrong


def theta_wins(trials: Sequence[Topic], others: Sequence[str], units: Words) -> np.ndarray:
    """`wins` under theta, with `others` in every background. They are tokenised once, in a topic of their own."""
    shared = Topic("the other texts", trials[0].documents, background=others)
    counts = count_units(Corpus("trials", [*trials, shared]), units)
    for_each = Matrix(np.ones((len(trials) + 1, 1))) @ counts.backgrounds[[-1]]
    backgrounds = counts.backgrounds + for_each.sorted_indices()
    right, wrong = (
        theta(replace(counts, backgrounds=backgrounds), Prior.uniform(units.spec())).reshape(-1, 2).T
    )
    return right > wrong


def share(won: Sequence[bool] | np.ndarray) -> dict[str, float]:
    """With Wilson's 95% interval."""
    low, high = binomtest(int(np.sum(won)), len(won)).proportion_ci(method="wilson")
    return {"share": float(np.mean(won)), "low": low, "high": high, "trials": len(won)}


def by_how_much_is_read(halved: Sequence[Topic], others: Sequence[str], units: Words) -> pd.DataFrame:
    """For trials whose background is half of the source: which are won, and the novelty at each stage."""
    apart, joined = Reader(others, units=units), Reader("\n\n".join(others), units=units)
    rows = []
    for trial in halved:
        reader = apart.copy().read(trial.background)
        row = {"won": wins(trial, reader), "unread": joined.novelty(trial.documents)}
        row["half read"] = reader.novelty(trial.documents)
        row["read"] = reader.read(text_of(trial)).novelty(trial.documents)
        rows.append(row)
    return pd.DataFrame(rows)


def marked(reader: Reader, source: str) -> str:
    """The source as HTML: a word that is more new than known is bold, and any other unit grey."""
    known, pieces, end = reader.words(source)["known"], [], 0
    for word in WORD.finditer(source):
        if units := reader.units(word[0]):
            look = "font-weight: bold" if known[units].min() < 0.5 else "color: #767676"
            pieces += [escape(source[end : word.start()]), f'<span style="{look}">{escape(word[0])}</span>']
            end = word.end()
    return f"<blockquote>{''.join(pieces)}{escape(source[end:])}</blockquote>"

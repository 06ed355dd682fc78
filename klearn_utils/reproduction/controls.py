"""Corpora and priors altered so as to ask what a result depends on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from klearn_utils.data.corpus import Corpus
from klearn_utils.data.rebuilt import rebuilt_source, sentence_key
from klearn_utils.model.prior import Prior
from klearn_utils.model.scoring import theta
from klearn_utils.text.counts import Counts, Matrix, count
from klearn_utils.text.splitting import split_sentences
from klearn_utils.text.units import language_of


def held_out_scores(
    counts: Counts, tests: Sequence[np.ndarray], priors: Sequence[Prior], topic: np.ndarray | None = None
) -> np.ndarray:
    """Theta of each text under the prior of the fold that holds its topic out."""
    scores = np.full(len(counts.rows), np.nan)
    for test, prior in zip(tests, priors, strict=True):
        own = np.isin(counts.topic if topic is None else topic, test)
        scores[own] = theta(counts.keep(own), prior)
    return scores


def references_on_top(counts: Counts) -> Counts:
    """The references join the rated summaries, above all of them."""
    return counts.with_human(np.where(counts.rows["is_reference"], np.nanmax(counts.human) + 1, counts.human))


def with_rebuilt_sources(counts: Counts) -> Counts:
    """Each real source gives way to one rebuilt from the systems' sentences, as TAC's are."""
    topics = []
    for topic in counts.corpus:
        texts = [summary.text for summary in topic.summaries if summary.text not in topic.references]
        sentences = [each for text in texts for each in split_sentences(text, language_of(counts.units))]
        topics.append(replace(topic, documents=[rebuilt_source(sentences)]))
    return count(Corpus(counts.corpus.name, topics), counts.units)


def without_own_sentences(counts: Counts) -> Counts:
    """Each text as a topic of its own, whose rebuilt source lacks the sentences that only it contributed."""
    rows = counts.rows
    sentences = [{sentence_key(each): each for each in reversed(text.split("\n\n"))} for text in rows["text"]]
    contributed = [
        own if system.isdigit() else {} for own, system in zip(sentences, rows["system"], strict=True)
    ]
    holders = Counter(
        (topic, key) for topic, own in zip(counts.topic, contributed, strict=True) for key in own
    )
    alone = [
        "\n\n".join(sentence for key, sentence in own.items() if holders[topic, key] == 1)
        for topic, own in zip(counts.topic, contributed, strict=True)
    ]
    sources = (counts.sources[counts.topic] - counts.encode(alone)).maximum(0)
    sources.eliminate_zeros()
    own_topic = pd.Series(range(len(rows)), rows.index)
    return replace(
        counts, sources=sources, backgrounds=Matrix(sources.shape), rows=rows.assign(topic=own_topic)
    )

"""Strings in, numbers out: for a reward, a reranker, or another toolkit's loop."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.core.corpus import Corpus, Summary, Topic, is_missing
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.units import Units
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.methods.cutting import first_words
from klearn_utils.toolkit.scorers.loading import load_prior, prior_and_units
from klearn_utils.toolkit.scorers.term_values import score_texts

BATCH = 1_000  # sources counted at a time


@lru_cache(4)
def _read_once(name: str | Path, edition: object) -> Prior:
    return load_prior(name)


def _loaded(prior: Prior | str | Path) -> Prior:
    """A name is read again only if its file has changed."""
    if isinstance(prior, Prior):
        return prior
    file = Path(prior).expanduser()
    return _read_once(prior, file.is_file() and (file.stat().st_ino, file.stat().st_mtime_ns))


def _items(name: str, given: Any) -> list[Any]:
    if isinstance(given, Mapping | pd.DataFrame | Set):  # these would yield their keys, or any order
        raise KLearnError(
            f"{name} must be a list, not a {type(given).__name__}. Pass its texts in order, "
            "such as `list(by_id.values())` or one column, `table[name]`."
        )
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise KLearnError(f"{name} must be a list with an item for each summary, even if there is only one.")
    return list(given)


def _texts(name: str, given: Any) -> tuple[str, ...]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping | pd.DataFrame)
    texts = tuple(given) if is_list else (given,)
    if not all(isinstance(text, str) for text in texts):
        raise KLearnError(f"{name} must be a text or a list of texts, not {given!r:.40}.")
    return texts


def _documents(position: int, source: Any) -> tuple[str, ...]:
    documents = _texts(f"sources[{position}]", source)
    if not documents or not all(map(str.strip, documents)):
        raise KLearnError(
            f"sources[{position}] must be a text or a list of texts, none empty, not {source!r:.40}."
        )
    return documents


def _backgrounds(given: Any, summaries: int) -> list[tuple[str, ...]]:
    items = [given] if given is None or isinstance(given, str) else _items("background", given) or [None]
    if len(items) not in (1, summaries):
        raise KLearnError(
            f"Give a background for each summary: there are {len(items):,} for {summaries:,}. "
            "For texts that all of them share, pass `background=[texts]`."
        )
    read = [() if is_missing(item) else _texts(f"background[{n}]", item) for n, item in enumerate(items)]
    return read * summaries if len(read) == 1 else read


def score_summaries(
    summaries: Iterable[str],
    sources: Iterable[str | Iterable[str]],
    prior: Prior | str | Path = "uniform",
    *,
    words: int | None = None,
    units: Units | None = None,
    background: str | Iterable[str | Iterable[str] | None] | None = None,
    **scoring: float,
) -> np.ndarray:
    """The score of each summary against its own source, a string or a list of documents, in input order.

    With `words`, each summary is cut to its first so many. One without a unit scores -inf.
    `background` is what the reader has read: an item for each summary, as in `sources`, or one for all.
    """
    texts, sources = _items("summaries", summaries), _items("sources", sources)
    if len(texts) != len(sources):
        raise KLearnError(f"Give a source for each summary: there are {len(sources):,} for {len(texts):,}.")
    prior, units = prior_and_units(_loaded(prior), units)
    backgrounds = _backgrounds(background, len(texts))
    by_topic: dict[tuple[tuple[str, ...], tuple[str, ...]], list[Summary]] = defaultdict(list)
    for position, (text, source, read) in enumerate(zip(texts, sources, backgrounds, strict=True)):
        if not isinstance(text, str):
            raise KLearnError(f"summaries[{position}] must be a text, not {text!r:.40}.")
        summary = Summary(text if words is None else first_words(text, words), line=position)
        by_topic[_documents(position, source), read].append(summary)
    topics = [
        Topic(f"sources[{own[0].line}]", documents, summaries=own, background=read)
        for (documents, read), own in by_topic.items()
    ]
    scores = np.empty(len(texts))
    for start in range(0, len(topics), BATCH):
        batch = Corpus("the input", topics[start : start + BATCH])
        places = [summary.line for topic in batch for summary in topic.summaries]
        scores[places] = score_texts(count(batch, units), prior, **scoring)
    if len(empty := np.flatnonzero(scores == -np.inf)):
        warn(f"Summaries with no units score -inf: {len(empty):,}, at positions {some(empty, 5)}.")
    return scores

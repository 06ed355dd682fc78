"""Strings in, numbers out: for a reward, a reranker, or another toolkit's loop."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.core.corpus import Corpus, Summary, Topic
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


def _listed(name: str, given: Any) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise KLearnError(f"{name} must be a list with an item for each summary, even if there is only one.")
    return list(given)


def _documents(position: int, source: Any) -> tuple[str, ...]:
    documents = tuple(source) if isinstance(source, Iterable) and not isinstance(source, str) else (source,)
    if not documents or not all(isinstance(text, str) and text.strip() for text in documents):
        raise KLearnError(
            f"sources[{position}] must be a text or a list of texts, none empty, not {source!r:.40}."
        )
    return documents


def score_summaries(
    summaries: Iterable[str],
    sources: Iterable[str | Iterable[str]],
    prior: Prior | str | Path = "uniform",
    *,
    words: int | None = None,
    units: Units | None = None,
    **scoring: float,
) -> np.ndarray:
    """The score of each summary against its own source, a string or a list of documents, in input order.

    With `words`, each summary is cut to its first so many. One without a unit scores -inf.
    """
    texts, sources = _listed("summaries", summaries), _listed("sources", sources)
    if len(texts) != len(sources):
        raise KLearnError(f"Give a source for each summary: there are {len(sources):,} for {len(texts):,}.")
    prior, units = prior_and_units(_loaded(prior), units)
    by_source: dict[tuple[str, ...], list[Summary]] = defaultdict(list)
    for position, (text, source) in enumerate(zip(texts, sources, strict=True)):
        if not isinstance(text, str):
            raise KLearnError(f"summaries[{position}] must be a text, not {text!r:.40}.")
        summary = Summary(text if words is None else first_words(text, words), line=position)
        by_source[_documents(position, source)].append(summary)
    topics = [Topic(f"sources[{own[0].line}]", source, summaries=own) for source, own in by_source.items()]
    scores = np.empty(len(texts))
    for start in range(0, len(topics), BATCH):
        batch = Corpus("the input", topics[start : start + BATCH])
        places = [summary.line for topic in batch for summary in topic.summaries]
        scores[places] = score_texts(count(batch, units), prior, **scoring)
    if len(empty := np.flatnonzero(scores == -np.inf)):
        warn(f"Summaries with no units score -inf: {len(empty):,}, at positions {some(empty, 5)}.")
    return scores

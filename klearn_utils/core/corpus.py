"""Topics, their summaries, and corpora of them. All are immutable."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError, some
from klearn_utils._support.storage import atomic

SIDES = ("chosen", "rejected")  # stand in for the systems of a preference that names none


def is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (pd.api.types.is_scalar(value) and bool(pd.isna(value)))


def _is_finite(number: Any) -> bool:
    return not is_missing(number) and math.isfinite(number)


@dataclass(frozen=True)
class Summary:
    """A candidate summary. Without a `score`, the mean of its `ratings` is its human score.

    A number that is NaN or infinite counts as missing.
    """

    text: str
    system: str = ""
    score: float | None = None
    ratings: Mapping[str, float] = field(default_factory=dict)
    line: int = field(default=0, compare=False, repr=False)  # its row in a table, counted from 1
    metrics: Mapping[str, float] = field(default_factory=dict)  # the scores of the user's own methods

    def __post_init__(self) -> None:
        for name in ("ratings", "metrics"):
            if not all(map(_is_finite, (given := getattr(self, name)).values())):
                object.__setattr__(
                    self, name, {key: value for key, value in given.items() if _is_finite(value)}
                )
        if not _is_finite(self.score):
            object.__setattr__(self, "score", None)
        if self.score is None and self.ratings:
            object.__setattr__(self, "score", fmean(self.ratings.values()))


@dataclass(frozen=True)
class Topic:
    """Source documents, with whatever was written about them. Topics of one `group` share a fold."""

    id: str
    documents: Sequence[str]
    references: Sequence[str] = ()
    summaries: Sequence[Summary] = ()
    background: Sequence[str] = ()
    group: str = ""

    def __post_init__(self) -> None:
        for name in ("documents", "references", "summaries", "background"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        summaries = (Summary(given) if isinstance(given, str) else given for given in self.summaries)
        object.__setattr__(self, "summaries", tuple(summaries))
        if not self.documents or not all(document.strip() for document in self.documents):
            raise KLearnError(f"Topic {self.id!r} has a missing or empty document.")

    def record(self) -> dict[str, Any]:
        """The topic as a line of a JSON Lines corpus."""
        summaries = [
            {"text": each.text, "system": each.system, "score": each.score, "ratings": dict(each.ratings)}
            | ({"metrics": dict(each.metrics)} if each.metrics else {})
            for each in self.summaries
        ]
        return {**vars(self), "summaries": summaries}


@dataclass(frozen=True, repr=False)
class Corpus:
    name: str
    topics: Sequence[Topic]
    criteria: Sequence[str] = field(default=(), compare=False)  # its file's columns that could be the score
    parts: Sequence[str] = field(default=(), compare=False)  # corpora pooled here, to cross-validate apart

    def __post_init__(self) -> None:
        object.__setattr__(self, "topics", tuple(self.topics))
        if not self.topics:
            raise KLearnError(f"{self.name} has no topics.")
        repeated = [name for name, times in Counter(self.ids).items() if times > 1]
        if repeated:
            raise KLearnError(f"{self.name} uses a topic id more than once: {some(repeated)}.")

    def __len__(self) -> int:
        return len(self.topics)

    def __iter__(self) -> Iterator[Topic]:
        return iter(self.topics)

    def __repr__(self) -> str:
        summaries = sum(len(topic.summaries) for topic in self)
        references = sum(len(topic.references) for topic in self)
        return f"<{self.name}: {len(self):,} topics, {summaries:,} summaries, {references:,} references>"

    def select(self, positions: Iterable[int]) -> "Corpus":
        return replace(self, topics=[self.topics[position] for position in positions])

    def topic(self, topic_id: str) -> Topic:
        for topic in self:
            if topic.id == topic_id:
                return topic
        raise KLearnError(f"{self.name} has no topic {topic_id!r}. It has {some(self.ids)}.")

    @property
    def ids(self) -> list[str]:
        return [topic.id for topic in self]

    @property
    def annotators(self) -> list[str]:
        names = {name for topic in self for summary in topic.summaries for name in summary.ratings}
        return sorted(names, key=lambda name: name.zfill(9) if name.isdigit() else name)

    @property
    def systems(self) -> list[str]:
        """The names of those who wrote the summaries. Preferences may name none."""
        names = {summary.system for topic in self for summary in topic.summaries} - {""}
        return [] if names == set(SIDES) else sorted(names)

    @property
    def has_references(self) -> bool:
        return any(topic.references for topic in self)

    @property
    def has_scores(self) -> bool:
        return any(summary.score is not None for topic in self for summary in topic.summaries)

    @property
    def metrics(self) -> list[str]:
        return list(
            dict.fromkeys(name for topic in self for each in topic.summaries for name in each.metrics)
        )

    @property
    def is_preferences(self) -> bool:
        """Whether every topic is one summary, scored 1, chosen over another, scored 0."""
        return all([each.score for each in topic.summaries] in ([1, 0], [0, 1]) for topic in self)

    def require_criterion(self) -> None:
        """For a use that needs scores: refuse a file that holds some, where none has been chosen."""
        if self.criteria and not self.has_scores and any(topic.summaries for topic in self):
            raise KLearnError(
                f"{self.name} has no `score`. Choose the column of human scores with --criterion "
                "(or --columns score=): "
                f"{some(self.criteria, 40)}."
            )

    def sha256(self) -> str:
        """A hash of the content, whatever file format it came in."""
        return hashlib.sha256(json.dumps([t.record() for t in self], sort_keys=True).encode()).hexdigest()

    def save(self, path: str | Path) -> None:
        """Write the corpus as JSON Lines."""
        with atomic(path) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(topic.record(), ensure_ascii=False) + "\n" for topic in self)


def pool(corpora: Sequence[Corpus]) -> Corpus:
    """Several corpora as one, with each topic id prefixed by its corpus."""
    topics = [replace(topic, id=f"{corpus.name}/{topic.id}") for corpus in corpora for topic in corpus]
    return Corpus("+".join(corpus.name for corpus in corpora), topics)


def parts_of(corpus: Corpus) -> np.ndarray:
    """For each topic of a pooled corpus, the number of its part; 0 in any other corpus."""
    parts = list(corpus.parts) or corpus.name.split("+")
    prefixes = (name.partition("/")[0] for name in corpus.ids)
    return np.array([parts.index(prefix) if prefix in parts else 0 for prefix in prefixes])

"""Records to topics. A record is either a whole topic or a row of a table."""

import hashlib
import re
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from klearn_utils._support.errors import KLearnError, warn
from klearn_utils.data.corpus import Summary, Topic
from klearn_utils.data.files import Records, Row, no_header, read_records
from klearn_utils.data.values import as_list, as_score, as_text, as_texts, identity, is_missing

FIELDS = ("topic", "document", "summary", "system", "score", "annotator", "reference", "background", "group")
_PLURALS = {"documents": "document", "references": "reference", "summaries": "summary"}


@lru_cache(maxsize=1024)
def _plain(header: Any) -> str:
    return re.sub(r"[\s_\ufeff\u200b-]+", " ", str(header)).strip().casefold()


class Headers:
    """Finds our fields among a file's headers, whatever their case and spacing."""

    def __init__(self, columns: Mapping[str, str] | str | None) -> None:
        if isinstance(columns, str):
            pairs = [pair.partition("=") for pair in columns.split(",") if pair.strip()]
            columns = {ours: theirs for ours, _, theirs in pairs}
        self.mapped: dict[str, str] = {}
        for given, theirs in (columns or {}).items():
            ours = {**_PLURALS, "id": "topic"}.get(_plain(given), _plain(given))
            if ours not in FIELDS or not theirs.strip() or _plain(theirs) in self.mapped:
                raise KLearnError(
                    f"Cannot map {given}={theirs}. Write FIELD=HEADER, each header once, "
                    f"with a field from {', '.join(FIELDS)}."
                )
            self.mapped[_plain(theirs)] = ours
        usual = {**{name: name for name in FIELDS}, **_PLURALS}
        self.known = {name: ours for name, ours in usual.items() if ours not in self.mapped.values()}
        self.known |= self.mapped
        self.fields = lru_cache(maxsize=64)(self._fields)

    def _fields(self, headers: tuple[Any, ...]) -> list[str | None]:
        names = [_plain(header) for header in headers]
        fields = [self.known.get(name) for name in names]
        if "document" not in fields:
            return []
        if doubled := [ours for ours in FIELDS if fields.count(ours) > 1]:
            raise KLearnError(f"More than one column is `{doubled[0]}`. Rename or remove the others.")
        if absent := [theirs for theirs in self.mapped if theirs not in names]:
            raise KLearnError(f"There is no column {absent[0]!r}; the headers are {', '.join(names)}.")
        return fields

    def __call__(self, headers: Sequence[Any]) -> list[str | None]:
        return self.fields(tuple(headers))

    def rename(self, record: Any) -> dict[str, Any]:
        if isinstance(record, Row):
            return record
        if not isinstance(record, dict):
            raise KLearnError(f"expected an object, not a {type(record).__name__}")
        return {ours: value for key, value in record.items() if (ours := self.field_of(key))}

    def field_of(self, key: Any) -> str | None:
        return self.known.get(key) or self.known.get(_plain(key))


def read_topics(
    source: Path | pd.DataFrame, columns: Mapping[str, str] | str | None = None, encoding: str | None = None
) -> Iterator[Topic]:
    """Topics in order of first appearance, holding in memory only those that are not yet complete."""
    headers = Headers(columns)
    records: Callable[[], Records]
    if isinstance(source, pd.DataFrame):
        place, records = "DataFrame, row", partial(_frame_records, source, headers)
    else:
        unit = "line" if re.search(r"\.(jsonl|ndjson)", source.name.lower()) else "row"
        place, records = f"{source}, {unit}", partial(read_records, source, headers, encoding)
    stream = records()
    first = next(stream, None)
    origin = place.rpartition(",")[0]
    if first is None:
        raise KLearnError(f"{origin} has no topics.")
    number, record = first
    if not isinstance(record, Row) and not (isinstance(record, dict) and headers(list(record))):
        raise no_header(f"{place} {number}", record if isinstance(record, dict) else [record])
    fields = headers.rename(record)
    holds_lists = any(pd.api.types.is_list_like(fields.get(name)) for name in ("document", "summary"))
    if holds_lists or "documents" in map(_plain, record):
        return _whole_topics(chain([first], stream), headers, place)
    return _gather_rows(chain([first], stream), records(), headers, place)


def _frame_records(frame: pd.DataFrame, headers: Headers) -> Records:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    headers(list(frame.columns))  # a doubled column would vanish from the dicts below
    for number, cells in enumerate(frame.itertuples(index=False, name=None), 1):
        yield number, dict(zip(frame.columns, cells, strict=True))


def _located(error: KLearnError, place: str, number: int) -> KLearnError:
    return KLearnError(f"{place} {number}: {str(error).rstrip('.')}.")


def _whole_topics(records: Records, headers: Headers, place: str) -> Iterator[Topic]:
    seen: set[str] = set()
    for number, record in records:
        try:
            fields = headers.rename(record)
            given = fields.get("topic", next((v for key, v in record.items() if _plain(key) == "id"), None))
            name = as_text(given, "id") or str(len(seen) + 1)
            if name in seen:
                raise KLearnError(f"the topic id {name!r} is used twice")
            seen.add(name)
            topic = Topic(
                name,
                [as_text(document, "documents") for document in as_list(fields.get("document"))],
                as_texts(fields.get("reference"), "references"),
                [_summary(entry, headers) for entry in as_list(fields.get("summary"))],
                as_texts(fields.get("background"), "background"),
                as_text(fields.get("group"), "group"),
            )
        except KLearnError as error:
            raise _located(error, place, number) from None
        yield topic


def _summary(entry: Any, headers: Headers) -> Summary:
    if not isinstance(entry, dict):
        return Summary(as_text(entry, "summaries"))
    fields = {_plain(key): value for key, value in entry.items()} | headers.rename(entry)
    if "text" not in fields and "summary" not in fields:
        raise KLearnError("a summary has no `text`")
    ratings = {} if is_missing(fields.get("ratings")) else fields["ratings"]
    if not isinstance(ratings, dict):
        raise KLearnError('`ratings` should map annotators to scores, as in {"a1": 3}')
    scores = {as_text(name, "ratings"): as_score(rating) for name, rating in ratings.items()}
    return Summary(
        as_text(fields.get("text", fields.get("summary")), "text"),
        as_text(fields.get("system"), "system"),
        as_score(fields.get("score")),
        {name: score for name, score in scores.items() if score is not None},
    )


@dataclass
class _Draft:
    """A topic whose rows are still arriving."""

    id: str
    first_row: int
    group: str = ""
    texts: dict[str, dict[str, str]] = field(
        default_factory=lambda: {"document": {}, "reference": {}, "background": {}}
    )
    summaries: dict[object, Summary] = field(default_factory=dict)

    def add(self, number: int, row: dict[str, Any]) -> None:
        before = sum(map(len, self.texts.values()))
        for name, distinct in self.texts.items():
            for text in as_texts(row.get(name), name):
                distinct.setdefault(identity(text), text)
        brought_text = sum(map(len, self.texts.values())) > before
        self.group = as_text(row.get("group"), "group") or self.group
        system, annotator = (as_text(row.get(name), name) for name in ("system", "annotator"))
        score = as_score(row.get("score"))
        if "summary" not in row:
            if score is not None:
                raise KLearnError("there is a score but no `summary` column; map it with --columns")
            return
        text = as_text(row["summary"], "summary")
        if brought_text and not text and not system and score is None:
            return
        if annotator:
            self._rate(Summary(text, system, line=number), annotator, score)
        elif (system, identity(text)) in self.summaries:
            raise KLearnError("`annotator` is blank, though other rows for this summary name one")
        else:
            self.summaries[number] = Summary(text, system, score, line=number)

    def _rate(self, summary: Summary, annotator: str, score: float | None) -> None:
        key = (summary.system, identity(summary.text))
        if key not in self.summaries and summary.system:
            rivals = [other for other in self.summaries.values() if other.system == summary.system]
            if any(annotator not in other.ratings for other in rivals):
                if not summary.text:
                    raise KLearnError(f"the summary by {summary.system!r} is blank; repeat it on each rating")
                warn(
                    f"Annotators rated differing texts by one system, kept apart: {self.id}/{summary.system}."
                )
        summary = self.summaries.setdefault(key, summary)
        if score is None:
            return
        if summary.ratings.get(annotator, score) != score:
            raise KLearnError(
                f"{annotator!r} has already given this summary another score; "
                "if two systems wrote the same text, tell them apart in a `system` column"
            )
        self.summaries[key] = replace(summary, score=None, ratings={**summary.ratings, annotator: score})

    def topic(self) -> Topic:
        documents, references, background = (list(distinct.values()) for distinct in self.texts.values())
        return Topic(self.id, documents, references, list(self.summaries.values()), background, self.group)


def _keyed_rows(records: Records, headers: Headers, place: str) -> Iterator[tuple[int, str | bytes, Any]]:
    """Each filled row with its topic or, in a table without that column, a hash of its document."""
    for number, record in records:
        try:
            row = headers.rename(record)
            if all(map(is_missing, row.values())):
                continue
            name = "topic" if "topic" in row else "document"
            key = "\0".join(map(identity, as_texts(row.get(name), name)))
            if not key:
                raise KLearnError(f"`{name}` is blank. Fill it in on every row, also under merged cells")
        except KLearnError as error:
            raise _located(error, place, number) from None
        yield number, key if name == "topic" else hashlib.sha1(key.encode()).digest(), row


def _gather_rows(first_pass: Records, second_pass: Records, headers: Headers, place: str) -> Iterator[Topic]:
    # A topic's rows may lie anywhere, so a first pass finds where each one ends.
    last_row = {key: number for number, key, _ in _keyed_rows(first_pass, headers, place)}
    drafts: OrderedDict[str | bytes, _Draft] = OrderedDict()
    started = 0
    for number, key, row in _keyed_rows(second_pass, headers, place):
        if key not in drafts:
            started += 1
            drafts[key] = _Draft(key if isinstance(key, str) else str(started), number)
        blamed = number
        try:
            drafts[key].add(number, row)
            while drafts and last_row[oldest := next(iter(drafts))] <= number:
                blamed = drafts[oldest].first_row
                yield drafts.pop(oldest).topic()
        except KLearnError as error:
            raise _located(error, place, blamed) from None

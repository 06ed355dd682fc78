"""Records to topics. A record is either a whole topic or a row of a table."""

import hashlib
import unicodedata
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.core.corpus import Topic
from klearn_utils.toolkit.files.formats import Records, Row
from klearn_utils.toolkit.files.headers import SIDES, Columns, Headers, header_key
from klearn_utils.toolkit.files.numbered_records import NumberedRecords
from klearn_utils.toolkit.files.score_columns import ScoreColumns
from klearn_utils.toolkit.files.topic_assembly import Notes, TopicBuilder
from klearn_utils.toolkit.files.values import as_cells, as_list, as_text, as_texts, identity, is_missing

_NAMES = ("system", "annotator", "criterion")
_OF_A_SUMMARY = (*_NAMES, "score", "ratings")
_LOOKALIKES = (
    "Names that differ only in case or a final stop, kept apart: {}. If they are one, spell it one way."
)


def read_topics(
    source: Path | pd.DataFrame,
    columns: Columns = None,
    encoding: str | None = None,
    choice: ScoreColumns | None = None,
) -> Iterator[Topic]:
    """Topics in order of first appearance, holding in memory only those that are not yet complete."""
    choice = choice or ScoreColumns()
    table = NumberedRecords(source, Headers(columns, choice.wanted), encoding)
    first, records = table.start()
    fields = table.headers.rename(first)
    if "summary" not in fields and len(lacking := [side for side in SIDES if side not in fields]) == 1:
        raise KLearnError(
            f"{table.name} has preferences, but no `{lacking[0]}` column. Map it with --columns."
        )
    notes: Notes = defaultdict(list)
    read = _whole_topics if _is_whole_topic(first, table.headers) else _gather_rows
    yield from read(table, records, choice, notes)
    for message, places in notes.items():
        distinct = dict.fromkeys(places)
        warn(message.format(f"{len(distinct):,} in {table.name} ({some(distinct, 5)})"))


def _is_whole_topic(record: dict[Any, Any], headers: Headers) -> bool:
    def holds_lists(field: str, plural: str) -> bool:
        cells = {header_key(key): value for key, value in record.items() if headers.field_of(key) == field}
        return plural in cells or any(map(pd.api.types.is_list_like, cells.values()))

    if isinstance(record, Row):
        return False
    fields = headers.rename(record)
    is_row = fields.keys() >= {"topic", "summary"} or fields.keys() >= set(SIDES)
    has_summaries = holds_lists("summary", "summaries") and not isinstance(fields["summary"], str)
    return has_summaries or (holds_lists("document", "documents") and not is_row)


def _whole_topics(
    table: NumberedRecords, records: Records, choice: ScoreColumns, notes: Notes
) -> Iterator[Topic]:
    seen: set[str] = set()
    for number, record in records:
        try:
            fields = table.headers.rename(record)
            given = fields.get(
                "topic", next((v for key, v in record.items() if header_key(key) == "id"), None)
            )
            name = as_text(given, "id") or str(len(seen) + 1)
            if name in seen:
                raise KLearnError(f"the topic id {name!r} is used twice")
            seen.add(name)
            draft = TopicBuilder(name, number, notes)
            for entry in _summary_records(record, fields.get("summary", []), table.headers):
                own = {header_key(key): value for key, value in entry.items()}
                own |= choice.fields(entry, table.headers)
                if "text" not in own and "summary" not in own:
                    raise KLearnError("a summary has no `text`")
                draft.add_summary(number, as_text(own.get("text", own.get("summary")), "text"), own)
            topic = Topic(
                name,
                [as_text(document, "documents") for document in as_list(fields.get("document"))],
                as_texts(fields.get("reference"), "references"),
                draft.summaries(),
                as_texts(fields.get("background"), "background"),
                as_text(fields.get("group"), "group"),
            )
        except KLearnError as error:
            raise table.located(error, number) from None
        yield topic
    choice.check(table.name)


def _summary_records(record: dict[Any, Any], given: Any, headers: Headers) -> list[dict[Any, Any]]:
    """Each summary of a whole topic as a record, with its item of every list that runs parallel to them."""
    summaries = [""] if is_missing(given) and "summaries" not in map(header_key, record) else as_list(given)
    entries = [dict(entry) if isinstance(entry, dict) else {"text": entry} for entry in summaries]
    bare = not all(isinstance(entry, dict) for entry in summaries)
    for key, value in record.items() if entries else ():
        singular = header_key(key).removesuffix("s")
        role = headers.field_of(key) or (singular if singular in _OF_A_SUMMARY else header_key(key))
        of_a_summary = role in _OF_A_SUMMARY
        is_list = isinstance(value, list | tuple | np.ndarray)
        if (headers.field_of(key) and not of_a_summary) or not (is_list or bare or role == "criterion"):
            continue
        values = as_list(value) * (len(entries) if role in _NAMES and not is_list else 1)
        if len(values) == len(entries):
            for entry, item in zip(entries, values, strict=True):
                entry.setdefault(role if of_a_summary and not headers.field_of(key) else key, item)
        elif values and (of_a_summary or role in headers.wanted):
            raise KLearnError(f"`{key}` should list one value for each of the {len(entries)} summaries")
    return entries


def _keyed_rows(
    table: NumberedRecords, records: Records, choice: ScoreColumns
) -> Iterator[tuple[int, str | bytes, Any]]:
    """Each filled row with its topic or, in a table without that column, a hash of its document."""
    for number, record in records:
        try:
            row = choice.fields(record, table.headers)
            if all(is_missing(value) for name, value in row.items() if name != "metrics"):
                continue
            name, read = ("topic", as_texts) if "topic" in row else ("document", as_cells)
            key = "\0".join(map(identity, read(row.get(name), name)))
            if not key:
                raise KLearnError(f"`{name}` is blank. Fill it in on every row")
        except KLearnError as error:
            raise table.located(error, number) from None
        yield number, key if name == "topic" else hashlib.sha1(key.encode()).digest(), row


def _lookalikes(names: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Pairs of names in one column that are probably one name, typed twice."""
    first: dict[tuple[str, str], str] = {}
    for column, typed in names:
        name = identity(as_text(typed, column))
        folded = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if (other := first.setdefault((column, folded), name)) != name:
            yield f"{other!r} and {name!r}"


def _gather_rows(
    table: NumberedRecords, records: Records, choice: ScoreColumns, notes: Notes
) -> Iterator[Topic]:
    # A topic's rows may lie anywhere, so a first pass finds where each one ends.
    last_row: dict[str | bytes, int] = {}
    names: dict[tuple[str, str], None] = {}
    blanks: dict[str, None] = {}  # JSON writers leave out the key of a gap, where a table has a blank cell
    for number, key, row in _keyed_rows(table, records, choice):
        last_row[key] = number
        if "summary" in row:
            blanks["summary"] = None
        names |= {(name, str(row[name])): None for name in ("topic", "system", "annotator") if name in row}
    choice.check(table.name)
    for pair in _lookalikes(names):
        notes[_LOOKALIKES].append(pair)
    drafts: OrderedDict[str | bytes, TopicBuilder] = OrderedDict()
    started = 0
    for number, key, row in _keyed_rows(table, iter(table), choice):
        if key not in drafts:
            started += 1
            drafts[key] = TopicBuilder(key if isinstance(key, str) else str(started), number, notes)
        blamed = number
        try:
            drafts[key].add_row(number, row if row.keys() & SIDES else blanks | row)
            while drafts and last_row[oldest := next(iter(drafts))] <= number:
                blamed = drafts[oldest].first_row
                yield from drafts.pop(oldest).topics()
        except KLearnError as error:
            raise table.located(error, blamed) from None

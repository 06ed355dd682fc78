"""Records to topics. A record is either a whole topic or a row of a table."""

import hashlib
import re
import unicodedata
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.core.corpus import SIDES, Topic
from klearn_utils.toolkit.files.formats import Records, Row
from klearn_utils.toolkit.files.headers import TEXTS, Columns, Headers, header_key
from klearn_utils.toolkit.files.nested import holds_objects
from klearn_utils.toolkit.files.numbered_records import NumberedRecords
from klearn_utils.toolkit.files.preferences import Winners, winners_of
from klearn_utils.toolkit.files.score_columns import ScoreColumns
from klearn_utils.toolkit.files.topic_assembly import Notes, TopicBuilder
from klearn_utils.toolkit.files.values import (
    as_cells,
    as_list,
    as_text,
    as_texts,
    identity,
    is_list,
    is_missing,
    is_number,
    is_sentences,
    joined,
)

_NAMES = ("system", "annotator", "criterion")
_OF_A_SUMMARY = (*_NAMES, "score", "ratings")
_PROSE = (*TEXTS, "summary", *SIDES, "summary_a", "summary_b")
_PRINTED_LIST = re.compile(r"""\[\s*(['"].*['"],?\s*)?\]""", re.DOTALL)

_LOOKALIKES = (
    "Names that differ only in case or a final stop, kept apart: {}. If they are one, spell it one way."
)
_LISTS_AS_TEXT = (
    "Columns with a cell that looks like a list, read as one text with its brackets and quotes: {}. "
    "To keep lists, save the table as JSON Lines or Parquet."
)
_MAYBE_SENTENCES = (
    "Topics whose `summary` is a list, each item read as a summary: {}. "
    "Join them if they are the sentences of one, and otherwise name the list `summaries`."
)


def read_topics(
    source: Path | pd.DataFrame,
    columns: Columns = None,
    encoding: str | None = None,
    scores: ScoreColumns | None = None,
) -> Iterator[Topic]:
    """Topics in order of first appearance, holding in memory only those that are not yet complete."""
    scores = scores or ScoreColumns()
    table = NumberedRecords(source, Headers(columns, scores.wanted), encoding)
    first, records = table.start()
    winners = winners_of(table, first, scores)
    notes: Notes = defaultdict(list)
    records = _noting_printed_lists(records, table.headers, notes)
    if winners is None and _is_whole_topic(first, table.headers):
        yield from _whole_topics(table, records, scores, notes)
    else:
        yield from _gather_rows(table, records, scores, winners, notes)
    for message, places in notes.items():
        distinct = dict.fromkeys(places)
        warn(message.format(f"{len(distinct):,} in {table.name} ({some(distinct, 5)})"))


def _noting_printed_lists(records: Records, headers: Headers, notes: Notes) -> Records:
    """Notes a cell such as `['Ferry sank.', 'Divers came.']`, which is how pandas saves a list in a CSV."""
    for number, record in records:
        for key, cell in record.items() if isinstance(record, dict) else ():
            if isinstance(cell, str) and _PRINTED_LIST.fullmatch(cell) and headers.field_of(key) in _PROSE:
                notes[_LISTS_AS_TEXT].append(f"`{key}`")
        yield number, record


def _is_whole_topic(record: dict[Any, Any], headers: Headers) -> bool:
    def holds_lists(field: str, plural: str) -> bool:
        cells = {header_key(key): value for key, value in record.items() if headers.field_of(key) == field}
        return plural in cells or any(map(pd.api.types.is_list_like, cells.values()))

    if isinstance(record, Row):
        return False
    fields = headers.rename(record)
    if holds_lists("summary", "summaries") and not _is_one_summary(record, headers):
        return True
    is_row = fields.keys() >= {"topic", "summary"} or fields.keys() >= set(SIDES)
    return holds_lists("document", "documents") and not is_row


def _is_plural(record: dict[Any, Any], headers: Headers) -> bool:
    return any(header_key(key) == "summaries" and headers.field_of(key) == "summary" for key in record)


def _is_one_summary(record: dict[Any, Any], headers: Headers) -> bool:
    """Whether a record's `summary` is a text, or the sentences of what one system wrote or one score rates."""
    fields = headers.rename(record)
    summary = fields.get("summary")
    if not is_sentences(summary) or _is_plural(record, headers):
        return isinstance(summary, str)
    about_it = [fields[name] for name in ("system", "score") if name in fields]
    if not about_it or any(map(is_list, about_it)):
        return False
    parallel = (value for value in record.values() if is_list(value) and len(value) == len(fields["summary"]))
    return not any(is_number(item) for value in parallel for item in value)


def _may_be_sentences(record: dict[Any, Any], headers: Headers) -> bool:
    """Whether `summary` lists texts, and no list of systems or scores shows that each is a summary."""
    if not is_sentences(headers.rename(record).get("summary")) or _is_plural(record, headers):
        return False
    lists = (headers.field_of(key) or header_key(key) for key, value in record.items() if is_list(value))
    return not set(lists) & {"system", "systems", "score", "scores", *headers.wanted}


def _whole_topics(
    table: NumberedRecords, records: Records, scores: ScoreColumns, notes: Notes
) -> Iterator[Topic]:
    seen: set[str] = set()
    for number, record in records:
        try:
            fields = table.headers.rename(record)
            own_id = next((value for key, value in record.items() if header_key(key) == "id"), None)
            name = as_text(fields.get("topic", own_id), "id") or str(len(seen) + 1)
            if name in seen:
                raise KLearnError(f"the topic id {name!r} is used twice")
            seen.add(name)
            builder = TopicBuilder(name, number, notes)
            entries = _summary_records(record, table.headers)
            if len(entries) > 1 and _may_be_sentences(record, table.headers):
                notes[_MAYBE_SENTENCES].append(name)
            for entry in entries:
                own = {header_key(key): value for key, value in entry.items()}
                own |= scores.fields(entry, table.headers)
                if "text" not in own and "summary" not in own:
                    raise KLearnError(f"a summary has no `text`; its keys are {some(entry)}")
                builder.add_summary(number, as_text(joined(own.get("text", own.get("summary"))), "text"), own)
            topic = Topic(
                name,
                [as_text(document, "documents") for document in as_list(fields.get("document"))],
                as_texts(fields.get("reference"), "references"),
                builder.summaries(),
                as_texts(fields.get("background"), "background"),
                as_text(fields.get("group"), "group"),
            )
        except KLearnError as error:
            raise table.located(error, number) from None
        yield topic
    scores.check(table.name, table.headers)


def _summary_records(record: dict[Any, Any], headers: Headers) -> list[dict[Any, Any]]:
    """Each summary of a whole topic as a record, with its item of every list that runs parallel to them."""
    given = headers.rename(record).get("summary", [])
    is_single = _is_one_summary(record, headers) or (is_missing(given) and not _is_plural(record, headers))
    summaries = [given] if is_single else as_list(given)
    entries = [dict(entry) if isinstance(entry, dict) else {"text": entry} for entry in summaries]
    are_objects = all(isinstance(entry, dict) for entry in summaries)
    for key, value in record.items() if entries else ():
        field, singular = headers.field_of(key), header_key(key).removesuffix("s")
        role = field or (singular if singular in _OF_A_SUMMARY else header_key(key))
        if field and field not in _OF_A_SUMMARY:
            continue  # it describes the topic
        if are_objects and not is_list(value) and role != "criterion":
            continue  # objects bring their own
        if is_single and holds_objects(value):
            entries[0].setdefault(key, value)  # its ratings
            continue
        values = as_list(value)
        if role in _NAMES and not is_list(value):
            values *= len(entries)  # one name stands for all
        if len(values) == len(entries):
            name = role if role in _OF_A_SUMMARY and not field else key
            for entry, item in zip(entries, values, strict=True):
                entry.setdefault(key if holds_objects(item) else name, item)
        elif values and (role in _OF_A_SUMMARY or role in headers.wanted):
            raise KLearnError(f"`{key}` should list one value for each of the {len(entries)} summaries")
    return entries


def _keyed_rows(
    table: NumberedRecords, records: Records, scores: ScoreColumns, winners: Winners | None
) -> Iterator[tuple[int, str | bytes, Any]]:
    """Each filled row with its topic or, in a table without that column, a hash of its document."""
    for number, record in records:
        try:
            row = scores.fields(record, table.headers)
            if all(is_missing(value) for name, value in row.items() if name != "metrics"):
                continue
            if winners:
                row = winners.preference(row, record)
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
    table: NumberedRecords, records: Records, scores: ScoreColumns, winners: Winners | None, notes: Notes
) -> Iterator[Topic]:
    # A topic's rows may lie anywhere, so a first pass finds where each one ends.
    last_row: dict[str | bytes, int] = {}
    names: dict[tuple[str, str], None] = {}
    blanks: dict[str, None] = {}  # JSON writers leave out the key of a gap, where a table has a blank cell
    for number, key, row in _keyed_rows(table, records, scores, winners):
        last_row[key] = number
        if "summary" in row:
            blanks["summary"] = None
        names |= {(name, str(row[name])): None for name in ("topic", "system", "annotator") if name in row}
        names |= {("system", system): None for system in row.get("systems", ())}
    scores.check(table.name, table.headers)
    if winners:
        winners.check(table.name)
    for pair in _lookalikes(names):
        notes[_LOOKALIKES].append(pair)

    unfinished: OrderedDict[str | bytes, TopicBuilder] = OrderedDict()
    started = 0
    for number, key, row in _keyed_rows(table, iter(table), scores, winners):
        if key not in unfinished:
            started += 1
            unfinished[key] = TopicBuilder(key if isinstance(key, str) else str(started), number, notes)
        blamed = number
        try:
            unfinished[key].add_row(number, row if row.keys() & SIDES else blanks | row)
            while unfinished and last_row[oldest := next(iter(unfinished))] <= number:
                blamed = unfinished[oldest].first_row
                yield from unfinished.pop(oldest).topics()
        except KLearnError as error:
            raise table.located(error, blamed) from None

"""File formats. Each yields (line number, record); records.py says what a record means."""

import csv
import gzip
import json
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import chardet

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils._support.tables import unguarded
from klearn_utils.toolkit.files.values import MAX_RECORD, DecimalComma, is_missing

MAX_WHOLE_FILE = 2**29  # of a .json or an unpacked .xlsx, which cannot be streamed
MAX_DEPTH = 64
HEADER_WITHIN = 50  # rows
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251"]
DETECTION_BYTES = 2**23
_QUOTED = re.compile(r' *"(?:[^"]++|"")*+(?P<closed>")?(?P<after>.*)', re.DOTALL)

Records = Iterator[tuple[int, Any]]
# Names the columns of a header row (None for one to skip), or is empty if the row is no header.
HeaderReader = Callable[[Sequence[Any]], list[str | None]]


class Row(dict[str, Any]):
    """A record that came from under a header row, and so holds no lists."""


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        if not encoding:
            with opener(path, "rb") as start:
                encoding = chardet.detect(
                    start.read(DETECTION_BYTES),
                    max_bytes=DETECTION_BYTES,
                    include_encodings=ENCODINGS,
                    no_match_encoding="utf-8",
                )["encoding"]
            encoding = "utf-8" if encoding in (None, "ascii") else encoding  # ASCII so far is UTF-8 too
            if not str(encoding).lower().startswith("utf"):
                warn(f"{path} is not Unicode, and was read as {encoding}. If that is wrong, pass --encoding.")
        with opener(path, "rt", encoding=encoding) as file:
            yield file
    except UnicodeError as error:
        raise KLearnError(f"{path} is not {encoding} text throughout. Pass --encoding.") from error
    except (OSError, EOFError, zlib.error, LookupError) as error:
        reason = "it is a folder; name the files in it" if path.is_dir() else getattr(error, "strerror", None)
        raise KLearnError(f"Cannot read {path}: {reason or error}.") from error


def read_text(path: str | Path, encoding: str | None = None) -> str:
    with open_text(Path(path).expanduser(), encoding) as file:
        text = file.read(MAX_RECORD + 1)
    if len(text) > MAX_RECORD:
        raise KLearnError(f"{path} is past the limit of {MAX_RECORD:,} characters.")
    return text


def read_records(
    path: Path, read_header: HeaderReader, encoding: str | None, required: str = "document"
) -> Records:
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind in (".jsonl", ".ndjson"):
        return _json_lines(path, encoding)
    if kind == ".json":
        return _json(path, encoding)
    if kind in (".csv", ".tsv", ".txt"):
        return _delimited(path, read_header, encoding, required)
    if kind == ".parquet":
        return _parquet(path, read_header)
    if kind == ".xlsx":
        return _workbook(path, read_header, required)
    raise KLearnError(
        f"{path}: a table or a corpus ends in .jsonl, .json, .csv or .tsv (or .gz), .parquet or .xlsx."
    )


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD + 1), ""), 1):
        if len(line) > MAX_RECORD:
            raise KLearnError(f"{path}, line {number}: past the limit of {MAX_RECORD:,} characters.")
        yield line


def _parse_json(text: str, path: Path, first_line: int) -> Any:
    too_deep = KLearnError(f"{path}, line {first_line}: nested past the limit of {MAX_DEPTH} levels.")
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise KLearnError(
            f"{path}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}, column {error.colno}). "
            "A .jsonl file has one object on each line; a .json file is one list of them."
        ) from error
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise KLearnError(f"{path}, line {first_line}: a number has too many digits.") from error
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [item for item in level if isinstance(item, dict | list)]
        if not nested:
            return value
        level = [inner for item in nested for inner in (item.values() if isinstance(item, dict) else item)]
    raise too_deep


def _json_lines(path: Path, encoding: str | None) -> Records:
    with open_text(path, encoding) as file:
        for number, line in enumerate(_lines(file, path), 1):
            if line.strip():
                yield number, _parse_json(line.strip(), path, number)


def _json(path: Path, encoding: str | None) -> Records:
    with open_text(path, encoding) as file:
        text = file.read(MAX_WHOLE_FILE + 1)
    if len(text) > MAX_WHOLE_FILE:
        raise KLearnError(f"{path} is past the limit of {MAX_WHOLE_FILE:,} characters. Use JSON Lines.")
    value = _parse_json(text, path, 1)
    records = value.get("topics", [value]) if isinstance(value, dict) else value
    yield from enumerate(records if isinstance(records, list) else [records], 1)


def _delimited(path: Path, read_header: HeaderReader, encoding: str | None, required: str) -> Records:
    csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
    with open_text(path, encoding) as file:
        above, delimiter = _find_header(_lines(file, path), read_header, path, required)

        def from_header() -> Iterator[str]:
            file.seek(0)
            return islice(_lines(file, path), above, None)

        quoting: Any = (
            csv.QUOTE_NONE if delimiter == "\t" and _quotes_are_text(from_header()) else csv.QUOTE_MINIMAL
        )
        reader = csv.reader(
            from_header(), delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True
        )
        number = above

        def rows() -> Records:
            nonlocal number
            header: list[str] = []
            for number, cells in enumerate(reader, above + 1):
                header = header or cells
                if len(cells) > len(header):
                    _refuse_overflow(header, cells, f"{path}, row {number}")
                yield number, list(map(DecimalComma, cells)) if delimiter == ";" else cells

        try:
            yield from _under_header(rows(), read_header)
        except csv.Error as error:
            cause = (
                f"a cell is past the limit of {MAX_RECORD:,} characters"
                if "field limit" in str(error)
                else f"{error}. A cell that starts with a quote must end with one, and double any inside it"
            )
            raise KLearnError(f"{path}, row {number + 1}: {cause}.".replace("\t", "\\t")) from error


def _find_header(
    lines: Iterator[str], read_header: HeaderReader, path: Path, required: str
) -> tuple[int, str]:
    """How many lines lie above the header, and the separator that splits it."""
    marks = "\t,;|" if ".tsv" in path.name.lower() else ",;\t|"  # the first is that of a table of one column
    above: list[str] = []
    for line in islice(lines, HEADER_WITHIN):
        fields = {mark: read_header(next(csv.reader([line], delimiter=mark), [])) for mark in marks}
        delimiter = max(fields, key=lambda mark: sum(map(bool, fields[mark])))
        if fields[delimiter]:
            return len(above), delimiter
        above.append(line.strip())
    raise no_header(path, filter(None, above[:2]), required, len(above))


def _quotes_are_text(lines: Iterator[str]) -> bool:
    """Whether a TSV is of the kind that never quotes its cells, so that `"sank" is all it says` is one as typed.

    In the other kind, a quote stays open only round a tab or a line break, which makes the lines uneven.
    """
    widths, stray, left_open = set(), False, False
    for line in filter(str.strip, lines):
        cells = line.rstrip("\r\n").split("\t")
        widths.add(len(cells))
        for quoted in filter(None, map(_QUOTED.match, cells)):
            stray |= bool(quoted["after"])
            left_open |= not quoted["closed"]
    return (len(widths) == 1 and widths != {1}) if left_open else stray


def _refuse_overflow(header: list[str], cells: list[str], place: str) -> None:
    """A row that is longer than the header may only end in blanks."""
    named = max(number for number, name in enumerate(header, 1) if not is_missing(name))
    if not all(map(is_missing, cells[named:])):
        raise KLearnError(
            f"{place}: more cells than the header's {named}. Quote any text or number that holds the separator, "
            "and give every column a header, row numbers too."
        )


def _under_header(rows: Records, read_header: HeaderReader) -> Records:
    header = next(cells for _, cells in rows if read_header(cells))
    fields = read_header(header)
    for number, cells in rows:
        if cells != header:  # files joined end to end repeat it
            padded = chain(map(unguarded, cells), [None] * len(fields))
            yield number, Row((name, cell) for name, cell in zip(fields, padded, strict=False) if name)


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    """One message for whatever a format's library raises, which on a strange file may be any error at all."""
    try:
        yield
    except KLearnError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise KLearnError(f"Cannot read {path} as {kind}: {reason}. Save it again, or as CSV.") from error


def _workbook(path: Path, read_header: HeaderReader, required: str) -> Records:
    import openpyxl

    from klearn_utils.toolkit.files.workbook import awaits_calculation, sheet_rows

    with _reading(path, "an Excel workbook"):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WHOLE_FILE:
                raise KLearnError(f"{path} unpacks past the limit of {MAX_WHOLE_FILE:,} bytes. Use CSV.")
            uncalculated = awaits_calculation(archive)
        with warnings.catch_warnings(action="ignore"):  # of styles and the like, which are not read
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(book):
            tops = {}
            for sheet in book:
                sheet.reset_dimensions()  # some programs record a wrong size
                tops[sheet.title] = list(islice(sheet.values, HEADER_WITHIN))
            tables = [name for name, rows in tops.items() if any(map(read_header, rows))]
            if not tables:
                found = (cell for rows in tops.values() for cell in chain(*rows[:1]) if cell)
                raise no_header(path, found, required, max(map(len, tops.values()), default=0))
            if len(tables) > 1:
                raise KLearnError(f"{path} has a corpus on several sheets ({some(tables)}). Keep one.")
            sheet = book[tables[0]]
            with sheet._get_source() as xml:
                yield from _under_header(
                    enumerate(sheet_rows(sheet.values, xml, uncalculated), 1), read_header
                )


def _parquet(path: Path, read_header: HeaderReader) -> Records:
    import pyarrow.parquet

    with _reading(path, "Parquet"), pyarrow.parquet.ParquetFile(path) as file:
        schema = file.schema_arrow
        indexes = _range_indexes(schema.pandas_metadata or {}, file.metadata.num_rows)
        read_header([*(indexes.keys() - schema.names), *schema.names])  # a doubled column would vanish below
        batches = (batch.to_pylist(maps_as_pydicts="strict") for batch in file.iter_batches(1024))
        for position, record in enumerate(chain.from_iterable(batches)):
            yield position + 1, {name: values[position] for name, values in indexes.items()} | record


def _range_indexes(metadata: dict[str, Any], rows: int) -> dict[str, range]:
    """A named index of evenly spaced numbers, which pandas stores as a note and not as a column."""
    ranges = {
        index["name"]: range(index["start"], index["stop"], index["step"])
        for index in metadata.get("index_columns", ())
        if isinstance(index, dict) and index["name"]
    }
    return {name: values for name, values in ranges.items() if len(values) == rows}


def no_header(
    origin: object, found: Iterable[object], required: str = "document", searched: int = 0
) -> KLearnError:
    message = f"{origin} has no `{required}` column"
    if searched >= HEADER_WITHIN:
        message += f" in its first {HEADER_WITHIN} rows, which is the limit for a header"
    message += f". It begins: {some(str(name)[:120] for name in found) or '(nothing)'}."
    if required == "document":
        message += " Map your names with --columns, as in document=article,reference=highlights."
    return KLearnError(message)

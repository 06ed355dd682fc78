"""File formats. Each yields (line number, record); records.py says what a record means."""

import csv
import gzip
import json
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
            if encoding and not encoding.lower().startswith(("utf", "ascii")):
                warn(f"{path} is not Unicode, and was read as {encoding}. If that is wrong, pass --encoding.")
        with opener(path, "rt", encoding=encoding or "utf-8") as file:
            yield file
    except UnicodeError as error:
        raise KLearnError(f"{path} is not {encoding or 'UTF-8'} text throughout. Pass --encoding.") from error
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
        return _parquet(path)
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
        lines = _lines(file, path)
        above = []
        for line in islice(lines, HEADER_WITHIN):
            fields = {mark: read_header(next(csv.reader([line], delimiter=mark), [])) for mark in ",;\t|"}
            delimiter = max(fields, key=lambda mark: sum(map(bool, fields[mark])))
            if fields[delimiter]:
                break
            above.append(line.strip())
        else:
            raise no_header(path, filter(None, above[:2]), required, len(above))
        reader = csv.reader(chain([line], lines), delimiter=delimiter, strict=True, skipinitialspace=True)
        number = len(above)

        def rows() -> Records:
            nonlocal number
            for number, cells in enumerate(reader, len(above) + 1):
                yield number, list(map(DecimalComma, cells)) if delimiter == ";" else cells

        try:
            yield from _under_header(rows(), read_header, path)
        except csv.Error as error:
            cause = (
                f"a cell is past the limit of {MAX_RECORD:,} characters"
                if "field limit" in str(error)
                else f"{error}. A cell that starts with a quote must end with one, and double any inside it"
            )
            raise KLearnError(f"{path}, row {number + 1}: {cause}.") from error


def _workbook(path: Path, read_header: HeaderReader, required: str) -> Records:
    import openpyxl

    from klearn_utils.toolkit.files.workbook import sheet_rows

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WHOLE_FILE:
                raise KLearnError(f"{path} unpacks past the limit of {MAX_WHOLE_FILE:,} bytes. Use CSV.")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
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
                yield from _under_header(enumerate(sheet_rows(sheet.values, xml), 1), read_header, path)
    except (OSError, KeyError, SyntaxError, zipfile.BadZipFile, zlib.error) as error:
        raise KLearnError(f"Cannot read {path} as an Excel workbook: {error}.") from error


def _under_header(rows: Records, read_header: HeaderReader, path: Path) -> Records:
    header = next(cells for _, cells in rows if read_header(cells))
    fields = read_header(header)
    width = max(place for place, name in enumerate(header, 1) if not is_missing(name))
    for number, cells in rows:
        if not all(map(is_missing, cells[width:])):
            raise KLearnError(
                f"{path}, row {number}: more cells than the header's {width}. "
                "Quote any text or number that holds the separator."
            )
        if cells != header:  # files joined end to end repeat it
            padded = chain(map(unguarded, cells), [None] * len(fields))
            yield number, Row((name, cell) for name, cell in zip(fields, padded, strict=False) if name)


def _parquet(path: Path) -> Records:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            batches = (batch.to_pylist(maps_as_pydicts="strict") for batch in file.iter_batches(1024))
            yield from enumerate(chain.from_iterable(batches), 1)
    except (OSError, pyarrow.ArrowException) as error:
        raise KLearnError(f"Cannot read {path} as Parquet: {error}") from error


def no_header(
    origin: object, found: Iterable[object], required: str = "document", searched: int = 0
) -> KLearnError:
    where = f" in its first {HEADER_WITHIN} rows, which is the limit for a header" * (
        searched >= HEADER_WITHIN
    )
    advice = " Map your names with --columns, as in document=article,reference=highlights." * (
        required == "document"
    )
    begins = some(str(name)[:120] for name in found) or "(nothing)"
    return KLearnError(f"{origin} has no `{required}` column{where}. It begins: {begins}.{advice}")

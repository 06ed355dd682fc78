"""The rows of an Excel sheet, as they look to someone who has it open."""

from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from klearn_utils.toolkit.files.values import Uncomputed


def awaits_calculation(archive: ZipFile) -> bool:
    """Whether the program that wrote a workbook left its formulas for Excel to compute."""
    # openpyxl says yes wherever the file is silent, so this too is taken from the XML.
    books = [fromstring(archive.read(name)) for name in archive.namelist() if name.endswith("/workbook.xml")]
    return any(
        settings.get("fullCalcOnLoad") in ("1", "true") or settings.get("calcOnSave") in ("0", "false")
        for book in books
        for settings in book.iterfind("{*}calcPr")
    )


def _stored_value(formula: Element) -> str | None:
    value = formula.findtext("{*}v")
    return value if value or formula.get("t") == "str" else None


def sheet_rows(values: Iterator[tuple[Any, ...]], xml: IO[bytes], uncalculated: bool) -> Iterator[list[Any]]:
    """A cell that is merged down several rows is in each, and a formula with no stored value is marked.

    In an `uncalculated` workbook, a column whose formulas all hold 0 has no stored values: XlsxWriter puts that in.
    """
    # openpyxl reports neither while it streams, so they are taken from the sheet's XML.
    merged: dict[int, dict[int, int]] = defaultdict(dict)  # first row, column: last row
    formulas: dict[int, dict[int, Any]] = defaultdict(dict)  # row, column: its mark
    zeros: list[str] = []
    computed_columns: set[int] = set()
    for _, element in iterparse(xml):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            column, first, _, last = range_boundaries(element.attrib["ref"])
            merged[first][column] = last
        elif tag == "row":
            for cell in element.iterfind("{*}c[{*}f]"):
                value, address = _stored_value(cell), cell.attrib["r"]
                row, column = coordinate_to_tuple(address)
                if value is None:
                    formulas[row][column] = Uncomputed(address)
                elif value != "0":
                    computed_columns.add(column)
                elif uncalculated:
                    zeros.append(address)
            element.clear()
    for address in zeros:
        row, column = coordinate_to_tuple(address)
        if column not in computed_columns:
            formulas[row][column] = Uncomputed(address)

    carried: dict[int, tuple[int, Any]] = {}
    for number, stored in enumerate(values, 1):
        cells = dict(enumerate(stored, 1)) | formulas.get(number, {})
        cells |= {column: value for column, (last, value) in carried.items() if number <= last}
        carried |= {column: (last, cells.get(column)) for column, last in merged.get(number, {}).items()}
        yield [cells.get(column) for column in range(1, max(cells, default=0) + 1)]

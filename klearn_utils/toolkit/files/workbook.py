"""The rows of an Excel sheet, as they look to someone who has it open."""

from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import iterparse

from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from klearn_utils.toolkit.files.values import Uncomputed


def sheet_rows(values: Iterator[tuple[Any, ...]], xml: IO[bytes]) -> Iterator[list[Any]]:
    """A cell that is merged down several rows is in each, and a formula with no stored value is marked."""
    # openpyxl reports neither while it streams, so they are taken from the sheet's XML.
    merged: dict[int, dict[int, int]] = {}  # first row, column: last row
    formulas: dict[int, dict[int, Any]] = {}
    for _, element in iterparse(xml):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            column, first, _, last = range_boundaries(element.attrib["ref"])
            merged.setdefault(first, {})[column] = last
        elif tag == "row":
            for cell in element.iterfind("{*}c[{*}f]"):
                if not cell.findtext("{*}v") and (cell.get("t") != "str" or cell.find("{*}v") is None):
                    row, column = coordinate_to_tuple(cell.attrib["r"])
                    formulas.setdefault(row, {})[column] = Uncomputed(cell.attrib["r"])
            element.clear()

    carried: dict[int, tuple[int, Any]] = {}
    for number, stored in enumerate(values, 1):
        cells = dict(enumerate(stored, 1)) | formulas.get(number, {})
        cells |= {column: value for column, (last, value) in carried.items() if number <= last}
        carried |= {column: (last, cells.get(column)) for column, last in merged.get(number, {}).items()}
        yield [cells.get(column) for column in range(1, max(cells, default=0) + 1)]

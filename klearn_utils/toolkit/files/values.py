"""One cell or JSON value, read as a text, a name or a number."""

import math
import numbers
import re
import unicodedata
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError
from klearn_utils.core.corpus import is_missing

MAX_RECORD = 2**25  # characters in a line or a cell

_EXCEL_ERRORS = {
    *("#N/A", "#DIV/0!", "#NAME?", "#REF!", "#VALUE!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#FIELD!"),
    *("#BLOCKED!", "#BUSY!", "#CONNECT!", "#EXTERNAL!", "#PYTHON!", "#UNKNOWN!", "#GETTING_DATA", "#ERROR!"),
}
_NO_TEXT = {
    "NA",
    "N/A",
    "n/a",
    "<NA>",
    "NaN",
    "nan",
    "NULL",
    *_EXCEL_ERRORS,
}  # how R, pandas and SQL write a gap
_NO_SCORE = {*map(str.lower, _NO_TEXT), "none", "-", "–", "—"}
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(%?)")
_INFINITE = re.compile(r"[+-]?inf(inity)?")


class DecimalComma(str):
    """A cell of a semicolon-separated file, where a comma in a number can only be its decimal mark."""


class Uncomputed(str):
    """The address of a cell whose formula has no stored value. It is an error only if it is read."""

    def error(self) -> KLearnError:
        return KLearnError(
            f"cell {self} is a formula with no stored value; open the workbook, recalculate it and save it again"
        )


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def is_sentences(value: Any) -> bool:
    return is_list(value) and all(isinstance(item, str) for item in value)


def as_list(value: Any) -> list[Any]:
    if is_list(value):
        return list(value)
    return [] if is_missing(value) else [value]


def as_text(value: Any, field: str) -> str:
    """Text as typed: `007` and `NA` stay what they are, and a spreadsheet's 7.0 is `7`."""
    if is_missing(value):
        return ""
    if isinstance(value, Uncomputed):
        raise value.error()
    if not pd.api.types.is_scalar(value) and not hasattr(value, "isoformat"):
        raise KLearnError(f"`{field}` should be text, not a {type(value).__name__}")
    if isinstance(value, bytes):
        raise KLearnError(f"`{field}` holds bytes; decode them to text")
    text = str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
    if len(text) > MAX_RECORD:
        raise KLearnError(f"`{field}` is past the limit of {MAX_RECORD:,} characters")
    if not text.isascii():
        # JSON can spell half of a surrogate pair, which no output could then encode.
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode()).replace("\xa0", " ")
    return text.strip()


def identity(text: str) -> str:
    """What two copies of a text share, however each was spaced or wrapped."""
    return " ".join(text.split())


def as_texts(value: Any, field: str) -> list[str]:
    return [text for item in as_list(value) if (text := as_text(item, field))]


def as_cell(value: Any, field: str) -> str:
    """A table's cell of prose, where `NA` is a gap."""
    text = as_text(value, field)
    return "" if text in _NO_TEXT else text


def joined(summary: Any) -> Any:
    """One summary that may be given as a list of its sentences."""
    return " ".join(summary) if is_sentences(summary) else summary


def as_cells(value: Any, field: str) -> list[str]:
    return [text for text in as_texts(value, field) if text not in _NO_TEXT]


def _typed(value: Any) -> str:
    return str(value).strip().lower().replace("−", "-").replace("．", ".")


def is_unscored(value: Any) -> bool:
    return is_missing(value) or (isinstance(value, str) and _typed(value) in _NO_SCORE)


def is_number(value: Any) -> bool:
    """A formula may be one, so that reading it says what is wrong."""
    return bool(
        isinstance(value, Uncomputed)
        or _NUMBER.fullmatch(_typed(value))
        or _INFINITE.fullmatch(_typed(value))
    )


def as_metric(value: Any, name: str) -> float | None:
    """Programs write an infinity for a text that they cannot score, so it is a gap."""
    return None if _INFINITE.fullmatch(_typed(value)) else as_score(value, f"`{name}` value")


def as_score(value: Any, field: str = "score") -> float | None:
    if is_unscored(value):
        return None
    if isinstance(value, Uncomputed):
        raise value.error()
    typed = _typed(value)
    match = _NUMBER.fullmatch(typed) if isinstance(value, str | numbers.Real | Decimal) else None
    if not match or not math.isfinite(number := float(match[1].replace(",", "."))):
        raise KLearnError(f"the {field} {str(value)[:40]!r} is not a number")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", match[1]) and not isinstance(value, DecimalComma):
        raise KLearnError(
            f"the {field} {typed!r} could be {number:g} or {number * 1000:g}; "
            "write it with a decimal point, or with no thousands separator"
        )
    return number / 100 if match[2] else number

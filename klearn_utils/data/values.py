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
from klearn_utils.data.files import MAX_RECORD, DecimalComma

_NO_SCORE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"}
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(%?)")


def is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (pd.api.types.is_scalar(value) and bool(pd.isna(value)))


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | np.ndarray):
        return list(value)
    return [] if is_missing(value) else [value]


def as_text(value: Any, field: str) -> str:
    """Text as typed: `007` and `NA` stay what they are, and a spreadsheet's 7.0 is `7`."""
    if is_missing(value):
        return ""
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


def as_score(value: Any) -> float | None:
    if is_missing(value):
        return None
    typed = str(value).strip().lower().replace("−", "-")
    if typed in _NO_SCORE:
        return None
    match = _NUMBER.fullmatch(typed) if isinstance(value, str | numbers.Real | Decimal) else None
    if not match or not math.isfinite(number := float(match[1].replace(",", "."))):
        raise KLearnError(f"the score {str(value)[:40]!r} is not a number")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", match[1]) and not isinstance(value, DecimalComma):
        raise KLearnError(
            f"the score {typed!r} could be {number:g} or {number * 1000:g}; "
            "write it with a decimal point, or with no thousands separator"
        )
    return number / 100 if match[2] else number

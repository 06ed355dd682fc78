"""Lists and objects within a row, such as SummEval's `annotations: [{"relevance": 4}, ...]`."""

import ast
import json
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from klearn_utils.toolkit.files.headers import Headers, header_key
from klearn_utils.toolkit.files.values import is_list

Place = tuple[str, Any]  # the column that a value lies within, or "" for none, and its own name

_LONGEST_PARSED = 100_000  # characters; a longer cell is prose, not ratings
_MERGED = ("score", "scores", "metrics")  # the keys of such an object count as columns of the row


def dotted(place: Place) -> str:
    """The name by which a user chooses a value: `relevance`, or `annotations.relevance`."""
    outer, name = place
    return f"{outer}.{name}" if outer else str(name)


def parsed(cell: Any) -> Any:
    """The list or object that a CSV or a workbook holds as text, as JSON or pandas writes it."""
    if not isinstance(cell, str) or not cell.startswith(("[", "{")) or len(cell) > _LONGEST_PARSED:
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, RecursionError, SyntaxError, TypeError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about prose that is not good Python
        return ast.literal_eval(cell)
    return cell


def holds_objects(value: Any) -> bool:
    return is_list(value) and any(isinstance(item, dict) for item in value)


def cells_of(record: dict[Any, Any], headers: Headers) -> Iterator[tuple[Place, Any]]:
    """Each value of a record. A list of objects gives a list for each of their keys."""
    for key, cell in record.items():
        value = parsed(cell) if headers.field_of(key) in (None, "score", "annotator") else cell
        if holds_objects(value):
            items = [item if isinstance(item, dict) else {} for item in value]
            for name in dict.fromkeys(name for item in items for name in item):
                yield (str(key), name), [item.get(name) for item in items]
        elif isinstance(value, dict):
            outer = "" if header_key(key) in _MERGED else str(key)
            for name, inner in value.items():
                yield (outer, name), inner
        else:
            yield ("", key), value

"""Which of a file's columns is which of our fields."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from klearn_utils._support.errors import KLearnError, some
from klearn_utils.core.corpus import SIDES
from klearn_utils.toolkit.files.values import as_list, is_missing

Columns: TypeAlias = Mapping[str, str] | Sequence[str] | str | None

TEXTS = ("document", "reference", "background")  # a topic may have several of each, in several columns
PAIR = ("summary_a", "summary_b", "winner")
FIELDS = (
    *("topic", *TEXTS, "summary", "system", "score", "annotator", "criterion", "group"),
    *(*SIDES, *PAIR, "system_a", "system_b"),
)
_PLURALS = {"documents": "document", "references": "reference", "summaries": "summary"}
_USUAL = {field.replace("_", " "): field for field in FIELDS} | _PLURALS


@lru_cache(maxsize=1024)
def header_key(header: Any) -> str:
    """What the spellings of one header share."""
    return re.sub(r"[\s_\ufeff\u200b-]+", " ", str(header)).strip().casefold()


def comma_separated(given: Iterable[str] | None) -> list[str]:
    """The items of `"a,b"` or of `["a,b", "c"]`."""
    parts = [given] if isinstance(given, str) else given or ()
    return [item.strip() for part in parts for item in part.split(",") if item.strip()]


def no_column(name: str, headers: Iterable[Any]) -> KLearnError:
    found = some((header for header in headers if not is_missing(header)), 40)
    return KLearnError(f"There is no column {name!r}; the headers are {found}.")


def _mapped(columns: Columns) -> dict[str, str]:
    """Our field for each header that the user maps."""
    if isinstance(columns, Mapping):
        pairs = list(columns.items())
    else:
        pairs = [pair.partition("=")[::2] for pair in comma_separated(columns)]
    mapped: dict[str, str] = {}
    for given, theirs in pairs:
        ours = (_USUAL | {"id": "topic"}).get(header_key(given))
        if not ours or not theirs.strip() or mapped.setdefault(header_key(theirs), ours) != ours:
            raise KLearnError(
                f"Cannot map {given}={theirs}. Write FIELD=HEADER, each header once, "
                f"with a field from {', '.join(FIELDS)}."
            )
    return mapped


class Headers:
    """Finds our fields among a file's headers, whatever their case and spacing.

    A header row is one that has the field `required`. `wanted` names further columns that will be read.
    """

    def __init__(self, columns: Columns, wanted: Iterable[str] = (), required: str = "document") -> None:
        self.wanted, self.required = set(map(header_key, wanted)), required
        self.mapped = _mapped(columns)
        self.known = {name: ours for name, ours in _USUAL.items() if ours not in self.mapped.values()}
        self.known |= self.mapped
        self._fields: dict[Any, str | None] = {}  # every row asks about the same few headers

    def field_of(self, key: Any) -> str | None:
        if key not in self._fields:
            name = header_key(key)
            stem = name.rstrip("0123456789 ")  # reference_2 is one more reference
            is_numbered = stem in TEXTS and self.known.get(stem) == stem
            self._fields[key] = self.known.get(name, stem if is_numbered else None)
        return self._fields[key]

    def __call__(self, headers: Sequence[Any]) -> list[str | None]:
        """The field of each header, or nothing if these are not the headers."""
        fields = list(map(self.field_of, headers))
        if self.required not in fields:
            return []
        names = list(map(header_key, headers))
        roles = []
        for name, ours in zip(names, fields, strict=True):
            may_be_several = ours in TEXTS and name not in _PLURALS
            if ours and not may_be_several:
                roles.append(ours)
            elif ours or name in self.wanted:
                roles.append(name)
        if doubled := [role for role in roles if roles.count(role) > 1]:
            raise KLearnError(f"More than one column is `{doubled[0]}`. Rename or remove the others.")
        # An annotator may be named within a list of ratings, so ScoreColumns looks for that one.
        if absent := [
            name for name, ours in self.mapped.items() if name not in names and ours != "annotator"
        ]:
            raise no_column(absent[0], headers)
        return fields

    def as_typed(self, headers: Sequence[Any]) -> list[str | None]:
        """The headers themselves, or nothing if these are not the headers."""
        return self(headers) and [None if is_missing(name) else str(name).strip() for name in headers]

    def rename(self, record: Any) -> dict[str, Any]:
        if not isinstance(record, dict):
            raise KLearnError(f"expected an object, not a {type(record).__name__}")
        fields: dict[str, Any] = {}
        for key, value in record.items():
            if ours := self.field_of(key):
                several = ours in fields and ours in TEXTS
                fields[ours] = as_list(fields[ours]) + as_list(value) if several else value
        return fields

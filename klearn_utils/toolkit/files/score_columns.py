"""Which of a file's numbers are the human score, and which are the user's metrics."""

import re
from collections.abc import Iterable
from typing import Any

from klearn_utils._support.errors import KLearnError, some
from klearn_utils.toolkit.files.headers import Headers, comma_separated, header_key, no_column
from klearn_utils.toolkit.files.nested import Place, cells_of, dotted, holds_objects, parsed
from klearn_utils.toolkit.files.values import (
    as_cell,
    as_list,
    as_metric,
    as_text,
    as_texts,
    is_list,
    is_missing,
    is_number,
    is_unscored,
)

# As header_key spells them. These are the names under which pandas and R's readr save row numbers,
_ROW_NUMBERS = re.compile(r"|index|unnamed: [\d.]+|(index )?level \d+|\.\.\.\d+")
# and these may be ids, or base R's row numbers, though `coleman_liau_index` is a metric.
_MAYBE_AN_ID = re.compile(r"(.* )?(ids?|idx|index)|x(\.?\d)?|row ?(n|nr|num|number|names?|\.names)?")


class UnknownCriterionError(KLearnError):
    """The corpus has no ratings of the name that was asked for."""


def is_row_numbers(header: Any) -> bool:
    return bool(_ROW_NUMBERS.fullmatch(header_key(header)))


def could_be_a_score(header: Any, value: Any) -> bool:
    """Whether a value is a number, and neither a row's number nor an id."""
    is_an_id = _MAYBE_AN_ID.fullmatch(header_key(header)) and re.fullmatch(r"\s*\d+(\.0)?\s*", str(value))
    return is_number(value) and not is_an_id and not is_row_numbers(header)


class ScoreColumns:
    """Takes the chosen numbers from each summary's record, and notes what else the file offers."""

    def __init__(
        self, criterion: str | None = None, metrics: Iterable[str] = (), tie: Iterable[str] | None = None
    ) -> None:
        self.criterion = (criterion or "").strip()
        self.metrics = comma_separated(metrics) if isinstance(metrics, str) else list(metrics)
        self.ties = [tie] if isinstance(tie, str) else list(tie or ())
        self.judgment = "score"  # the field that the criterion's column fills: `score` or `winner`
        self._columns: dict[Place, bool | None] = {}  # whether each could be a score; None while it is blank
        self._criteria: dict[str, str] = {}  # the values of a `criterion` column
        self._candidates: list[Place] = []  # those that bear the criterion's name

    @property
    def wanted(self) -> list[str]:
        return [*self.metrics, self.criterion] if self.criterion else self.metrics

    @property
    def offered(self) -> list[str]:
        """The columns that could be the score."""
        taken = set(map(header_key, self.metrics))
        names = [dotted(place) for place, could in self._columns.items() if could]
        return [name for name in names if header_key(name) not in taken]

    def fields(self, record: Any, headers: Headers) -> dict[str, Any]:
        """A record's fields, with any `metrics`, and with `passed_over` if it rates another criterion."""
        fields = headers.rename(record)
        cells = dict(cells_of(record, headers))
        self._note(cells, headers)
        objects = {header_key(key): value for key, value in record.items() if isinstance(value, dict)}
        if self.metrics:
            by_name = {header_key(dotted(place)): value for place, value in cells.items()}
            fields["metrics"] = {
                name: as_metric(by_name.get(header_key(name)), name) for name in self.metrics
            }
        elif "metrics" in objects:  # as Corpus.save writes them
            stored = objects["metrics"].items()
            fields["metrics"] = {name: as_metric(value, name) for name, value in stored if is_number(value)}
        if "ratings" in objects:
            fields["ratings"] = objects["ratings"]
        if "score" in fields:
            score = parsed(fields["score"])
            fields["score"] = None if isinstance(score, dict) or holds_objects(score) else score

        outer = ""
        if rated := as_cell(fields.get("criterion"), "criterion"):
            self._criteria.setdefault(header_key(rated), rated)
            fields["passed_over"] = header_key(rated) != header_key(
                self.criterion or next(iter(self._criteria))
            )
        elif self._criteria:
            if not all(is_unscored(fields.get(name)) for name in ("score", "winner", "chosen")):
                raise KLearnError("`criterion` is blank, though other rows name one")
        elif self.criterion:
            if self.judgment in headers.mapped.values() and "criterion" not in fields:
                raise KLearnError(
                    f"--criterion and --columns both name the column of {self.judgment}s; give one"
                )
            outer, fields[self.judgment] = self._criterion_in(cells)
            if header_key(self.criterion) != "score":
                fields["ratings"] = None  # they are the ratings behind `score`
        if is_list(fields.get("score")):
            if len(set(as_texts(_beside_ratings("criterion", cells, outer, headers), "criterion"))) > 1:
                raise KLearnError(
                    "one list mixes the ratings of several criteria; give each criterion its own key"
                )
            fields |= _as_ratings(
                as_list(fields["score"]), _beside_ratings("annotator", cells, outer, headers)
            )
        return fields

    def _note(self, cells: dict[Place, Any], headers: Headers) -> None:
        for place, value in cells.items():
            if place not in self._columns and header_key(self.criterion) in _spellings(place):
                self._candidates.append(place)
            if self._columns.setdefault(place, None) is None:
                self._columns[place] = self._could_be_chosen(place, value, headers)

    def _could_be_chosen(self, place: Place, value: Any, headers: Headers) -> bool | None:
        outer, name = place
        filled = [item for item in as_list(value) if not is_unscored(item)]
        if not filled:
            return None
        if field := headers.field_of(name):
            return bool(outer) and field == "score"
        return self.judgment == "winner" or could_be_a_score(name, filled[0])

    def _criterion_in(self, cells: dict[Place, Any]) -> tuple[str, Any]:
        """The column that the criterion lies within, and its value. A column of its own comes first."""
        exact = [
            place for place in self._candidates if header_key(dotted(place)) == header_key(self.criterion)
        ]
        places = exact or self._candidates
        names = {header_key(dotted(place)): dotted(place) for place in places}
        if len(names) > 1:
            raise KLearnError(
                f"{self.criterion!r} is rated in several places. Choose one with --criterion: {some(names.values())}"
            )
        for outer, name in places:
            if (outer, name) in cells:
                return outer, cells[outer, name]
            if isinstance(text := cells.get(("", outer)), str) and not is_unscored(text):
                raise KLearnError(f"`{outer}` cannot be read as a list of ratings: {text[:60]!r}")
        return "", None

    def check(self, origin: str, headers: Headers) -> None:
        """Once every record has been seen: was all that was asked for there, and is the score plain?"""
        columns = list(map(dotted, self._columns))
        names = {spelling for place in self._columns for spelling in _spellings(place)}
        absent = [name for name in self.metrics if header_key(name) not in map(header_key, columns)]
        absent += [name for name, ours in headers.mapped.items() if ours == "annotator" and name not in names]
        if absent:
            raise no_column(absent[0], columns)
        choices = some(self._criteria.values() or self.offered, 40)
        if self.criterion and header_key(self.criterion) not in (self._criteria or names):
            advice = f"Choose from {choices}." if choices else "It has no others to choose from."
            raise UnknownCriterionError(f"{origin} has no criterion {self.criterion!r}. {advice}")
        if not self.criterion and len(self._criteria) > 1:
            raise KLearnError(f"{origin} rates several criteria. Choose one with --criterion: {choices}.")


def _spellings(place: Place) -> set[str]:
    """`annotations.relevance` may also be called `relevance`."""
    return {header_key(dotted(place)), header_key(place[1])}


def _beside_ratings(field: str, cells: dict[Place, Any], outer: str, headers: Headers) -> Any:
    """A field of the ratings within `outer`: as their own items give it, or else as the row does."""
    found = {}
    for place, value in cells.items():
        if field in map(headers.field_of, _spellings(place)):
            found[place[0]] = value
    return found.get(outer, found.get(""))


def _as_ratings(scores: list[Any], annotators: Any) -> dict[str, Any]:
    """The fields for a list of ratings. One whose annotator has no name is known by its place, from 1."""
    if not is_list(annotators) and not is_missing(annotators) and len(scores) == 1:
        return {"score": scores[0]}
    given = as_list(annotators) or [None] * len(scores)
    if scores and len(given) != len(scores):
        raise KLearnError(f"`annotator` should list one name for each of the {len(scores)} ratings")
    names = [as_text(name, "annotator") or str(number) for number, name in enumerate(given, 1)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise KLearnError(f"the annotator {twice[0]!r} rates this summary twice")
    return {"score": None, "annotator": None, "ratings": dict(zip(names, scores, strict=False))}

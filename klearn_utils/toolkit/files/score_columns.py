"""Which of a file's numbers are the human score, and which are the user's metrics."""

from collections.abc import Iterable
from typing import Any

from klearn_utils._support.errors import KLearnError, some
from klearn_utils.toolkit.files.headers import Headers, comma_separated, header_key, no_column
from klearn_utils.toolkit.files.values import as_cell, as_metric, as_score, is_number, is_unscored


def could_hold_scores(header: Any, headers: Headers) -> bool:
    """Whether a column is neither one of our fields, nor an id, nor the row numbers that pandas saves."""
    words = header_key(header).split() or ["id"]
    return not headers.field_of(header) and words[-1] not in ("id", "index") and words[0] != "unnamed:"


class UnknownCriterionError(KLearnError):
    """The corpus has no ratings of the name that was asked for."""


class ScoreColumns:
    """Takes the chosen numbers from each summary's record, and notes what else the file offers."""

    def __init__(
        self, criterion: str | None = None, metrics: Iterable[str] = (), tie: Iterable[str] | None = None
    ) -> None:
        self.ties = [tie] if isinstance(tie, str) else list(tie or ())
        self.criterion = (criterion or "").strip()
        self.metrics = comma_separated(metrics) if isinstance(metrics, str) else list(metrics)
        self._columns: dict[Any, bool | None] = {}  # whether each could be a score; None until it has a value
        self._criteria: dict[str, str] = {}  # the values of a `criterion` column

    @property
    def wanted(self) -> list[str]:
        return [*self.metrics, self.criterion] if self.criterion else self.metrics

    @property
    def offered(self) -> list[str]:
        """The columns that could be the score."""
        taken = set(map(header_key, self.metrics))
        return [str(name) for name, could in self._columns.items() if could and header_key(name) not in taken]

    def fields(self, record: Any, headers: Headers) -> dict[str, Any]:
        """A record's fields, with any `metrics`, and with `passed_over` if it rates another criterion."""
        fields = headers.rename(record)
        nested = {header_key(key): value for key, value in record.items() if isinstance(value, dict)}
        cells = record
        if nested:
            cells = {key: value for key, value in record.items() if not isinstance(value, dict)}
            cells |= nested.get("score", {}) | nested.get("scores", {}) | nested.get("metrics", {})
        for key, value in cells.items():
            if self._columns.get(key) is None:
                could = None if is_unscored(value) else is_number(value) and could_hold_scores(key, headers)
                self._columns[key] = could
        by_name = {header_key(key): value for key, value in cells.items()} if self.wanted else {}
        if self.metrics:
            fields["metrics"] = {
                name: as_metric(by_name.get(header_key(name)), name) for name in self.metrics
            }
        elif "metrics" in nested:  # as Corpus.save writes them
            stored = nested["metrics"].items()
            fields["metrics"] = {name: as_metric(value, name) for name, value in stored if is_number(value)}
        if "ratings" in nested:
            fields["ratings"] = nested["ratings"]
        if "score" in nested and fields.get("score") is nested["score"]:
            fields["score"] = None

        if "criterion" in fields and (rated := as_cell(fields["criterion"], "criterion")):
            self._criteria.setdefault(header_key(rated), rated)
            fields["passed_over"] = header_key(rated) != header_key(
                self.criterion or next(iter(self._criteria))
            )
        elif self._criteria and as_score(fields.get("score")) is not None:
            raise KLearnError("`criterion` is blank, though other rows name one")
        elif self.criterion:
            if "score" in headers.mapped.values() and "criterion" not in fields:
                raise KLearnError("--criterion and --columns both name the column of scores; give one")
            fields["score"] = by_name.get(header_key(self.criterion))
            if header_key(self.criterion) != "score":
                fields["ratings"] = None  # they are the ratings behind `score`
        return fields

    def check(self, origin: str) -> None:
        """Once every record has been seen: was all that was asked for there, and is the score plain?"""
        names = set(map(header_key, self._columns))
        if absent := [name for name in self.metrics if header_key(name) not in names]:
            raise no_column(absent[0], self._columns)
        choices = some(self._criteria.values() or self.offered, 40)
        if self.criterion and header_key(self.criterion) not in (self._criteria or names):
            advice = f"Choose from {choices}." if choices else "It has no others to choose from."
            raise UnknownCriterionError(f"{origin} has no criterion {self.criterion!r}. {advice}")
        if not self.criterion and len(self._criteria) > 1:
            raise KLearnError(f"{origin} rates several criteria. Choose one with --criterion: {choices}.")

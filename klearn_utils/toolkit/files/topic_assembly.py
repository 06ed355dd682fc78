"""One topic, put together from its rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from klearn_utils._support.errors import KLearnError
from klearn_utils.core.corpus import SIDES, Summary, Topic
from klearn_utils.toolkit.files.headers import TEXTS
from klearn_utils.toolkit.files.nested import holds_objects
from klearn_utils.toolkit.files.values import (
    as_cell,
    as_cells,
    as_score,
    as_text,
    identity,
    is_missing,
    joined,
)

Texts = dict[tuple[str, str], str]  # by field and identity
Notes = dict[str, list[str]]  # each warning, with the places that it is about

_REPEATED = (
    "Summaries on several rows, each read as its own: {}. Map `annotator` or `criterion` with --columns."
)
_UNDECIDED = (
    "Preferences left out for a blank side or identical sides: {}. Give each two different summaries."
)
_REGROUPED = "Topics whose rows name different groups, of which the last is used: {}. Give each topic one."
_RETYPED = (
    "Annotators rated differing texts by one system, kept apart: {}. If they are one text, make them match."
)


def _topic(name: str, texts: Texts, summaries: list[Summary], group: str) -> Topic:
    documents, references, background = (
        [text for (kind, _), text in texts.items() if kind == wanted] for wanted in TEXTS
    )
    return Topic(name, documents, references, summaries, background, group)


def _key(summary: Summary) -> tuple[str, str]:
    return summary.system, identity(summary.text)


def _ratings(given: Any) -> dict[str, float]:
    if is_missing(given) or holds_objects(given):  # such a list is read once a criterion is chosen
        return {}
    if not isinstance(given, dict):
        raise KLearnError('`ratings` should map annotators to scores, as in {"a1": 3}')
    scores = {as_text(name, "ratings"): as_score(rating) for name, rating in given.items()}
    return {name: score for name, score in scores.items() if score is not None}


@dataclass
class TopicBuilder:
    """A topic whose rows are still arriving. A row is a summary, a rating of one, or a preference."""

    id: str
    first_row: int
    notes: Notes
    _group: str = ""
    _texts: Texts = field(default_factory=dict)
    _summaries: dict[object, Summary] = field(default_factory=dict)
    _passed_over: dict[object, Summary] = field(default_factory=dict)  # rated on another criterion
    _without_annotator: set[tuple[str, str]] = field(default_factory=set)
    _beside_summaries: set[tuple[str, str]] = field(default_factory=set)
    _bare_rows: dict[int, Texts] = field(default_factory=dict)  # with no summary, system or score
    _pairs: list[tuple[Texts, list[Summary], str]] = field(default_factory=list)
    _of_preferences: bool = False

    def add_row(self, number: int, row: dict[str, Any]) -> None:
        texts = {(name, identity(text)): text for name in TEXTS for text in as_cells(row.get(name), name)}
        for key, text in texts.items():
            self._texts.setdefault(key, text)
        self._of_preferences |= "summary" not in row and any(side in row for side in SIDES)
        group = as_cell(row.get("group"), "group")
        if group and as_cell(self._group, "group") not in ("", group) and not self._of_preferences:
            self.notes[_REGROUPED].append(self.id)
        # `NA` names the group only if no row has another name for it.
        self._group = group or self._group or as_text(row.get("group"), "group")
        if "summary" in row:
            text = as_cell(joined(row["summary"]), "summary")
            if text or as_cell(row.get("system"), "system") or as_score(row.get("score")) is not None:
                self._beside_summaries.update(texts)
                self.add_summary(number, text, row)
            elif not row.get("passed_over"):
                self._bare_rows[number] = texts
        elif self._of_preferences:
            self._add_pair(number, texts, group, row)
        elif as_score(row.get("score")) is not None:
            raise KLearnError("there is a score but no `summary` column; map it with --columns")

    def add_summary(self, number: int, text: str, row: dict[str, Any]) -> None:
        system, annotator = (as_text(row.get(name), name) for name in ("system", "annotator"))
        score, ratings = as_score(row.get("score")), _ratings(row.get("ratings"))
        summary = Summary(text, system, score, ratings, number, row.get("metrics", {}))
        if row.get("passed_over"):
            self._passed_over.setdefault(_key(summary), replace(summary, score=None, ratings={}))
        elif annotator:
            self._rate(replace(summary, ratings={} if score is None else {annotator: score}), annotator)
        elif _key(summary) in self._summaries:
            raise KLearnError("`annotator` is blank, though other rows for this summary name one")
        else:
            if system and _key(summary) in self._without_annotator:
                self.notes[_REPEATED].append(f"{self.id}/{system}")
            self._without_annotator.add(_key(summary))
            self._summaries[len(self._summaries)] = summary

    def _rate(self, given: Summary, annotator: str) -> None:
        key = _key(given)
        if key not in self._summaries and given.system:
            rivals = [other for other in self._summaries.values() if other.system == given.system]
            if any(annotator not in other.ratings for other in rivals):
                if not given.text:
                    raise KLearnError(f"the summary by {given.system!r} is blank; repeat it on each rating")
                self.notes[_RETYPED].append(f"{self.id}/{given.system}")
        summary = self._summaries.get(key, given)
        for old, new, problem in (
            (summary.ratings, given.ratings, "{!r} has already given this summary another score"),
            (summary.metrics, given.metrics, "an earlier row gives this summary another {!r}"),
        ):
            if clash := [name for name, value in new.items() if old.get(name, value) != value]:
                raise KLearnError(
                    f"{problem.format(clash[0])}; "
                    "if two systems wrote the same text, tell them apart in a `system` column"
                )
        self._summaries[key] = replace(
            summary,
            score=None,
            ratings={**summary.ratings, **given.ratings},
            metrics={**summary.metrics, **given.metrics},
        )

    def _add_pair(self, number: int, texts: Texts, group: str, row: dict[str, Any]) -> None:
        if row.get("metrics"):
            raise KLearnError("a preference has two summaries, so give their metrics in a --metrics-file")
        if row.get("passed_over"):
            return
        chosen, rejected = (as_cell(joined(row.get(side)), side) for side in SIDES)
        if not chosen or not rejected or identity(chosen) == identity(rejected):
            self.notes[row.get("left_out", _UNDECIDED)].append(f"row {number}")
            return
        annotator = as_text(row.get("annotator"), "annotator")
        systems = row.get("systems", SIDES)
        pair = [
            Summary(text, system, score, {annotator: score} if annotator else {}, number)
            for text, system, score in zip((chosen, rejected), systems, (1.0, 0.0), strict=True)
        ]
        self._pairs.append((texts, pair, group))

    def summaries(self) -> list[Summary]:
        found = list(self._summaries.values())
        if self._passed_over:
            rated = set(map(_key, found))
            found += [each for key, each in self._passed_over.items() if each.text and key not in rated]
        # A bare row is an empty summary, unless it is there to bring a text to the topic's other summaries.
        brought = set(self._beside_summaries)
        for number, texts in self._bare_rows.items():
            if not found or brought.issuperset(texts):
                found.append(Summary("", line=number))
            brought.update(texts)
        return sorted(found, key=lambda summary: summary.line)

    def topics(self) -> Iterator[Topic]:
        if not self._of_preferences:
            yield _topic(self.id, self._texts, self.summaries(), self._group)
        # Each preference is a topic of its own, since summaries of different rows were never compared.
        for number, (own, pair, group) in enumerate(self._pairs, 1):
            given = {kind for kind, _ in own}
            texts = own | {key: text for key, text in self._texts.items() if key[0] not in given}
            yield _topic(f"{self.id}/{number}", texts, pair, group or self._group or self.id)

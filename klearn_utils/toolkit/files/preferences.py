"""Tables in which people chose between two summaries: as `chosen` and `rejected`, or by naming a winner."""

from collections import Counter
from typing import Any

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.core.corpus import SIDES
from klearn_utils.toolkit.files.headers import PAIR, Headers, comma_separated, header_key
from klearn_utils.toolkit.files.numbered_records import NumberedRecords
from klearn_utils.toolkit.files.score_columns import ScoreColumns
from klearn_utils.toolkit.files.values import as_cell, as_text

_TIED = "Ties left out: {}."
_UNJUDGED = "Pairs left out for a blank winner: {}."
_CHOSEN_WINS = (
    "`chosen` is always the better summary. If a column says which won, "
    "map summary_a, summary_b and winner with --columns"
)
_SYSTEMS = ("system_a", "system_b")
_WORDS = {"a": "a", "b": "b", "true": "a", "false": "b"}  # true and false answer "did a win?"


class Winners:
    """Turns a row of two summaries and a winner into one of `chosen` and `rejected`."""

    def __init__(self, headers: Headers, ties: list[str]) -> None:
        self.headers = headers
        self.ties = {tie.strip().casefold() for tie in ("tie", *ties, *comma_separated(ties))}
        self.unknown: Counter[str] = Counter()

    def preference(self, row: dict[str, Any], record: dict[Any, Any]) -> dict[str, Any]:
        """The row with its sides and their `systems`, or with the warning under which it is `left_out`."""
        if row.get("passed_over"):
            return row | dict.fromkeys(SIDES)
        winner = as_text(row.get("winner"), "winner")
        if winner.casefold() in self.ties:
            return row | dict.fromkeys(SIDES) | {"left_out": _TIED}
        systems = {side: as_text(row.get(f"system_{side}"), f"system_{side}") for side in "ab"}
        sides = self._sides_named(winner, systems, record) if winner else set()
        if len(sides) > 1:
            raise KLearnError(
                f"the winner {winner!r} could be either side, since the systems are {systems['a']!r} and "
                f"{systems['b']!r}. Write `summary_a` or `summary_b` as the winner"
            )
        if not sides:
            if as_cell(winner, "winner"):
                self.unknown[winner] += 1
            return row | dict.fromkeys(SIDES) | {"left_out": _UNJUDGED}
        won, lost = "ab" if sides == {"a"} else "ba"
        pair = {"chosen": row.get(f"summary_{won}"), "rejected": row.get(f"summary_{lost}")}
        if "system_a" in row or "system_b" in row:
            pair["systems"] = systems[won], systems[lost]
        return row | pair

    def _sides_named(self, winner: str, systems: dict[str, str], record: dict[Any, Any]) -> set[str]:
        sides = {side for side, system in systems.items() if system.casefold() == winner.casefold()}
        if winner.casefold() in _WORDS:
            sides.add(_WORDS[winner.casefold()])
        # A header says its side by its last letter: that of the field that it is mapped to, or its own.
        header = header_key(winner)
        if header in map(header_key, (*record, *PAIR)):
            name = header_key(self.headers.field_of(header) or header)
            sides |= {side for side in "ab" if name.endswith(f" {side}")}
        return sides

    def check(self, origin: str) -> None:
        """Once every row has been seen: did each winner name a side?"""
        if self.unknown:
            found = some(f"{value[:40]!r} ({rows:,})" for value, rows in self.unknown.most_common())
            raise KLearnError(
                f"{origin} has winners that name neither side, with their numbers of rows: {found}. A winner is "
                'a or b, a side\'s header or system, or true or false for "a won". Name any other value that '
                "marks a tie with --tie."
            )


def winners_of(table: NumberedRecords, first: dict[Any, Any], scores: ScoreColumns) -> Winners | None:
    """How to read the winners of a table that names them. Refuses preferences that cannot be read as asked."""
    fields, mapped = set(table.headers.rename(first)), set(table.headers.mapped.values())
    names_a_column = bool(scores.criterion) and "criterion" not in fields
    lacking = [name for name in PAIR if name not in fields and not (name == "winner" and names_a_column)]
    winners = None
    if "summary" in fields or not fields & {*SIDES, *PAIR}:
        unread = mapped & {*SIDES, *PAIR, *_SYSTEMS}
        if fields >= set(PAIR):
            unread.update(PAIR)
        reason = "a table has either `summary` or pairs of summaries"
    elif fields & set(SIDES):
        _require(table, first, [side for side in SIDES if side not in fields])
        if names_a_column or mapped & {"score", "winner"}:
            raise KLearnError(f"{table.name} has no column of scores to choose: {_CHOSEN_WINS}.")
        unread = (mapped & {"system", *PAIR, *_SYSTEMS}) | (fields & {"score", "winner"})
        reason = _CHOSEN_WINS
    elif lacking and "reference" in fields:  # which is enough to learn from
        unread, reason = fields & set(PAIR), f"there is no `{lacking[0]}` column"
    else:
        _require(table, first, lacking)
        if "score" in mapped:
            raise KLearnError(f"{table.name} holds preferences, which have no `score`. Map `winner` instead.")
        unread, reason = mapped & {"system"}, "a pair has `system_a` and `system_b`"
        scores.judgment = "winner"
        winners = Winners(table.headers, scores.ties)
    if scores.ties and winners is None:
        raise KLearnError(
            f"--tie is for a table of summary_a, summary_b and winner, and {table.name} is not one."
        )
    if unread:
        warn(f"Columns of {table.name} that are not read ({some(sorted(unread))}): {reason}.")
    return winners


def _require(table: NumberedRecords, first: dict[Any, Any], lacking: list[str]) -> None:
    if lacking:
        raise KLearnError(
            f"{table.name} has preferences, but no `{lacking[0]}` column. "
            f"Map it with --columns {lacking[0]}=HEADER; the headers are {some(first, 40)}."
        )

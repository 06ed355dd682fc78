"""An evaluation's table for a terminal or a paper, with the notes that must travel with it.

A table with a `criterion` column holds one evaluation for each criterion.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from numbers import Integral
from typing import Any

import pandas as pd

from klearn_utils._support.errors import KLearnError, some
from klearn_utils._support.tables import cell_text, printable, to_latex, to_terminal
from klearn_utils.toolkit.methods.registry import GIVEN_PRIOR, METRIC, label

SYMBOLS = {"kendall": "τ", "spearman": "ρ", "pearson": "r"}
MARKS = {0.01: "**", 0.05: "*"}
SHOWN = ("method", "tau", "tau_low", "tau_high", "accuracy", "mr", "topics", "gain", "p", "p_holm", "kind")
MOST_DIGITS = 15
LONGEST_LABEL = 32  # characters, on an axis

Methods = Iterable[str] | str | None
Labels = Mapping[str, str] | None


def require_methods(table: pd.DataFrame, names: Iterable[str], argument: str) -> None:
    known = list(table["method"].unique())
    if unknown := [repr(name) for name in names if name not in known]:
        raise KLearnError(f"{argument} names {some(unknown)}, but this evaluation has {some(known, 40)}.")


def method_labels(table: pd.DataFrame, methods: Methods = None, labels: Labels = None) -> dict[str, str]:
    """The methods to show, in order, each with its label."""
    kinds, labels = dict(zip(table["method"], table["kind"], strict=True)), labels or {}
    if isinstance(methods, str):
        methods = [methods] if methods in kinds else [name.strip() for name in methods.split(",")]
    shown = list(kinds if methods is None else methods)
    if not shown:
        raise KLearnError(f"methods names none. Choose from {some(kinds, 40)}.")
    require_methods(table, shown, "methods")
    require_methods(table, labels, "labels")
    usual = {name: name if kind in (METRIC, GIVEN_PRIOR) else label(name) for name, kind in kinds.items()}
    return {name: str(labels.get(name, usual[name])) for name in shown}


def _shared_start(first: str, second: str) -> int:
    """How many characters two texts have in common before they part."""
    return next(place for place, (a, b) in enumerate(zip_longest(first, second)) if a != b)


def short_labels(labels: Sequence[str]) -> list[str]:
    """Labels that fit beside an axis, and still differ. A long one keeps the part that sets it apart."""

    def shortened(text: str) -> str:
        if len(text) <= LONGEST_LABEL:
            return text
        shared = max((_shared_start(text, other) for other in labels if other != text), default=0)
        if shared < 12 or shared > len(text) - 12:
            return f"{text[:15]}…{text[-16:]}"
        return f"{text[:8]}…{text[shared - 4 : shared + 10]}…{text[-8:]}"

    short, seen = [], Counter[str]()
    for text in map(shortened, labels):
        seen[text] += 1
        short.append(text if seen[text] == 1 else f"{text} ({seen[text]})")
    return short


def _by_criterion(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each criterion's rows, under the words that introduce a note on them."""
    if "criterion" not in table:
        return {"": table}
    return {f"{name}: ": rows for name, rows in table.groupby("criterion", sort=False)}


def _sample(first: pd.Series) -> str:
    sample = f"{first['corpus']}: {first['statistic']}, {first['topics']} of {first['of_topics']} topics."
    if left_out := first["of_summaries"] - first["summaries"]:
        sample += f" Left out for a missing score: {left_out:,} of {first['of_summaries']:,} summaries."
    return sample


def notes(table: pd.DataFrame) -> str:
    """The lines that go under the table in a terminal."""
    lines = []
    for criterion, rows in _by_criterion(table).items():
        first = rows.iloc[0]
        lines.append(f"{criterion}{_sample(first)} {first['signature']}")
        remarks = [first["note"]] if first["note"] else []
        if rows["gain"].notna().any():
            remarks.insert(0, f"gain and p: against the best baseline, {first['best_baseline']}.")
        if remarks:
            lines.append(criterion + " ".join(remarks))
    if table["best_baseline"].isna().all():
        lines.append("There is no gain or p without a baseline: add one to the methods, or all of table1.")
    if "accuracy" in table:
        lines.append("accuracy: pairwise, the share of pairs ordered as people did; a tie counts half.")
    return "\n".join(map(printable, lines))


def as_plain_text(table: pd.DataFrame) -> str:
    numbers = table.reindex(columns=["criterion", *SHOWN]).dropna(axis=1, how="all")
    return f"{to_terminal(numbers)}\n{notes(table)}"


def _mark(p: float) -> str:
    return next((mark for level, mark in MARKS.items() if p < level), "")


def _cells(row: Mapping[Any, Any], digits: int) -> dict[str, Any]:
    """One method's line in a paper's table: its correlation, with its interval and its gain."""
    low, high = (cell_text(row[end], digits) for end in ("tau_low", "tau_high"))
    return {
        SYMBOLS[row["coefficient"]]: row["tau"],
        "95% interval": f"({low}, {high})" if low else None,
        "Accuracy": row.get("accuracy"),
        "Gain": f"{row['gain']:+z.{digits}f}{_mark(row['p_holm'])}" if pd.notna(row["gain"]) else None,
    }


def _paper_notes(table: pd.DataFrame, shown: Iterable[str], labels: Labels) -> list[str]:
    names, lines = method_labels(table, labels=labels), []
    tested = table["method"].isin(shown) & table["gain"].notna()
    for criterion, rows in _by_criterion(table).items():
        first = rows.iloc[0]
        sentences = [criterion + _sample(first)]
        if tested[rows.index].any():
            what = "Marks compare with" if criterion else "Gain is over"
            sentences.append(f"{what} the best baseline, {names[first['best_baseline']]}.")
        lines.append(" ".join([*sentences, first["note"]]))
    if table.loc[tested, "p"].notna().any():
        lines.append("* p < 0.05, ** p < 0.01: paired tests, Holm-corrected.")
        if (table["gain"].notna() & ~tested).any():
            lines.append("The correction also counts methods that are not shown.")
    if (table.loc[table["method"].isin(shown), "kind"] == "uses references").any():
        lines.append("† Uses references.")
    return lines


def as_latex(
    table: pd.DataFrame,
    *,
    methods: Methods = None,
    labels: Labels = None,
    digits: int = 3,
    notes: bool | str | Sequence[str] = True,
) -> str:
    """A booktabs table with a row a method. With several criteria, each has one column, with its marks."""
    if not isinstance(digits, Integral) or not 0 <= digits <= MOST_DIGITS:
        raise KLearnError(f"digits must be a whole number from 0 to {MOST_DIGITS}, not {digits!r}.")
    shown = method_labels(table, methods, labels)
    cells: dict[str, dict[str, Any]] = {name: {} for name in table["method"]}
    for row in table.to_dict("records"):
        if "criterion" in table:
            cells[row["method"]][row["criterion"]] = cell_text(row["tau"], digits) + _mark(row["p_holm"])
        else:
            cells[row["method"]] = _cells(row, digits)
    body = pd.DataFrame([cells[name] for name in shown]).dropna(axis=1, how="all")
    with_references = set(table.loc[table["kind"] == "uses references", "method"])
    names = [f"{text}†" if name in with_references else text for name, text in shown.items()]
    body.insert(0, "Method", names, allow_duplicates=True)
    if notes is True:
        notes = _paper_notes(table, shown, labels)
    under = [notes] if isinstance(notes, str) else list(notes or [])
    return to_latex(body, " ".join(table["signature"].unique()), under, digits=digits)

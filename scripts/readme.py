"""The README's first screen, which is that of the report."""

import textwrap
from pathlib import Path

import pandas as pd

from klearn_utils.reproduction.claims.evidence import gathered
from klearn_utils.reproduction.claims.verdicts import judge
from klearn_utils.reproduction.experiments.claims import Answer
from klearn_utils.reproduction.study.suites import OPEN


def _with_bold_lead(paragraph: str) -> str:
    lead, colon, rest = paragraph.partition(": ")
    return f"**{lead}:** {rest}" if colon else paragraph


def _markdown(table: pd.DataFrame) -> str:
    cells = table.map("{:.3f}".format, na_action="ignore").fillna("").reset_index()
    rows = [cells.columns, ["---", *["---:"] * table.shape[1]], *cells.to_numpy()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def results(figures: Path) -> str:
    """What the paper claims, what we ran and what we found, and one small table."""
    answer = Answer(OPEN, judge(gathered(figures)), lambda name: figures / f"{name}.csv")
    table = answer.table()
    assert table is not None
    paragraphs = [textwrap.fill(_with_bold_lead(each), 150) for each in answer.opening()]
    return "\n\n".join([*paragraphs, _markdown(table), textwrap.fill(answer.table_caption(), 150)]) + "\n"

"""An evaluation's table for a terminal or a paper, with the notes that must travel with it."""

import pandas as pd

from klearn_utils._support.tables import cell_text, printable, to_latex, to_terminal
from klearn_utils.toolkit.methods.registry import METRIC, label

SYMBOLS = {"kendall": "τ", "spearman": "ρ", "pearson": "r"}
MARKS = {0.01: "**", 0.05: "*"}


def _sample(first: pd.Series) -> str:
    left_out = first["of_summaries"] - first["summaries"]
    gaps = f" Left out for a missing score: {left_out:,} of {first['of_summaries']:,} summaries."
    topics = f"{first['topics']} of {first['of_topics']} topics"
    return f"{first['corpus']}: {first['statistic']}, {topics}.{gaps if left_out else ''}"


def notes(table: pd.DataFrame) -> str:
    first = table.iloc[0]
    lines = [f"{_sample(first)} {first['signature']}"]
    if pd.isna(first["best_baseline"]):
        lines.append("There is no gain or p without a baseline: add one to the methods, or all of table1.")
    elif table["gain"].notna().any():
        lines.append(f"gain and p: against the best baseline, {first['best_baseline']}. {first['note']}")
    if "accuracy" in table:
        lines.append("accuracy: pairwise, the share of pairs ordered as people did; a tie counts half.")
    return "\n".join(printable(line).strip() for line in lines)


def as_text(table: pd.DataFrame) -> str:
    shown = [
        "method",
        "tau",
        "tau_low",
        "tau_high",
        "accuracy",
        "mr",
        "topics",
        "gain",
        "p",
        "p_holm",
        "kind",
    ]
    numbers = table.reindex(columns=shown).dropna(axis=1, how="all")
    return f"{to_terminal(numbers)}\n{notes(table)}"


def as_latex(table: pd.DataFrame) -> str:
    first, rows = table.iloc[0], []
    for row in table.to_dict("records"):
        name = row["method"] if row["kind"] == METRIC else label(row["method"])
        cells = {
            "Method": name + "†" * (row["kind"] == "uses references"),
            SYMBOLS[row["coefficient"]]: row["tau"],
            "95% interval": None,
            "Accuracy": row.get("accuracy"),
            "Gain": None,
        }
        if pd.notna(row["tau_low"]):
            cells["95% interval"] = f"({cell_text(row['tau_low'])}, {cell_text(row['tau_high'])})"
        if pd.notna(row["gain"]):
            mark = next((mark for level, mark in MARKS.items() if row["p_holm"] < level), "")
            cells["Gain"] = f"{row['gain']:+z.3f}{mark}"
        rows.append(cells)
    under = [_sample(first)]
    if table["gain"].notna().any():
        under.append(f"Gain is over the best baseline, {label(first['best_baseline'])}. {first['note']}")
        under.append("* p < 0.05, ** p < 0.01: paired tests, Holm-corrected.")
    if (table["kind"] == "uses references").any():
        under.append("† Uses references.")
    return to_latex(pd.DataFrame(rows).dropna(axis=1, how="all"), first["signature"], under)

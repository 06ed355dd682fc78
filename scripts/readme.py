"""The block of results in the README."""

from pathlib import Path

import pandas as pd
from klearn_utils.reproduction.claims import VERDICTS

from klearn_utils.methods.registry import label


def results(figures: Path) -> str:
    """The README's table of headline figures and its tally of claims."""
    table1, beyond, claims = (pd.read_csv(figures / f"{name}.csv") for name in ("table1", "beyond", "claims"))
    paper_methods = table1[table1["method"].isin(["length", "uniform", "ms_d", "hpl"])]
    rows = pd.concat([paper_methods, beyond[beyond["method"].isin(["hpl_plus", "hpl_embed"])]])
    corpora = list(table1["corpus"].unique())
    lines = [
        f"| Mean per-topic τ | {' | '.join(corpora)} | TAC (the paper's) |",
        "|---" * (len(corpora) + 2) + "|",
    ]
    for method, own in rows.groupby("method", sort=False):
        values = [*own.set_index("corpus")["tau"][corpora], own["paper_tau"].iloc[0]]
        cells = [label(method).replace("|", "\\|"), *("" if pd.isna(v) else f"{v:.3f}" for v in values)]
        lines.append(f"| {' | '.join(cells)} |")
    counted = claims["verdict"].value_counts()
    tally = ", ".join(f"{verdict}: **{counted.get(verdict, 0)}**" for verdict in VERDICTS)
    return "\n".join(
        [
            *lines,
            "",
            f"We test {len(claims)} claims that the two papers make or imply. Verdicts: {tally}.",
            "",
        ]
    )

"""The block of results in the README."""

from pathlib import Path

import pandas as pd

from klearn_utils.reproduction.study.suites import REBUILT
from klearn_utils.toolkit.methods.registry import label

METHODS = ["uniform", "js", "no_k", "ms_d", "hpl"]
COLUMNS = {
    "paper_tau": "The paper",
    "released_tau": "Ours, under their code's conventions",
    "tau": "Ours, under our own",
}


def results(figures: Path) -> str:
    """The heart of Table 1 on the paper's own summaries, and the tally of the papers' claims."""
    table1 = pd.read_csv(figures / "table1.csv")
    taus = table1[table1["corpus"] == REBUILT].set_index("method").loc[METHODS, list(COLUMNS)]
    gain = taus.loc["ms_d"] - taus.loc["uniform"]
    rows = [
        ["Mean per-topic τ", *COLUMNS.values()],
        ["---"] * (1 + len(COLUMNS)),
        *(
            [label(name), *("" if pd.isna(tau) else f"{tau:.3f}" for tau in own)]
            for name, own in taus.iterrows()
        ),
        ["**MS|D's gain over uniform**", *gain.map("**{:+.3f}**".format)],
    ]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    verdicts = "[Verdicts](notebooks/11_claims.ipynb) on the two papers' claims."
    return "\n".join([*lines, "", verdicts, ""])

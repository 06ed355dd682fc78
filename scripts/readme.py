"""The block of results in the README."""

from pathlib import Path

import pandas as pd

from klearn_utils.methods.registry import label
from klearn_utils.reproduction.judging.verdicts import tally
from klearn_utils.reproduction.suites import REBUILT

METHODS = ["uniform", "js", "no_k", "ms_d", "hpl"]
COLUMNS = {
    "paper_tau": "The paper",
    "released_tau": "Ours, under their code's conventions",
    "tau": "Ours, under our own",
}


def results(figures: Path) -> str:
    """The heart of Table 1 on the paper's own summaries, and the tally of the papers' claims."""
    table1, claims = (pd.read_csv(figures / f"{name}.csv") for name in ("table1", "claims"))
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
    theirs = claims[claims["kind"] == "paper"]
    verdicts = f"[Verdicts](notebooks/11_claims.ipynb) on the two papers' claims: {tally(theirs)}."
    return "\n".join([*lines, "", verdicts, ""])

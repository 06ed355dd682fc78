"""The committed results: `refresh RUN` copies them from an open run; `check RUN` compares them with one."""

import json
import re
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from klearn_utils.reproduction.claims import VERDICTS

from klearn_utils._support.storage import PROJECT, atomic, write_text
from klearn_utils.methods.registry import label
from klearn_utils.reproduction.running.execution import defaults as defaults_of

# Absolute for a value up to 1, such as tau, and relative above. Another processor rounds differently,
# which can reorder a few near-ties or change an optimiser's path.
TOLERANCE = 0.005
# These magnify such a change: a p-value, and what depends on a stochastic search or on LDA.
LOOSE, LOOSE_COLUMNS, LOOSE_TABLES = 0.05, ("p", "p_holm", "stability"), ("table4", "lda_topics")
NUMBER = re.compile(r"[-+]?\d+\.\d+")
RESULTS_IN_README = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- /results -->)", re.DOTALL)


def differences(committed: pd.DataFrame, fresh: pd.DataFrame, name: str) -> list[str]:
    """Numbers, also those inside text, must agree to the tolerance; all other text exactly."""
    if list(committed) != list(fresh) or len(committed) != len(fresh):
        return [f"{name}: its rows or columns differ"]
    found = []
    for column in committed:
        tolerance = LOOSE if name in LOOSE_TABLES or column in LOOSE_COLUMNS else TOLERANCE
        for row, (old, new) in enumerate(zip(committed[column], fresh[column], strict=True), 2):
            (old_text, old_numbers), (new_text, new_numbers) = _split(old), _split(new)
            allowed = tolerance * np.maximum(1, np.abs(old_numbers))
            if old_text != new_text or (np.abs(np.subtract(old_numbers, new_numbers)) > allowed).any():
                found.append(f"{name}, row {row}, {column}: committed {old}, fresh {new}")
    return found


def _split(cell: object) -> tuple[str, list[float]]:
    text = f"{cell:.9f}" if isinstance(cell, float) else str(cell)
    return NUMBER.sub("#", text), [float(number) for number in NUMBER.findall(text)]


def readme_results(figures: Path) -> str:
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


def check(run: Path) -> list[str]:
    committed, fresh = PROJECT / "figures", run / "figures"
    names = [{path.name for path in folder.iterdir()} for folder in (committed, fresh)]
    found = [f"{name} is in only one of {committed} and {fresh}" for name in sorted(names[0] ^ names[1])]
    for name in sorted(name.removesuffix(".tex") for name in names[0] & names[1] if name.endswith(".tex")):
        found += differences(pd.read_csv(committed / f"{name}.csv"), pd.read_csv(fresh / f"{name}.csv"), name)
    if readme_results(committed) not in (PROJECT / "README.md").read_text(encoding="utf-8"):
        found.append("the README's results are not those of figures/")
    return found


def without_run_details(path: Path) -> nbformat.NotebookNode:
    """The executed notebook, less papermill's timings and the cell that names this machine's folders."""
    notebook = nbformat.read(path, 4)
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata["tags"]]
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    }
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata["tags"] else {}
    for number, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        for part in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            part.execution_count = number
    return notebook


def refresh(run: Path) -> None:
    manifest = json.loads((run / "manifest.json").read_bytes())
    cleaned = {}
    for path in sorted((PROJECT / "notebooks").glob("*.ipynb")):
        entry = manifest["notebooks"].get(path.stem, {})
        defaults = {**defaults_of(path), "suite": "open", "out": entry.get("parameters", {}).get("out")}
        if entry.get("status") != "ok" or entry["parameters"] != defaults:
            sys.exit(f"{run} has no finished run of {path.stem} on the open suite with default parameters.")
        cleaned[path] = without_run_details(run / "notebooks" / path.name)
        if [cell.source for cell in cleaned[path].cells] != [
            cell.source for cell in nbformat.read(path, 4).cells
        ]:
            sys.exit(f"{path.name} was edited after that run. Run it again, so that the edit is not lost.")
    for path, notebook in cleaned.items():
        write_text(path, nbformat.writes(notebook) + "\n")
    for path in (run / "figures").iterdir():
        with atomic(PROJECT / "figures" / path.name) as scratch:
            scratch.write_bytes(path.read_bytes())
    readme = (PROJECT / "README.md").read_text(encoding="utf-8")
    write_text(
        PROJECT / "README.md", RESULTS_IN_README.sub(lambda _: readme_results(run / "figures"), readme)
    )


if __name__ == "__main__":
    action, folder = sys.argv[1:]
    if not Path(folder, "manifest.json").exists():
        sys.exit(f'{folder} holds no run. Make one with: make reproduce ARGS="--suite open"')
    if action == "refresh":
        refresh(Path(folder))
    elif problems := check(Path(folder)):
        sys.exit("\n".join([*problems, "If the change is meant, run `make refresh` and commit."]))
    else:
        print(f"The committed tables agree with {folder} to {TOLERANCE}.")

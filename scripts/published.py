"""The committed results: `refresh RUN` copies them from an open run; `check RUN` compares them with one."""

import json
import re
import sys
from pathlib import Path

import nbformat
import pandas as pd

from klearn_utils._support.storage import PROJECT, atomic, write_text
from scripts.readme import results

# Another processor rounds differently, which can reorder a few near-ties or change an optimiser's path.
# A tolerance is absolute for a value up to 1, such as tau, and relative above.
TOLERANCE = 0.005
# What magnifies such a change, as patterns of "table:column".
P_VALUES = r".*:(p|p_.*|.*_p)"
LOOSER = {
    P_VALUES: 0.05,
    r".*:(x|y|stress)": 0.05,  # positions from MDS and other projections
    r"lda_.*|.*:stability": 0.05,
    r"(table4.*|evidence_05):.*": 0.01,  # the genetic search
    r"(evidence_03|claims.*):.*": 0.01,  # these quote LDA or the search
}
NUMBER = re.compile(r"[-+]?\d+\.\d+")
RESULTS_IN_README = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- /results -->)", re.DOTALL)


def _agree(old: object, new: object, tolerance: float, unit: float) -> bool:
    """Numbers, also those inside text, to the tolerance or their last printed digit; other text exactly."""
    if pd.isna(old) or pd.isna(new):
        return pd.isna(old) and pd.isna(new)
    if isinstance(old, int | float) and isinstance(new, int | float):
        return old == new or abs(old - new) <= 1e-9 + tolerance * min(
            max(unit, abs(old)), max(unit, abs(new))
        )
    return NUMBER.sub("#", str(old)) == NUMBER.sub("#", str(new)) and all(
        _agree(
            float(a), float(b), max(tolerance, 10.0 ** -len(a.partition(".")[2]) / max(1, abs(float(a)))), 1
        )
        for a, b in zip(NUMBER.findall(str(old)), NUMBER.findall(str(new)), strict=True)
    )


def differences(committed: pd.DataFrame, fresh: pd.DataFrame, name: str) -> list[str]:
    """The first cell that differs in each column."""
    if list(committed) != list(fresh) or len(committed) != len(fresh):
        return [f"{name}: its rows or columns differ"]
    found = []
    for column, cells in committed.items():
        place = f"{name}:{column}"
        tolerance = max([TOLERANCE, *(LOOSER[each] for each in LOOSER if re.fullmatch(each, place))])
        # A column of tiny values, such as K's, would always pass an absolute tolerance.
        scaled = cells.dtype.kind == "f" and not re.fullmatch(P_VALUES, place)
        unit = min(1, 10 * cells.abs().max()) if scaled else 1
        rows = enumerate(zip(cells, fresh[column], strict=True), 2)
        if wrong := [(row, *pair) for row, pair in rows if not _agree(*pair, tolerance, unit)]:
            row, old, new = wrong[0]
            found.append(f"{place}, {len(wrong)} rows. In row {row}: committed {old}, fresh {new}")
    return found


def _names(figures: Path) -> set[str]:
    files = (path for path in figures.rglob("[!.]*") if path.is_file())
    return {path.relative_to(figures).as_posix() for path in files}


def check(run: Path, project: Path = PROJECT) -> list[str]:
    committed, fresh = project / "figures", run / "figures"
    lonely, shared = _names(committed) ^ _names(fresh), _names(committed) & _names(fresh)
    found = [f"{name} is in only one of {committed} and {fresh}" for name in sorted(lonely)]
    for name in sorted(name for name in shared if name.endswith(".csv")):
        found += differences(
            pd.read_csv(committed / name), pd.read_csv(fresh / name), name.removesuffix(".csv")
        )
    if results(committed) not in (project / "README.md").read_text(encoding="utf-8"):
        found.append("the README's results are not those of figures/")
    return found


def without_run_details(path: Path) -> nbformat.NotebookNode:
    """The executed notebook, less papermill's timings and the cell that names this machine's folders."""
    notebook = nbformat.read(path, 4)
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata["tags"]]
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    } | {key: value for key, value in notebook.metadata.items() if key == "klearn"}
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata["tags"] else {}
    for number, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        for part in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            part.execution_count = number
    return notebook


def refresh(run: Path, project: Path = PROJECT) -> None:
    manifest = json.loads((run / "manifest.json").read_bytes())
    cleaned = {}
    for path in sorted((project / "notebooks").glob("*.ipynb")):
        entry = manifest["notebooks"].get(path.stem, {})
        if manifest["suite"] != "open" or entry.get("status") != "ok" or entry["caveat"]:
            sys.exit(f"{run} has no finished run of {path.stem} on the open suite with default parameters.")
        ran, current = without_run_details(run / "notebooks" / path.name), nbformat.read(path, 4)
        ran_as, now = (
            ([c.source for c in each.cells], each.metadata.get("klearn")) for each in (ran, current)
        )
        if ran_as != now:
            sys.exit(f"{path.name} was edited after that run. Run it again, so that the edit is not lost.")
        cleaned[path] = ran
    block = results(run / "figures")
    for path, notebook in cleaned.items():
        write_text(path, nbformat.writes(notebook) + "\n")
    for name in _names(project / "figures") - _names(run / "figures"):
        (project / "figures" / name).unlink()
    for name in _names(run / "figures"):
        with atomic(project / "figures" / name) as scratch:
            scratch.write_bytes((run / "figures" / name).read_bytes())
    readme = (project / "README.md").read_text(encoding="utf-8")
    write_text(project / "README.md", RESULTS_IN_README.sub(lambda _: block, readme))


if __name__ == "__main__":
    action, folder = sys.argv[1:]
    if not Path(folder, "manifest.json").exists():
        sys.exit(f'{folder} holds no run. Make one with: make reproduce ARGS="--suite open"')
    if action == "refresh":
        refresh(Path(folder))
    elif problems := check(Path(folder)):
        sys.exit("\n".join([*problems, "If the change is meant, run `make refresh` and commit."]))
    else:
        print(f"The committed tables agree with {folder}.")

"""`klearn reproduce`: check the request, run the notebooks side by side, and record the run."""

import json
import platform
import sys
import time
from ast import literal_eval
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from tqdm import tqdm

from klearn_utils import __version__
from klearn_utils._support.errors import KLearnError, some
from klearn_utils._support.parallel import cores
from klearn_utils._support.storage import NOTEBOOKS, write_text
from klearn_utils.data.downloads import SOURCES
from klearn_utils.reproduction.running.execution import Kernels, defaults
from klearn_utils.reproduction.running.report import write_report
from klearn_utils.reproduction.suites import Suite, choose_suite
from klearn_utils.text.units import Words

SLOWEST = ("05", "09", "04")  # started first, so that none is left running alone at the end
LAST = "11"  # it reads what the others wrote


def parse_value(text: str) -> Any:
    """A -p value: a Python literal where it is one, and otherwise text."""
    try:
        return literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text


def _select(only: str | None, folder: Path) -> list[Path]:
    available = {path.name[:2]: path for path in sorted(folder.glob("[0-9][0-9]_*.ipynb"))}
    wanted = (
        list(available) if only is None else [part[:2].zfill(2) for part in only.replace(",", " ").split()]
    )
    if not wanted or not set(wanted) <= set(available):
        raise KLearnError(f"Cannot run {only!r}. The notebooks are {', '.join(available)}.")
    return [path for number, path in available.items() if number in wanted]


def _check(parameters: dict[str, Any], accepted: list[dict[str, Any]]) -> None:
    valid = {name: default for notebook in accepted for name, default in notebook.items()}
    if unknown := [name for name in parameters if name not in valid]:
        raise KLearnError(
            f"No chosen notebook has the parameter {some(unknown)}. Valid: {', '.join(sorted(valid))}."
        )
    for name, value in parameters.items():
        kind = str if valid[name] is None else type(valid[name])
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise KLearnError(f"The parameter {name} takes a value of type {kind.__name__}, not {value!r}.")
        if kind is int and value < (least := {"seed": 0, "n_folds": 2}.get(name, 1)):
            raise KLearnError(f"The parameter {name} must be at least {least}, not {value}.")


def _data_hashes(suite: Suite) -> dict[str, Any]:
    judged = {name: suite.load(name).sha256() for name in suite.judged or [suite.main]}
    return {
        "corpora": judged,
        "downloads": {name: SOURCES[name]["files"] for name in suite.files},
    }


def _earlier_entries(folder: Path, data: dict[str, Any], notebooks: Path) -> dict[str, Any]:
    """What an earlier run on the same data left here, which --only adds to."""
    if folder == notebooks.parent:
        raise KLearnError(
            f"Writing to {folder} would overwrite the notebooks themselves. Choose another --out."
        )
    path = folder / "manifest.json"
    try:
        earlier = json.loads(path.read_bytes()) if path.exists() else {"data": data, "notebooks": {}}
        same_data, entries = list(earlier["data"]["corpora"]) == list(data["corpora"]), earlier["notebooks"]
    except (ValueError, KeyError, TypeError) as error:
        raise KLearnError(f"{path} is not a manifest of ours. Choose another --out, or delete it.") from error
    if not same_data:
        raise KLearnError(
            f"{folder} holds a run on other corpora, and the two would mix. Choose another --out."
        )
    return dict(entries) if earlier["data"] == data else {}


def _execute_all(
    notebooks: dict[Path, dict[str, Any]], folder: Path, jobs: int | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Run notebooks side by side, each with its parameters; yield their manifest entries as they end."""
    order = sorted(notebooks, key=lambda path: (*SLOWEST, path.name[:2]).index(path.name[:2]))
    workers = max(1, min(jobs or min(cores(), 4), len(order)))
    with ThreadPoolExecutor(workers) as pool, Kernels(threads=max(1, cores() // workers)) as kernels:
        running = {
            pool.submit(kernels.execute, path, folder / "notebooks" / path.name, notebooks[path]): path.stem
            for path in order
        }
        for future in tqdm(as_completed(running), "notebooks", len(order), leave=False, disable=None):
            entry = future.result()
            tqdm.write(f"{running[future]}: {entry['status']} in {entry['seconds']:.0f} s", sys.stderr)
            yield running[future], entry


def _drop_stale_evidence(folder: Path, entries: dict[str, Any]) -> None:
    """Claims are judged only by notebooks whose last run, on these data, finished."""
    finished = {f"evidence_{name[:2]}" for name, entry in entries.items() if entry["status"] == "ok"}
    for path in (folder / "figures").glob("evidence_[0-9][0-9].csv"):
        if path.stem not in finished:
            path.unlink()


def _versions() -> dict[str, str]:
    packages = sorted((package.name, package.version) for package in distributions())
    return {"klearn_utils": __version__, "python": platform.python_version(), **dict(packages)}


def run_notebooks(
    parameters: dict[str, Any], only: str | None = None, jobs: int | None = None, notebooks: Path = NOTEBOOKS
) -> bool:
    """Run the chosen notebooks; whether all of them finished."""
    started = time.perf_counter()
    accepted = {path: defaults(path) for path in _select(only, notebooks)}
    _check(parameters, list(accepted.values()))
    language = Words(parameters.get("language", "english"), keep_stop_words=True).language
    corpus, columns, encoding = (parameters.get(name) for name in ("corpus", "columns", "encoding"))
    suite = choose_suite(parameters.get("suite", "auto"), corpus, columns, encoding, language)
    folder, data = suite.output_folder(parameters.get("out")), _data_hashes(suite)
    entries = _earlier_entries(folder, data, notebooks)
    banner = f"Suite: {suite.name}. {suite.note}"
    print(banner, file=sys.stderr)

    # The notebooks get the suite as it was resolved here, so that all of them use the same one.
    resolved = suite.name if suite.own is None else "auto" if suite.downloads else "offline"
    parameters = parameters | {"suite": resolved, "out": str(folder)}
    first: dict[Path, dict[str, Any]] = {}
    last: dict[Path, dict[str, Any]] = {}
    for path, names in accepted.items():
        stage = last if path.name.startswith(LAST) else first
        stage[path] = {name: value for name, value in parameters.items() if name in names}
    entries.update(_execute_all(first, folder, jobs))
    _drop_stale_evidence(folder, entries)
    entries.update(_execute_all(last, folder, jobs))

    manifest = {
        "suite": suite.name,
        "note": suite.note,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(time.perf_counter() - started, 1),
        "versions": _versions(),
        "parameters": parameters,
        "data": data,
        "notebooks": dict(sorted(entries.items())),
    }
    write_text(folder / "manifest.json", json.dumps(manifest, indent=1))
    print(f"Report: {write_report(folder, manifest)}", file=sys.stderr)
    outcomes = {path.stem: entries[path.stem] for path in accepted}
    for name, entry in outcomes.items():
        if entry["status"] != "ok":
            print(f"{name} {entry['status']}: {entry['reason']}", file=sys.stderr)
    print(banner, file=sys.stderr)
    return all(entry["status"] != "failed" for entry in outcomes.values())

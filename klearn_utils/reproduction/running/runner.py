"""`klearn reproduce`: check the request, run the notebooks side by side, and record the run.

A notebook's metadata may hold, under `klearn`: `start`, its place in the queue; `headline`, an artifact to print
at once; `reads_others`, so that it runs last, and again whenever another has; `own_data`, if it needs no corpus;
and `follows`, the notebook after which the report lists it.
"""

import platform
import sys
from ast import literal_eval
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import nbformat
import Stemmer
from rich.progress import Progress

from klearn_utils import __version__
from klearn_utils._support.cache import installed_versions
from klearn_utils._support.errors import KLearnError, some
from klearn_utils._support.parallel import cores
from klearn_utils._support.storage import NOTEBOOKS
from klearn_utils.core.text.units import Words
from klearn_utils.reproduction.running.execution import Kernels, defaults
from klearn_utils.reproduction.running.progress import board, following
from klearn_utils.reproduction.running.record import Record, holds_corpora
from klearn_utils.reproduction.running.report import write_report
from klearn_utils.reproduction.study.suites import Suite, choose_suite
from klearn_utils.toolkit.corpora.downloads import SOURCES
from klearn_utils.toolkit.encoders.pretrained import revision
from klearn_utils.toolkit.plugins import load_plugin, loaded_plugins


@dataclass(frozen=True)
class _Job:
    path: Path
    notebook: Any
    defaults: dict[str, Any]
    start: float
    reads_others: bool
    own_data: bool

    @classmethod
    def of(cls, path: Path) -> "_Job":
        notebook = nbformat.read(path, 4)
        declared = notebook.metadata.get("klearn", {})
        start = declared.get("start", inf)
        return cls(path, notebook, defaults(path), start, "reads_others" in declared, "own_data" in declared)

    def run(self, kernels: Kernels, record: Record, bars: Progress) -> None:
        name = self.path.stem
        given = {key: value for key, value in record.header["parameters"].items() if key in self.defaults}
        settings = {
            key: value
            for key, value in given.items()
            if value != self.defaults[key] and key not in ("suite", "corpus", "out")
        }
        with record.workspace(name) as workspace:
            borrowed = record.lend(workspace) if self.reads_others else []
            with following(bars, name, self.notebook, workspace) as after_cell:
                executed = workspace / "notebooks" / self.path.name
                entry = kernels.execute(self.path, executed, given | {"out": str(workspace)}, after_cell)
            for path in borrowed:
                path.unlink(missing_ok=True)
            used = self.defaults | given
            models = [value for key, value in used.items() if value and key.endswith(("model", "vectors"))]
            entry |= {
                "parameters": used,
                "settings": settings,
                "models": {each: revision(each) for each in models},
                "reads_others": self.reads_others,
                "own_data": self.own_data,
            }
            record.land(name, entry, workspace)
        print(f"{name}: {entry['status']} in {entry['seconds']:.0f} s", file=sys.stderr)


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


def _suite(parameters: dict[str, Any], download: bool) -> Suite:
    language = Words(parameters.get("language", "english"), keep_stop_words=True).language
    reading: dict[str, Any] = {
        name: parameters.get(name) for name in ("corpus", "columns", "encoding", "criterion", "tie")
    }
    return choose_suite(parameters.get("suite", "auto"), language=language, download=download, **reading)


def _header(suite: Suite, parameters: dict[str, Any], uses_corpora: bool) -> dict[str, Any]:
    """What the manifest says of the run as a whole."""
    ours = {"klearn_utils": __version__, "python": platform.python_version(), "stemmer": Stemmer.version()}
    corpora, files = (suite.judged or [suite.main], suite.files) if uses_corpora else ([], [])
    return {
        "suite": suite.name,
        "note": suite.note if uses_corpora else "The notebooks of this run bring their own data.",
        "versions": ours | installed_versions(),
        "parameters": parameters,
        "plugins": loaded_plugins() if parameters.get("plugin") else {},
        "data": {
            "corpora": {name: suite.load(name).sha256() for name in corpora},
            "downloads": {name: SOURCES[name]["files"] for name in files},
        },
    }


def _run_side_by_side(queue: list[_Job], record: Record, jobs: int | None) -> None:
    workers = max(1, min(jobs or min(cores(), 4), len(queue)))
    with board() as bars, ThreadPoolExecutor(workers) as pool, Kernels(max(1, cores() // workers)) as kernels:
        for future in as_completed([pool.submit(job.run, kernels, record, bars) for job in queue]):
            future.result()


def run_notebooks(
    parameters: dict[str, Any], only: str | None = None, jobs: int | None = None, notebooks: Path = NOTEBOOKS
) -> bool:
    """Run the chosen notebooks; whether none of them failed."""
    chosen = {path.stem: _Job.of(path) for path in _select(only, notebooks)}
    _check(parameters, [job.defaults for job in chosen.values()])
    if plugin := parameters.get("plugin"):
        load_plugin(plugin)
    uses_corpora = not all(job.own_data for job in chosen.values())
    suite = _suite(parameters, download=uses_corpora)
    if not uses_corpora and holds_corpora(suite.output_folder(parameters.get("out"))):
        uses_corpora, suite = True, _suite(parameters, download=True)  # the manifest describes them too
    folder = suite.output_folder(parameters.get("out"))
    if folder == notebooks.resolve().parent:
        raise KLearnError(
            f"Writing to {folder} would overwrite the notebooks themselves. Choose another --out."
        )

    # The notebooks get the suite as it was resolved here, so that all of them use the same one.
    resolved = suite.name if suite.own is None else "auto" if suite.downloads else "offline"
    header = _header(suite, parameters | {"suite": resolved, "out": str(folder)}, uses_corpora)
    banner = f"Suite: {suite.name}. {header['note']}"
    print(banner, file=sys.stderr)
    with Record.opened(folder, header) as record:
        for path in _select(None, notebooks):
            if record.entries.get(path.stem, {}).get("reads_others"):
                chosen.setdefault(path.stem, _Job.of(path))
        queue = sorted(chosen.values(), key=lambda job: job.start)
        try:
            _run_side_by_side([job for job in queue if not job.reads_others], record, jobs)
            _run_side_by_side([job for job in queue if job.reads_others], record, jobs)
        finally:
            if record.entries:
                print(f"Report: {write_report(folder, record.save())}", file=sys.stderr)
    for name in chosen:
        if (entry := record.entries[name])["status"] != "ok":
            print(f"{name} {entry['status']}: {entry['reason']}", file=sys.stderr)
    print(banner, file=sys.stderr)
    return all(record.entries[name]["status"] != "failed" for name in chosen)

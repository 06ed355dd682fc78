"""A run as one self-contained page, and the index of its figures/ folder."""

import json
import re
from pathlib import Path
from typing import Any

from klearn_utils._support.storage import write_text
from klearn_utils._support.templating import render
from klearn_utils.reproduction.running.pages import MANUAL, notebook_html, output_html, write_manual
from klearn_utils.reproduction.running.record import INDEX, REPORT

# The papers' artifacts, with the main result first. Any other is an extra of ours.
PAPERS = {
    "table1": "Table 1",
    "fig1": "Figure 1",
    "fig2": "Figure 2",
    "table2": "Table 2",
    "lda_topics": "Known and unknown topics",
    "fig3": "Figure 3",
    "fig4": "Figure 4",
    "fig5": "Figure 5",
    "fig6": "Figure 6",
    "fig7": "Figure 7",
    "table3": "Table 3",
    "table4": "Table 4",
    "fig8": "Figure 8",
    "importance_table": "The importance model's table (2019)",
}


def _outputs(notebook: dict[str, Any], marked: str) -> list[dict[str, Any]]:
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    return [output for output in outputs if marked in output.get("metadata", {})]


def _described(output: dict[str, Any], folder: Path, name: str, entry: dict[str, Any]) -> dict[str, Any]:
    """An output for the templates. Unless it is a saved table or figure, its `artifact` is empty."""
    mark = {"artifact": "", "caption": "", "corpus": ""} | output["metadata"].get("klearn", {})
    return mark | {
        "title": PAPERS.get(mark["artifact"], ""),
        "gist": _gist(mark["caption"]),
        "html": output_html(output),
        "is_figure": "image/png" in output["data"],
        "width": output["metadata"].get("image/png", {}).get("width", 700),
        "files": sorted(file.name for file in (folder / "figures").glob(f"{mark['artifact']}.*")),
        "notebook": name,
        "caveat": entry.get("caveat", ""),
        "sums_up": entry.get("reads_others", False),
    }


def _gist(caption: str) -> str:
    """A caption's first sentence, less a label such as "Table 1."."""
    unlabelled = re.sub(r"^(Table|Fig\.|Figure) \d+\w?[.:] ", "", caption)
    return re.split(r"(?<=[.?])\s+(?=[A-Z])", unlabelled)[0]


def _sections(artifacts: list[dict[str, Any]], own: str) -> dict[str, list[dict[str, Any]]]:
    """The papers' artifacts lead, unless the corpus is the user's `own`: then their results do."""
    order = list(PAPERS)
    papers = sorted(
        (each for each in artifacts if each["title"]), key=lambda each: order.index(each["artifact"])
    )
    extras = [each for each in artifacts if not each["title"]]
    if own:
        sections = {
            "Your results": [each for each in papers + extras if own in each["corpus"]],
            "Examples and background": [each for each in papers + extras if own not in each["corpus"]],
        }
    else:
        sections = {
            "The papers' figures and tables": papers,
            "The claims, one by one": [each for each in extras if each["sums_up"]],
            "Our extras": [each for each in extras if not each["sums_up"]],
        }
    return {heading: members for heading, members in sections.items() if members}


def _executed(folder: Path, entries: dict[str, Any]) -> dict[str, Any]:
    """The notebooks that ran, in the order of reading."""
    paths = {name: folder / "notebooks" / f"{name}.ipynb" for name in entries}
    notebooks = {
        name: json.loads(path.read_bytes())
        for name, path in paths.items()
        if entries[name]["status"] in ("ok", "failed") and path.exists()
    }

    def place(name: str) -> tuple[str, bool]:
        follows = notebooks[name]["metadata"].get("klearn", {}).get("follows")
        return follows or name, bool(follows)

    return {name: notebooks[name] for name in sorted(notebooks, key=place)}


def _heading(name: str, notebook: dict[str, Any]) -> str:
    text = "\n".join("".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "markdown")
    return next(iter(re.findall(r"^# (.+)", text, re.MULTILINE)), name)


def write_report(folder: Path, manifest: dict[str, Any]) -> Path:
    """Built from the executed notebooks that the manifest lists, so it shows nothing stale."""
    entries = manifest["notebooks"]
    executed = _executed(folder, entries)
    own = manifest["suite"] if manifest["parameters"].get("corpus") else ""
    opening, artifacts = [], []
    caveats: dict[str, list[str]] = {}
    for name, notebook in executed.items():
        entry = entries[name]
        artifacts += [_described(each, folder, name, entry) for each in _outputs(notebook, "klearn")]
        if entry["status"] == "ok" and not own:
            opening += [
                _described(each, folder, name, entry) for each in _outputs(notebook, "klearn_opening")
            ]
        if entry["status"] == "ok" and entry.get("caveat"):
            caveats.setdefault(entry["caveat"], []).append(name)
    title = f"KLearn on {own}" if own else "KLearn, reproduced"
    shared = {
        "title": title,
        "manifest": manifest,
        "caveats": caveats,
        "sections": _sections(artifacts, own),
        "headings": {name: _heading(name, notebook) for name, notebook in executed.items()},
    }
    write_text(folder / INDEX, render("index.md", **shared))
    notebooks = {name: notebook_html(notebook, executed) for name, notebook in executed.items()}
    if any(f'href="{MANUAL}/' in html for html in notebooks.values()):
        write_manual(folder, executed)
    body = render("report.html", opening=opening, own=own, notebooks=notebooks, **shared)
    write_text(folder / REPORT, render("page.html", title=title, body=body))
    return folder / REPORT

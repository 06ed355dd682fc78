"""A run as one self-contained page, and the index of its figures/ folder."""

import json
import re
from html import escape
from pathlib import Path
from typing import Any

import mistune
from latex2mathml.converter import convert
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from klearn_utils._support.storage import write_text
from klearn_utils._support.templating import render
from klearn_utils.reproduction.running.record import INDEX, REPORT

# The papers' artifacts, in their order. Any other is an extra of ours.
PAPERS = {
    "fig1": "Figure 1",
    "table1": "Table 1",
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


class _Renderer(mistune.HTMLRenderer):
    """Formulas become MathML, which needs no script, and links between notebooks stay on the page."""

    def block_math(self, text: str) -> str:
        return str(convert(text, display="block"))

    def inline_math(self, text: str) -> str:
        return str(convert(text))

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if url.endswith(".ipynb"):
            return super().link(text, f"#{Path(url).stem}", title)
        return super().link(text, url, title) if url.startswith("http") else text


_markdown = mistune.create_markdown(renderer=_Renderer(), plugins=["table", "math"])


def _output(output: dict[str, Any]) -> str:
    data = {kind: "".join(value) for kind, value in output.get("data", {}).items()}
    if "image/png" in data:
        width = int(output["metadata"].get("image/png", {}).get("width", 700))
        source = f"data:image/png;base64,{data['image/png'].strip()}"
        return f'<img width="{width}" alt="{escape(data.get("text/plain", ""))}" src="{source}">'
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    text = data.get("text/plain") or "".join(output.get("text", "")) or "\n".join(output.get("traceback", []))
    plain = re.sub(r"\x1b\[[\d;]*m", "", text)
    return f"<pre>{escape(plain)}</pre>"


def _cell(cell: dict[str, Any]) -> str:
    source = "".join(cell["source"])
    if "papermill-error-cell-tag" in cell["metadata"].get("tags", []):
        return ""
    if cell["cell_type"] == "markdown":
        return str(_markdown(source))
    code = highlight(source, PythonLexer(), HtmlFormatter(noclasses=True))
    return str(code) + "".join(map(_output, cell.get("outputs", [])))


def _artifacts(folder: Path, name: str, entry: dict[str, Any], cells: list[Any]) -> list[dict[str, Any]]:
    """The outputs that a notebook marked as saved tables and figures."""
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return [
        {"corpus": "", **mark}
        | {
            "title": PAPERS.get(mark["artifact"], ""),
            "html": _output(output),
            "is_figure": "image/png" in output["data"],
            "width": output["metadata"].get("image/png", {}).get("width", 700),
            "files": sorted(file.name for file in (folder / "figures").glob(f"{mark['artifact']}.*")),
            "notebook": name,
            "caveat": entry.get("caveat", ""),
            "sums_up": entry.get("reads_others", False),
        }
        for output in outputs
        if (mark := output.get("metadata", {}).get("klearn"))
    ]


def _sections(artifacts: list[dict[str, Any]], own: str) -> dict[str, list[dict[str, Any]]]:
    """The claims lead, unless the corpus is the user's `own`: then their results do."""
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
            "Claims": [each for each in extras if each["sums_up"]],
            "The papers' figures and tables": papers,
            "Our extras": [each for each in extras if not each["sums_up"]],
        }
    return {heading: members for heading, members in sections.items() if members}


def write_report(folder: Path, manifest: dict[str, Any]) -> Path:
    """Built from the executed notebooks that the manifest lists, so it shows nothing stale."""
    notebooks, artifacts = {}, []
    caveats: dict[str, list[str]] = {}
    for name, entry in manifest["notebooks"].items():
        path = folder / "notebooks" / f"{name}.ipynb"
        if entry["status"] in ("ok", "failed") and path.exists():
            cells = json.loads(path.read_bytes())["cells"]
            notebooks[name] = "".join(map(_cell, cells))
            artifacts += _artifacts(folder, name, entry, cells)
            if entry["status"] == "ok" and entry.get("caveat"):
                caveats.setdefault(entry["caveat"], []).append(name)
    own = manifest["suite"] if manifest["parameters"].get("corpus") else ""
    title = f"KLearn on {own}" if own else f"KLearn, reproduced: the {manifest['suite']} suite"
    shared = {"title": title, "manifest": manifest, "caveats": caveats, "sections": _sections(artifacts, own)}
    write_text(folder / INDEX, render("index.md", **shared))
    body = render("report.html", notebooks=notebooks, **shared)
    write_text(folder / REPORT, render("page.html", title=title, body=body))
    return folder / REPORT

"""One self-contained page for a run: the claims, every figure and table, and the notebooks."""

import csv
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


def write_report(folder: Path, manifest: dict[str, Any]) -> Path:
    """Built from the executed notebooks that the manifest lists, so it shows nothing stale."""
    notebooks, artifacts, claims = {}, [], []
    for name, entry in manifest["notebooks"].items():
        path = folder / "notebooks" / f"{name}.ipynb"
        if entry["status"] == "skipped" or not path.exists():
            continue
        cells = json.loads(path.read_bytes())["cells"]
        notebooks[name] = "".join(map(_cell, cells))
        for output in (output for cell in cells for output in cell.get("outputs", [])):
            if not (mark := output.get("metadata", {}).get("klearn")):
                continue
            if mark["artifact"] == "claims":
                with (folder / "figures" / "claims.csv").open(encoding="utf-8", newline="") as file:
                    claims = list(csv.DictReader(file))
                continue
            files = sorted(file.name for file in (folder / "figures").glob(f"{mark['artifact']}.*"))
            caption = mark["caption"] if "image/png" in output["data"] else ""  # a table carries its own
            artifacts.append({"html": _output(output), "caption": caption, "files": files})
    body = render("report.html", manifest=manifest, claims=claims, artifacts=artifacts, notebooks=notebooks)
    write_text(folder / "report.html", render("page.html", title=f"KLearn on {manifest['suite']}", body=body))
    return folder / "report.html"

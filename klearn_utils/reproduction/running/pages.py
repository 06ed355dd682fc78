"""Notebooks and the manual as HTML that needs no script."""

import re
from collections.abc import Collection
from functools import cache
from html import escape
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import mistune
from latex2mathml.converter import convert
from mistune.util import striptags
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from klearn_utils._support.storage import DOCS, write_text
from klearn_utils._support.templating import render
from klearn_utils.reproduction.running.record import REPORT, without_folders

MANUAL = "manual"  # the folder of a run that holds docs/ as pages


def _mathml(formula: str, display: str) -> str:
    """latex2mathml leaves a command that it does not know, such as \\arg, as it is. Those are names of operators."""
    return re.sub(
        r"<mi>\\([a-z]+)</mi>", r"<mi>\1</mi><mspace width='0.17em'/>", convert(formula, display=display)
    )


class _Renderer(mistune.HTMLRenderer):
    """Formulas become MathML. A link leads to what the run's folder holds, or else names its file."""

    def __init__(self, notebooks: Collection[str], in_manual: bool) -> None:
        super().__init__()
        self.notebooks, self.in_manual = notebooks, in_manual

    def block_math(self, text: str) -> str:
        return _mathml(text, "block")

    def inline_math(self, text: str) -> str:
        return _mathml(text, "inline")

    def heading(self, text: str, level: int, **attributes: Any) -> str:
        if self.in_manual:  # as GitHub names it
            attributes["id"] = re.sub(r"[^\w -]", "", striptags(text).lower()).replace(" ", "-")
        return super().heading(text, level, **attributes)

    def table(self, text: str) -> str:
        return f'<div class="output"><table>{text}</table></div>'

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return self.link(text, url, title)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        file, mark, part = url.partition("#")
        target = PurePosixPath(file)
        if url.startswith("http") or not file:
            return super().link(text, url, title)
        if target.suffix == ".ipynb" and target.stem in self.notebooks:
            page = f"../{REPORT}" if self.in_manual else ""
            return super().link(text, f"{page}#{target.stem}", title)
        if target.suffix == ".md" and (DOCS / target.name).exists():
            folder = "" if self.in_manual else f"{MANUAL}/"
            return super().link(text, f"{folder}{target.stem}.html{mark}{part}", title)
        path = escape(file.removeprefix("../"))
        return text if target.suffix == ".ipynb" or path in text else f"{text} (<code>{path}</code>)"


@cache
def _markdown(notebooks: frozenset[str], in_manual: bool) -> mistune.Markdown:
    return mistune.create_markdown(renderer=_Renderer(notebooks, in_manual), plugins=["table", "math"])


def write_manual(folder: Path, notebooks: Collection[str]) -> None:
    for path in DOCS.glob("*.md"):
        body = _markdown(frozenset(notebooks), True)(path.read_text(encoding="utf-8"))
        write_text(folder / MANUAL / f"{path.stem}.html", render("page.html", title=path.stem, body=body))


def output_html(output: dict[str, Any]) -> str:
    """A saved figure links to its file, where it has its full size."""
    data = {kind: "".join(value) for kind, value in output.get("data", {}).items() if "json" not in kind}
    if "image/png" in data:
        width = int(output["metadata"].get("image/png", {}).get("width", 700))
        source = f"data:image/png;base64,{data['image/png'].strip()}"
        image = f'<img width="{width}" alt="{escape(data.get("text/plain", ""))}" src="{source}">'
        name = output["metadata"].get("klearn", {}).get("artifact")
        return f'<a class="picture" href="figures/{quote(name)}.png">{image}</a>' if name else image
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    text = data.get("text/plain") or "".join(output.get("text", "")) or "\n".join(output.get("traceback", []))
    plain = re.sub(r"\x1b\[[\d;]*m", "", text)
    return f"<pre>{escape(plain)}</pre>"


def _given(parameters: dict[str, Any], source: str) -> str:
    """The cell that papermill injected, less the folders of the machine that ran it."""
    names = [name for name in re.findall(r"^(\w+) =", source, re.MULTILINE) if name != "out"]
    lines = (f"{name} = {without_folders(parameters[name])!r}" for name in names)
    return "\n".join(["# Set for this run", *lines])


def notebook_html(notebook: dict[str, Any], others: Collection[str]) -> str:
    parts = []
    for cell in notebook["cells"]:
        source, tags = "".join(cell["source"]), cell["metadata"].get("tags", [])
        if "injected-parameters" in tags:
            source = _given(notebook["metadata"]["papermill"]["parameters"], source)
        if "papermill-error-cell-tag" in tags:
            continue
        if cell["cell_type"] == "markdown":
            parts.append(_markdown(frozenset(others), False)(source))
        else:
            parts.append(highlight(source, PythonLexer(), HtmlFormatter(noclasses=True)))
            parts += map(output_html, cell.get("outputs", []))
    return "".join(map(str, parts))

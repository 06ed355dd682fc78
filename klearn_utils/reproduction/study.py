"""A notebook's surroundings: its suite's data, and the folder that its artifacts go to."""

import io
import re
import warnings
from collections.abc import Iterable, Mapping
from html import escape
from textwrap import shorten
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from klearn_utils._support.errors import KLearnError, KLearnWarning
from klearn_utils._support.storage import atomic, write_text
from klearn_utils._support.tables import cell_text, to_csv, to_latex
from klearn_utils._support.templating import render
from klearn_utils.evaluation.statistics import Estimate
from klearn_utils.reproduction.figures.plots import use_paper_style
from klearn_utils.reproduction.suites import choose_suite
from klearn_utils.text.counts import Counts, count
from klearn_utils.text.units import Words


def say(text: str) -> None:
    """A paragraph of computed prose."""
    display(
        {"text/html": f'<p class="tex2jax_ignore mathjax_ignore">{escape(text)}</p>', "text/plain": text},
        raw=True,
    )


def show(table: pd.DataFrame, caption: str = "", artifact: str = "") -> None:
    """A table with its caption. A labelled index is shown as columns."""
    table = _flat(table)
    cells = table.map(cell_text)
    html = render("table.html", caption=caption, header=list(table.columns), rows=cells.to_numpy().tolist())
    metadata = {"klearn": {"artifact": artifact, "caption": caption}} if artifact else {}
    display({"text/html": html, "text/plain": caption}, metadata=metadata, raw=True)


def listed(values: Mapping[str, Any] | pd.Series, style: str = "", joint: str = "on") -> str:
    """For prose, as in "0.275 on realsumm, 0.228 on summeval"."""
    return ", ".join(f"{value:{style}} {joint} {name}" for name, value in values.items())


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    labelled = any(table.index.names) or table.index.dtype.kind not in "iu"
    return table.reset_index().rename(columns={"index": ""}) if labelled else table


class Study:
    """Made from a notebook's parameters, in its first cell after them."""

    def __init__(
        self,
        suite: str = "auto",
        corpus: str | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        language: str = "english",
        keep_stop_words: bool = False,
        out: str | None = None,
    ) -> None:
        self._notes: set[str] = set()
        self._show_other_warning = warnings.showwarning
        warnings.showwarning = self._note
        use_paper_style()
        self.suite = choose_suite(suite, corpus, columns, encoding, language)
        self.units = Words(language, keep_stop_words)
        self.frequencies = (
            "wikipedia" if self.suite.downloads and self.units.language == "english" else "corpus"
        )
        self.folder = self.suite.output_folder(out) / "figures"
        self.evidence: list[dict[str, Any]] = []
        self._counts: dict[str, Counts] = {}
        say(f"Suite: {self.suite.name}. {self.suite.note}")

    def _note(self, message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        """The library's warnings are about the data, so they belong in the notebook's prose, once."""
        if not issubclass(category, KLearnWarning):
            self._show_other_warning(message, category, *where, **more)
        elif (kind := re.sub(r"[\d,]", "", str(message).partition(": ")[0])) not in self._notes:
            self._notes.add(kind)
            say(shorten(f"Note: {message}", 200, placeholder=" …"))

    def require(self, notebook: str) -> None:
        if reason := self.suite.lacks(notebook):
            raise KLearnError(f"Notebook {notebook} cannot run on {self.suite.name}: {reason}.")

    def counts(self, name: str) -> Counts:
        if name not in self._counts:
            self._counts[name] = count(self.suite.load(name), self.units)
        return self._counts[name]

    def word_vectors(self, wanted: str) -> str:
        """What `geometry.word_plane` should use: a suite without downloads makes its own vectors."""
        return wanted if self.suite.downloads or wanted.endswith((".txt", ".txt.gz")) else "lsa"

    def save(self, table: pd.DataFrame, name: str) -> None:
        write_text(self.folder / f"{name}.csv", to_csv(_flat(table)))

    def table(self, table: pd.DataFrame, name: str, caption: str, shown: pd.DataFrame | None = None) -> None:
        """Save a table as CSV; display it, or its readable form `shown`, and save that as LaTeX."""
        shown = _flat(table if shown is None else shown)
        self.save(table, name)
        write_text(self.folder / f"{name}.tex", to_latex(shown, caption))
        show(shown, caption, name)

    def figure(self, figure: Figure, name: str, caption: str, numbers: pd.DataFrame) -> None:
        """Save a figure as PDF and PNG, and the numbers behind it as CSV; then display it."""
        self.save(numbers.map(lambda cell: float(f"{cell:.6g}") if isinstance(cell, float) else cell), name)
        preview = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            with atomic(self.folder / f"{name}.pdf") as scratch:
                figure.savefig(scratch, metadata={"CreationDate": None})
            with atomic(self.folder / f"{name}.png") as scratch:
                figure.savefig(scratch, dpi=220)
            figure.savefig(preview, format="png", dpi=160)
        plt.close(figure)
        size = {"width": round(figure.get_figwidth() * 120)}
        metadata = {"image/png": size, "klearn": {"artifact": name, "caption": caption}}
        display({"image/png": preview.getvalue(), "text/plain": caption}, metadata=metadata, raw=True)
        say(caption)

    def record(self, test: str, corpus: str, estimate: Estimate) -> Estimate:
        """Keep a measurement for notebook 11 to judge the claims by."""
        self.evidence.append({"test": test, "corpus": corpus, **estimate._asdict()})
        return estimate

    def conclude(self, notebook: str, findings: Mapping[str, str] | Iterable[tuple[str, str]]) -> None:
        """Save the recorded measurements, and set each of the paper's findings beside ours."""
        if self.evidence:
            self.save(
                pd.DataFrame(self.evidence).drop_duplicates(["test", "corpus"], keep="last"),
                f"evidence_{notebook}",
            )
        show(
            pd.DataFrame(dict(findings).items(), columns=["The paper", f"We found ({self.suite.name} suite)"])
        )

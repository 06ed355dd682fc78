"""The folder that a notebook's tables and figures go to."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from klearn_utils._support.storage import write_text
from klearn_utils._support.tables import to_csv, to_latex
from klearn_utils.core.evaluation.statistics import Estimate
from klearn_utils.reproduction.figures import catalog
from klearn_utils.reproduction.figures.parts import paper_style
from klearn_utils.reproduction.running.record import REPORT, note_edits
from klearn_utils.reproduction.running.report import write_report
from klearn_utils.reproduction.study.display import flat, marks, say, show


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    """No figure needs more digits, and its table can be long."""
    return table.map(lambda cell: float(f"{cell:.6g}") if isinstance(cell, float) else cell)


def as_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Each column of estimates as three, the last two named `_low` and `_high`."""
    columns = []
    for name, cells in table.items():
        if any(isinstance(cell, Estimate) for cell in cells):
            ends = cells.dropna()
            columns.append(pd.DataFrame(ends.tolist(), ends.index, [name, f"{name}_low", f"{name}_high"]))
        else:
            columns.append(cells)
    return pd.concat(columns, axis=1)


@dataclass(frozen=True)
class Artifacts:
    folder: Path

    def save(self, name: str, table: pd.DataFrame) -> None:
        write_text(self.folder / f"{name}.csv", to_csv(as_numbers(flat(table))))
        self._tell_the_report()

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        corpus: str,
        shown: pd.DataFrame | None = None,
        *,
        opening: bool = False,
    ) -> None:
        """Save a table as CSV; display it, or its readable form `shown`, and save that as LaTeX."""
        shown = flat(table if shown is None else shown)
        self.save(name, table)
        write_text(self.folder / f"{name}.tex", to_latex(shown, caption))
        self._tell_the_report()
        show(shown, caption, name, corpus, opening=opening)

    def figure(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        corpus: str,
        drawn: Figure | None = None,
        *,
        opening: bool = False,
    ) -> None:
        """Save a figure and its table. Unless it comes `drawn`, it is drawn from that table's file."""
        self.save(name, rounded(table))
        with paper_style():
            drawn = drawn or catalog.draw(name, self.folder)
        self.publish(drawn, name, caption, corpus, opening=opening)

    def publish(self, figure: Figure, name: str, caption: str, corpus: str, *, opening: bool = False) -> None:
        with paper_style():
            catalog.write(figure, self.folder / f"{name}.png")
            figure.set_layout_engine("none")  # it is laid out, and doing so again is slow
            catalog.write(figure, self.folder / f"{name}.pdf")
        self._tell_the_report()
        picture = (self.folder / f"{name}.png").read_bytes()
        plt.close(figure)
        size = {"width": round(figure.get_figwidth() * 120)}
        metadata = {"image/png": size} | marks(name, caption, corpus, opening)
        display({"image/png": picture, "text/plain": caption}, metadata=metadata, raw=True)
        say(caption)

    def _tell_the_report(self) -> None:
        """If these files replace those of a finished run, its report must say so."""
        run = self.folder.parent
        if (run / REPORT).exists() and (manifest := note_edits(run)):
            write_report(run, manifest)

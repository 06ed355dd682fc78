"""Tables as CSV, LaTeX and terminal text, with users' text kept as text in each."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd

NOTE_WIDTH = 60  # characters that fit one column of a paper
_FORMULA = re.compile(r"\s*[=+\-@]")
_MATH = (  # symbols that pdflatex knows only by name
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho "
    "ςvarsigma σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma "
    "ΦPhi ΨPsi ΩOmega ±pm ×times ≥geq ≤leq ≈approx ↑uparrow ↓downarrow"
)
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
    | {"[": "{[}", "*": "{*}"}  # either would be read as an argument of the \\ before it
    | {entry[0]: f"$\\{entry[1:]}$" for entry in _MATH.split()}
    | {"ο": "$o$", "−": "$-$", "†": r"\dag{}"}
)


def printable(text: str) -> str:
    """Text without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def unguarded(cell: Any) -> Any:
    """Without the apostrophe that `to_csv`, or a spreadsheet, puts before a text that looks like a formula."""
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell, 1) else cell


def _not_a_formula(cell: Any) -> Any:
    if isinstance(cell, str) and _FORMULA.match(cell) and not re.fullmatch(r"[+-]?[\d.]*", cell):
        return f"'{cell}"
    return cell


def to_csv(table: pd.DataFrame) -> str:
    """Full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.apply(lambda column: column if column.dtype.kind in "biuf" else column.map(_not_a_formula))
    return safe.rename(columns=_not_a_formula).to_csv(index=False, lineterminator="\n")


def cell_text(cell: Any, digits: int = 3) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:z.{digits}f}" if isinstance(cell, float) else printable(str(cell))


def to_terminal(table: pd.DataFrame) -> str:
    return table.map(cell_text).rename(columns=cell_text).to_string(index=False)


def to_latex(table: pd.DataFrame, caption: str, notes: Sequence[str] = (), *, digits: int = 3) -> str:
    """A booktabs tabular, with its caption as a comment and a line under it for each note."""

    def line(cells: Any) -> str:
        return " & ".join(cell_text(cell, digits).translate(_LATEX) for cell in cells) + r" \\"

    alignment = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    body = [line(row) for row in table.itertuples(index=False)]
    rules = [r"\toprule", line(table.columns), r"\midrule", *body, r"\bottomrule"]
    for note in (part for whole in notes for part in textwrap.wrap(whole, NOTE_WIDTH)):
        rules.append(
            rf"\multicolumn{{{table.shape[1]}}}{{l}}{{\footnotesize {printable(note).translate(_LATEX)}}} \\"
        )
    return "\n".join(
        [f"% {printable(caption)}", rf"\begin{{tabular}}{{{alignment}}}", *rules, "\\end{tabular}\n"]
    )

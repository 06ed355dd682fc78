"""What a notebook shows its reader: computed prose, tables, and notes on the data."""

import re
import warnings
from collections.abc import Mapping
from html import escape
from textwrap import shorten
from typing import Any

import pandas as pd
from IPython.display import display

from klearn_utils._support.errors import KLearnWarning
from klearn_utils._support.tables import cell_text
from klearn_utils._support.templating import render


def marks(artifact: str = "", caption: str = "", corpus: str = "", opening: bool = False) -> dict[str, Any]:
    """An output's metadata, from which the report learns what is a saved artifact, and what opens the page."""
    saved = {"klearn": {"artifact": artifact, "caption": caption, "corpus": corpus}} if artifact else {}
    return saved | ({"klearn_opening": True} if opening else {})


def say(text: str, *, opening: bool = False) -> None:
    """A paragraph of computed prose. What is marked as `opening` also opens a batch run's report."""
    html = f'<p class="tex2jax_ignore mathjax_ignore">{escape(text)}</p>'
    display({"text/html": html, "text/plain": text}, metadata=marks(opening=opening), raw=True)


def say_if_set(name: str, value: object, default: object) -> None:
    """For a parameter that a release offered, and whose experiment has gone."""
    if value != default:
        say(f"Note: {name} no longer has any effect, since the experiment that it set has been dropped.")


def show(
    table: pd.DataFrame, caption: str = "", artifact: str = "", corpus: str = "", *, opening: bool = False
) -> None:
    """A table with its caption. A labelled index is shown as columns."""
    table = flat(table)
    cells = table.map(cell_text)
    html = render("table.html", caption=caption, header=list(table.columns), rows=cells.to_numpy().tolist())
    display(
        {"text/html": html, "text/plain": f"{caption}\n\n{cells.to_string(index=False)}".strip()},
        metadata=marks(artifact, caption, corpus, opening),
        raw=True,
    )


def listed(values: Mapping[str, Any] | pd.Series, style: str = "", joint: str = "on") -> str:
    """For prose, as in "0.275 on realsumm, 0.228 on summeval"."""
    return ", ".join(f"{value:{style}} {joint} {name}" for name, value in values.items())


def flat(table: pd.DataFrame) -> pd.DataFrame:
    labelled = any(table.index.names) or table.index.dtype.kind not in "iu"
    return table.reset_index().rename(columns={"index": ""}) if labelled else table


def show_warnings_as_notes() -> None:
    """The library's warnings are about the data, so they belong in a notebook's prose, once of each kind."""
    shown: set[str] = set()
    show_other = warnings.showwarning

    def note(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, KLearnWarning):
            show_other(message, category, *where, **more)
        elif (kind := re.sub(r"^.*? has |[\d,]", "", str(message).partition(": ")[0])) not in shown:
            shown.add(kind)
            say(shorten(f"Note: {message}", 200, placeholder=" …"))

    warnings.showwarning = note

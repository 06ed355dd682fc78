"""What the commands share: from flags to arguments, and from a table to the screen."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from klearn_utils._support.errors import KLearnError
from klearn_utils.cli.options import Format

if TYPE_CHECKING:
    import pandas as pd

    from klearn_utils.model.prior import Prior
    from klearn_utils.text.units import Units

_SETTINGS = "alpha beta delta gamma epsilon ratio penalty batch_size frequencies model"


def given(context: typer.Context, names: str) -> dict[str, Any]:
    """Those of the named options that the user typed."""
    sources = {name: context.get_parameter_source(name) for name in names.split()}
    return {
        name: context.params[name] for name, source in sources.items() if source and source.name != "DEFAULT"
    }


def settings_of(context: typer.Context) -> dict[str, Any]:
    return given(context, _SETTINGS) | ({"clip": False} if given(context, "no_clip") else {})


def prior_and_units(name: str, language: str | None, keep_stop_words: bool) -> tuple["Prior", "Units"]:
    """A saved prior brings its own units; flags that contradict them are refused."""
    from klearn_utils.model import loading
    from klearn_utils.text.units import Words

    prior = loading.load_prior(name)
    own = prior.word_units()
    return loading.prior_and_units(
        prior, Words(language or own.language, keep_stop_words or own.keep_stop_words)
    )


def print_table(table: "pd.DataFrame", output: Format, caption: str) -> None:
    from klearn_utils._support.tables import to_csv, to_latex, to_terminal

    if output is Format.table:
        print(to_terminal(table))
    else:
        sys.stdout.write(to_csv(table) if output is Format.csv else to_latex(table, caption))


def refuse_to_overwrite(source: str, output: Path, what: str = "corpus") -> None:
    read, written = Path(source).expanduser(), output.expanduser()
    if written.exists() and read.exists() and written.samefile(read):
        raise KLearnError(f"{output} is the {what} itself. Write to another file.")

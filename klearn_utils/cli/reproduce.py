"""The commands that run the notebooks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from klearn_utils._support.errors import KLearnError
from klearn_utils.cli.options import Columns, Encoding, Jobs, KeepStopWords, Language, app

if TYPE_CHECKING:
    pass


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    options_metavar="[OPTIONS] [-p NAME VALUE]...",
)
def reproduce(
    context: typer.Context,
    suite: Annotated[str, Option(help="auto, open, offline or tac.")] = "auto",
    corpus: Annotated[Path | None, Option(help="Run the notebooks on this file instead of a suite.")] = None,
    only: Annotated[str | None, Option(help="Notebook numbers, as in 01,04.")] = None,
    out: Annotated[Path | None, Option(help="The output folder. Default: runs/<suite>.")] = None,
    columns: Columns = None,
    encoding: Encoding = None,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    jobs: Jobs = None,
) -> None:
    """Run the notebooks; write their figures, tables, a manifest and a report.

    Each -p NAME VALUE sets a parameter in the notebooks that have it.
    """
    from klearn_utils.reproduction.running.runner import parse_value, run_notebooks

    flags = {"suite": suite, "corpus": corpus, "out": out, "columns": columns, "encoding": encoding}
    flags |= {"language": language}
    parameters: dict[str, Any] = {name: str(value) for name, value in flags.items() if value is not None}
    parameters |= {"keep_stop_words": True} if keep_stop_words else {}
    for start in range(0, len(context.args), 3):  # typer has no repeatable option with two values
        given = context.args[start : start + 3]
        if given[0] != "-p" or len(given) < 3:
            raise KLearnError(f"Cannot read {' '.join(given)!r}. Write -p NAME VALUE, or see --help.")
        parameters[given[1]] = parse_value(given[2])
    if not run_notebooks(parameters, only, jobs):
        raise typer.Exit(1)

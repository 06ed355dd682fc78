"""The commands that run the notebooks and redraw their figures."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from klearn_utils._support.errors import KLearnError, warn
from klearn_utils.cli.common import no_effect, one_criterion
from klearn_utils.cli.options import Group, Jobs, KeepStopWords, Language, command, grouped, typed


class Picture(StrEnum):
    pdf = "pdf"
    png = "png"
    svg = "svg"


@command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    options_metavar="[OPTIONS] [-p NAME VALUE]...",
)
@grouped
def reproduce(
    context: typer.Context,
    reading: Group,
    suite: Annotated[str, Option(help="auto, open, offline or tac.")] = "auto",
    corpus: Annotated[Path | None, Option(help="Run the notebooks on this file instead of a suite.")] = None,
    only: Annotated[list[str] | None, Option(metavar="A,B", help="Notebook numbers, as in 01,04.")] = None,
    out: Annotated[Path | None, Option(help="The output folder. Default: runs/<suite>.")] = None,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    jobs: Jobs = None,
    metrics: Annotated[str | None, Option(help="Columns that join Table 1 as methods, as in a,b.")] = None,
    metrics_file: Annotated[Path | None, Option(help="Such columns, by topic and system.")] = None,
    plugin: Annotated[
        Path | None, Option(metavar="FILE.py", help="A Python file that registers methods or corpora.")
    ] = None,
) -> None:
    """Run the notebooks; write their figures, tables, a manifest and a report.

    Each -p NAME VALUE sets a parameter in the notebooks that have it.
    """
    from klearn_utils.reproduction.running.runner import parse_value, run_notebooks
    from klearn_utils.toolkit.files.headers import comma_separated

    if corpus and suite in ("open", "tac"):
        no_effect("--corpus takes the place of a suite", suite=suite)
    reading = one_criterion(reading)
    for name in ("columns", "tie"):  # a notebook takes a list as one string
        reading[name] = ",".join(comma_separated(reading.get(name))) or None
    flags = typed(suite=suite, corpus=corpus, out=out, language=language, **reading)
    flags |= typed(
        metrics=metrics, metrics_file=metrics_file, plugin=plugin and plugin.expanduser().resolve()
    )
    parameters: dict[str, Any] = {name: str(value) for name, value in flags.items()}
    parameters |= {"keep_stop_words": True} if keep_stop_words else {}
    for start in range(0, len(context.args), 3):  # typer has no repeatable option with two values
        given = context.args[start : start + 3]
        if given[0] != "-p" or len(given) < 3:
            raise KLearnError(f"Cannot read {' '.join(given)!r}. Write -p NAME VALUE, or see --help.")
        _, name, value = given
        if name in parameters and (name, parameters[name]) != ("suite", "auto"):
            warn(f"The parameter {name} is set more than once, and only the last -p {name} has an effect.")
        parameters[name] = parse_value(value)
    if not run_notebooks(parameters, None if only is None else ",".join(comma_separated(only)), jobs):
        raise typer.Exit(1)


@command()
def figures(
    run: Annotated[Path, Argument(help="A folder that `klearn reproduce` wrote, or the checkout.")],
    out: Annotated[Path, Option(help="The folder to draw into.")],
    only: Annotated[list[str] | None, Option(help="Figures by name, as in fig2,fig4.")] = None,
    width: Annotated[float | None, Option(help="In inches. Default: 3.2 or 6.6, by the figure.")] = None,
    font: Annotated[str | None, Option(help="An installed font family. Default: STIXGeneral.")] = None,
    picture: Annotated[Picture, Option("--format")] = Picture.pdf,
    style: Annotated[
        str | None, Option(metavar="FILE", help="A matplotlib style: a file, or a name.")
    ] = None,
) -> None:
    """Draw a run's figures again from its saved tables, with no corpus or model."""
    import matplotlib

    from klearn_utils.reproduction.figures.catalog import redraw

    matplotlib.use("agg")
    names = " ".join(only or []).replace(",", " ").split()
    print(*redraw(run.expanduser(), out, names, width, font, picture, style), sep="\n")

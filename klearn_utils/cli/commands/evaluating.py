"""`evaluate`, and `export`, which hands a corpus to a metric of the user's own."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.cli.commands.common import (
    given,
    refuse_to_overwrite,
    settings_of,
)
from klearn_utils.cli.options import (
    Alpha,
    BatchSize,
    Beta,
    Columns,
    CorpusName,
    Criterion,
    Delta,
    Encoding,
    Epsilon,
    Format,
    Frequencies,
    Gamma,
    KeepStopWords,
    Language,
    Model,
    NoClip,
    Output,
    Penalty,
    Ratio,
    Seed,
    app,
)

if TYPE_CHECKING:
    import pandas as pd

    from klearn_utils.evaluation.results import Evaluation

FIGURES = (".pdf", ".png", ".svg")


@app.command()
def evaluate(
    context: typer.Context,
    corpus: CorpusName,
    methods: Annotated[
        list[str] | None, Option(metavar="A,B", help="Default: table1, or none if you bring metrics.")
    ] = None,
    metrics: Annotated[
        list[str] | None, Option(metavar="A,B", help="Columns that hold your own metrics.")
    ] = None,
    metrics_file: Annotated[
        Path | None, Option(help="A table of topic, system, and a column a metric.")
    ] = None,
    level: Annotated[
        str, Option(metavar="topic|system", help="Correlate within topics, or systems' means.")
    ] = "topic",
    coefficient: Annotated[
        str, Option(metavar="kendall|spearman|pearson", help="The correlation.")
    ] = "kendall",
    folds: Annotated[int, Option(min=2, help="Folds of topics.")] = 4,
    seed: Seed = 0,
    output: Output = Format.table,
    figure: Annotated[Path | None, Option(help="Also plot the intervals, as .pdf, .png or .svg.")] = None,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    columns: Columns = None,
    encoding: Encoding = None,
    criterion: Criterion = None,
    alpha: Alpha = None,
    beta: Beta = None,
    delta: Delta = None,
    gamma: Gamma = None,
    epsilon: Epsilon = None,
    no_clip: NoClip = False,
    ratio: Ratio = False,
    penalty: Penalty = None,
    batch_size: BatchSize = None,
    frequencies: Frequencies = None,
    model: Model = None,
    released_conventions: Annotated[
        bool, Option("--released-conventions", help="Score as the authors' released code does.")
    ] = False,
) -> None:
    """Measure each method's agreement with human scores, cross-validated."""
    from klearn_utils import Words, cross_validate
    from klearn_utils._support.tables import to_csv
    from klearn_utils.evaluation.presentation import as_latex, as_text, notes

    if figure and figure.suffix.lower() not in FIGURES:
        raise KLearnError(f"Cannot draw {figure}: its name should end in one of {', '.join(FIGURES)}.")
    names = " ".join(methods).lower().replace(",", " ").split() if methods else None
    if released_conventions:
        result = _as_released(context, corpus, names)
    else:
        units = Words(language or "english", keep_stop_words)
        options = given(
            context, "folds seed metrics metrics_file level coefficient columns encoding criterion"
        )
        result = cross_validate(corpus, names, units=units, **options, **settings_of(context))
        if given(context, "folds") and all(len(priors) < 2 for priors in result.priors.values()):
            warn("--folds has no effect, since none of these methods is cross-validated.")
    table = result.table()
    if output is Format.table:
        print(as_text(table))
    else:
        sys.stdout.write(to_csv(table) if output is Format.csv else as_latex(table))
        print(notes(table), file=sys.stderr)
    if figure:
        _draw(table, figure)


def _as_released(context: typer.Context, corpus: str, methods: list[str] | None) -> "Evaluation":
    from klearn_utils import load_corpus
    from klearn_utils.reproduction.conventions import METHODS, evaluate_released

    changed = [
        name
        for name, usual in (("level", "topic"), ("coefficient", "kendall"))
        if context.params[name] != usual
    ]
    if fixed := [*settings_of(context), *given(context, "metrics metrics_file"), *changed]:
        raise KLearnError(f"The released conventions fix their own settings; drop {some(fixed)}.")
    loaded = load_corpus(corpus, **given(context, "columns encoding criterion"))
    loaded.require_criterion()
    return evaluate_released(loaded, None, methods or METHODS, **given(context, "folds seed language"))


def _draw(table: "pd.DataFrame", path: Path) -> None:
    from klearn_utils.reproduction.figures import catalog, plots, table1

    plots.use_paper_style()
    catalog.write(table1.table1_intervals(table), path)


@app.command()
def export(
    corpus: CorpusName,
    out: Annotated[Path, Option(help="A .csv, .jsonl or .parquet file.")],
    columns: Columns = None,
    encoding: Encoding = None,
    criterion: Criterion = None,
) -> None:
    """Write a corpus's texts, one row a summary, for a metric of your own to score."""
    from klearn_utils.data import catalog, exchange

    refuse_to_overwrite(corpus, out)
    loaded = catalog.load_corpus(corpus, columns, encoding, criterion)
    exchange.export(loaded, out)
    print(f"Wrote {out}: {repr(loaded)[1:-1]}.", file=sys.stderr)

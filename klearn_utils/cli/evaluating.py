"""`evaluate`, and `export`, which hands a corpus to a metric of the user's own."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.cli.common import refuse_to_overwrite
from klearn_utils.cli.options import (
    CorpusName,
    Format,
    Group,
    KeepStopWords,
    Language,
    Output,
    Seed,
    app,
    grouped,
    typed,
)

FIGURES = (".pdf", ".png", ".svg")


@app.command()
@grouped
def evaluate(
    corpus: CorpusName,
    reading: Group,
    settings: Group,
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
    folds: Annotated[int | None, Option(min=2, help="Folds of topics. Default: 4.")] = None,
    seed: Seed = None,
    output: Output = Format.table,
    figure: Annotated[Path | None, Option(help="Also plot the intervals, as .pdf, .png or .svg.")] = None,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    released_conventions: Annotated[
        bool, Option("--released-conventions", help="Score as the authors' released code does.")
    ] = False,
) -> None:
    """Measure each method's agreement with human scores, cross-validated."""
    from klearn_utils import Words, cross_validate, load_corpus
    from klearn_utils._support.tables import to_csv
    from klearn_utils.toolkit.evaluation.presentation import as_latex, as_text, notes

    if figure and figure.suffix.lower() not in FIGURES:
        raise KLearnError(f"Cannot draw {figure}: its name should end in one of {', '.join(FIGURES)}.")
    names = " ".join(methods).lower().replace(",", " ").split() if methods else None
    splits = typed(folds=folds, seed=seed)
    options = settings | typed(metrics=metrics, metrics_file=metrics_file)
    options |= {"level": level} if level != "topic" else {}
    options |= {"coefficient": coefficient} if coefficient != "kendall" else {}
    if released_conventions:
        from klearn_utils.reproduction.study.conventions import METHODS, evaluate_released

        if options:
            raise KLearnError(f"The released conventions fix their own settings; drop {some(options)}.")
        loaded = load_corpus(corpus, **reading)
        loaded.require_criterion()
        result = evaluate_released(loaded, None, names or METHODS, **splits, **typed(language=language))
    else:
        units = Words(language or "english", keep_stop_words)
        result = cross_validate(corpus, names, units=units, **reading, **splits, **options)
        if folds and all(len(priors) < 2 for priors in result.priors.values()):
            warn("--folds has no effect, since none of these methods is cross-validated.")
    table = result.table()
    if output is Format.table:
        print(as_text(table))
    else:
        sys.stdout.write(to_csv(table) if output is Format.csv else as_latex(table))
        print(notes(table), file=sys.stderr)
    if figure:
        from klearn_utils.reproduction.figures import catalog, table1
        from klearn_utils.reproduction.figures import parts as plots

        plots.use_paper_style()
        catalog.write(table1.table1_intervals(table), figure)


@app.command()
@grouped
def export(
    corpus: CorpusName, out: Annotated[Path, Option(help="A .csv, .jsonl or .parquet file.")], reading: Group
) -> None:
    """Write a corpus's texts, one row a summary, for a metric of your own to score."""
    from klearn_utils.toolkit.corpora import catalog
    from klearn_utils.toolkit.files import exchange

    refuse_to_overwrite(corpus, out)
    loaded = catalog.load_corpus(corpus, **reading)
    exchange.export(loaded, out)
    print(f"Wrote {out}: {repr(loaded)[1:-1]}.", file=sys.stderr)

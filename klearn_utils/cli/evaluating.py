"""`evaluate`, and `export`, which hands a corpus to a metric of the user's own."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from klearn_utils._support.errors import KLearnError, some
from klearn_utils.cli.common import (
    load_plugins,
    no_effect,
    one_criterion,
    refuse_to_overwrite,
    warn_of_unused_plugins,
)
from klearn_utils.cli.options import (
    CorpusName,
    Format,
    Group,
    KeepStopWords,
    Language,
    Output,
    Plugins,
    Seed,
    command,
    grouped,
    typed,
)

if TYPE_CHECKING:
    import pandas as pd

    from klearn_utils.toolkit.evaluation.results import Evaluation

FIGURES = (".pdf", ".png", ".svg")


@command()
@grouped
def evaluate(
    corpus: CorpusName,
    reading: Group,
    settings: Group,
    methods: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Default: a plugin's, and table1 unless you bring metrics."),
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
    priors: Annotated[
        list[str] | None, Option(metavar="A,B", help="Shipped or saved priors to add as rows.")
    ] = None,
    plugin: Plugins = None,
) -> None:
    """Measure each method's agreement with human scores, cross-validated."""
    from klearn_utils import Words, cross_validate
    from klearn_utils.toolkit.evaluation.cross_validation import for_each_criterion, one_table

    if figure and figure.suffix.lower() not in FIGURES:
        raise KLearnError(f"Cannot draw {figure}: its name should end in one of {', '.join(FIGURES)}.")
    registered = load_plugins(plugin)
    names = ",".join(methods) if methods else None
    splits = typed(folds=folds, seed=seed)
    options = settings | typed(metrics=metrics, metrics_file=metrics_file, priors=priors)
    options |= {"level": level} if level != "topic" else {}
    options |= {"coefficient": coefficient} if coefficient != "kendall" else {}
    if released_conventions and options:
        raise KLearnError(f"The released conventions fix their own settings; drop {some(options)}.")
    if language or keep_stop_words:
        options["units"] = Words(language or "english", keep_stop_words)

    def under(criterion: str | None) -> "Evaluation":
        rated: Group = reading | {"criterion": criterion}
        if released_conventions:
            return _as_released(corpus, rated, names, **splits, **typed(language=language))
        return cross_validate(corpus, names, **rated, **splits, **options)

    results = for_each_criterion(reading.get("criterion"), under)
    first = next(iter(results.values()))
    warn_of_unused_plugins(registered, [corpus, *first.taus])
    if released_conventions:
        _warn_of_unused_as_released(first, folds, seed, keep_stop_words)
    else:
        _warn_of_unused(first, folds, seed, language, keep_stop_words)
    _show(one_table(results), output, figure)


def _as_released(corpus: str, reading: Group, methods: str | None, **options: Any) -> "Evaluation":
    from klearn_utils import load_corpus
    from klearn_utils.reproduction.study.conventions import METHODS, evaluate_released
    from klearn_utils.toolkit.methods.registry import method_names

    loaded = load_corpus(corpus, **reading)
    loaded.require_criterion()
    return evaluate_released(loaded, None, method_names(methods or ()) or METHODS, **options)


def _warn_of_unused_as_released(
    result: "Evaluation", folds: int | None, seed: int | None, keep_stop_words: bool
) -> None:
    no_effect("the released code always keeps them", keep_stop_words=keep_stop_words)
    if set(result.taus) <= {"js", "kl", "no_k"}:
        no_effect("none of these methods is cross-validated", folds=folds)
    if "hpl" not in result.taus:
        no_effect("the released code does not shuffle its folds", seed=seed)


def _warn_of_unused(
    result: "Evaluation", folds: int | None, seed: int | None, language: str | None, keep_stop_words: bool
) -> None:
    from klearn_utils import METHODS

    def needs_folds(name: str) -> bool:
        method, priors = METHODS[name], result.priors[name]
        if method.learns_from == "sources" and priors[0].settings.get("frequencies") == "wikipedia":
            return False
        return bool(priors) and not method.sees_test_topics

    methods = list(result.priors)  # it lists those that learn nothing too
    if not any(map(needs_folds, methods)):
        no_effect("none of these methods is cross-validated", folds=folds)
        if result.level == "topic" and not any("seed" in METHODS[name].settings for name in methods):
            no_effect("nothing here is drawn at random", seed=seed)
    if not result.given_priors and set(methods) <= {"length", "rouge1", "rouge2"}:
        no_effect(
            "none of these rows uses stems or stop words", language=language, keep_stop_words=keep_stop_words
        )
    if result.level == "topic" and result.coefficient != "kendall" and result.counts.corpus.is_preferences:
        no_effect("all coefficients are the same on a pair", coefficient=result.coefficient)


def _show(table: "pd.DataFrame", output: Format, figure: Path | None) -> None:
    from klearn_utils._support.tables import to_csv
    from klearn_utils.toolkit.evaluation.presentation import as_latex, as_plain_text, notes

    if output is Format.table:
        print(as_plain_text(table))
    else:
        sys.stdout.write(to_csv(table) if output is Format.csv else as_latex(table))
        print(notes(table), file=sys.stderr)
    if figure:
        from klearn_utils.reproduction.figures import catalog, table1
        from klearn_utils.reproduction.figures import parts as plots

        if "criterion" in table:  # a panel for each
            table = table.assign(corpus=table["corpus"] + ": " + table["criterion"])
        with plots.paper_style():
            catalog.write(table1.table1_intervals(table), figure)


@command()
@grouped
def export(
    corpus: CorpusName, out: Annotated[Path, Option(help="A .csv, .jsonl or .parquet file.")], reading: Group
) -> None:
    """Write a corpus's texts, one row a summary, for a metric of your own to score."""
    from klearn_utils.toolkit.corpora import catalog
    from klearn_utils.toolkit.files import exchange

    refuse_to_overwrite(corpus, out)
    loaded = catalog.load_corpus(corpus, **one_criterion(reading))
    exchange.export(loaded, out)
    print(f"Wrote {out}: {repr(loaded)[1:-1]}.", file=sys.stderr)

"""The commands that work on a corpus or a file."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from klearn_utils._support.errors import KLearnError
from klearn_utils.cli.options import (
    Alpha,
    BatchSize,
    Beta,
    Columns,
    CorpusName,
    Delta,
    Encoding,
    Epsilon,
    Format,
    Frequencies,
    Gamma,
    Jobs,
    KeepStopWords,
    Language,
    Model,
    NoClip,
    Output,
    Penalty,
    PriorName,
    Scheduler,
    Seed,
    app,
)

if TYPE_CHECKING:
    import pandas as pd

    from klearn_utils.model.prior import Prior
    from klearn_utils.text.units import Units

_SETTINGS = ("alpha", "beta", "delta", "gamma", "epsilon", "penalty", "batch_size", "frequencies", "model")


def _settings(context: typer.Context) -> dict[str, Any]:
    given = {name: context.params[name] for name in _SETTINGS if context.params.get(name) is not None}
    return given | ({"clip": False} if context.params.get("no_clip") else {})


def _prior_and_units(name: str, language: str | None, keep_stop_words: bool) -> tuple["Prior", "Units"]:
    """A saved prior brings its own units; flags that contradict them are refused."""
    from klearn_utils.model.loading import load_prior, prior_and_units
    from klearn_utils.text.units import Words

    prior = load_prior(name)
    own = prior.word_units()
    return prior_and_units(prior, Words(language or own.language, keep_stop_words or own.keep_stop_words))


def _print(table: "pd.DataFrame", output: Format) -> None:
    from klearn_utils._support.tables import to_csv, to_terminal

    sys.stdout.write(to_csv(table) if output is Format.csv else to_terminal(table) + "\n")


@app.command()
def evaluate(
    context: typer.Context,
    corpus: CorpusName,
    methods: Annotated[str | None, Option(help="Separated by commas. Default: those of Table 1.")] = None,
    folds: Annotated[int, Option(min=2, help="Folds of topics.")] = 4,
    seed: Seed = 0,
    output: Output = Format.table,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    columns: Columns = None,
    encoding: Encoding = None,
    alpha: Alpha = None,
    beta: Beta = None,
    delta: Delta = None,
    gamma: Gamma = None,
    epsilon: Epsilon = None,
    no_clip: NoClip = False,
    penalty: Penalty = None,
    batch_size: BatchSize = None,
    frequencies: Frequencies = None,
    model: Model = None,
    released_conventions: Annotated[
        bool, Option("--released-conventions", help="Score as the authors' released code does.")
    ] = False,
) -> None:
    """Measure each method's agreement with human scores, cross-validated."""
    from klearn_utils import Words, cross_validate, load_corpus
    from klearn_utils.reproduction import conventions

    loaded, settings = load_corpus(corpus, columns, encoding), _settings(context)
    if not released_conventions:
        units = Words(language or "english", keep_stop_words)
        result = cross_validate(loaded, methods, folds=folds, seed=seed, units=units, **settings)
    elif settings:
        raise KLearnError(f"The released conventions fix their own settings; drop {', '.join(settings)}.")
    else:
        names = methods.replace(",", " ").split() if methods else conventions.METHODS
        result = conventions.evaluate_released(
            loaded, None, names, folds=folds, seed=seed, language=language or "english"
        )
    table = result.table()
    first = table.iloc[0]
    note = f"{loaded.name}: {first['statistic']}, {first['topics']} of {first['of_topics']} topics. {result.signature}"
    shown = ["method", "tau", "tau_low", "tau_high", "mr", "topics", "gain", "p", "p_holm", "fit"]
    _print(table if output is Format.csv else table[shown], output)
    if output is Format.table and result.best_baseline:
        note += f"\ngain and p: against the best baseline, {result.best_baseline}."
    print(note, file=sys.stderr if output is Format.csv else sys.stdout)


@app.command()
def fit(
    context: typer.Context,
    corpus: CorpusName,
    out: Annotated[Path, Option(help="Where to write the prior, as JSON.")],
    method: Annotated[str, Option(help="idf, ms_u, ms_d, pm, hreg, hpl, hpl_plus or hpl_embed.")] = "ms_d",
    seed: Seed = 0,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    columns: Columns = None,
    encoding: Encoding = None,
    alpha: Alpha = None,
    beta: Beta = None,
    delta: Delta = None,
    gamma: Gamma = None,
    epsilon: Epsilon = None,
    no_clip: NoClip = False,
    penalty: Penalty = None,
    batch_size: BatchSize = None,
    frequencies: Frequencies = None,
    model: Model = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn a prior from a corpus."""
    from klearn_utils import Words
    from klearn_utils.methods import apply as streaming

    _refuse_to_overwrite(corpus, out)
    units = Words(language or "english", keep_stop_words)
    options: dict[str, Any] = {"columns": columns, "encoding": encoding, "jobs": jobs, "scheduler": scheduler}
    prior = streaming.fit(corpus, method, seed=seed, units=units, **options, **_settings(context))
    prior.save(out)
    print(f"Wrote {out}: {repr(prior)[1:-1]}.", file=sys.stderr)


@app.command()
def score(
    context: typer.Context,
    corpus: CorpusName,
    prior: PriorName = "uniform",
    output: Output = Format.table,
    terms: Annotated[
        bool, Option("--terms", help="List every term of an hpl_plus or hpl_embed prior.")
    ] = False,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    columns: Columns = None,
    encoding: Encoding = None,
    alpha: Alpha = None,
    beta: Beta = None,
    delta: Delta = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Score every summary of a corpus."""
    from klearn_utils.methods import apply as streaming

    loaded, units = _prior_and_units(prior, language, keep_stop_words)
    options: dict[str, Any] = {"columns": columns, "encoding": encoding, "jobs": jobs, "scheduler": scheduler}
    _print(streaming.score(corpus, loaded, units=units, terms=terms, **options, **_settings(context)), output)


@app.command(context_settings={"ignore_unknown_options": True})
def summarize(
    files: Annotated[list[str], Argument(metavar="FILE... [--background FILE...]", help="Plain text files.")],
    prior: PriorName = "uniform",
    words: Annotated[int, Option(min=1, help="The word budget.")] = 100,
    seed: Seed = 0,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    encoding: Encoding = None,
) -> None:
    """Extract a summary, one sentence a line. Files after --background are what the reader already knows."""
    from klearn_utils._support.tables import printable
    from klearn_utils.data.files import read_text
    from klearn_utils.extraction import summarizers as extraction

    # An option cannot take a varying number of values, so --background is found among the arguments.
    documents: list[str] = []
    background: list[str] = []
    into = documents
    for name in files:
        if name.partition("=")[0] == "--background":
            into, name = background, name.partition("=")[2]
        if name.startswith("--"):
            raise KLearnError(f"No such option: {name}")
        if name:
            into.append(read_text(name, encoding))
            if not into[-1].strip():
                raise KLearnError(f"{name} is empty.")
    if not documents or (into is background and not background):
        raise KLearnError("Name the files to summarize first, then --background and the files already read.")
    loaded, units = _prior_and_units(prior, language, keep_stop_words)
    for line in extraction.summarize(
        documents, loaded, words=words, background=background, units=units, seed=seed
    ):
        print(printable(line))


@app.command()
def explain(
    corpus: CorpusName,
    topic: Annotated[str, Option(help="The topic's id.")],
    prior: PriorName = "uniform",
    system: Annotated[str | None, Option(help="Explain only this system's summary.")] = None,
    html: Annotated[Path | None, Option(help="Also write the explanation to this page.")] = None,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Colour each summary's words by what they add to its score."""
    from rich.console import Console

    from klearn_utils import load_corpus
    from klearn_utils.evaluation import explanation

    loaded, units = _prior_and_units(prior, language, keep_stop_words)
    result = explanation.explain(
        load_corpus(corpus, columns, encoding), topic, loaded, system=system, units=units
    )
    if html:
        _refuse_to_overwrite(corpus, html)
        result.save_html(html)
    Console().print(result)


def _refuse_to_overwrite(corpus: str, output: Path) -> None:
    if output.exists() and Path(corpus).exists() and output.samefile(corpus):
        raise KLearnError(f"{output} is the corpus itself. Write to another file.")

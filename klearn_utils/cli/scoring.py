"""The commands that put a prior to use: `score`, `summarize` and `explain`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from klearn_utils._support.errors import KLearnError
from klearn_utils.cli.common import (
    no_effect,
    one_criterion,
    prior_from_flags,
    refuse_to_overwrite,
    warn_of_unused_criterion,
)
from klearn_utils.cli.options import (
    CorpusName,
    Encoding,
    Format,
    Group,
    KeepStopWords,
    Language,
    Output,
    PriorName,
    Seed,
    command,
    grouped,
    typed,
)

ReaderPath = Annotated[
    str | None,
    Option(metavar="PATH", help="Go by what is new to one who has read this folder of texts or corpus file."),
]


class ScoreBy(StrEnum):
    system = "system"


@command()
@grouped
def score(
    corpus: CorpusName,
    reading: Group,
    scoring: Group,
    workers: Group,
    prior: PriorName = "uniform",
    output: Output = Format.table,
    terms: Annotated[bool, Option("--terms", help="List every term of a trained scorer.")] = False,
    by: Annotated[
        ScoreBy | None, Option(help="Rank the systems by their mean score, with intervals.")
    ] = None,
    words: Annotated[int | None, Option(min=1, help="Cut each summary to its first so many words.")] = None,
    seed: Seed = None,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    reader: ReaderPath = None,
) -> None:
    """Score every summary of a corpus."""
    from klearn_utils._support.tables import to_csv, to_latex, to_terminal
    from klearn_utils.toolkit.methods import apply

    if by and terms:
        raise KLearnError("--terms does not apply with --by system.")
    if not by and seed is not None:
        raise KLearnError("--seed does not apply without --by system.")
    if by and reader is not None:
        raise KLearnError("--by system does not apply with --reader.")
    no_effect("a ranking draws nothing at random", seed=seed)
    reading = one_criterion(reading)
    if reader is not None:
        from klearn_utils.cli import one_reader
        from klearn_utils.toolkit.corpora.catalog import open_corpus

        one_reader.warn_of_unused(prior, terms=terms, **scoring, **workers)
        _, topics = open_corpus(corpus, **reading)
        person = one_reader.open_reader(reader, reading.get("encoding"), language, keep_stop_words)
        table, caption = one_reader.scores(person, topics, words), f"Scores for a reader of {reader}."
    else:
        loaded, units = prior_from_flags(prior, language, keep_stop_words)
        options = {"units": units, "words": words, **reading, **scoring, **workers}
        caption = f"Scores under the prior {prior}."
        if by:
            from klearn_utils.toolkit.evaluation.ranking import rank_systems

            table = rank_systems(corpus, loaded, **options)
        else:
            table = apply.score(corpus, loaded, terms=terms, **options)
    warn_of_unused_criterion(corpus, reading, "score")
    if output is Format.table:
        print(to_terminal(table))
    else:
        sys.stdout.write(to_csv(table) if output is Format.csv else to_latex(table, caption))


@command(context_settings={"ignore_unknown_options": True})
def summarize(
    files: Annotated[list[str], Argument(metavar="FILE... [--background FILE...]", help="Plain text files.")],
    prior: PriorName = "uniform",
    words: Annotated[int, Option(min=1, help="The word budget.")] = 100,
    seed: Seed = None,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    encoding: Encoding = None,
    reader: ReaderPath = None,
) -> None:
    """Extract a summary, one sentence a line. Files after --background are what the reader already knows."""
    from klearn_utils._support.tables import printable
    from klearn_utils.toolkit.files.formats import read_text
    from klearn_utils.toolkit.methods import summarizing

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
    if reader is not None:
        from klearn_utils.cli import one_reader

        one_reader.warn_of_unused(prior, seed=seed)
        person = one_reader.open_reader(reader, encoding, language, keep_stop_words).read(background)
        if not (lines := person.summarize(documents, words)):
            print("There is nothing new here for this reader.", file=sys.stderr)
    else:
        loaded, units = prior_from_flags(prior, language, keep_stop_words)
        lines = summarizing.summarize(
            documents, loaded, words=words, background=background, units=units, **typed(seed=seed)
        )
    for line in lines:
        print(printable(line))


@command()
@grouped
def explain(
    corpus: CorpusName,
    topic: Annotated[str, Option(help="The topic's id.")],
    reading: Group,
    prior: PriorName = "uniform",
    system: Annotated[str | None, Option(help="Explain only this system's summary.")] = None,
    html: Annotated[Path | None, Option(help="Also write the explanation to this page.")] = None,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
) -> None:
    """Colour each summary's words by what they add to its score."""
    from rich.console import Console

    from klearn_utils import load_corpus
    from klearn_utils.toolkit.evaluation import explanation

    loaded, units = prior_from_flags(prior, language, keep_stop_words)
    reading = one_criterion(reading)
    result = explanation.explain(load_corpus(corpus, **reading), topic, loaded, system=system, units=units)
    warn_of_unused_criterion(corpus, reading, "explain")
    if html:
        refuse_to_overwrite(corpus, html)
        result.save_html(html)
    Console().print(result)

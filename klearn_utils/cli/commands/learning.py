"""`fit`, and `compare`, which shows what was learned."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from klearn_utils._support.errors import KLearnError, warn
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
    Frequencies,
    Gamma,
    Jobs,
    KeepStopWords,
    Language,
    Model,
    NoClip,
    Penalty,
    Ratio,
    Scheduler,
    Seed,
    app,
)

if TYPE_CHECKING:
    from klearn_utils.text.units import Units


class FitBy(StrEnum):
    annotator = "annotator"


@app.command()
def fit(
    context: typer.Context,
    corpus: CorpusName,
    out: Annotated[Path, Option(help="Where to write the prior, as JSON; with --by, a folder.")],
    method: Annotated[
        str | None,
        Option(
            help="idf, coverage, ms_u, ms_d, pm, hreg, hpl, hpl_plus or hpl_embed. Default: ms_d; with --by, hpl."
        ),
    ] = None,
    by: Annotated[FitBy | None, Option(help="Fit one prior each, and test whether they differ.")] = None,
    seed: Seed = 0,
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
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn a prior from a corpus."""
    from klearn_utils import Words
    from klearn_utils._support.tables import printable
    from klearn_utils.methods import apply, registry

    units = Words(language or "english", keep_stop_words)
    method = (method or ("hpl" if by else "ms_d")).lower()
    if by:
        return _fit_by_annotator(context, corpus, method, units, out)
    refuse_to_overwrite(corpus, out)
    options = given(context, "seed columns encoding criterion jobs scheduler")
    prior = apply.fit(corpus, method, units=units, **options, **settings_of(context))
    if "seed" in options and "seed" not in registry.METHODS[method].settings:
        warn(f"--seed has no effect, since {method} draws nothing at random.")
    prior.save(out)
    print(printable(f"Wrote {out}: {repr(prior)[1:-1]}."), file=sys.stderr)


def _fit_by_annotator(context: typer.Context, corpus: str, method: str, units: "Units", out: Path) -> None:
    from klearn_utils import load_corpus
    from klearn_utils._support.tables import printable
    from klearn_utils.evaluation.annotators import file_names, fit_annotators

    if context.params["scheduler"] or context.params["jobs"] not in (None, 1):
        raise KLearnError("--by annotator runs in memory; drop --jobs and --scheduler.")
    if out.expanduser().is_file():
        raise KLearnError(f"With --by, --out names a folder, and {out} is a file.")
    loaded = load_corpus(corpus, **given(context, "columns encoding criterion"))
    for name in file_names(loaded.annotators).values():
        refuse_to_overwrite(corpus, out / name)
    result = fit_annotators(loaded, method, units=units, **given(context, "seed"), **settings_of(context))
    for name, path in result.save(out).items():
        print(printable(f"Wrote {path}: the prior of {name}."), file=sys.stderr)
    print(result)


@app.command()
def compare(
    first: Annotated[str, Argument(metavar="A", help="A prior: a built-in name, or a file.")],
    second: Annotated[
        str | None, Argument(metavar="[B]", help="Another. Without it, A is described.")
    ] = None,
    words: Annotated[int, Option(min=1, help="Words to list on each side.")] = 10,
) -> None:
    """Show how far two priors lie apart, and the words that each knows better."""
    from klearn_utils.evaluation import comparison

    print(comparison.compare(first, second, words))

"""`fit`, and `compare`, which shows what was learned."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from klearn_utils._support.errors import KLearnError
from klearn_utils.cli.common import (
    load_plugins,
    no_effect,
    one_criterion,
    refuse_to_overwrite,
    warn_of_unused_criterion,
    warn_of_unused_plugins,
)
from klearn_utils.cli.options import (
    CorpusName,
    Group,
    KeepStopWords,
    Language,
    Plugins,
    Seed,
    command,
    grouped,
    typed,
)


class FitBy(StrEnum):
    annotator = "annotator"


@command()
@grouped
def fit(
    corpus: CorpusName,
    out: Annotated[Path, Option(help="Where to write the prior, as JSON; with --by, a folder.")],
    reading: Group,
    settings: Group,
    workers: Group,
    method: Annotated[
        str | None,
        Option(
            help="idf, coverage, ms_u, ms_d, pm, hreg, hpl, hpl_plus or hpl_embed. Default: ms_d; with --by, hpl."
        ),
    ] = None,
    by: Annotated[FitBy | None, Option(help="Fit one prior each, and test whether they differ.")] = None,
    seed: Seed = None,
    language: Language = None,
    keep_stop_words: KeepStopWords = False,
    plugin: Plugins = None,
    shuffles: Annotated[
        int | None,
        Option(min=0, help="With --by: refits under shuffled names; 0 skips the test. Default: 39."),
    ] = None,
) -> None:
    """Learn a prior from a corpus."""
    from klearn_utils import Words
    from klearn_utils._support.tables import printable
    from klearn_utils.toolkit.methods import apply, registry

    options = {"units": Words(language or "english", keep_stop_words), **typed(seed=seed), **settings}
    registered, reading = load_plugins(plugin), one_criterion(reading)
    method = registry.registered_name(method or ("hpl" if by else "ms_d"))
    warn_of_unused_plugins(registered, [corpus, method])
    if by:
        if workers not in ({}, {"jobs": 1}):
            raise KLearnError("--by annotator runs in memory; drop --jobs and --scheduler.")
        return _fit_by_annotator(corpus, reading, method, out, **options, **typed(shuffles=shuffles))
    if shuffles is not None:
        raise KLearnError("--shuffles applies only with --by annotator.")
    refuse_to_overwrite(corpus, out)
    prior = apply.fit(corpus, method, **reading, **workers, **options)
    if "seed" not in registry.METHODS[method].settings:
        no_effect(f"{method} draws nothing at random", seed=seed)
    if registry.METHODS[method].learns_from != "scores":
        warn_of_unused_criterion(corpus, reading, method)
    prior.save(out)
    print(printable(f"Wrote {out}: {repr(prior)[1:-1]}."), file=sys.stderr)


def _fit_by_annotator(corpus: str, reading: Group, method: str, out: Path, **options: Any) -> None:
    from klearn_utils import load_corpus
    from klearn_utils._support.tables import printable
    from klearn_utils.toolkit.evaluation.annotators import Annotators, file_names, fit_annotators

    if out.expanduser().is_file():
        raise KLearnError(f"With --by, --out names a folder, and {out} is a file.")
    loaded = load_corpus(corpus, **reading)
    for name in file_names(loaded.annotators).values():
        refuse_to_overwrite(corpus, out / name)

    def save(fitted: Annotators) -> None:
        for name, path in fitted.save(out).items():
            print(printable(f"Wrote {path}: the prior of {name}."), file=sys.stderr)

    print(fit_annotators(loaded, method, before_test=save, **options))


@command()
def compare(
    first: Annotated[str, Argument(metavar="A", help="A prior: a built-in name, or a file.")],
    second: Annotated[
        str | None, Argument(metavar="[B]", help="Another. Without it, A is described.")
    ] = None,
    words: Annotated[int, Option(min=1, help="Words to list on each side.")] = 10,
) -> None:
    """Show how far two priors lie apart, and the words that each knows better."""
    from klearn_utils.toolkit.evaluation import comparison

    print(comparison.compare(first, second, words))

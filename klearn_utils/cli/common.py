"""What the commands share: opening their inputs, and telling the user of an option that does nothing."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from klearn_utils._support.errors import KLearnError, held_warnings, some, warn
from klearn_utils.cli.options import Group

if TYPE_CHECKING:
    from klearn_utils.core.model.prior import Prior
    from klearn_utils.core.text.units import Units


def no_effect(reason: str, **options: Any) -> None:
    """Warn of those of these options that the user gave."""
    for name, value in options.items():
        if value is not None and value is not False:
            warn(f"--{name.replace('_', '-')} has no effect, since {reason}.")


def load_plugins(files: Iterable[Path] | None) -> dict[Path, list[str]]:
    """Run each file, and give the names that it registered."""
    from klearn_utils.toolkit.plugins import load_plugin

    return {file: load_plugin(file) for file in dict.fromkeys(files or ())}


def warn_of_unused_plugins(registered: dict[Path, list[str]], used: Iterable[str]) -> None:
    in_use = set(used)
    for file, names in registered.items():
        if not in_use.intersection(names):
            what = f"only {some(names)}, which this command does not use" if names else "no method or corpus"
            no_effect(f"{file} registers {what}", plugin=file)


def one_criterion(reading: Group) -> Group:
    """The reading options, for a command that cannot take several criteria."""
    given = reading.get("criterion", [])
    names = [given] if isinstance(given, str) else list(dict.fromkeys(given))
    if len(names) > 1:
        raise KLearnError(f"Only evaluate takes --criterion more than once. Choose one of {some(names)}.")
    return reading | {"criterion": names[0] if names else None}


def warn_of_unused_criterion(corpus: str, reading: Group, user: str) -> None:
    """For a use that reads no ratings. There a criterion matters only if it chooses among a table's rows."""
    from klearn_utils.toolkit.corpora.catalog import open_corpus

    def texts(criterion: str | None) -> Iterator[tuple[str, list[str]]]:
        rated: Group = reading | {"criterion": criterion}
        _, topics = open_corpus(corpus, **rated)
        return ((topic.id, [summary.text for summary in topic.summaries]) for topic in topics)

    if not reading["criterion"]:
        return
    try:
        with held_warnings():  # the command's own reading has given them
            same = all(ours == other for ours, other in zip_longest(texts(reading["criterion"]), texts(None)))
    except KLearnError:  # the table cannot be read without a criterion
        return
    if same:
        no_effect(f"{user} reads no ratings", criterion=reading["criterion"])


def prior_from_flags(name: str, language: str | None, keep_stop_words: bool) -> tuple["Prior", "Units"]:
    """A saved prior brings its own units; flags that contradict them are refused."""
    from klearn_utils.core.text.units import Words
    from klearn_utils.toolkit.scorers import loading

    prior = loading.load_prior(name)
    own = prior.word_units()
    return loading.prior_and_units(
        prior, Words(language or own.language, keep_stop_words or own.keep_stop_words)
    )


def refuse_to_overwrite(source: str, output: Path) -> None:
    read, written = Path(source).expanduser(), output.expanduser()
    if written.exists() and read.exists() and written.samefile(read):
        raise KLearnError(f"{output} is the corpus itself. Write to another file.")

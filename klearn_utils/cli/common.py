"""What the commands share: opening a prior, and keeping an input from being overwritten."""

from pathlib import Path
from typing import TYPE_CHECKING

from klearn_utils._support.errors import KLearnError

if TYPE_CHECKING:
    from klearn_utils.core.model.prior import Prior
    from klearn_utils.core.text.units import Units


def prior_and_units(name: str, language: str | None, keep_stop_words: bool) -> tuple["Prior", "Units"]:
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

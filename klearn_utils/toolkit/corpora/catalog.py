"""The built-in corpora by name, and one way in for those and the user's own."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from klearn_utils._support.errors import KLearnError, warn
from klearn_utils.core.corpus import Corpus, Topic, pool
from klearn_utils.core.text.counts import Counts, count_units
from klearn_utils.core.text.units import Units, Words
from klearn_utils.toolkit.corpora.downloads import RECORDS, SOURCES
from klearn_utils.toolkit.files.headers import Columns
from klearn_utils.toolkit.files.records import read_topics
from klearn_utils.toolkit.files.score_columns import ScoreColumns, UnknownCriterionError

Source: TypeAlias = Corpus | pd.DataFrame | Path | str


@dataclass(frozen=True)
class BuiltIn:
    """A corpus's record in resources/sources.json, less its pins. Calling it reads the corpus."""

    name: str
    role: str  # judged, domain or licensed
    reader: str  # module.function in this folder; empty for a corpus of `parts`
    genre: str
    credit: str
    licence: str
    arguments: Sequence[Any] = ()
    criteria: Mapping[str, str] = field(default_factory=dict)  # what people rated; the first is the default
    uses: Sequence[str] = ()  # other records whose files it reads
    parts: Sequence[str] = ()  # the corpora that it pools
    topics_of: str = ""  # the corpus whose topics it presents in another way

    @property
    def downloads(self) -> list[str]:
        return [name for name in (self.name, *self.uses) if name in SOURCES]

    def __call__(self, criterion: str | None = None) -> Iterable[Topic]:
        named = {name.casefold(): name for name in self.criteria}
        if criterion is not None and criterion.casefold() not in named:
            choices = f"Choose from {', '.join(self.criteria)}." if named else "It has no ratings."
            raise UnknownCriterionError(f"{self.name} has no criterion {criterion!r}. {choices}")
        if self.parts:
            return pool([load_corpus(part, criterion=criterion) for part in self.parts])
        module, _, function = self.reader.partition(".")
        read = getattr(import_module(f"{__package__}.{module}"), function)
        if len(named) < 2:
            return read(*self.arguments)
        return read(*self.arguments, named[criterion.casefold() if criterion else next(iter(named))])


BUILT_IN = {
    name: BuiltIn(name, **{key.name: record[key.name] for key in fields(BuiltIn) if key.name in record})
    for name, record in RECORDS.items()
    if "reader" in record
}
CORPORA: dict[str, Callable[..., Iterable[Topic]]] = dict(BUILT_IN)  # users may add any reader of topics


def _origins(name: str) -> set[str]:
    record = BUILT_IN.get(name)
    parts = record.parts if record else name.split("+")
    if len(parts) > 1:
        return {origin for part in parts for origin in _origins(part)}
    return {record.topics_of if record and record.topics_of else name}


def share_topics(first: str, second: str) -> bool:
    """Whether two corpora have topics in common, as far as their names tell."""
    return bool(_origins(first) & _origins(second))


def _open_table(
    source: pd.DataFrame | Path | str, columns: Columns, encoding: str | None, choice: ScoreColumns
) -> tuple[str, Iterator[Topic]]:
    if isinstance(source, pd.DataFrame):
        if encoding:
            warn("encoding has no effect, since a DataFrame holds text already.")
        return "dataframe", read_topics(source, columns, scores=choice)
    path = Path(source).expanduser()
    if not path.is_file():
        raise KLearnError(f"{source} is neither a file nor a built-in corpus ({', '.join(CORPORA)}).")
    if encoding and path.suffix.lower() in (".parquet", ".xlsx"):
        warn(f"encoding has no effect on {path.name}, since such a file is always Unicode.")
    return Path(path.name.removesuffix(".gz")).stem, read_topics(path, columns, encoding, choice)


def _registered_topics(name: str, criterion: str) -> Iterator[Topic]:
    def checked(topic: object) -> Topic:
        if not isinstance(topic, Topic):
            raise KLearnError(f"CORPORA[{name!r}] must return topics, as load_corpus(file) does.")
        return topic

    return map(checked, CORPORA[name](criterion) if criterion else CORPORA[name]())


def _open(
    source: Source, columns: Columns, encoding: str | None, choice: ScoreColumns
) -> tuple[str, Iterator[Topic]]:
    if not isinstance(source, Corpus) and not (isinstance(source, str) and source in CORPORA):
        return _open_table(source, columns, encoding, choice)
    if columns or encoding or choice.ties:
        raise KLearnError("columns, encoding and tie describe a file; they do not apply to this corpus.")
    hint = " To read another column, name it in `load_corpus`." if isinstance(source, Corpus) else ""
    if choice.criterion and (isinstance(source, Corpus) or not isinstance(CORPORA[source], BuiltIn)):
        raise KLearnError(f"This corpus has one score a summary, so there is no criterion to choose.{hint}")
    if isinstance(source, str):
        topics = _registered_topics(source, choice.criterion)
        if not choice.metrics:
            return source, topics
        source = Corpus(source, list(topics))
    held = source.metrics if choice.metrics else []
    if absent := [name for name in choice.metrics if name not in held]:
        raise KLearnError(
            f"This corpus has no metric {absent[0]!r}. Give its scores in a --metrics-file.{hint}"
        )
    return source.name, iter(source)


def open_corpus(
    source: Source,
    columns: Columns = None,
    encoding: str | None = None,
    criterion: str | None = None,
    metrics: Sequence[str] = (),
    *,
    tie: str | Iterable[str] | None = None,
) -> tuple[str, Iterator[Topic]]:
    """A corpus's name and its topics, which a file yields one at a time."""
    return _open(source, columns, encoding, ScoreColumns(criterion, metrics, tie))


def load_corpus(
    source: Source,
    columns: Columns = None,
    encoding: str | None = None,
    criterion: str | None = None,
    metrics: Sequence[str] = (),
    *,
    tie: str | Iterable[str] | None = None,
) -> Corpus:
    """Load a built-in corpus by name, a file, or a DataFrame.

    `columns` maps our headers to the file's. `criterion` names the column of human scores, or a value of the
    column `criterion`. `metrics` names columns that hold the scores of the user's own methods. `tie` gives
    the values of the column `winner` that mark a tie, besides `tie` itself.
    """
    choice = ScoreColumns(criterion, metrics, tie)
    name, topics = _open(source, columns, encoding, choice)
    if isinstance(source, Corpus):
        return source
    reader = CORPORA.get(source) if isinstance(source, str) else None
    return Corpus(name, list(topics), choice.offered, reader.parts if isinstance(reader, BuiltIn) else ())


def count(source: Source | Counts, units: Units | None = None) -> Counts:
    """Tokenise a corpus. Counts pass through, so that several calls can share one tokenisation."""
    if not isinstance(source, Counts):
        return count_units(load_corpus(source), units or Words())
    if units is not None and units.spec() != source.units.spec():
        raise KLearnError(f"These counts are of {source.units.spec()}, not of {units.spec()}.")
    return source

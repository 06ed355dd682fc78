"""Keeping slow results between runs of the notebooks."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from klearn_utils._support.cache import remembered
from klearn_utils._support.fingerprint import essence
from klearn_utils.core.corpus import Corpus
from klearn_utils.core.text.counts import Counts
from klearn_utils.toolkit.corpora.catalog import CORPORA
from klearn_utils.toolkit.methods.registry import METHODS

P = ParamSpec("P")
T = TypeVar("T")


@essence.register
def _(corpus: Corpus) -> Any:
    return corpus.sha256(), {name: value for name, value in vars(corpus).items() if name != "topics"}


_CORPUS_OF: WeakKeyDictionary[Counts, Any] = WeakKeyDictionary()  # hashing the texts is the slow part


@essence.register
def _(counts: Counts) -> Any:
    if counts not in _CORPUS_OF:
        _CORPUS_OF[counts] = essence(counts.corpus)
    rows = counts.rows.assign(
        ratings=[repr(dict(each)) for each in counts.rows["ratings"]]
    )  # quicker to hash
    tables = [each.sorted_indices() for each in (counts.texts, counts.sources, counts.backgrounds)]
    arrays = [(table.data, table.indices, table.indptr) for table in tables]
    units = type(counts.units), counts.units.spec(), counts.vocabulary
    return _CORPUS_OF[counts], units, counts.skips_absent_words, rows, arrays


def _call(function: Callable[..., T], registered: Any, /, *arguments: Any, **options: Any) -> T:
    return function(*arguments, **options)


def recalled(function: Callable[P, T]) -> Callable[P, T]:
    """A function of the library or of your own, with its results and its warnings kept in the cache.

    It runs again when anything that it could use has changed: its arguments, its code, the helpers and globals
    that it names, the files that it read, or a registered method or corpus. If that cannot be told, it always runs.
    What it displays or changes is not kept.
    """

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        return remembered(_call)(function, (METHODS, CORPORA), *arguments, **options)

    return call

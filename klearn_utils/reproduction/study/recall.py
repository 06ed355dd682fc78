"""Keeping the library's slow results between runs of the notebooks."""

import hashlib
import warnings
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import distributions
from typing import Any, ParamSpec, TypeVar

from klearn_utils._support.errors import KLearnWarning, warn
from klearn_utils._support.storage import PACKAGE, remembered
from klearn_utils.core.text.counts import Counts

P = ParamSpec("P")
T = TypeVar("T")


@cache
def _edition() -> str:
    """Changes with any file of the library and any installed version, so that no result outlives its code."""
    files = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".txt", ".json", ".gz"))
    versions = sorted(f"{package.name} {package.version}" for package in distributions())
    return hashlib.sha256(
        b"".join([*(path.read_bytes() for path in files), *map(str.encode, versions)])
    ).hexdigest()


def _key(value: Any) -> Any:
    """Counts by their content, which is quicker and steadier than by their pickle."""
    if isinstance(value, Counts):
        rows = value.rows[["topic", "human", "is_summary", "is_reference"]].to_numpy(float)
        tables = [each.sorted_indices() for each in (value.texts, value.sources, value.backgrounds)]
        arrays = [rows, *(part for table in tables for part in (table.data, table.indices, table.indptr))]
        content = hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
        return f"{value.corpus.name} {value.corpus.sha256()} {value.units.spec()} {value.skips_absent_words} {content}"
    if isinstance(value, Mapping):
        return [(name, _key(each)) for name, each in value.items()]
    return list(map(_key, value)) if isinstance(value, list | tuple) else value


def _with_warnings(key: Any, compute: Callable[[], Any]) -> tuple[Any, list[str]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", KLearnWarning)
        return compute(), list(
            dict.fromkeys(str(each.message) for each in caught if each.category is KLearnWarning)
        )


def recalled(function: Callable[P, T]) -> Callable[P, T]:
    """A function of this library, with its results and its warnings kept in the cache."""
    if not function.__module__.startswith("klearn_utils."):
        raise TypeError(
            "Only the library's own functions can be recalled: another's code could change unseen."
        )

    def call(*arguments: P.args, **options: P.kwargs) -> T:
        key = _edition(), function.__module__, function.__qualname__, _key(arguments), _key(options)
        kept = remembered(_with_warnings, ignore=["compute"])
        result, messages = kept(key, lambda: function(*arguments, **options))
        for message in messages:
            warn(message)
        return result

    return call

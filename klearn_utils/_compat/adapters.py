"""Functions and constants of release 1.0 that have no direct successor."""

from collections.abc import Callable
from typing import Any, TypeVar

from klearn_utils._support.storage import remembered
from klearn_utils.data.catalog import BUILT_IN
from klearn_utils.text.spelling import fold

T = TypeVar("T")

STATISTIC = "mean per-topic Kendall tau-b"
_fold = fold
SCORING = ("alpha", "beta", "delta")
GENRE_OF = {name: record.genre for name, record in BUILT_IN.items()}
GENRES = {
    genre: " ".join(name for name in GENRE_OF if GENRE_OF[name] == genre) for genre in GENRE_OF.values()
}
HUMAN_SCORES = {
    name: next(iter(record.criteria.values())) for name, record in BUILT_IN.items() if record.criteria
}


def cached(name: str, inputs: object, compute: Callable[[], T]) -> T:
    return _computed(name, inputs, _Unhashed(compute))


class _Unhashed:
    """A function that takes no part in the cache's key."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self.function = function

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return tuple, ()


@remembered
def _computed(name: str, inputs: object, compute: _Unhashed) -> Any:
    return compute.function()

"""What the library raises and warns with."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LARGEST = 1e100  # of any setting: products and sums of such numbers do not overflow


class KLearnError(ValueError):
    """Something the user can put right; the message says how."""


class UnavailableError(KLearnError):
    """A download or a pretrained model cannot be had."""


class KLearnWarning(UserWarning):
    """The result stands, but the user should know this about it."""


_HELD: ContextVar[list[str] | None] = ContextVar("held warnings", default=None)


def warn(message: str) -> None:
    if (held := _HELD.get()) is not None:
        held.append(message)
    else:
        warnings.warn(message, KLearnWarning, stacklevel=3)


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """Collect our warnings instead of showing them. Unlike `catch_warnings`, it is safe in a worker's thread."""
    held: list[str] = []
    token = _HELD.set(held)
    try:
        yield held
    finally:
        _HELD.reset(token)


def some(names: Iterable[object], most: int = 10) -> str:
    """The first few names, and how many more there are."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def require_at_least(name: str, value: float, least: float, *, strictly: bool = False) -> None:
    if not abs(value if isinstance(value, int) else float(value)) < LARGEST:
        raise KLearnError(f"{name} must be a finite number below {LARGEST:g}, not {value}.")
    if value < least or (strictly and value == least):
        raise KLearnError(f"{name} must be {'above' if strictly else 'at least'} {least:g}, not {value:g}.")

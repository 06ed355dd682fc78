"""Slow results, kept on disk for as long as the code, the arguments and the files that made them stay the same."""

import hashlib
import os
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

from klearn_utils._support.errors import KLearnWarning, warn
from klearn_utils._support.fingerprint import Unknowable, fingerprint, is_installed
from klearn_utils._support.storage import PACKAGE, atomic, cache_folder

P = ParamSpec("P")
T = TypeVar("T")

_WATCHERS: list[set[str]] = []  # for each computation under way, the paths that it has read


class _Entry(NamedTuple):
    result: Any
    warnings: list[str]
    files: dict[str, str]  # the hash of each that was read


def _library_files() -> dict[Path, int]:
    paths = (path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".txt", ".json", ".gz"))
    return {path: path.stat().st_mtime_ns for path in sorted(paths)}


_AS_IMPORTED = _library_files()


@cache
def installed_versions() -> dict[str, str]:
    """Of two copies of a package, the one that `import` finds. A leftover without metadata is no package."""
    versions: dict[str, str] = {}
    for package in distributions():
        if package.read_text("METADATA") or package.read_text("PKG-INFO"):
            metadata = package.metadata
            if "Name" in metadata:
                versions.setdefault(metadata["Name"], metadata["Version"] if "Version" in metadata else "")  # noqa: SIM401
    return {name: version for name, version in sorted(versions.items()) if name}


@cache
def _edition() -> str:
    """Changes with any file of the library, and with any installed version."""
    return fingerprint([sys.version, installed_versions(), [_content(path) for path in _AS_IMPORTED]])


def _content(path: str | Path) -> str:
    """A hash of a file, or of a folder's names. It is empty if there is neither."""
    if os.path.isdir(path):  # noqa: PTH112 (Path raises if a text is too long to be a name)
        return fingerprint(sorted(each.name for each in Path(path).iterdir()))
    if not os.path.isfile(path):  # noqa: PTH113
        return ""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _note_reading(event: str, details: tuple[Any, ...]) -> None:
    if _WATCHERS and event in ("open", "os.listdir", "os.scandir") and isinstance(details[0], str | Path):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        importing = sys._getframe(1).f_globals.get("__name__", "").startswith("importlib")
        if not writes and not importing:
            for paths in _WATCHERS:
                paths.add(str(details[0]))


sys.addaudithook(_note_reading)


def _is_the_users(path: str) -> bool:
    """Other files are known by a version or a pin, or are the system's."""
    others = str(cache_folder()), "/proc", "/sys"
    return not is_installed(path) and not any(Path(path).is_relative_to(folder) for folder in others)


@contextmanager
def _files_read() -> Iterator[set[str]]:
    paths: set[str] = set()
    _WATCHERS.append(paths)
    try:
        yield paths
    finally:
        _WATCHERS.pop()


def _computed(compute: Callable[[], Any]) -> _Entry:
    with warnings.catch_warnings(record=True) as caught, _files_read() as paths:
        warnings.simplefilter("always", KLearnWarning)
        result = compute()
    messages = dict.fromkeys(str(each.message) for each in caught if each.category is KLearnWarning)
    return _Entry(result, list(messages), {path: _content(path) for path in paths if _is_the_users(path)})


def _load(path: Path) -> _Entry | None:
    """None if the entry is absent, damaged, or made from files that have changed."""
    with suppress(Exception):  # unpickling can raise anything
        stored = path.read_bytes()
        checksum, content = stored[:32], stored[32:]
        if hashlib.sha256(content).digest() == checksum:
            entry = pickle.loads(content)
            if all(_content(file) == sha256 for file, sha256 in entry.files.items()):
                return entry
    return None


def _store(path: Path, entry: _Entry) -> None:
    """A result that cannot be pickled, or a cache that cannot be written, costs only time."""
    with suppress(Exception), atomic(path) as scratch:
        content = pickle.dumps(entry)
        scratch.write_bytes(hashlib.sha256(content).digest() + content)


def kept(key: Any, compute: Callable[[], T]) -> T:
    """What `compute` returns and warns of. It runs unless the cache holds a sound result for `key`."""
    if _library_files() != _AS_IMPORTED:  # no one knows which edition is running
        return compute()
    try:
        path = cache_folder() / "results" / _edition()[:16] / fingerprint(key)
    except Unknowable:
        return compute()
    if not (entry := _load(path)):
        entry = _computed(compute)
        _store(path, entry)
    for message in entry.warnings:
        warn(message)
    return entry.result


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """A slow function, with its results kept in the cache."""

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        # A file that is named here may be read by compiled code, which Python does not see.
        named = [_content(each) for each in (*arguments, *options.values()) if isinstance(each, str | Path)]
        return kept((function, arguments, options, named), lambda: function(*arguments, **options))

    return call

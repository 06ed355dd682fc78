"""Where files live, and how they are written without being lost."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from klearn_utils._support.errors import KLearnError

PACKAGE = Path(__file__).resolve().parents[1]
RESOURCES = PACKAGE / "resources"
IN_CHECKOUT = not (PACKAGE / "notebooks").is_dir()  # a wheel holds the notebooks inside the package
PROJECT = PACKAGE.parent if IN_CHECKOUT else PACKAGE
NOTEBOOKS = PROJECT / "notebooks"
DOCS = PROJECT / "docs"
EXAMPLES = PROJECT / "data" / "examples"


def cache_folder() -> Path:
    if chosen := os.environ.get("KLEARN_CACHE"):
        return Path(chosen).expanduser().resolve()
    if IN_CHECKOUT:
        return PROJECT / "data" / "cache"
    import pooch

    return Path(pooch.os_cache("klearn"))


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only once the block has finished."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise KLearnError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        reason = error.strerror or error
        raise KLearnError(f"Cannot write {path}: {reason}. Any earlier file is unchanged.") from error


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")

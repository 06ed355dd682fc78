"""The `klearn` command. Each command imports what it needs, so that --help is quick."""

import io
import os
import signal
import sys
import warnings
from typing import Annotated, Any

import typer
from typer import Option

from klearn_utils import __version__
from klearn_utils._support.errors import KLearnError, KLearnWarning
from klearn_utils.cli import batch, evaluating, learning, scoring
from klearn_utils.cli.options import app

__all__ = ["app", "batch", "evaluating", "learning", "main", "scoring"]  # an import adds its commands


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def klearn(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Reproduce KLearn (Peyrard and West, 2020), and use it on your own summaries."""


def _report(kind: str, message: object) -> None:
    """A message may quote a user's file, whose control characters a terminal would obey."""
    from klearn_utils._support.tables import printable

    print("\n".join(map(printable, f"{kind}: {message}".split("\n"))), file=sys.stderr)


def main() -> None:
    shown: set[str] = set()

    def show_once(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            _report("warning", message)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, as every file that we write is
    warnings.simplefilter("always", KLearnWarning)
    warnings.showwarning = show_once
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own pool keeps what it has freed
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed
    try:
        try:
            app()
        finally:
            sys.stdout.flush()
    except (KLearnError, OSError) as error:
        _report("error", error)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # a full disk would fail again at exit
        sys.exit(2)

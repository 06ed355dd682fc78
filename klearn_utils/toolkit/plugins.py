"""Running a user's Python file, which adds methods to `METHODS` or corpora to `CORPORA`."""

import hashlib
import sys
import traceback
from collections import Counter
from pathlib import Path
from types import ModuleType

from klearn_utils._support.errors import KLearnError
from klearn_utils.toolkit.corpora.catalog import CORPORA
from klearn_utils.toolkit.methods.registry import METHODS, Method

_HASHES: dict[Path, str] = {}


def load_plugin(path: str | Path) -> list[str]:
    """Run the file as it is on disk, and give the names that it registered. It may import modules beside it."""
    file = Path(path).expanduser().resolve()
    if not file.is_file():
        raise KLearnError(f"The plugin {path} is not a file. Name a Python file, such as my_methods.py.")
    source = file.read_bytes()  # not imported, since cached bytecode can miss an edit
    methods, corpora = dict(METHODS), dict(CORPORA)
    try:
        _run(source, file)
        _check_entries()
    except (Exception, SystemExit) as error:
        METHODS.clear()
        METHODS.update(methods)
        CORPORA.clear()
        CORPORA.update(corpora)
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file)]
        where = f" at line {lines[-1]}" if lines else ""
        raise KLearnError(f"The plugin {path} failed{where}: {type(error).__name__}: {error}") from error
    _HASHES[file] = hashlib.sha256(source).hexdigest()
    registered = [name for name, method in METHODS.items() if method is not methods.get(name)]
    return registered + [name for name, reader in CORPORA.items() if reader is not corpora.get(name)]


def _run(source: bytes, file: Path) -> None:
    module = ModuleType(f"klearn_plugin_{file.stem.replace('.', '_')}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    exec(compile(source, file, "exec"), vars(module))


def _check_entries() -> None:
    for name, method in METHODS.items():
        if not isinstance(method, Method):
            raise TypeError(f"METHODS[{name!r}] must be a Method, as in Method('My method', function).")
    for name, reader in CORPORA.items():
        if not callable(reader):
            raise TypeError(f"CORPORA[{name!r}] must be a function that returns topics.")


def loaded_plugins() -> dict[str, str]:
    """The SHA-256 of each plugin that has run, by its file's name, or by its path if two share a name."""
    names = Counter(file.name for file in _HASHES)
    return {file.name if names[file.name] == 1 else str(file): sha for file, sha in _HASHES.items()}

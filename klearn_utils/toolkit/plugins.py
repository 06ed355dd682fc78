"""Running a user's Python file, which adds methods to `METHODS` or corpora to `CORPORA`."""

import hashlib
import sys
import traceback
from collections import Counter
from pathlib import Path
from types import ModuleType

from klearn_utils._support.errors import KLearnError

_HASHES: dict[Path, str] = {}


def load_plugin(path: str | Path) -> None:
    """Run the file as it is on disk. It may import the modules that lie beside it."""
    file = Path(path).expanduser().resolve()
    if not file.is_file():
        raise KLearnError(f"The plugin {path} is not a file. Name a Python file, such as my_methods.py.")
    source = file.read_bytes()  # not imported, since cached bytecode can miss an edit
    module = ModuleType(f"klearn_plugin_{file.stem.replace('.', '_')}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [
            each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(file)
        ]
        where = f" at line {lines[-1]}" if lines else ""
        raise KLearnError(f"The plugin {path} failed{where}: {type(error).__name__}: {error}") from error
    _HASHES[file] = hashlib.sha256(source).hexdigest()


def loaded_plugins() -> dict[str, str]:
    """The SHA-256 of each plugin that has run, by its file's name, or by its path if two share a name."""
    names = Counter(file.name for file in _HASHES)
    return {file.name if names[file.name] == 1 else str(file): sha for file, sha in _HASHES.items()}

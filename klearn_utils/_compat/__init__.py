"""All that exists only so that programs written against release 1.0 keep working.

The package's own `__init__` installs the finder below; nothing else in the library imports this folder.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from klearn_utils._compat.moved import MOVED

ROOT = "klearn_utils."


def _homes(old: str) -> list[str]:
    return [ROOT + home for home in MOVED.get(old, "").split()]


def _moved_name(old: str, name: str) -> Any:
    if name == "__all__":
        homes = [sys.modules[ROOT + old], *map(import_module, _homes(old))]
        return [each for home in homes for each in vars(home) if not each.startswith("_")]
    # A package's own modules are the import system's to find, and looking here would load every home.
    if f"{old}.{name}" in MOVED:
        return import_module(f"{ROOT}{old}.{name}")
    path = vars(sys.modules[ROOT + old]).get("__path__")
    if not name.startswith("__") and not (path and PathFinder.find_spec(name, path)):
        for home in map(import_module, _homes(old)):
            if name in vars(home):
                return vars(home)[name]
    raise AttributeError(f"module {ROOT + old!r} has no attribute {name!r}")


def _extend(old: str, execute: Callable[[ModuleType], None], module: ModuleType) -> None:
    execute(module)
    module.__getattr__ = partial(_moved_name, old)  # type: ignore[method-assign]


class _Gone(MetaPathFinder, Loader):
    """Finds the modules of 1.0. One that moved whole is its successor; any other looks its names up."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        old = name.removeprefix(ROOT)
        if old == name or old not in MOVED:
            return None
        spec: Any = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return ModuleSpec(name, self, is_package=any(each.startswith(f"{old}.") for each in MOVED))
        spec.loader.exec_module = partial(_extend, old, spec.loader.exec_module)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix(ROOT)
        homes = _homes(old)
        if len(homes) == 1 and not hasattr(module, "__path__"):
            sys.modules[module.__name__] = import_module(homes[0])
        else:
            _extend(old, lambda _: None, module)


def install() -> None:
    sys.meta_path.insert(0, _Gone())

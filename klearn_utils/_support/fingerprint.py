"""A hash of a value that changes whenever the value, or any code that it can run, changes.

Installed code is known by its name, since the cache keeps versions apart. A user's code, in a notebook or a file,
is known by its bytecode and by all that it refers to: helpers, globals, closures, defaults and modules.
"""

import dis
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cached_property, singledispatch
from importlib import import_module
from pathlib import Path
from random import Random
from types import CodeType, FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils._support.storage import PACKAGE

_INSTALLED = (str(PACKAGE), sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_PLAIN = {type(None), bool, int, float, complex, str, bytes}
# Code that uses one of these can reach what its text does not name.
_OPAQUE = {"eval", "exec", "globals", "input", "__import__", "import_module", "environ", "getenv"}
_BOOKKEEPING = {"__builtins__", "__loader__", "__spec__", "__firstlineno__", "__slotnames__", "_abc_impl"}


class Unknowable(Exception):
    """There is no telling whether this value is the one that was seen before."""


def is_installed(path: str | Path) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in _INSTALLED)


def fingerprint(value: Any) -> str:
    """The same in every process. Raises `Unknowable` if there can be none."""
    seen: dict[int, tuple[Any, str]] = {}  # it holds each value, so that no id is used twice

    def digest(value: Any) -> str:
        if type(value) in _PLAIN:
            return repr(value)
        if id(value) not in seen:
            seen[id(value)] = value, f"a cycle to {len(seen)}"
            if type(value) not in (list, tuple):
                kind = "" if isinstance(value, type) else digest(type(value))
                text = kind + digest(essence(value))
            elif set(map(type, value)) <= _PLAIN:
                text = repr(value)
            else:
                text = repr([type(value).__name__, *map(digest, value)])
            seen[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()
        return seen[id(value)][1]

    try:
        return digest(value)
    except Exception as error:  # a user's object may raise anything when it is taken apart
        raise Unknowable from error


@singledispatch
def essence(value: Any) -> Any:
    """What makes a value the one it is. By default, that is what pickle would save."""
    reduced = value.__reduce_ex__(4)
    if isinstance(reduced, str):  # a built-in function, or a wrapper such as functools.cache makes
        return reduced, getattr(value, "__module__", ""), getattr(value, "__wrapped__", None)
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


@essence.register
def _(value: Iterator | Random | np.random.Generator | np.random.RandomState) -> Any:
    raise Unknowable("Using it changes it, and a recalled result would not.")


@essence.register
def _(value: Mapping) -> Any:
    return list(value), list(value.values()), getattr(value, "__dict__", None)


@essence.register
def _(value: set | frozenset) -> Any:
    return sorted(map(fingerprint, value))


@essence.register
def _(value: np.ndarray) -> Any:
    content = value.ravel().tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
    return str(value.dtype), value.shape, content, getattr(value, "mask", None)


@essence.register
def _(value: pd.Index) -> Any:
    return list(value.names), repr(value.dtype), value.to_numpy()


@essence.register
def _(value: pd.Series) -> Any:
    return value.index, pd.Index(value)


@essence.register
def _(value: pd.DataFrame) -> Any:
    return value.index, value.columns, [pd.Index(column) for _, column in value.items()]


@essence.register
def _(value: property) -> Any:
    return value.fget, value.fset


@essence.register
def _(value: cached_property) -> Any:
    return value.func


@essence.register
def _(value: staticmethod | classmethod) -> Any:
    return value.__func__


@essence.register
def _(value: GetSetDescriptorType | MemberDescriptorType) -> Any:
    return value.__name__


def _comes_installed(module: str) -> bool:
    if file := getattr(sys.modules.get(module), "__file__", None):
        return is_installed(file) and module != "__main__"
    package = module.rpartition(".")[0]
    return _comes_installed(package) if package else module in sys.stdlib_module_names


def _members(owner: type | ModuleType) -> dict[str, Any]:
    return {name: member for name, member in vars(owner).items() if name not in _BOOKKEEPING}


@essence.register
def _(value: ModuleType) -> Any:
    return value.__name__ if _comes_installed(value.__name__) else _members(value)


@essence.register
def _(value: type) -> Any:
    if _comes_installed(value.__module__):
        return value.__module__, value.__qualname__
    return value.__qualname__, value.__bases__, _members(value)


@essence.register
def _(code: CodeType) -> Any:
    """Without its file and lines, which change whenever a notebook's cell runs."""
    arguments = code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_varnames
    return code.co_code, code.co_exceptiontable, code.co_consts, code.co_names, arguments


def _referred_to(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    """The globals that this code reads and the modules that it imports, in its inner functions too."""
    if _OPAQUE.intersection(code.co_names):
        raise Unknowable(f"{code.co_name} can reach what it does not name.")
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield scope.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            yield import_module(step.argval)
        elif isinstance(step.argval, CodeType):
            yield from _referred_to(step.argval, scope)


@essence.register
def _(function: FunctionType) -> Any:
    name = function.__module__, function.__qualname__
    installed = is_installed(function.__globals__.get("__file__", ""))
    if installed and _comes_installed(function.__module__) and "<" not in function.__qualname__:
        return name, getattr(function, "__wrapped__", None)
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    referred_to = [] if installed else list(_referred_to(function.__code__, function.__globals__))
    defaults = function.__defaults__, function.__kwdefaults__
    return name, function.__code__, closure, referred_to, defaults, vars(function)

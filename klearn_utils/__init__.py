"""KLearn: infer what a reader already knows, K, from summaries and their ratings."""

from importlib import import_module
from typing import Any

import lazy_loader

from klearn_utils import _compat

__version__ = "1.2.0"

_compat.install()
_public, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)  # or --help would wait for numpy
__all__ = [name for name in _names if name != "plots"]  # or `import *` would wait for matplotlib


def __getattr__(name: str) -> Any:
    return import_module(f"{__name__}.{name}") if name in _compat.MOVED else _public(name)

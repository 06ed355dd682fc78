"""Every figure by name. Each is a function of one table, and can be drawn again from its saved CSV."""

import pkgutil
import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from klearn_utils._support.storage import atomic

Drawing = Callable[[pd.DataFrame], Figure]
NAMES = ("corpus", "word", "unit", "prior", "panel")  # columns that stay text even if they hold 007 or NA
_FIGURES: dict[str, Drawing] = {}


def draws(*names: str) -> Callable[[Drawing], Drawing]:
    """Marks a function as the one that draws these artifacts."""

    def register(function: Drawing) -> Drawing:
        _FIGURES.update(dict.fromkeys(names, function))
        return function

    return register


def figures() -> dict[str, Drawing]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"{__package__}.{module.name}")
    return _FIGURES


def draw(name: str, folder: Path) -> Figure:
    table = pd.read_csv(
        folder / f"{name}.csv", dtype=dict.fromkeys(NAMES, str), keep_default_na=False, na_values=""
    )
    return figures()[name](table)


def write(figure: Figure, path: Path) -> None:
    with warnings.catch_warnings(), atomic(path) as scratch:
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(scratch, dpi=200, metadata={"CreationDate": None} if path.suffix == ".pdf" else None)

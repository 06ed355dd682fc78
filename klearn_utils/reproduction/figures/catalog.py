"""Every figure by name. Each is a function of one table, and can be drawn again from its saved CSV."""

import pkgutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils._support.storage import atomic
from klearn_utils._support.tables import unguarded
from klearn_utils.reproduction.figures.parts import use_paper_style, wrap_labels

Drawing = Callable[[pd.DataFrame], Figure]
NAMES = ("corpus", "word", "unit", "prior", "panel")  # columns that stay text even if they hold 007 or NA
WIDTHS = 2, 30  # inches
UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}  # so that one table gives one file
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


@contextmanager
def _any_script() -> Iterator[None]:
    """A word that the font cannot write is drawn as boxes, with no warning for each letter."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@_any_script()
def draw(name: str, folder: Path, width: float | None = None, font: str | None = None) -> Figure:
    """The figure of `folder/name.csv`."""
    table = pd.read_csv(
        folder / f"{name}.csv", dtype=dict.fromkeys(NAMES, str), keep_default_na=False, na_values=""
    )
    use_paper_style(width, font)
    figure = figures()[name](table.map(unguarded))
    wrap_labels(figure)
    return figure


@_any_script()
def write(figure: Figure, path: Path) -> None:
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=200, metadata=UNDATED.get(path.suffix))


def _check_looks(width: float | None, font: str | None) -> None:
    if width is not None and not WIDTHS[0] <= width <= WIDTHS[1]:
        raise KLearnError(f"The width is in inches, from {WIDTHS[0]} to {WIDTHS[1]}, not {width:g}.")
    try:
        findfont(FontProperties(family=[font or "serif"]), fallback_to_default=False)
    except ValueError:
        installed = sorted(fontManager.get_font_names())
        raise KLearnError(f"No font {font!r} is installed. Choose from {some(installed, 30)}.") from None


@_any_script()
def redraw(
    run: Path,
    out: Path,
    only: Sequence[str] = (),
    width: float | None = None,
    font: str | None = None,
    format: str = "pdf",
) -> list[Path]:
    """Draw a run's figures again, from its saved tables alone. The checkout is a run too."""
    _check_looks(width, font)
    folder = run / "figures" if (run / "figures").is_dir() else run
    saved = sorted(name for name in figures() if (folder / f"{name}.csv").is_file())
    if not saved:
        raise KLearnError(
            f"{run} holds no figure's table. Name the checkout, or a folder of `klearn reproduce`."
        )
    if unknown := [name for name in only if name not in saved]:
        raise KLearnError(f"{run} has no figure {some(unknown)}. It has {', '.join(saved)}.")
    written, lacking = [], []
    for name in only or saved:
        try:
            figure = draw(name, folder, width, font)
        except (LookupError, AttributeError, ValueError, TypeError):  # a missing column shows as any of these
            lacking.append(name)
            continue
        if (needed := figure.get_tightbbox().width) > figure.get_figwidth() + 0.05:
            warn(f"{name} is cut off at this width. Give it {needed + 0.1:.1f} inches or more.")
        written.append(out / f"{name}.{format}")
        write(figure, written[-1])
        plt.close(figure)
    if lacking:
        raise KLearnError(
            f"Drew {len(written)}, but the tables of {', '.join(lacking)} do not hold what their figures need, "
            "as in a run of release 1.0. Run `klearn reproduce` again."
        )
    return written

"""Every figure by name. Each is a function of one table, and can be drawn again from its saved CSV."""

import logging
import pkgutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib import rc_params_from_file
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.lines import Line2D
from matplotlib.text import Text

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils._support.storage import atomic
from klearn_utils._support.tables import unguarded
from klearn_utils.reproduction.figures.parts import paper_style, wrap_labels

Drawing = Callable[[pd.DataFrame], Figure]
NAMES = ("corpus", "word", "unit", "prior", "panel")  # columns that stay text even if they hold 007 or NA
WIDTHS = 2, 30  # inches
UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}  # so that one table gives one file
CYCLE = [f"C{place}" for place in range(10)]
MISSING_COLUMN = (LookupError, AttributeError, ValueError, TypeError)  # it shows as any of these
# Labels hold Greek letters and users' own words: a $ in a corpus's name is a dollar sign.
LITERAL_TEXT: dict[Any, Any] = dict.fromkeys(
    ("text.parse_math", "text.usetex", "axes.formatter.use_mathtext"), False
)
_FIGURES: dict[str, Drawing] = {}


class UnfitTable(KLearnError):
    """A table does not hold what its figure needs."""


def draws(*names: str) -> Callable[[Drawing], Drawing]:
    """Makes a function the public one that draws these artifacts, in whatever style its caller has set."""

    def register(drawing: Drawing) -> Drawing:
        @wraps(drawing)
        def public(table: pd.DataFrame) -> Figure:
            already_open = set(plt.get_fignums())
            with _any_script(), plt.style.context(LITERAL_TEXT):
                try:
                    figure = drawing(_as_written(table))
                except MISSING_COLUMN as error:
                    for number in set(plt.get_fignums()) - already_open:
                        plt.close(number)
                    raise UnfitTable(
                        f"This is not the table of {names[0]}, as this release saves it in {names[0]}.csv."
                    ) from error
                wrap_labels(figure)
                _keep_look(figure)
            return figure

        _FIGURES.update(dict.fromkeys(names, public))
        return public

    return register


def _as_written(table: pd.DataFrame) -> pd.DataFrame:
    """The same table, whether a notebook made it or `pd.read_csv` read it."""
    table = table.reset_index(drop=not any(table.index.names)).map(unguarded)
    return table.assign(**{name: table[name].map(str, na_action="ignore") for name in NAMES if name in table})


def _keep_look(figure: Figure) -> None:
    """Matplotlib looks up a line's "C0" at each draw, by when the caller's style may have ended."""
    for line in figure.findobj(Line2D):
        colours = {name: plt.getp(line, name) for name in ("color", "markerfacecolor", "markeredgecolor")}
        line.set(**{name: to_hex(colour) for name, colour in colours.items() if str(colour) in CYCLE})
    for text in figure.findobj(Text):
        text.set_color(to_rgba(text.get_color()))
        text.set_parse_math("$" not in text.get_text())  # the caller may relabel it with a formula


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


def draw(name: str, folder: Path) -> Figure:
    """The figure of `folder/name.csv`."""
    table = pd.read_csv(
        folder / f"{name}.csv", dtype=dict.fromkeys(NAMES, str), keep_default_na=False, na_values=""
    )
    return figures()[name](table)


@_any_script()
def write(figure: Figure, path: Path) -> None:
    with atomic(path) as scratch:
        figure.savefig(scratch, metadata=UNDATED.get(path.suffix))


def _read_style(style: str | Path) -> dict[Any, Any]:
    """The settings of a style file, or of a style that matplotlib ships."""
    if str(style) in plt.style.library:
        return dict(plt.style.library[str(style)])
    # Matplotlib only logs a line that it cannot read, and goes on without it.
    log, complaints = logging.getLogger("matplotlib"), BufferingHandler(capacity=10_000)
    log.addHandler(complaints)
    try:
        settings = rc_params_from_file(Path(style), use_default_template=False)
    except (OSError, ValueError) as error:
        raise KLearnError(f"Cannot read the style {style}: {error}") from None
    finally:
        log.removeHandler(complaints)
    if complaints.buffer or not settings:
        fault = (
            complaints.buffer[0].getMessage().strip().splitlines()[0] if complaints.buffer else "It is empty."
        )
        raise KLearnError(f"{style} is not a matplotlib style, with lines such as `font.size: 9`. {fault}")
    return dict(settings)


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
    style: str | Path | None = None,
) -> list[Path]:
    """Draw a run's figures again, from its saved tables alone. The checkout is a run too.

    A matplotlib `style` goes over ours, and `font` over both.
    """
    _check_looks(width, font)
    settings = _read_style(style) if style else {}
    if font:
        settings.pop("font.family", None)
    folder = run / "figures" if (run / "figures").is_dir() else run
    saved = sorted(name for name in figures() if (folder / f"{name}.csv").is_file())
    if not saved:
        raise KLearnError(
            f"{run} holds no figure's table. Name the checkout, or a folder of `klearn reproduce`."
        )
    if unknown := [name for name in only if name not in saved]:
        raise KLearnError(f"{run} has no figure {some(unknown)}. It has {', '.join(saved)}.")
    written, lacking = [], []
    with paper_style(width, font), plt.style.context(settings):
        for name in only or saved:
            try:
                figure = draw(name, folder)
            except (UnfitTable, ValueError):  # the second, if it is no CSV at all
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
            "as in a run of release 1.0 or 1.1. Run `klearn reproduce` again."
        )
    return written

"""What a batch run shows while it works: how far each notebook is, and a headline as soon as it exists."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

QUIET = 30  # seconds between a notebook's lines in a log


def board() -> Progress:
    """A bar for each running notebook, on a terminal."""
    console = Console(stderr=True, soft_wrap=True)
    name, step = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[step]}"))
    return Progress(
        *(name, BarColumn(12), TimeElapsedColumn(), step),
        console=console,
        transient=True,
        refresh_per_second=2,
        disable=not console.is_interactive,
        redirect_stdout=sys.stdout.isatty(),
    )


def _steps(cells: list[Any]) -> list[str]:
    """For each code cell, its number and the heading that it stands under."""
    heading, headings = "", []
    for cell in cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^#+ (.+)", cell.source, re.MULTILINE)][-1]
        elif cell.source.strip():
            headings.append(heading)
    return [f"cell {number} of {len(headings)}  {text}".strip() for number, text in enumerate(headings, 1)]


@contextmanager
def following(bars: Progress, name: str, notebook: Any, workspace: Path) -> Iterator[Callable[..., None]]:
    """Yields what to call after each cell."""
    steps = [*_steps(notebook.cells), "saving"]
    headline = notebook.metadata.get("klearn", {}).get("headline")
    task = bars.add_task(name, total=len(steps) - 1, step="starting")
    done, spoke = 0, time.monotonic()

    def after_cell(cell: Any, **_: Any) -> None:
        nonlocal done, spoke
        done += "injected-parameters" not in cell.metadata.get("tags", ())
        bars.update(task, completed=done, step=steps[done])
        if bars.disable and time.monotonic() - spoke > QUIET:
            spoke = time.monotonic()
            print(f"{name}: {steps[done]}", file=sys.stderr)
        for output in cell.outputs:
            if headline and output.get("metadata", {}).get("klearn", {}).get("artifact") == headline:
                file = Path("figures", f"{headline}.csv")
                where = (
                    f"Saved as {workspace.parent / file} when {name} ends.\nUntil then: {workspace / file}"
                )
                print(f"\n{output.data['text/plain']}\n\n{where}\n", flush=True)

    if bars.disable:
        print(f"{name}: started", file=sys.stderr)
    try:
        yield after_cell
    finally:
        bars.remove_task(task)

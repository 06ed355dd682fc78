"""Notebooks through papermill, in this interpreter whatever kernel they name."""

import logging
import sys
import time
from ast import literal_eval
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.utils import run_sync

from klearn_utils._support.storage import atomic

OUTPUT_PATIENCE = 600  # seconds; nbclient's own 4 are too few on a busy machine
# Collecting garbage less often than Python's default saves about a sixth of a notebook's time in imports.
LAUNCH = (
    "import gc, runpy; gc.set_threshold(50_000); runpy.run_module('ipykernel_launcher', run_name='__main__')"
)


def _literal(path: Path) -> str:
    """Papermill reads a path as a format string."""
    return str(path).replace("{", "{{").replace("}", "}}")


def defaults(notebook: Path) -> dict[str, Any]:
    """The notebook's parameters, as papermill lists them."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # we report failures ourselves
    listed = papermill.inspect_notebook(_literal(notebook))
    return {name: literal_eval(entry["default"]) for name, entry in listed.items()}


def _last_cell_started(executed: Path) -> str:
    """Counted from papermill's own record: a kernel that dies may not get to send the cell's number."""
    started = [
        cell.source.strip().splitlines()[0]
        for cell in nbformat.read(executed, 4).cells
        if cell.cell_type == "code" and cell.source.strip() and cell.metadata.papermill.get("start_time")
    ]
    return f"cell In [{len(started)}] ({started[-1]})" if started else "before its first cell"


class Kernels:
    """Runs notebooks from several threads. Leaving the block, as on Ctrl-C, ends any that still run."""

    def __init__(self, threads: int) -> None:
        self._stopped = False
        self._started: list[Any] = []
        launch = [sys.executable, "-c", LAUNCH, "-f", "{connection_file}"]
        self._spec = KernelSpec(
            argv=[*launch, "--HistoryManager.enabled=False", "--log-level=CRITICAL"],
            language="python",
            env=dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads)),
        )

    def _manager(self, errors: IO[bytes]) -> type[AsyncKernelManager]:
        """The kernel's own stderr goes to `errors`: even after a good run, ipykernel may print a traceback."""
        kernels = self

        class OwnKernel(AsyncKernelManager):
            kernel_spec = self._spec

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                await super().start_kernel(stderr=errors, **options)
                provisioner: Any = self.provisioner
                kernels._started.append(provisioner)
                if kernels._stopped:  # while it was starting
                    await provisioner.kill()

        return OwnKernel

    def __enter__(self) -> "Kernels":
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped = True
        for provisioner in self._started:
            run_sync(provisioner.kill)()  # with any workers that the kernel started

    def execute(
        self,
        notebook: Path,
        destination: Path,
        parameters: dict[str, Any],
        after_cell: Callable[..., None] | None = None,
    ) -> dict[str, Any]:
        """Run a notebook and return its entry for the manifest. One that fails is saved as far as it got."""
        if self._stopped:
            raise InterruptedError
        entry: dict[str, Any] = {"status": "ok", "parameters": defaults(notebook) | parameters}
        started = time.perf_counter()
        with atomic(destination) as scratch, TemporaryFile() as errors:
            try:
                papermill.execute_notebook(
                    _literal(notebook),
                    _literal(scratch),
                    parameters,
                    kernel_name="python3",
                    language="python",
                    progress_bar=False,
                    kernel_manager_class=self._manager(errors),
                    iopub_timeout=OUTPUT_PATIENCE,
                    on_cell_executed=after_cell,
                )
            except papermill.PapermillExecutionError as error:
                reason = f"{_last_cell_started(scratch)}: {error.ename}: {error.evalue}"
                entry |= {"status": "failed", "reason": reason}
                if error.ename == "LacksData":
                    entry |= {"status": "skipped", "reason": error.evalue}
            except (RuntimeError, TimeoutError) as error:  # the kernel died or hangs, as when memory runs out
                if self._stopped:
                    raise
                errors.seek(0)
                last_words = errors.read().decode(errors="replace").strip().splitlines()[-1:]
                reason = ": ".join([_last_cell_started(scratch), str(error), *last_words])
                entry |= {"status": "failed", "reason": reason}
        return entry | {"seconds": round(time.perf_counter() - started, 1)}

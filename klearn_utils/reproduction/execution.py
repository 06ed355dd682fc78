"""Notebooks through papermill, in this interpreter whatever kernel they name."""

import logging
import sys
import time
from ast import literal_eval
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from klearn_utils.storage import atomic


def defaults(notebook: Path) -> dict[str, Any]:
    """The notebook's parameters, as papermill lists them."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    return {
        name: literal_eval(entry["default"]) for name, entry in papermill.inspect_notebook(notebook).items()
    }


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
        started = self._started
        launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec = KernelSpec(
            argv=[*launch, "--HistoryManager.enabled=False", "--log-level=CRITICAL"],
            language="python",
            env=dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads)),
        )

        class OwnKernel(AsyncKernelManager):
            kernel_spec = spec

            def __init__(self, **options: Any) -> None:
                super().__init__(**options)
                started.append(self)

        self._manager = OwnKernel

    def __enter__(self) -> "Kernels":
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped = True
        for manager in self._started:
            if process := getattr(manager.provisioner, "process", None):
                process.kill()

    def execute(self, notebook: Path, destination: Path, parameters: dict[str, Any]) -> dict[str, Any]:
        """Run a notebook and return its entry for the manifest. One that fails is saved as far as it got."""
        if self._stopped:
            raise InterruptedError
        entry: dict[str, Any] = {"status": "ok", "parameters": defaults(notebook) | parameters}
        started = time.perf_counter()
        with atomic(destination) as scratch:
            try:
                papermill.execute_notebook(
                    notebook,
                    scratch,
                    parameters,
                    kernel_name="python3",
                    language="python",
                    progress_bar=False,
                    kernel_manager_class=self._manager,
                )
            except papermill.PapermillExecutionError as error:
                reason = f"{_last_cell_started(scratch)}: {error.ename}: {error.evalue}"
                entry |= {"status": "failed", "reason": reason}
            except RuntimeError as error:  # the kernel died, as when memory runs out
                if self._stopped:
                    raise
                entry |= {"status": "failed", "reason": f"{_last_cell_started(scratch)}: {error}"}
        return entry | {"seconds": round(time.perf_counter() - started, 1)}

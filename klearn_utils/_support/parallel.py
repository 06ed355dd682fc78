"""An ordered map over a stream: here, on all cores, or on a Dask cluster."""

import logging
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from klearn_utils._support.errors import KLearnError, held_warnings, require_at_least, warn

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it respects a container's share

    return int(cpu_count())


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], jobs: int | None = None, scheduler: str | None = None
) -> Iterator[R]:
    """Results in the order of `items`, of which only a few are in memory at a time.

    The warnings of `function` are given here, wherever it ran, and each only once.
    """
    given: set[str] = set()
    with closing(_map(partial(_with_warnings, function), items, jobs, scheduler)) as results:
        for result, messages in results:
            for message in messages:
                if message not in given:
                    given.add(message)
                    warn(message)
            yield result


def _with_warnings(function: Callable[[T], R], item: T) -> tuple[R, list[str]]:
    with held_warnings() as messages:
        return function(item), messages


def _map(
    function: Callable[[T], R], items: Iterable[T], jobs: int | None, scheduler: str | None
) -> Generator[R, None, None]:
    if scheduler:
        yield from _on_cluster(function, items, scheduler)
        return
    jobs = cores() if jobs is None else jobs
    require_at_least("jobs", jobs, 1)
    items = iter(items)
    first = list(islice(items, 3))
    if jobs == 1 or len(first) < 3:  # too little work to repay starting processes
        yield from map(function, chain(first, items))
        return
    from joblib.externals.loky import ProcessPoolExecutor

    # Ctrl-C is the parent's to handle.
    pool = ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    try:
        yield from _windowed(partial(pool.submit, function), chain(first, items), jobs + 1)
    except BrokenExecutor as error:
        raise KLearnError("A worker process died, perhaps for lack of memory. Try --jobs 1.") from error
    finally:
        pool.shutdown(kill_workers=True)


def _windowed(submit: Callable[[T], Any], items: Iterable[T], width: int) -> Iterator[Any]:
    running: deque[Any] = deque()
    for item in items:
        running.append(submit(item))
        if len(running) > width:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _on_cluster(function: Callable[[T], R], items: Iterable[T], address: str) -> Iterator[R]:
    try:
        from distributed import Client, KilledWorker
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise KLearnError('--scheduler needs Dask: run pip install ".[dask]" in the checkout.') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KLearnError(f"No Dask scheduler answers at {address}: {error}") from error
    with silence_logging_cmgr(logging.CRITICAL), client:  # it logs a traceback for each try to reconnect
        try:
            client.wait_for_workers(1, timeout=120)
            # Each batch travels inside its task, so the scheduler can run it again if a worker is lost.
            width = 2 * sum(client.nthreads().values())
            yield from _windowed(
                lambda item: client.submit(partial(function, item), pure=False), items, width
            )
        except (TimeoutError, KilledWorker) as error:
            raise KLearnError(f"The cluster at {address} has no worker that can finish: {error}") from error
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise KLearnError(
                f"The Dask scheduler at {address} went away. Start it, and run this again."
            ) from error

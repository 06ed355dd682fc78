"""Timing a call, and timing a command with the memory of all its processes."""

import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from contextlib import suppress

import psutil


def seconds(call: Callable[[], object], repeat: int = 5) -> float:
    """The best of several runs."""
    return min(timeit.repeat(call, number=1, repeat=repeat))


def klearn(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak resident memory in MB summed over the command and its workers."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "klearn_utils", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
            )
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, peak / 1e6

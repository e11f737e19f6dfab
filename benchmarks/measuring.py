"""What a call, or a new Python process, costs."""

import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass

# A process is charged the memory of the one that started it, so a small one stands between the two.
_GO_BETWEEN = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{used.ru_utime + used.ru_stime} {used.ru_maxrss}")
sys.exit(status)
"""
_PER_GB = 1e9 if sys.platform == "darwin" else 1e9 / 1024


@dataclass(frozen=True)
class Cost:
    """`gigabytes` is the peak of the largest process, and `output` what it printed."""

    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str = ""


def python(*arguments: object, cwd: os.PathLike | None = None) -> Cost:
    """Run `python ARGUMENTS`, which has to succeed."""
    began = time.perf_counter()
    command = [sys.executable, "-c", _GO_BETWEEN, sys.executable, *map(str, arguments)]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, cwd=cwd).stdout
    output, _, used = printed.rstrip().rpartition("\n")
    cpu_seconds, peak = map(float, used.split())
    return Cost(time.perf_counter() - began, cpu_seconds, peak / _PER_GB, output.strip())


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several runs, by the clock on the wall."""
    return min(timeit.repeat(work, setup="gc.enable()", repeat=repeats, number=1))


def timed(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> tuple[float, float, object]:
    """One run's elapsed seconds, its CPU seconds by `clock`, and its result."""
    wall, cpu = time.perf_counter(), clock()
    result = work()
    return time.perf_counter() - wall, clock() - cpu, result

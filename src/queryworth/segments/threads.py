"""Long work on several threads, which reports its progress and can be stopped."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from threading import Event
from typing import TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")
# A task calls this often. It raises if the work is no longer wanted.
CancelCheck = Callable[[], None]


def in_parallel(tasks: Sequence[Callable[[CancelCheck], Result]], report: Callable[[], None]) -> list[Result]:
    """Run tasks on threads, reporting from this one. An error anywhere, Ctrl-C included, stops them all."""
    stopped = Event()

    def check_cancelled() -> None:
        if stopped.is_set():
            raise CancelledError

    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            futures = [pool.submit(task, check_cancelled) for task in tasks]
            while True:
                report()
                done, pending = wait(futures, timeout=0.2, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
                if not pending:
                    return [future.result() for future in futures]
        finally:
            stopped.set()

"""Runs requests side by side, and stops them so that no reply that was paid for is dropped."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from queryworth.progress import Progress
from queryworth.sources.services.connection import Connection, Failure, Stop

T = TypeVar("T")

_FAILURES_IN_A_ROW = 10


def for_each(
    items: Sequence[T], work: Callable[[T], object], connection: Connection, step: str, progress: Progress, at_once: int
) -> dict[int, Failure]:
    """Returns the failures, by item number. On `Stop`, Ctrl-C or cancellation, requests under way finish first.

    Requests go singly until one succeeds, which proves the key and shows the true price.
    """
    queue, failures = deque(enumerate(items)), {}
    running: dict[Future[object], int] = {}
    width, in_a_row = 1, 0
    connection.halted.clear()
    with ThreadPoolExecutor(at_once) as threads:
        try:
            while queue or running:
                progress(connection.waiting or step, 1 - (len(queue) + len(running)) / len(items))
                while queue and len(running) < width:
                    number, item = queue.popleft()
                    running[threads.submit(work, item)] = number
                for done in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                    number = running.pop(done)
                    try:
                        done.result()
                        width, in_a_row = at_once, 0
                    except Failure as failure:
                        failures[number], in_a_row = failure, in_a_row + 1
                        if in_a_row >= _FAILURES_IN_A_ROW:
                            raise Stop(f"{in_a_row} requests in a row failed. {failure}") from None
        except BaseException:
            connection.halted.set()
            raise
    return failures

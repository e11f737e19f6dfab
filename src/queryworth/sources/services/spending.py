"""Paid requests: never past the cap, and on record before they are sent."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TypeVar

from queryworth.sources.services.connection import Failure, Stop
from queryworth.sources.services.journal import Gap, Journal

T = TypeVar("T")

_CAP_REACHED = "The spending cap was reached."
_ROUNDING = 1e-9
_UNANSWERED = Gap("The pull was cut off before the reply came.", final=True)
_LEFT_OUT = Gap("The reply left it out.", final=True)


@dataclass(frozen=True)
class Receipt:
    """What one request cost, and what it gave for each key. A key that came in part is both found and a gap."""

    paid: float
    found: Mapping[str, object] = field(default_factory=dict)
    gaps: Mapping[str, Gap] = field(default_factory=dict)


class Budget:
    """One run's spending with one service, in that service's unit. A request under way counts at its full price."""

    def __init__(self, journal: Journal, cap: float) -> None:
        self.journal, self.cap, self.spent = journal, cap, 0.0
        # By kind, the most that the service has charged for each unit of its listed price.
        self.markups: dict[str, float] = {}
        self._lock = threading.Lock()

    @contextmanager
    def share(self, items: Sequence[T], price: Callable[[T], float]) -> Iterator[Sequence[T]]:
        """As many of the first items as the budget pays for in full. If that is not all, the block ends in `Stop`."""
        left = self.cap - self.spent + _ROUNDING
        count = sum(total <= left for total in accumulate(map(price, items)))
        yield items[:count]
        if count < len(items):
            raise Stop(_CAP_REACHED)

    def buy(self, kind: str, keys: Sequence[str], price: float, request: Callable[[], Receipt]) -> Receipt:
        """If the process dies in mid-request, the journal is left saying that these keys may have been charged."""
        with self._lock:
            reserved = price * self.markups.get(kind, 1)
            if self.spent + reserved > self.cap + _ROUNDING:
                raise Stop(_CAP_REACHED)
            self.spent += reserved
        self.journal.record(kind, gaps=dict.fromkeys(keys, _UNANSWERED))
        try:
            receipt = request()
        except (Failure, Stop) as error:
            known = error.paid if isinstance(error, Failure) else 0
            paid = reserved if known is None else known
            self._settle(kind, price, reserved, Receipt(paid, gaps=dict.fromkeys(keys, Gap(str(error), paid > 0))))
            raise
        gaps = {
            key: receipt.gaps.get(key, _LEFT_OUT) for key in keys if key in receipt.gaps or key not in receipt.found
        }
        self._settle(kind, price, reserved, Receipt(receipt.paid, receipt.found, gaps))
        return receipt

    def _settle(self, kind: str, price: float, reserved: float, receipt: Receipt) -> None:
        self.journal.record(kind, receipt.found, receipt.gaps)
        with self._lock:
            self.spent += receipt.paid - reserved
            if receipt.paid > price * self.markups.get(kind, 1) + _ROUNDING:
                self.markups[kind] = receipt.paid / price

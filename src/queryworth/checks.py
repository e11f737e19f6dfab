"""Diagnostics as data: results carry them, and every front end shows them."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["pass", "review", "fail"]
Basis = Literal["measured", "fitted", "assumed"]


@dataclass(frozen=True)
class Check:
    """One finding about a result, in plain words, and what to do about it."""

    name: str
    status: Status
    finding: str
    advice: str = ""

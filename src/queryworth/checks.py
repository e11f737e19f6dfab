"""Diagnostics as data: results carry them, and every front end shows them."""

from dataclasses import dataclass
from typing import Literal

from queryworth.remedies import Remedy, Wording, worded

Status = Literal["pass", "review", "fail"]
Basis = Literal["measured", "fitted", "assumed"]


@dataclass(frozen=True)
class Check:
    """One finding about a result, in plain words, and what to do about it.

    Attributes
    ----------
    name, status, finding
        Its subject; "pass", "review" or "fail"; and what was found.
    advice
        What to do. Where there are `remedies`, it is those in the library's words.
    remedies
        Alternatives that name an option.

    Examples
    --------
    >>> plan = qw.plan(qw.Data(keywords={"keyword": ["wool socks"]}))
    >>> [check.name for check in plan.checks if check.status != "pass"][0]
    'Demand'
    """

    name: str
    status: Status
    finding: str
    advice: str = ""
    remedies: tuple[Remedy, ...] = ()

    def __post_init__(self) -> None:
        if self.remedies:
            object.__setattr__(self, "advice", worded(self.remedies))

    def worded(self, wording: Wording) -> str:
        """The advice in a front end's words."""
        return worded(self.remedies, wording) if self.remedies else self.advice

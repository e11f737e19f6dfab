"""What a user can do about an error or a finding, as data that each front end puts in its own words."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Remedy:
    """One thing to do.

    Attributes
    ----------
    action
        An imperative in lower case that is whole without the rest, such as "give the period's length".
    option
        Where to do it: the library's argument or setting, such as "days", or its call, such as "count_searches".
    example
        A value for that option, as Python would have it.

    Examples
    --------
    >>> qw.Check("Period", "review", "It is unknown.", remedies=(qw.Remedy("give its length", "days", 90),)).advice
    'Give its length with days=90.'
    """

    action: str
    option: str | None = None
    example: str | int | dict[str, str] | None = None


# A front end's words for a remedy that has an option. None where it has no such option.
Wording = Callable[[Remedy], str | None]


def in_python(remedy: Remedy) -> str:
    value = f"`{remedy.option}`" if remedy.example is None else f"{remedy.option}={remedy.example!r}"
    return f"{remedy.action} with {value}"


def worded(remedies: Iterable[Remedy], wording: Wording = in_python) -> str:
    """The remedies as alternatives, in one sentence."""
    said = ", or ".join(filter(None, (wording(remedy) if remedy.option else remedy.action for remedy in remedies)))
    return said and f"{said[0].upper()}{said[1:]}."

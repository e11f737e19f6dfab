"""How long work tells a front end where it is."""

from collections.abc import Callable

# Called with the step's name and the share of the whole job done. Raising from it cancels the work.
Progress = Callable[[str, float], None]


def silent(step: str, done: float) -> None:
    """Report nothing."""

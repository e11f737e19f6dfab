"""How long work tells a front end where it is."""

from collections.abc import Callable

# Called with the step's name and the share of the whole job done. Raising from it cancels the work.
Progress = Callable[[str, float], None]


def silent(step: str, done: float) -> None:
    """Report nothing."""


def stage(progress: Progress, begins: float, ends: float, title: str = "") -> Progress:
    """Reports a part's own 0 to 1 as `begins` to `ends` of the whole."""
    return lambda step, done: progress(f"{title}. {step}" if title else step, begins + (ends - begins) * done)

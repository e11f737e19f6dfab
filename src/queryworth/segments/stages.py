"""Progress through one part of a longer job."""

from queryworth.progress import Progress


def stage(progress: Progress, begins: float, ends: float, title: str = "") -> Progress:
    """Reports a part's own 0 to 1 as `begins` to `ends` of the whole."""
    return lambda step, done: progress(f"{title}. {step}" if title else step, begins + (ends - begins) * done)

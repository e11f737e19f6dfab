"""The garbage collector's pace, for the processes that are ours: the command and the page's worker."""

import gc


def collect_rarely() -> None:
    """Importing libraries and filling a workbook make a great many objects and no garbage."""
    gc.set_threshold(100_000)

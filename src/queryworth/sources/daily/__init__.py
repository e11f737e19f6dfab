"""Search traffic by query and day that is too large to hold, summed as it streams. Start at `reduction.py`."""

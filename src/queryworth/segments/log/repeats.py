"""Finds the search ids that recur, in bounded memory. Grouping a log by id costs several times its count."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.integer]

_MOST_RUNS_IN_BATCH = 1_000
_PIECE_BITS = 6


def are_serial(batches: Iterable[Ids]) -> bool:
    """Whether the ids come in rising runs that do not overlap, as a counter's do in files taken in any order."""
    firsts, lasts = [], []
    for ids in batches:
        ends = np.flatnonzero(ids[1:] <= ids[:-1])
        if len(ends) > _MOST_RUNS_IN_BATCH:
            return False
        firsts += [*ids[:1], *ids[ends + 1]]
        lasts += [*ids[ends], *ids[-1:]]
    return all(last < first for last, first in zip(sorted(lasts), sorted(firsts)[1:], strict=False))


def recurring(batches: Iterable[Ids], folder: Path, most: int) -> Ids | None:
    """The 64-bit hashes that occur more than once, or None if over `most` do. They are sorted on disk, in pieces."""
    folder.mkdir()
    starts = np.arange(1, 2**_PIECE_BITS, dtype=np.uint64) << np.uint64(64 - _PIECE_BITS)
    for hashes in map(np.sort, batches):
        for number, piece in enumerate(np.split(hashes, hashes.searchsorted(starts))):
            with (folder / str(number)).open("ab") as file:
                file.write(piece.data)
    found = [np.empty(0, np.uint64)]
    for path in list(folder.iterdir()):
        hashes = np.fromfile(path, np.uint64)
        path.unlink()
        hashes.sort()
        found.append(np.unique(hashes[1:][hashes[1:] == hashes[:-1]]))
        if sum(map(len, found)) > most:
            return None
    return np.concatenate(found)

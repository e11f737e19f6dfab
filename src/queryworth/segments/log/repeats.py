"""Finds the search ids that recur, in bounded memory. Grouping a log by id costs several times its count."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.integer]

_MOST_RUNS_IN_BATCH = 250
_PIECE_BITS, _BYTES_AT_ONCE = 6, 2**28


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


def recurring(batches: Iterable[Ids], folder: Path, most: int, threads: int = 1) -> Ids | None:
    """The 64-bit hashes that occur more than once, or None if over `most` do. They wait on disk, in pieces."""
    folder.mkdir()
    pieces = [folder / str(number) for number in range(2**_PIECE_BITS)]
    _partition(batches, pieces)
    found, piece_bytes = [], max(piece.stat().st_size for piece in pieces)
    with ThreadPoolExecutor(min(threads, _BYTES_AT_ONCE // (piece_bytes + 1) + 1)) as pool:
        for repeated in pool.map(_recurring_in, pieces):
            found.append(repeated)
            if sum(map(len, found)) > most:
                return None
    return np.concatenate(found)


def _partition(batches: Iterable[Ids], pieces: list[Path]) -> None:
    """Write each hash to the piece that its highest bits name."""
    with ExitStack() as opened:
        files = [opened.enter_context(piece.open("wb")) for piece in pieces]
        for hashes in batches:
            numbers = (hashes >> np.uint64(64 - _PIECE_BITS)).astype(np.uint8)
            # A stable sort of bytes is a radix sort.
            order = numbers.argsort(kind="stable")
            starts = numbers.searchsorted(np.arange(1, len(files), dtype=np.uint8), sorter=order)
            for file, own in zip(files, np.split(hashes.take(order), starts), strict=True):
                file.write(own.data)


def _recurring_in(piece: Path) -> Ids:
    """Half a hash sorts twice as fast as the whole, and leaves few to be compared in full."""
    hashes = np.fromfile(piece, np.uint64)
    piece.unlink()
    is_suspect = np.zeros(2**16, bool)
    is_suspect[_sorted_repeats(hashes.astype(np.uint32)).astype(np.uint16)] = True
    return np.unique(_sorted_repeats(hashes[is_suspect[hashes.astype(np.uint16)]]))


def _sorted_repeats(values: Ids) -> Ids:
    """Sorts `values` in place, and gives each one that equals the one before."""
    values.sort()
    repeats: Ids = values[1:][values[1:] == values[:-1]]
    return repeats

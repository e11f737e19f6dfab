"""Average linkage of unit vectors, in blocks, so that time is linear in their number."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from queryworth.arrays import Floats, Indices
from queryworth.keywords.parameters import Grouping

# A distance that no averaging brings within reach.
_NEVER = 1e9


@dataclass(frozen=True)
class Points:
    """`vectors` is (points, features). `marks` is (points, kinds): two that differ in one, 0 aside, never join."""

    vectors: sparse.csr_array
    marks: Indices

    def pooled(self, groups: Indices) -> "Points":
        """Each group's mean. The product of two means is the mean cosine of their members."""
        sizes = np.bincount(groups)
        means = sparse.csr_array((1 / sizes[groups], (groups, np.arange(len(groups)))))
        marks = np.zeros((len(sizes), self.marks.shape[1]), np.int64)
        np.maximum.at(marks, groups, self.marks)
        return Points(means @ self.vectors, marks)

    def likeness(self, block: Indices) -> Floats:
        """Between every two of those points."""
        vectors = self.vectors[block]
        alike: Floats = (vectors @ vectors.T).toarray()
        for marks in self.marks[block].T:
            marked = np.flatnonzero(marks)
            alike[np.ix_(marked, marked)] -= _NEVER * (marks[marked, None] != marks[marked])
        return alike

    def blocks(self, turn: int) -> Iterator[Indices]:
        """All the points if they are few. Otherwise, runs of those that share their heaviest feature, or their next."""
        count = len(self.marks)
        if count <= Grouping.WHOLE_BLOCK:
            yield np.arange(count)
            return
        held = self.vectors.tocoo()
        # A feature that one point alone has leads to no other.
        weight = held.data * (np.bincount(held.col)[held.col] > 1)
        heaviest_first = np.r_[held.col[np.lexsort((held.col, -weight, held.row))], -1]
        starts, sizes = self.vectors.indptr[:-1], np.diff(self.vectors.indptr).clip(1)
        keys = [heaviest_first[starts + (turn + step) % sizes] for step in (2, 1, 0)]
        yield from np.array_split(np.lexsort(keys), -(-count // Grouping.BLOCK))


def link(points: Points, least: float) -> Indices:
    """Each point's group, from 0. Groups join while the mean cosine between them is `least`, so none drifts."""
    groups = np.arange(len(points.marks))
    for turn in range(Grouping.TURNS):
        pooled = points.pooled(groups)
        joined = np.arange(len(pooled.marks))
        for block in pooled.blocks(turn):
            if len(block) > 1:
                tree = linkage(squareform(1 - pooled.likeness(block), checks=False).clip(0), "average")
                _, firsts, cut = np.unique(
                    fcluster(tree, 1 - least, "distance"), return_index=True, return_inverse=True
                )
                joined[block] = block[firsts[cut]]
        groups = np.unique(joined, return_inverse=True)[1][groups]
        if len(joined) <= Grouping.WHOLE_BLOCK:
            break
    return groups


def nearest(points: Points) -> tuple[Indices, Floats]:
    """For each point the likest other that it could join, and their likeness."""
    others, best = np.arange(len(points.marks)), np.zeros(len(points.marks))
    for block in points.blocks(0):
        alike = points.likeness(block)
        np.fill_diagonal(alike, 0)
        others[block], best[block] = block[alike.argmax(axis=1)], alike.max(axis=1)
    return others, best

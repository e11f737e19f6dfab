"""Pairs of a keyword and a page that might serve it, found without comparing all with all. Arrays only."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from queryworth.arrays import Floats, Indices
from queryworth.keywords.parameters import Matching
from queryworth.parallel import each, slices

_ROWS_AT_ONCE, _CELLS_AT_ONCE = 4096, 100_000


@dataclass(frozen=True, eq=False)
class Pairs:
    """A keyword's and a page's number for each pair, in that order. `shape` is (keywords, pages)."""

    keyword: Indices
    page: Indices
    shape: tuple[int, int]

    @cached_property
    def starts(self) -> Indices:
        """Where each keyword's pairs start, and where the last one's end."""
        return np.searchsorted(self.keyword, np.arange(self.shape[0] + 1))

    def of_keywords(self, rows: slice) -> "Pairs":
        """Their pairs, with the keywords numbered from 0."""
        first, last, _ = rows.indices(self.shape[0])
        part = slice(self.starts[first], self.starts[last])
        return Pairs(self.keyword[part] - first, self.page[part], (last - first, self.shape[1]))

    def sum(self, values: Floats) -> Floats:
        """For each keyword, over its pairs."""
        return np.bincount(self.keyword, values, self.shape[0]).astype(np.float64)

    def most(self, values: Floats) -> Floats:
        """For each keyword, over its pairs. Every keyword has one."""
        return np.maximum.reduceat(values, self.starts[:-1])

    def matrix(self, values: Floats) -> sparse.csr_array:
        return sparse.csr_array((values, self.page, self.starts), shape=self.shape)

    def softmax(self, scores: Floats) -> Floats:
        odds = np.exp(scores - self.most(scores)[self.keyword])
        return np.asarray(odds / self.sum(odds)[self.keyword])


def pairs_of(matrix: sparse.csr_array) -> Pairs:
    """The cells that are filled."""
    matrix.sum_duplicates()
    return Pairs(rows_of(matrix), matrix.indices.astype(np.int64), matrix.shape)


def rows_of(matrix: sparse.csr_array) -> Indices:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def cells(matrix: sparse.csr_array, rows: Indices, columns: Indices) -> Floats:
    if not len(rows) or not matrix.nnz:
        return np.zeros(len(rows))
    # SciPy scans a row for each cell, unless rows are sorted and over a tenth as many are asked for as are filled.
    matrix.sum_duplicates()
    more = 0, max(matrix.nnz // 10 + 1 - len(rows), 0)
    return np.asarray(matrix[np.pad(rows, more), np.pad(columns, more)], np.float64)[: len(rows)]


def largest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """Only the `count` greatest cells of each row, none being negative. Of equal ones, the first."""
    lengths = np.diff(matrix.indptr)
    if lengths.max(initial=0) <= count:
        return matrix
    # One whole number holds the row, the size and the column, which sorts several times as fast as three keys.
    column_bits = matrix.shape[1].bit_length()
    size_bits = min(20, 62 - column_bits - matrix.shape[0].bit_length())
    step = max(float(matrix.data.max()), 1e-12) / (2**size_bits - 1)

    def kept(first: int, last: int) -> Indices:
        part, rows = slice(*matrix.indptr[[first, last]]), np.repeat(np.arange(first, last), lengths[first:last])
        short = 2**size_bits - 1 - np.rint(matrix.data[part] / step).astype(np.int64)
        keys = np.sort((rows << size_bits | short) << column_bits | matrix.indices[part])
        return np.asarray(keys[np.arange(part.start, part.stop) - matrix.indptr[rows] < count])

    # A few rows at a time stay in the processor's cache.
    cuts = np.searchsorted(matrix.indptr, np.arange(0, matrix.nnz, _CELLS_AT_ONCE))
    keys = np.concatenate([kept(first, last) for first, last in pairwise([*cuts, matrix.shape[0]])])
    sizes = (2**size_bits - 1 - (keys >> column_bits & 2**size_bits - 1)) * step
    starts = np.concatenate([[0], np.cumsum(np.minimum(lengths, count))])
    return sparse.csr_array((sizes, keys & 2**column_bits - 1, starts), shape=matrix.shape)


def nearest(left: sparse.csr_array, holders: sparse.csr_array, count: int) -> sparse.csr_array:
    """The `count` greatest cells in each row of `left @ holders`, where a feature leads only to its best holders."""
    followed = largest(holders, Matching.HOLDERS)
    parts = each(lambda rows: largest(left[rows] @ followed, count), slices(left.shape[0], _ROWS_AT_ONCE))
    return sparse.csr_array(sparse.vstack(parts, format="csr"))


def scaled(matrix: sparse.csr_array, rows: Floats | None = None, columns: Floats | None = None) -> sparse.csr_array:
    values = matrix.data * (1 if rows is None else rows[rows_of(matrix)])
    values = values * (1 if columns is None else columns[matrix.indices])
    return with_values(matrix, values)


def with_values(matrix: sparse.csr_array, values: Floats) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape)


def shares(matrix: sparse.csr_array) -> sparse.csr_array:
    """Each row that is not empty scaled to add up to 1."""
    return scaled(matrix, 1 / np.maximum(matrix.sum(axis=1), 1e-12))

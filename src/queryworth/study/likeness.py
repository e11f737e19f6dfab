"""For each keyword, the title that is most like it, without comparing every pair."""

import numpy as np
import polars as pl
from scipy import sparse

from queryworth.arrays import Indices
from queryworth.parallel import slices
from queryworth.text.grams import gram_matrix, gram_weights, row_products

# A gram leads only to the titles in which it weighs most: this budget divided among the keywords, but no fewer than so
# many. Where no gram is in more titles than that, the search is exact.
POSTINGS_BUDGET, FEWEST_POSTINGS = 4_000_000, 300
# The titles that a keyword's grams favour most are then compared by all their grams.
CANDIDATES = 16
_KEYWORDS_AT_ONCE = 2_000


def most_alike(keywords: pl.Series, titles: pl.Series) -> Indices:
    """By the cosine of character grams. Of titles that are the same, and where none is alike, the first is taken."""
    firsts = titles.arg_unique()
    weights = gram_weights(titles)
    by_keyword, by_title = gram_matrix(keywords, weights), gram_matrix(titles.gather(firsts), weights)
    postings = _largest(sparse.csr_array(by_title.T), max(POSTINGS_BUDGET // len(keywords), FEWEST_POSTINGS))
    chosen = np.zeros(len(keywords), np.int64)
    for part in slices(len(keywords), _KEYWORDS_AT_ONCE):
        some = by_keyword[part]
        candidates = _largest(some @ postings, CANDIDATES)
        candidates.sort_indices()
        keyword, title = np.array(candidates.nonzero(), np.int64)
        candidates.data[:] = row_products(some, keyword, by_title, title)
        chosen[part] = candidates.argmax(axis=1)
    return firsts.cast(pl.Int64).to_numpy()[chosen]


def _largest(matrix: sparse.csr_array, most: int) -> sparse.csr_array:
    """Leaves each row its `most` largest entries, in place."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > most):
        entries = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        entries[entries.argpartition(-most)[:-most]] = 0
    matrix.eliminate_zeros()
    return matrix

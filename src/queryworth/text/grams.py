"""Likeness of texts by their character n-grams, which survives typos, compounds and scripts without spaces.

Grams are hashed to columns, so matrices from separate calls line up and nothing has to be fitted.
"""

from zlib import crc32

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from queryworth.arrays import Floats, Indices
from queryworth.parallel import each, slices
from queryworth.text.stems import unaccented
from queryworth.text.tokens import Tokens, distinct, runs, starts_of, word_tokens

COLUMNS = 1 << 20
_SIZES = (3, 4)
# One character of Chinese, Japanese or Korean says as much as two or three letters.
_SYLLABIC_SIZES = (1, 2)
_FIRST_SYLLABIC = 0x3040
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ROWS_AT_ONCE = 10_000


def word_grams(words: pl.Series, sizes: tuple[int, ...] = _SIZES) -> sparse.csr_array:
    """Counts of each word's grams, its two ends included: (words, COLUMNS)."""
    padded = " " + unaccented(words) + " "
    lengths = padded.str.len_chars().to_numpy().astype(np.int64)
    letters = np.frombuffer(padded.str.join("").item().encode("utf-32-le"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(words)), lengths)
    syllabic = (letters[np.cumsum(lengths) - lengths + 1] >= _FIRST_SYLLABIC)[owners]
    rows, columns = [], []
    hashes, blanks = np.zeros(len(letters), np.uint64), np.zeros(len(letters), np.bool_)
    for size in range(1, max(sizes) + 1):
        count = max(len(letters) - size + 1, 0)
        last = letters[size - 1 :]
        hashes = ((hashes[:count] ^ (hashes[:count] >> np.uint64(29))) + last) * _MIXER
        blanks = blanks[:count] | (last == ord(" "))
        wanted = np.where(syllabic[:count], ~blanks & (size in _SYLLABIC_SIZES), size in sizes)
        wanted &= owners[:count] == owners[size - 1 :]
        rows.append(owners[:count][wanted].astype(np.int32))
        columns.append(_columns(hashes[wanted]))
    cells = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape=(len(words), COLUMNS))


def token_counts(tokens: Tokens) -> sparse.csr_array:
    """Counts of each text's tokens: (texts, vocabulary)."""
    cells = np.ones(len(tokens.codes), np.float32), tokens.codes.astype(np.int32), tokens.starts.astype(np.int32)
    return sparse.csr_array(cells, shape=(len(tokens.lengths), len(tokens.vocabulary)))


def word_pairs(worded: Tokens, reach: int) -> sparse.csr_array:
    """Counts of each text's pairs of words that are within `reach` of each other, in either order: (texts, COLUMNS)."""
    hashes = np.array([crc32(word.encode()) for word in worded.vocabulary], np.uint64)[worded.codes]
    partners = np.minimum(worded.places, reach)
    later, earlier = hashes.repeat(partners), hashes[runs(np.arange(len(hashes)) - partners, partners)]
    columns = _columns((np.minimum(earlier, later) << np.uint64(32) | np.maximum(earlier, later)) * _MIXER)
    cells = np.ones(len(columns), np.float32), columns, starts_of(partners)[worded.starts].astype(np.int32)
    return sparse.csr_array(cells, shape=(len(worded.lengths), COLUMNS))


def _columns(hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
    return (hashes >> np.uint64(65 - COLUMNS.bit_length())).astype(np.int32)


def gram_counts(texts: pl.Series) -> sparse.csr_array:
    """Counts of the grams of each text's words: (texts, COLUMNS)."""
    worded = word_tokens(texts)
    # A product sets up room for every column, which takes longer than a few thousand texts do.
    grams, columns = used_columns(word_grams(worded.vocabulary))
    counts = token_counts(worded) @ grams
    return sparse.csr_array((counts.data, columns[counts.indices], counts.indptr), shape=(len(texts), COLUMNS))


def gram_weights(texts: pl.Series) -> NDArray[np.float32]:
    """Each column's inverse document frequency among the different texts. Keep it to weigh later texts alike."""
    return rarities(word_tokens(texts.drop_nulls().unique()))


def rarities(documents: Tokens) -> NDArray[np.float32]:
    """Each column's inverse document frequency. A gram's uses stand for its documents, as texts are short."""
    (grams, columns), count = used_columns(word_grams(documents.vocabulary)), len(documents.lengths)
    uses = np.bincount(documents.codes, minlength=grams.shape[0]) @ grams
    weights = np.full(COLUMNS, 1 + np.log(1 + count), np.float32)
    weights[columns] -= np.log(1 + np.minimum(uses, count))
    return weights


def used_columns(matrix: sparse.csr_array) -> tuple[sparse.csr_array, NDArray[np.int32]]:
    """The matrix without its empty columns, and which columns those that remain were."""
    used = np.zeros(matrix.shape[1], np.bool_)
    used[matrix.indices] = True
    columns = np.flatnonzero(used).astype(np.int32)
    places = np.empty(matrix.shape[1], np.int32)
    places[columns] = np.arange(len(columns))
    cells = matrix.data, places[matrix.indices], matrix.indptr
    return sparse.csr_array(cells, shape=(matrix.shape[0], len(columns))), columns


def gram_matrix(texts: pl.Series, weights: NDArray[np.float32]) -> sparse.csr_array:
    """One row of length 1 per text (0 for an empty text), so that `a @ b.T` holds cosines: (texts, COLUMNS)."""
    matrix = gram_counts(texts)
    matrix.data = np.sqrt(matrix.data) * weights[matrix.indices]
    return unit_rows(matrix)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """The matrix with each row that is not empty scaled to length 1."""
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)
    scaled = matrix.data / np.repeat(np.sqrt(squares.sum(axis=1)), np.diff(matrix.indptr))
    return sparse.csr_array((scaled, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_products(left: sparse.csr_array, left_rows: Indices, right: sparse.csr_array, right_rows: Indices) -> Floats:
    """The dot product of each chosen row of `left` with its partner in `right`."""
    left.sort_indices()
    right.sort_indices()

    def products(part: slice) -> Floats:
        return np.asarray(left[left_rows[part]].multiply(right[right_rows[part]]).sum(axis=1), np.float64)

    return np.concatenate(each(products, slices(len(left_rows), _ROWS_AT_ONCE)))


def gram_similarity(left: pl.Series, right: pl.Series, weights: NDArray[np.float32]) -> pl.Series:
    """Row by row, the cosine of two texts' grams, from 0 to 1. Null where either text is null."""
    (lefts, left_rows), (rights, right_rows) = distinct(left), distinct(right)
    cosines = row_products(gram_matrix(lefts, weights), left_rows, gram_matrix(rights, weights), right_rows)
    return pl.Series("similarity", np.minimum(cosines, 1)).set(left.is_null() | right.is_null(), None)

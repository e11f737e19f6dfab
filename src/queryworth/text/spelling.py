"""How nearly two terms are one: a typo, another ending, or a part of a compound."""

import numpy as np
import polars as pl

from queryworth.arrays import Floats, Indices
from queryworth.text.grams import row_products, used_columns, word_grams
from queryworth.text.phrases import is_number

_LEAST_LENGTH = 3
_LEAST_DICE = 0.55
_PART_OF_COMPOUND = 0.75


class Spellings:
    """The letter pairs of a vocabulary's terms."""

    def __init__(self, vocabulary: pl.Series) -> None:
        self._vocabulary = vocabulary
        self._pairs = used_columns(pairs := word_grams(vocabulary, sizes=(2,)))[0].sign()
        # Now, and not by the first of several threads to use them.
        self._pairs.sort_indices()
        self._counts = np.diff(pairs.indptr)
        # One bit for each pair rules out nearly all partners at the cost of one AND.
        self._bits = np.zeros(len(vocabulary), np.uint64)
        owners = np.repeat(np.arange(len(vocabulary)), self._counts)
        np.bitwise_or.at(self._bits, owners, np.uint64(1) << (pairs.indices % 64).astype(np.uint64))
        self._bits[is_number(vocabulary) | (vocabulary.str.len_chars() < _LEAST_LENGTH).to_numpy()] = 0
        self._needed = np.maximum(np.bitwise_count(self._bits) // 2, 2)

    def likeness(self, first: Indices, second: Indices) -> Floats:
        """From 0 to 1 for each two terms. Numbers and very short terms are alike only if equal."""
        same = first == second
        shared = np.bitwise_count(self._bits[first] & self._bits[second])
        near = np.flatnonzero((shared >= np.minimum(self._needed[first], self._needed[second])) & ~same)
        couples, places = np.unique(first[near] * len(self._counts) + second[near], return_inverse=True)
        one, other = np.divmod(couples, max(len(self._counts), 1))
        dice = 2 * row_products(self._pairs, one, self._pairs, other) / (self._counts[one] + self._counts[other])
        texts = pl.DataFrame({"one": self._vocabulary.gather(one), "other": self._vocabulary.gather(other)})
        a, b = pl.col("one"), pl.col("other")
        part = texts.select(a.str.starts_with(b) | a.str.ends_with(b) | b.str.starts_with(a) | b.str.ends_with(a))
        likeness: Floats = same.astype(np.float64)
        of_couples = np.maximum(dice * (dice >= _LEAST_DICE), _PART_OF_COMPOUND * part.to_series().to_numpy())
        likeness[near] = of_couples[places]
        return likeness

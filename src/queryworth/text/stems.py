"""A word's terms."""

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray

from queryworth.text.languages import function_words


def unaccented(texts: pl.Series) -> pl.Series:
    """Without the accents of Latin and Greek letters, which searchers often leave out."""
    return texts.str.normalize("NFD").str.replace_all(r"([\p{Latin}\p{Greek}])\p{M}+", "$1").str.normalize("NFC")


def word_terms(words: pl.Series, language: str) -> tuple[pl.Series, NDArray[np.bool_]]:
    """Each word's list of terms, and whether it is a function word."""
    stems = unaccented(pl.Series(Stemmer.Stemmer("english", 0).stemWords(words.to_list()), dtype=pl.String))
    return stems.reshape((-1, 1)).arr.to_list() if len(stems) else pl.Series([], dtype=pl.List(pl.String)), words.is_in(
        list(function_words(language))
    ).to_numpy()

"""Keyword-title pairs as the scores work on them: different texts once, in batches, term beside term."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
import polars as pl
from numpy.typing import NDArray

from queryworth.arrays import Floats, Indices
from queryworth.parallel import each
from queryworth.text.tokens import Tokens, distinct, runs

# Crawls hold "titles" that are whole pages. A results page shows about 60 characters.
LONGEST_TEXT = 500
_COMPARISONS_AT_ONCE = 300_000


@dataclass(frozen=True)
class Pairs:
    """Pair `i` is `texts[keywords[i]]` with `texts[titles[i]]`. It is `known` if neither was null."""

    texts: pl.Series
    keywords: Indices
    titles: Indices
    known: pl.Series

    @classmethod
    def of(cls, keywords: pl.Series, titles: pl.Series) -> "Pairs":
        """From two columns of one length."""
        texts, rows = distinct(pl.concat([keywords.cast(pl.String), titles.cast(pl.String)]).str.head(LONGEST_TEXT))
        return cls(texts, rows[: len(keywords)], rows[len(keywords) :], keywords.is_not_null() & titles.is_not_null())

    def in_batches(self, score: Callable[[Indices, Indices], pl.DataFrame], lengths: Indices) -> pl.DataFrame:
        """`score(keywords, titles)` of all the pairs, in batches of bounded work. `lengths` are the texts'."""
        batch = np.cumsum((lengths[self.keywords] + 1) * (lengths[self.titles] + 1)) // _COMPARISONS_AT_ONCE
        parts = starmap(slice, pairwise([0, *np.flatnonzero(np.diff(batch)) + 1, len(batch)]))
        return pl.concat(each(lambda part: score(self.keywords[part], self.titles[part]), parts))

    def where_known(self, scores: pl.DataFrame) -> pl.DataFrame:
        """The scores, with null for a pair that lacks a text."""
        return scores.select(pl.when(self.known).then(pl.all()).name.keep())


def crossed(queries: Tokens, titles: Tokens) -> tuple[Indices, Indices]:
    """Every token of title `i` beside every token of query `i`, as places in their `codes`, in the titles' order."""
    owners = titles.owners
    partners = queries.lengths[owners]
    return runs(queries.starts[owners], partners), np.repeat(np.arange(len(owners)), partners)


def ratio(top: NDArray[np.number], bottom: NDArray[np.number], otherwise: float = 0.0) -> Floats:
    """`otherwise` where there is nothing to divide by, as for a text with no terms."""
    return np.asarray(np.divide(top, bottom, out=np.full(top.shape, otherwise), where=bottom > 0))


def greatest(values: Floats, groups: Indices, count: int) -> Floats:
    """The largest value in each of `count` groups, and at least 0."""
    largest = np.zeros(count)
    np.maximum.at(largest, groups, values)
    return largest

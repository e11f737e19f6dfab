"""Keyword stuffing: a title that says the same words again, where it could say something."""

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.text.pairs import ratio
from queryworth.text.phrases import Phrased

# Judged: a title keeps half of its score once this share of its words are repeats, and one repeat in eight costs 4%.
_HALVING_SHARE = 0.5
_STEEPNESS = 2.3
# Judged: and it keeps this much each further time that it holds the whole keyword, however long it is.
_KEPT_PER_COPY = 0.8
# A title that keeps less than this is called stuffed, as is any that holds the whole keyword twice.
STUFFED_BELOW = _KEPT_PER_COPY


def variety(queries: Phrased, titles: Phrased) -> Floats:
    """The share of its score that title `i` keeps for query `i`: 1 with no repeats, and 0.4 for the query typed twice.

    A word may come as often as the query has it. Measures may come again, as in "2 ft x 2 ft".
    """
    pairs, size = len(queries.terms.lengths), 1 + max(queries.stems.max(initial=0), titles.stems.max(initial=0))
    asked, said = (_uses(texts, size) for texts in (queries, titles))
    words = said.join(asked.select("word", allowed="uses"), on="word", how="left")
    surplus = words.select((pl.col("uses") - pl.col("allowed").fill_null(1)).clip(0) * ~pl.col("measure")).to_series()
    owners = words["word"].to_numpy() // size
    share = ratio(np.bincount(owners, surplus, pairs), np.bincount(owners, words["uses"], pairs))
    held = asked.join(said.select("word", held="uses"), on="word", how="left").fill_null(0)
    copies = held.group_by(pl.col("word") // size).agg((pl.col("held") // pl.col("uses")).min())
    again = np.zeros(pairs)
    again[copies["word"].to_numpy()] = (copies["held"] - 1).clip(0)
    kept: Floats = _KEPT_PER_COPY**again / (1 + (share / _HALVING_SHARE) ** _STEEPNESS)
    return kept


def _uses(texts: Phrased, size: int) -> pl.DataFrame:
    """How often each text has each of its stems. `word` numbers the two together."""
    begins = texts.stems >= 0
    words, first, uses = np.unique(
        (texts.terms.owners * size + texts.stems)[begins], return_index=True, return_counts=True
    )
    return pl.DataFrame({"word": words, "uses": uses, "measure": texts.measures[begins][first]})

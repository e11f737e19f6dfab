"""Nagpal and Petersen's title score (Web Appendix A): where the keyword's terms stand, and how related the rest are."""

from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from queryworth.text.grams import unit_rows
from queryworth.text.tokens import Indices, Tokens, distinct, runs, term_tokens, word_tokens

Weighting = Literal["counts", "tf-idf"]
Floats = NDArray[np.float64]

_PAIRS_AT_ONCE = 50_000


def paper_scores(
    keywords: pl.Series, titles: pl.Series, language: str, rank: int | None = None, weighting: Weighting = "counts"
) -> pl.DataFrame:
    """Equations A1-A9 for each pair. The documents of the LSA are the different keywords and titles."""
    texts, rows = distinct(pl.concat([keywords, titles]))
    documents = term_tokens(word_tokens(texts), language)
    keyword_rows, title_rows = rows[: len(keywords)], rows[len(keywords) :]
    space = _TermSpace(term_title_matrix(documents, weighting), rank)
    parts = []
    for start in range(0, max(len(keywords), 1), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        queries = documents.take(keyword_rows[part]).once_each()
        parts.append(_score(queries, documents.take(title_rows[part]), space))
    query_score = pl.col("prominence") * pl.col("proximity")
    scores = pl.concat(parts).with_columns(query_score=query_score, relevance=query_score + pl.col("non_query_score"))
    return scores.select("relevance", "prominence", "proximity", "query_score", "non_query_score")


def term_title_matrix(documents: Tokens, weighting: Weighting = "counts") -> sparse.csr_array:
    """Equation A5: (terms, documents)."""
    shape = len(documents.vocabulary), len(documents.lengths)
    matrix = sparse.csr_array((np.ones(len(documents.codes)), (documents.codes, documents.owners)), shape=shape)
    if weighting == "tf-idf":
        holders = np.diff(matrix.indptr)
        matrix.data *= np.repeat(1 + np.log((1 + shape[1]) / (1 + holders)), holders)
        # Weights on rows alone would cancel in the cosine of two rows.
        return unit_rows(matrix.T.tocsr()).T.tocsr()
    return matrix


class _TermSpace:
    """Cosines between the rows of the rank-k term-title matrix (Equations A6-A7), which is never built."""

    def __init__(self, matrix: sparse.csr_array, rank: int | None) -> None:
        self.concepts: Floats | None = None
        if rank is None or rank >= min(matrix.shape):
            unit = unit_rows(matrix)
            self.related = unit @ unit.T
            self.related.sort_indices()
            return
        from scipy.sparse.linalg import svds

        # Rows of U S have the same cosines as rows of U S V'.
        left, strengths, _ = svds(matrix, k=rank, rng=np.random.default_rng(0))
        concepts = left * strengths
        lengths = np.linalg.norm(concepts, axis=1, keepdims=True)
        self.concepts = np.divide(concepts, lengths, out=np.zeros_like(concepts), where=lengths > 1e-8)

    def cosines(self, first: Indices, second: Indices) -> Floats:
        if self.concepts is not None:
            cosines = np.zeros(len(first))
            for concept in self.concepts.T.copy():
                cosines += concept[first] * concept[second]
            return cosines
        return np.asarray(self.related[first, second]) if len(first) else np.zeros(0)


def _score(queries: Tokens, titles: Tokens, space: _TermSpace) -> pl.DataFrame:
    """Pair `i` is query `i` with title `i`. Every title term is set against every term of its query."""
    pairs, title_pair = len(queries.lengths), titles.owners
    partners = queries.lengths[title_pair]
    in_title = np.repeat(np.arange(len(titles.codes)), partners)
    in_query = runs(queries.starts[title_pair], partners)
    same = titles.codes[in_title] == queries.codes[in_query]
    found, sought = in_title[same], in_query[same]
    place, pair = titles.places[found], title_pair[found]

    repeats = np.bincount(sought, minlength=len(queries.codes))
    offsets = np.bincount(sought, np.maximum(place - queries.places[sought], 0), len(queries.codes))
    matched = np.bincount(queries.owners, repeats > 0, pairs)
    mean_offset = _ratio(np.bincount(queries.owners, _ratio(offsets, repeats), pairs), matched)
    prominence = (matched > 0) * (1 - _ratio(mean_offset, titles.lengths))
    proximity = _ratio(matched, _smallest_windows(pair, place, sought, matched)) * _ratio(matched, queries.lengths)

    other = np.bincount(found, minlength=len(titles.codes))[in_title] == 0
    cosines = space.cosines(queries.codes[in_query[other]], titles.codes[in_title[other]])
    other_pair = title_pair[in_title[other]]
    non_query = _ratio(np.bincount(other_pair, cosines, pairs), np.bincount(other_pair, minlength=pairs))
    return pl.DataFrame({"prominence": prominence, "proximity": proximity, "non_query_score": non_query})


def _smallest_windows(pair: Indices, place: Indices, term: Indices, matched: Floats) -> Floats:
    """Per pair, the fewest title terms in a row that hold all its matched terms. Hits come in title order."""
    hits = np.arange(len(pair))
    by_term = np.argsort(term, kind="stable")
    previous = np.full(len(pair), -1)
    again = term[by_term[1:]] == term[by_term[:-1]]
    previous[by_term[1:][again]] = by_term[:-1][again]
    windows = np.full(len(matched), np.inf)
    # Grow a window from every hit at once, until it holds every term or the title ends.
    first, last, held = hits, hits, np.ones(len(pair))
    while len(first):
        whole = held == matched[pair[first]]
        np.minimum.at(windows, pair[first[whole]], (place[last[whole]] - place[first[whole]] + 1).astype(float))
        growing = ~whole & (last + 1 < len(pair)) & (pair[np.minimum(last + 1, len(pair) - 1)] == pair[first])
        first, last = first[growing], last[growing] + 1
        held = held[growing] + (previous[last] < first)
    return windows


def _ratio(top: NDArray[np.number], bottom: NDArray[np.number]) -> Floats:
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)

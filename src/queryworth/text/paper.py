"""Nagpal and Petersen's title score (Web Appendix A): where the keyword's terms stand, and how related the rest are."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import polars as pl
from scipy import sparse

from queryworth.arrays import Floats, Indices
from queryworth.text.grams import unit_rows
from queryworth.text.pairs import Pairs, crossed, ratio
from queryworth.text.tokens import Tokens, language_of, term_tokens, word_tokens

Weighting = Literal["counts", "tf-idf"]
Cosines = Callable[[Indices, Indices], Floats]


def paper_scores(pairs: Pairs, language: str | None, rank: int | None, weighting: Weighting) -> pl.DataFrame:
    """Equations A1-A9 for each pair. The documents of the LSA are the different keywords and titles."""
    documents = term_tokens(word_tokens(pairs.texts), language_of(pairs.texts, language))
    matrix = term_title_matrix(documents, weighting)
    if rank is None or rank >= min(matrix.shape):
        cosines = _term_cosines(matrix, np.unique(documents.take(np.unique(pairs.keywords)).codes))
    else:
        cosines = _concept_cosines(matrix, rank)
    scores = pairs.in_batches(
        lambda keywords, titles: _score(documents.take(keywords).once_each(), documents.take(titles), cosines),
        documents.lengths,
    )
    query_score = pl.col("prominence") * pl.col("proximity")
    scores = scores.with_columns(query_score=query_score, relevance=query_score + pl.col("non_query_score"))
    return pairs.where_known(scores.select("relevance", "prominence", "proximity", "query_score", "non_query_score"))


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


def _term_cosines(matrix: sparse.csr_array, asked: Indices) -> Cosines:
    """Equation A7 between rows of the whole matrix, for first terms among `asked`. Only shared documents count."""
    unit, size = unit_rows(matrix), matrix.shape[0]
    related = (unit[asked] @ unit.T).tocoo()
    keys = asked[related.row] * size + related.col
    order = np.argsort(keys)
    keys, values = np.append(keys[order], size * size), np.append(related.data[order], 0)

    def cosines(first: Indices, second: Indices) -> Floats:
        wanted, places = np.unique(first * size + second, return_inverse=True)
        found = np.searchsorted(keys, wanted)
        return np.asarray((values[found] * (keys[found] == wanted))[places])

    return cosines


def _concept_cosines(matrix: sparse.csr_array, rank: int) -> Cosines:
    """Equations A6-A7. Rows of U S have the cosines of the rows of U S V', which is dense and never built."""
    from scipy.sparse.linalg import svds

    left, strengths, _ = svds(matrix, k=rank, rng=np.random.default_rng(0), return_singular_vectors="u")
    concepts = (left * strengths).T.copy()
    lengths = np.linalg.norm(concepts, axis=0)
    # A term outside every kept concept is rounding error, and has no direction.
    concepts /= np.where(lengths > 1e-8, lengths, np.inf)
    return lambda first, second: sum((concept[first] * concept[second] for concept in concepts), np.zeros(len(first)))


def _score(queries: Tokens, titles: Tokens, cosines: Cosines) -> pl.DataFrame:
    """Pair `i` is query `i` with title `i`. Every title term is set against every term of its query."""
    pairs, title_pair = len(queries.lengths), titles.owners
    in_query, in_title = crossed(queries, titles)
    same = titles.codes[in_title] == queries.codes[in_query]
    found, sought = in_title[same], in_query[same]
    place, pair = titles.places[found], title_pair[found]

    repeats = np.bincount(sought, minlength=len(queries.codes))
    offsets = np.bincount(sought, np.maximum(place - queries.places[sought], 0), len(queries.codes))
    matched = np.bincount(queries.owners[repeats > 0], minlength=pairs)
    mean_offset = ratio(np.bincount(queries.owners, ratio(offsets, repeats), pairs), matched)
    prominence = (matched > 0) * (1 - ratio(mean_offset, titles.lengths))
    proximity = ratio(matched, _smallest_windows(pair, place, sought, matched)) * ratio(matched, queries.lengths)

    other = np.bincount(found, minlength=len(titles.codes))[in_title] == 0
    related = cosines(queries.codes[in_query[other]], titles.codes[in_title[other]])
    other_pair = title_pair[in_title[other]]
    non_query = ratio(np.bincount(other_pair, related, pairs), np.bincount(other_pair, minlength=pairs))
    return pl.DataFrame({"prominence": prominence, "proximity": proximity, "non_query_score": non_query})


def _smallest_windows(pair: Indices, place: Indices, term: Indices, matched: Indices) -> Floats:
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

"""The default title score: a blend of several ways in which a title can match a keyword."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from queryworth.arrays import Floats, Indices
from queryworth.text.grams import rarities, token_counts, unit_rows, used_columns, word_grams
from queryworth.text.pairs import Pairs, crossed, greatest, ratio
from queryworth.text.phrases import Phrased, phrased
from queryworth.text.spelling import Spellings
from queryworth.text.tokens import Tokens, language_of

WEIGHTS = {"coverage": 0.3, "gram_match": 0.3, "head_match": 0.15, "placement": 0.15, "phrase": 0.1}
COMPONENTS = tuple(WEIGHTS)

_CONSENSUS_WEIGHT = 0.3
# A term this many places later in the title than in the keyword counts half toward `placement`.
_HALF_PLACED = 5


@dataclass(frozen=True, eq=False)
class TitleScorer:
    """Scores pairs on one fixed scale. `rarity` is the weight of each column of `text.grams`."""

    language: str
    rarity: NDArray[np.float32]

    def score(self, keywords: pl.Series, titles: pl.Series) -> pl.DataFrame:
        """`relevance` and its COMPONENTS, each from 0 to 1, for every pair. Null where either text is.

        A pair's score does not depend on the other pairs.
        """
        pairs = Pairs.of(keywords, titles)
        return pairs.where_known(_blend(pairs, phrased(pairs.texts, self.language), self.rarity))


def fit_scorer(keywords: pl.Series, titles: pl.Series, language: str | None = None) -> TitleScorer:
    """Learn the language, and which letter sequences are rare, from some keywords and titles."""
    texts = Pairs.of(keywords, titles).texts
    language = language_of(texts, language)
    return TitleScorer(language, rarities(phrased(texts, language).terms))


def blend_scores(pairs: Pairs, language: str | None) -> pl.DataFrame:
    """As a scorer fitted to these pairs gives, with each title moved by its `consensus` with the keyword's others."""
    documents = phrased(pairs.texts, language_of(pairs.texts, language))
    scores = _blend(pairs, documents, rarities(documents.terms))
    consensus = _consensus(pairs, documents.terms, scores["coverage"].to_numpy())
    moved = (pl.col("relevance") + _CONSENSUS_WEIGHT * consensus).clip(0, 1)
    return pairs.where_known(scores.with_columns(relevance=moved, consensus=consensus))


def _blend(pairs: Pairs, documents: Phrased, rarity: NDArray[np.float32]) -> pl.DataFrame:
    vocabulary = _Vocabulary(documents.terms.vocabulary, rarity)
    components = pairs.in_batches(
        lambda keywords, titles: _components(documents, keywords, titles, vocabulary), documents.terms.lengths
    )
    blend = pl.sum_horizontal(weight * pl.col(name) for name, weight in WEIGHTS.items())
    return components.select(blend.clip(0, 1).alias("relevance"), pl.all())


class _Vocabulary:
    """What is known of each term: its weighted grams, its weight in a keyword, and its spelling."""

    def __init__(self, terms: pl.Series, rarity: NDArray[np.float32]) -> None:
        counts, columns = used_columns(word_grams(terms))
        self.grams = sparse.csr_array(
            (counts.data * rarity[columns][counts.indices], counts.indices, counts.indptr), shape=counts.shape
        )
        self.weights = ratio(self.grams.sum(axis=1), counts.sum(axis=1))
        self.spellings = Spellings(terms)

    def grams_of(self, documents: Tokens, rows: Indices) -> sparse.csr_array:
        """A row of length 1 for each of those documents. A keyword comes with many titles, and is worked out once."""
        different, places = np.unique(rows, return_inverse=True)
        return unit_rows(token_counts(documents.take(different)) @ self.grams)[places]


def _components(documents: Phrased, query_rows: Indices, title_rows: Indices, vocabulary: _Vocabulary) -> pl.DataFrame:
    """Pair `i` is the documents `query_rows[i]` and `title_rows[i]`."""
    queries, titles = documents.take(query_rows), documents.take(title_rows)
    sought, offered, pairs = queries.terms, titles.terms, len(queries.terms.lengths)
    in_query, in_title = crossed(sought, offered)
    likeness = vocabulary.spellings.likeness(sought.codes[in_query], offered.codes[in_title])
    hits = np.flatnonzero(likeness)
    in_query, in_title, likeness = in_query[hits], in_title[hits], likeness[hits]
    pair, weights = sought.owners[in_query], vocabulary.weights[sought.codes]

    def over_terms(values: Floats) -> Floats:
        found = greatest(values, in_query, len(weights))
        return ratio(np.bincount(sought.owners, weights * found, pairs), np.bincount(sought.owners, weights, pairs))

    coverage = over_terms(likeness)
    lateness = np.maximum(offered.places[in_title] - sought.places[in_query], 0)
    # The title's head counts half for matching any term of the keyword, and in full for matching its head.
    heads = likeness * titles.heads[in_title] * (1 + (queries.heads[in_query] == 1)) / 2
    # Hits are in order of this key, so the hit on both texts' previous terms can be looked up.
    key = in_title * len(weights) + in_query
    before = np.minimum(np.searchsorted(key, key - len(weights) - 1), len(key) - 1)
    follows = (key[before] == key - len(weights) - 1) & (pair[before] == pair)
    in_step = greatest(follows * likeness * likeness[before], in_query, len(weights))
    phrase = ratio(np.bincount(sought.owners, in_step, pairs), sought.lengths - 1)
    query_grams, title_grams = (vocabulary.grams_of(documents.terms, rows) for rows in (query_rows, title_rows))
    return pl.DataFrame(
        {
            "coverage": coverage,
            "gram_match": np.minimum(query_grams.multiply(title_grams).sum(axis=1), 1).astype(np.float64),
            "head_match": greatest(heads, pair, pairs),
            "placement": over_terms(likeness / (1 + lateness / _HALF_PLACED)),
            "phrase": np.where(sought.lengths > 1, phrase, coverage),
        }
    )


def _consensus(pairs: Pairs, documents: Tokens, coverage: Floats) -> pl.Series:
    """Each title's mean cosine with its keyword's other titles, less the keyword's mean of that.

    The titles that cover the keyword show which other words belong to it, so they weigh most.
    """
    rows = pl.DataFrame({"keyword": pairs.keywords, "title": pairs.titles, "trust": coverage**2 + 0.01})
    worded = rows.filter(documents.lengths[pairs.titles] > 0)
    different = worded.unique(["keyword", "title"], maintain_order=True).filter(pl.len().over("keyword") > 2)
    keyword, title, trust = (different[name].to_numpy() for name in rows.columns)
    terms = documents.take(title)
    # One column for each keyword and term, so that a column's sum is that term's vote among the keyword's titles.
    used, places = np.unique(keyword[terms.owners] * len(terms.vocabulary) + terms.codes, return_inverse=True)
    held = sparse.csr_array((np.ones(len(places)), places, terms.starts), shape=(len(title), len(used)))
    held.sum_duplicates()
    held = unit_rows(held.sign())
    alike = ratio(held @ (trust @ held) - trust, np.bincount(keyword, trust)[keyword] - trust)
    centred = different.with_columns(alike=alike).select(
        "keyword", "title", pl.col("alike") - pl.col("alike").mean().over("keyword")
    )
    return rows.join(centred, on=["keyword", "title"], how="left", maintain_order="left")["alike"].fill_null(0)

"""The default title score: a blend of several ways in which a title can match a keyword."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from queryworth.text.grams import rarities, token_counts, unit_rows, used_columns, word_grams
from queryworth.text.pairs import Floats, Pairs, crossed, ratio, readable
from queryworth.text.phrases import Phrased, phrased
from queryworth.text.spelling import Spellings
from queryworth.text.tokens import Indices, Tokens, language_of, sample

WEIGHTS = {"coverage": 0.3, "gram_match": 0.3, "head_match": 0.15, "placement": 0.15, "phrase": 0.1}
COMPONENTS = tuple(WEIGHTS)

_CONSENSUS_WEIGHT = 0.3
# A term this many places later in the title than in the keyword counts half toward `placement`.
_HALF_PLACED = 5
_FITTED_TEXTS = 50_000


@dataclass(frozen=True, eq=False)
class TitleScorer:
    """Scores pairs on one fixed scale. `rarity` is the weight of each column of `text.grams`."""

    language: str
    rarity: NDArray[np.float32]

    def score(self, keywords: pl.Series, titles: pl.Series, consensus: bool = False) -> pl.DataFrame:
        """`relevance` and its COMPONENTS, each from 0 to 1, for every pair. Null where either text is.

        A pair's score does not depend on the other pairs, unless `consensus` is asked for. That moves each title up
        or down by how like the keyword's other titles it is, and leaves the keyword's mean score where it was.
        """
        pairs = Pairs.of(keywords, titles)
        documents = phrased(pairs.texts, self.language)
        vocabulary = _Vocabulary(documents.terms.vocabulary, self.rarity)
        scores = pl.concat(
            _components(documents.take(sought), documents.take(offered), vocabulary)
            for sought, offered in pairs.batches(documents.terms.lengths)
        )
        blend = pl.sum_horizontal(weight * pl.col(name) for name, weight in WEIGHTS.items())
        if consensus:
            scores = scores.with_columns(consensus=_consensus(pairs, documents.terms, scores["coverage"].to_numpy()))
            blend += _CONSENSUS_WEIGHT * pl.col("consensus")
        return pairs.where_known(scores.select(blend.clip(0, 1).alias("relevance"), pl.all()))


def fit_scorer(keywords: pl.Series, titles: pl.Series, language: str | None = None) -> TitleScorer:
    """Learn the language, and which letter sequences are rare, from some keywords and titles."""
    texts = sample(readable(keywords, titles), _FITTED_TEXTS)
    language = language_of(texts, language)
    terms = phrased(texts, language).terms
    return TitleScorer(language, rarities(token_counts(terms) @ word_grams(terms.vocabulary)))


class _Vocabulary:
    """What is known of each term: its weighted grams, its weight in a keyword, and its spelling."""

    def __init__(self, terms: pl.Series, rarity: NDArray[np.float32]) -> None:
        counts, columns = used_columns(word_grams(terms))
        self.grams = sparse.csr_array(
            (counts.data * rarity[columns][counts.indices], counts.indices, counts.indptr), shape=counts.shape
        )
        self.weights = ratio(self.grams.sum(axis=1), counts.sum(axis=1))
        self.spellings = Spellings(terms)


def _components(queries: Phrased, titles: Phrased, vocabulary: _Vocabulary) -> pl.DataFrame:
    """Pair `i` is query `i` with title `i`."""
    sought, offered, pairs = queries.terms, titles.terms, len(queries.terms.lengths)
    in_query, in_title = crossed(sought, offered)
    likeness = vocabulary.spellings.likeness(sought.codes[in_query], offered.codes[in_title])
    hits = np.flatnonzero(likeness)
    in_query, in_title, likeness = in_query[hits], in_title[hits], likeness[hits]
    pair, weights = sought.owners[in_query], vocabulary.weights[sought.codes]

    def over_terms(values: Floats) -> Floats:
        found = _greatest(values, in_query, len(weights))
        return ratio(np.bincount(sought.owners, weights * found, pairs), np.bincount(sought.owners, weights, pairs))

    coverage = over_terms(likeness)
    lateness = np.maximum(offered.places[in_title] - sought.places[in_query], 0)
    # The title's head counts half for matching any term of the keyword, and in full for matching its head.
    heads = likeness * titles.heads[in_title] * (1 + (queries.heads[in_query] == 1)) / 2
    # Hits are in order of this key, so the hit on both texts' previous terms can be looked up.
    key = in_title * len(weights) + in_query
    before = np.minimum(np.searchsorted(key, key - len(weights) - 1), len(key) - 1)
    follows = (key[before] == key - len(weights) - 1) & (pair[before] == pair)
    in_step = _greatest(follows * likeness * likeness[before], in_query, len(weights))
    phrase = ratio(np.bincount(sought.owners, in_step, pairs), sought.lengths - 1)
    query_grams, title_grams = (unit_rows(token_counts(tokens) @ vocabulary.grams) for tokens in (sought, offered))
    return pl.DataFrame(
        {
            "coverage": coverage,
            "gram_match": np.minimum(query_grams.multiply(title_grams).sum(axis=1), 1).astype(np.float64),
            "head_match": _greatest(heads, pair, pairs),
            "placement": over_terms(likeness / (1 + lateness / _HALF_PLACED)),
            "phrase": np.where(sought.lengths > 1, phrase, coverage),
        }
    )


def _greatest(values: Floats, groups: Indices, count: int) -> Floats:
    greatest = np.zeros(count)
    np.maximum.at(greatest, groups, values)
    return greatest


def _consensus(pairs: Pairs, documents: Tokens, coverage: Floats) -> pl.Series:
    """Each title's mean cosine with its keyword's other titles, less the keyword's mean of that.

    The titles that cover the keyword show which other words belong to it, so they weigh most.
    """
    rows = pl.DataFrame({"keyword": pairs.keywords, "title": pairs.titles, "trust": coverage**2 + 0.01})
    worded = rows.filter(documents.lengths[pairs.titles] > 0)
    different = worded.unique(["keyword", "title"], maintain_order=True).filter(pl.len().over("keyword") > 2)
    terms = documents.take(different["title"].to_numpy()).once_each()
    keyword, trust = different["keyword"].to_numpy(), different["trust"].to_numpy()
    entry = 1 / np.sqrt(terms.lengths[terms.owners])
    votes = pl.DataFrame(
        {"key": keyword[terms.owners] * len(terms.vocabulary) + terms.codes, "vote": entry * trust[terms.owners]}
    )
    others = votes.select(pl.col("vote").sum().over("key") - pl.col("vote")).to_series().to_numpy()
    alike = ratio(np.bincount(terms.owners, entry * others, len(trust)), np.bincount(keyword, trust)[keyword] - trust)
    centred = different.with_columns(alike=alike).select(
        "keyword", "title", pl.col("alike") - pl.col("alike").mean().over("keyword")
    )
    return rows.join(centred, on=["keyword", "title"], how="left", maintain_order="left")["alike"].fill_null(0)

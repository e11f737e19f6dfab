"""The default title score: a blend of several ways in which a title can match a keyword.

Only a foreign word or a repeat can lower it. A word is foreign unless it is like one of the keyword's or is among the
keyword's topic words, so a title loses nothing by gaining one of those, wherever it is put.

Embeddings do not help: against people's ratings on 1,200 keywords, where this blend's first form had a correlation of
0.203, all-MiniLM-L6-v2 had 0.167 and the best mix 0.204.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from queryworth.arrays import Flags, Floats, Indices
from queryworth.text.grams import rarities, token_counts, unit_rows, used_columns, word_grams
from queryworth.text.pairs import Pairs, crossed, greatest, ratio
from queryworth.text.phrases import Phrased, phrased
from queryworth.text.spelling import Spellings
from queryworth.text.stuffing import variety
from queryworth.text.tokens import Tokens, distinct, language_of, starts_of

WEIGHTS = {"coverage": 0.3, "gram_match": 0.3, "head_match": 0.15, "placement": 0.15, "phrase": 0.1}
COMPONENTS = tuple(WEIGHTS)

_CONSENSUS_WEIGHT = 0.3
# Judged: a title with none of its keyword's topic words loses this share of its score.
_TOPIC_WEIGHT = 0.1
# A term behind this many foreign ones counts half toward `placement`.
_HALF_PLACED = 5


@dataclass(frozen=True, eq=False)
class TitleScorer:
    """Scores pairs on one fixed scale. `rarity` is the weight of each column of `text.grams`."""

    language: str
    rarity: NDArray[np.float32]

    def score(self, keywords: pl.Series, titles: pl.Series, topics: pl.Series | None = None) -> pl.DataFrame:
        """`relevance`, its COMPONENTS and `variety`, each from 0 to 1, for every pair. Null where either text is.

        `topics` has, for each pair, the other words that belong to its keyword, and `topic` is then the share of them
        that the title holds. A pair's score does not depend on the other pairs.
        """
        pairs = Pairs.of(keywords, titles)
        texts, topic_of, blend = pairs.texts, None, _blend() * pl.col("variety")
        if topics is not None:
            different, rows = distinct(topics)
            topic_of = np.zeros(len(texts), np.int64)
            topic_of[pairs.keywords] = len(texts) + rows
            texts, blend = pl.concat([texts, different]), blend * (1 - _TOPIC_WEIGHT * (1 - pl.col("topic")))
        parts = _parts(pairs, phrased(texts, self.language), self.rarity, topic_of)
        return pairs.where_known(parts.select(blend.alias("relevance"), pl.all()))


def fit_scorer(keywords: pl.Series, titles: pl.Series, language: str | None = None) -> TitleScorer:
    """Learn the language, and which letter sequences are rare, from some keywords and titles."""
    texts = Pairs.of(keywords, titles).texts
    language = language_of(texts, language)
    return TitleScorer(language, rarities(phrased(texts, language).content().terms))


def blend_scores(pairs: Pairs, language: str | None) -> pl.DataFrame:
    """As a scorer fitted to these pairs gives, with each title moved by its `consensus` with the keyword's others."""
    documents = phrased(pairs.texts, language_of(pairs.texts, language))
    content = documents.content().terms
    parts = _parts(pairs, documents, rarities(content))
    parts = parts.with_columns(consensus=_consensus(pairs, content, parts["coverage"].to_numpy()))
    moved = (_blend() + _CONSENSUS_WEIGHT * pl.col("consensus")).clip(0, 1) * pl.col("variety")
    return pairs.where_known(parts.select(moved.alias("relevance"), pl.all()))


def _blend() -> pl.Expr:
    return pl.sum_horizontal(weight * pl.col(name) for name, weight in WEIGHTS.items()).clip(0, 1)


def _parts(
    pairs: Pairs, documents: Phrased, rarity: NDArray[np.float32], topic_of: Indices | None = None
) -> pl.DataFrame:
    """`topic_of` says which of the documents holds each keyword's topic words."""
    vocabulary = _Vocabulary(documents.terms.vocabulary, rarity)

    def batch(query_rows: Indices, title_rows: Indices) -> pl.DataFrame:
        asked = documents.take(query_rows)
        queries, titles = asked.content(), documents.take(title_rows).content(whole=asked.bare())
        if topic_of is None:
            return _components(queries, titles, np.zeros(len(titles.terms.codes), np.bool_), vocabulary)
        on_topic, share = _topic(documents.terms.take(topic_of[query_rows]), titles.terms)
        return _components(queries, titles, on_topic, vocabulary).with_columns(topic=share)

    return pairs.in_batches(batch, documents.terms.lengths)


class _Vocabulary:
    """What is known of each term: its weighted grams, their `mass`, its weight in a keyword, and its spelling."""

    def __init__(self, terms: pl.Series, rarity: NDArray[np.float32]) -> None:
        counts, columns = used_columns(word_grams(terms))
        self.grams = sparse.csr_array(
            (counts.data * rarity[columns][counts.indices], counts.indices, counts.indptr), shape=counts.shape
        )
        self.mass = self.grams.multiply(self.grams).sum(axis=1)
        self.weights = ratio(self.grams.sum(axis=1), counts.sum(axis=1))
        self.spellings = Spellings(terms)

    def gram_match(self, sought: Tokens, offered: Tokens, foreign: Floats) -> Floats:
        """The geometric mean of the query's share that the title holds, and of its share beside the foreign terms.

        `foreign` weighs each of the title's terms, so that a brand at its end costs little.
        """
        pairs = len(sought.lengths)
        wanted, held = (token_counts(texts) @ self.grams for texts in (sought, offered))
        wanted.data, held.data = wanted.data**2, np.ones_like(held.data)
        recall = np.minimum(ratio(wanted.multiply(held).sum(axis=1), wanted.sum(axis=1)), 1)
        own = np.bincount(sought.owners, self.mass[sought.codes], pairs)
        other = np.bincount(offered.owners, self.mass[offered.codes] * foreign, pairs)
        return np.sqrt(recall * ratio(own, own + other))


def _topic(topics: Tokens, offered: Tokens) -> tuple[Flags, Floats]:
    """Which of the titles' terms are topic words, and each title's share of them: 1 where there are none."""
    wanted, held = (texts.owners * len(texts.vocabulary) + texts.codes for texts in (topics, offered))
    found = np.bincount(topics.owners, np.isin(wanted, held), len(topics.lengths))
    return np.isin(held, wanted), ratio(found, topics.lengths, 1.0)


def _components(queries: Phrased, titles: Phrased, on_topic: Flags, vocabulary: _Vocabulary) -> pl.DataFrame:
    """Pair `i` is query `i` with title `i`. A hit is a term of the one with a like term of the other."""
    sought, offered, pairs = queries.terms, titles.terms, len(queries.terms.lengths)
    in_query, in_title = crossed(sought, offered)
    likeness = vocabulary.spellings.likeness(sought.codes[in_query], offered.codes[in_title])
    hits = np.flatnonzero(likeness)
    hits = hits[np.argsort(in_query[hits], kind="stable")]
    in_query, in_title, likeness = in_query[hits], in_title[hits], likeness[hits]
    pair, weights = sought.owners[in_query], vocabulary.weights[sought.codes]
    foreign = ~on_topic
    foreign[in_title] = False
    passed = starts_of(foreign)
    behind = passed[in_title] - passed[offered.starts[pair]]

    def over_terms(values: Floats) -> Floats:
        found = greatest(values, in_query, len(weights))
        return ratio(np.bincount(sought.owners, weights * found, pairs), np.bincount(sought.owners, weights, pairs))

    coverage = over_terms(likeness)
    # The title's head counts half for matching any term of the keyword, and in full for matching its head.
    is_head = queries.heads(np.ones(len(weights), np.bool_)) == 1
    heads = likeness * titles.heads(foreign)[in_title] * (1 + is_head[in_query]) / 2
    follows = _led_up_to(in_query, in_title, behind, likeness) * likeness * (sought.places[in_query] > 0)
    phrase = ratio(np.bincount(sought.owners, greatest(follows, in_query, len(weights)), pairs), sought.lengths - 1)
    return pl.DataFrame(
        {
            "coverage": coverage,
            "gram_match": vocabulary.gram_match(sought, offered, foreign * titles.prominence(foreign)),
            "head_match": greatest(heads, pair, pairs),
            "placement": over_terms(likeness / (1 + behind / _HALF_PLACED)),
            "phrase": np.where(sought.lengths > 1, phrase, coverage),
            "variety": variety(queries, titles),
        }
    )


def _led_up_to(in_query: Indices, in_title: Indices, behind: Indices, likeness: Floats) -> Floats:
    """For each hit, the best earlier hit of the query's previous term with no foreign term between the two.

    Hits are in order of the query's term, then the title's. `behind` counts the foreign terms before each.
    """
    width = in_title.max(initial=0) + 1
    key = in_query * width + in_title
    before = np.maximum(np.searchsorted(key, key - width) - 1, 0)
    # Each run starts above all before it, so one running maximum serves them all.
    floor = 2 * np.cumsum((np.diff(in_query, prepend=-1) != 0) | (np.diff(behind, prepend=-1) != 0))
    so_far = (np.maximum.accumulate(floor + likeness) - floor).round(6)
    joined = (in_query[before] == in_query - 1) & (in_title[before] < in_title) & (behind[before] == behind)
    led: Floats = so_far[before] * joined
    return led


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

"""The words that a keyword and its top titles use, and a title lacks."""

import numpy as np
import polars as pl

from queryworth.text.phrases import phrased
from queryworth.text.tokens import distinct, language_of, word_tokens

# Judged: a term belongs to the topic once this share of the top sites, and at least two, have it in their titles.
_COMMON = 0.3
_MOST_TOPIC_WORDS = 8


def missing_terms(titles: pl.DataFrame, rivals: pl.DataFrame, language: str | None = None) -> pl.Series:
    """For each row of keyword and title, the words that it lacks: the keyword's own, then the most used.

    `rivals` has keyword, site and title. Words are compared as the title score compares them.
    """
    language = language_of(pl.concat([titles["keyword"], titles["title"], rivals["title"]]), language)
    wanted = _wanted(titles["keyword"], rivals, language)
    rows = titles.select("keyword", held=phrased(titles["title"].fill_null(""), language).terms.lists())
    lacking = (
        rows.with_row_index()
        .join(wanted, on="keyword", maintain_order="left_right")
        .filter(~pl.col("held").list.contains(pl.col("term")))
        .group_by("index")
        .agg(pl.col("word").unique(maintain_order=True).str.join(", "))
    )
    return rows.with_row_index().join(lacking, on="index", how="left", maintain_order="left")["word"].fill_null("")


def topic_words(keywords: pl.Series, rivals: pl.DataFrame, language: str) -> pl.DataFrame:
    """keyword and `topic`: the words beyond its own that `missing_terms` asks for. A keyword with none has no row."""
    beyond = _wanted(keywords, rivals, language).filter(~pl.col("own"))
    return beyond.group_by("keyword").agg(topic=pl.col("word").unique(maintain_order=True).str.join(", "))


def _wanted(keywords: pl.Series, rivals: pl.DataFrame, language: str) -> pl.DataFrame:
    """keyword, term, the `word` that brings it, and whether it is the keyword's `own`."""
    asked = keywords.unique(maintain_order=True).to_frame("keyword").with_columns(title="keyword")
    own = _spelt_terms(asked, language).filter(~pl.col("functional") | pl.col("functional").all().over("keyword"))
    sites = rivals.with_columns(sites=pl.col("site").n_unique().over("keyword"))
    common = (
        _spelt_terms(sites, language)
        .filter(~pl.col("functional"))
        .join(own, on=["keyword", "term"], how="anti", maintain_order="left")
        .group_by("keyword", "term", maintain_order=True)
        .agg(pl.col("word", "sites").first(), uses=pl.col("site").n_unique())
        .filter(pl.col("uses") >= 2, pl.col("uses") >= _COMMON * pl.col("sites"))
        .sort("uses", descending=True, maintain_order=True)
        .filter(pl.int_range(pl.len()).over("keyword") < _MOST_TOPIC_WORDS)
    )
    wanted = pl.concat(table.select("keyword", "term", "word", own=table is own) for table in (own, common))
    return wanted.unique(["keyword", "term"], keep="first", maintain_order=True)


def _spelt_terms(rows: pl.DataFrame, language: str) -> pl.DataFrame:
    """One row for each term of each title, with the `word` that it stands for and whether that is `functional`."""
    different, places = distinct(rows["title"])
    worded = word_tokens(different).take(places)
    spelt = phrased(worded.vocabulary, language).take(worded.codes)
    word, term = spelt.terms.owners, spelt.terms.vocabulary.gather(spelt.terms.codes)
    # In a script without spaces one word has many stems, and each is its own spelling.
    whole = pl.Series(np.bincount(word, spelt.stems >= 0)[word] == 1)
    return rows[worded.owners[word]].with_columns(
        term=term, word=worded.vocabulary.gather(worded.codes[word]).zip_with(whole, term), functional=spelt.functional
    )

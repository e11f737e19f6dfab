"""The words that a keyword and its top titles use, and a title lacks."""

import polars as pl

from queryworth.text.tokens import detect_language, terms, words

# Judged: a term belongs to the topic once this share of the top sites, and at least two, have it in their titles.
_COMMON = 0.3
_MOST_SHOWN = 8


def missing_terms(titles: pl.DataFrame, rivals: pl.DataFrame) -> pl.Series:
    """For each row of keyword and title, the words that it lacks: the keyword's own, then the most used.

    `rivals` has keyword, site and title. Words are compared by their stems.
    """
    language = detect_language(pl.concat([titles["keyword"], titles["title"], rivals["title"]]))
    sites = rivals.with_columns(sites=pl.col("site").n_unique().over("keyword"))
    common = (
        _spelt_terms(sites, language)
        .group_by("keyword", "term", maintain_order=True)
        .agg(pl.col("word", "sites").first(), uses=pl.col("site").n_unique())
        .filter(pl.col("uses") >= 2, pl.col("uses") >= _COMMON * pl.col("sites"))
        .sort("uses", descending=True, maintain_order=True)
    )
    own = _spelt_terms(titles.select("keyword", title="keyword").unique(maintain_order=True), language)
    wanted = pl.concat(table.select("keyword", "term", "word") for table in (own, common))
    wanted = wanted.unique(["keyword", "term"], keep="first", maintain_order=True)
    rows = titles.select("keyword", held=terms(titles["title"], language)).with_row_index()
    lacking = (
        rows.join(wanted, on="keyword", maintain_order="left_right")
        .filter(~pl.col("held").list.contains(pl.col("term")))
        .group_by("index")
        .agg(pl.col("word").head(_MOST_SHOWN).str.join(", "))
    )
    return rows.join(lacking, on="index", how="left", maintain_order="left")["word"].fill_null("")


def _spelt_terms(rows: pl.DataFrame, language: str) -> pl.DataFrame:
    """One row for each term of each title, with the `word` that it stands for."""
    spelt = rows.with_columns(kept=terms(rows["title"], language), word=words(rows["title"]))
    spelt = spelt.explode("word", empty_as_null=False)
    spelt = spelt.with_columns(term=terms(spelt["word"], language))
    # In a script without spaces one word is many terms, and each is its own spelling.
    spelt = spelt.with_columns(word=pl.when(pl.col("term").list.len() == 1).then("word"))
    spelt = spelt.explode("term", empty_as_null=False).filter(pl.col("kept").list.contains(pl.col("term")))
    return spelt.with_columns(word=pl.coalesce("word", "term"))

"""The site's pages, and what each says."""

import polars as pl

from queryworth.data.listings import is_own
from queryworth.data.tables import AUTHORITIES, Data
from queryworth.keywords.wording import headline, path_text, topic_terms
from queryworth.text.escapes import unescaped
from queryworth.text.urls import host


def site_pages(data: Data, site: str | None, own: pl.DataFrame, language: str) -> pl.DataFrame:
    """Every known page of the site: url, title, authorities, and the terms of its title, headline and path."""
    mine = is_own("url", site) | host(pl.col("url")).is_null() if site else pl.lit(True)
    seen = [data.pages.filter(mine), own, data.traffic.select("url").unique(maintain_order=True)]
    named = pl.concat(seen, how="diagonal_relaxed").drop_nulls("url")
    pages = named.group_by("url", maintain_order=True).agg(pl.col("title", *AUTHORITIES).drop_nulls().first())
    paths = pl.lit(unescaped(pages.select(path_text(pl.col("url"))).to_series()))
    texts = pages.select(
        title_terms="title",
        headline_terms=headline(pl.col("title")),
        path_terms=paths.str.replace_all("/", " "),
        slug_terms=paths.str.extract("([^/]*)$"),
    )
    return pages.with_columns(topic_terms(column, language) for column in texts)

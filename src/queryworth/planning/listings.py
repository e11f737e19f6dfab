"""Who is listed for what, from every table that tells: the site's own pages, and its rivals'."""

import polars as pl

from queryworth.planning.wording import headline, path_text, topic_terms
from queryworth.study.focal import AUTHORITIES
from queryworth.tables import Data
from queryworth.text.escapes import unescaped
from queryworth.text.urls import host, is_within, on_site


def _is_own(name: str, site: str | None) -> pl.Expr:
    return on_site(pl.col(name), site).fill_null(False) if site else pl.repeat(False, pl.len())


def own_listings(data: Data, site: str | None) -> pl.DataFrame:
    """The site's rows of rankings, results and other_rankings, best first. A null position is "not found"."""
    ranked = [table.filter(_is_own("site", site)).drop("site") for table in (data.rankings, data.other_rankings)]
    listed = data.results.filter(_is_own("url", site))
    return pl.concat([*ranked, listed], how="diagonal_relaxed").sort("position", nulls_last=True, maintain_order=True)


def rival_listings(data: Data, site: str | None) -> pl.DataFrame:
    """Other sites' places on page one, best first: keyword, site, position, url, title and whether it is tracked."""
    columns = ["keyword", "site", pl.col("position").cast(pl.Float64), "url", "title", "tracked"]
    ranked = data.rankings.with_columns(tracked=True)
    listed = data.results.filter(pl.col("position") <= 10).with_columns(site=host(pl.col("url")), tracked=False)
    both = pl.concat(table.select(columns) for table in (ranked, listed))
    own = [name for name in both["site"].drop_nulls().unique() if site and is_within(name, site)]
    return both.filter(pl.col("position") <= 10, ~pl.col("site").is_in(own)).sort("position", maintain_order=True)


def site_pages(data: Data, site: str | None, own: pl.DataFrame, language: str) -> pl.DataFrame:
    """Every known page of the site: url, title, authorities, and the terms of its title, headline and path."""
    mine = _is_own("url", site) | host(pl.col("url")).is_null() if site else pl.lit(True)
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

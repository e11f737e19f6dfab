"""Who is listed for what, from every table that tells: the site's own pages, and its rivals'."""

import polars as pl

from queryworth.data.tables import Data, conform
from queryworth.text.urls import host, is_within, on_site


def site_rankings(data: Data, site: str | None) -> pl.DataFrame:
    """The site's best place for each keyword, from `rankings` and else from `results`, in the columns of `rankings`.

    Subdomains count, as do rankings that name no site. Where a results page lacks the site, the position is null
    and the depth is the last place seen.
    """
    ranked = data.rankings.filter(pl.col("site").is_null() | (on_site(pl.col("site"), site) if site else False))
    found = [ranked]
    if site:
        depths = data.results.group_by("keyword", maintain_order=True).agg(depth=pl.col("position").max())
        places = data.results.filter(on_site(pl.col("url"), site))
        found.append(conform("rankings", depths.join(places, on="keyword", how="left", maintain_order="left")))
    rows = pl.concat(frame.with_columns(order=order) for order, frame in enumerate(found)).with_row_index()
    is_unknown = pl.col("position").is_null()
    best = rows.sort(is_unknown, is_unknown & pl.col("depth").is_null(), "order", "position", "index")
    best = best.with_columns(pl.col("held_features").drop_nulls().first().over("keyword"), site=pl.lit(site, pl.String))
    return best.unique("keyword", keep="first").sort("index").drop("index", "order")


def is_own(name: str, site: str | None) -> pl.Expr:
    return on_site(pl.col(name), site).fill_null(False) if site else pl.repeat(False, pl.len())


def own_listings(data: Data, site: str | None) -> pl.DataFrame:
    """The site's rows of rankings, results and other_rankings, best first. A null position is "not found"."""
    ranked = [table.filter(is_own("site", site)).drop("site") for table in (data.rankings, data.other_rankings)]
    listed = data.results.filter(is_own("url", site))
    return pl.concat([*ranked, listed], how="diagonal_relaxed").sort("position", nulls_last=True, maintain_order=True)


def rival_listings(data: Data, site: str | None) -> pl.DataFrame:
    """Other sites' places on page one, best first: keyword, site, position, url, title and whether it is tracked."""
    columns = ["keyword", "site", pl.col("position").cast(pl.Float64), "url", "title", "tracked"]
    ranked = data.rankings.with_columns(tracked=True)
    listed = data.results.filter(pl.col("position") <= 10).with_columns(site=host(pl.col("url")), tracked=False)
    both = pl.concat(table.select(columns) for table in (ranked, listed))
    own = [name for name in both["site"].drop_nulls().unique() if site and is_within(name, site)]
    return both.filter(pl.col("position") <= 10, ~pl.col("site").is_in(own)).sort("position", maintain_order=True)

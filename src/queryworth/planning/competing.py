"""Pages of the site that compete for one keyword, and the few of them that are worth merging."""

import polars as pl

from queryworth.data.periods import added_up
from queryworth.keywords.wording import is_home

# Search Console lists any page that was ever shown. Below this share of a keyword's impressions it is no contender.
_LEAST_SHARE = 0.2
_NEAR_DUPLICATE = 0.75


def competing(rows: pl.DataFrame, own: pl.DataFrame, traffic: pl.DataFrame) -> pl.DataFrame:
    """One row per keyword and further page: keyword, searches, url, position_now, other_url, other_position."""
    shown = traffic.drop_nulls("url").group_by("keyword", "url", maintain_order=True).agg(added_up())
    shown = shown.filter(pl.col("impressions") >= _LEAST_SHARE * pl.col("impressions").sum().over("keyword"))
    listed = pl.concat(table.select("keyword", other_url="url", other_position="position") for table in (shown, own))
    listed = listed.drop_nulls().unique(["keyword", "other_url"], keep="first", maintain_order=True)
    # Two listings near the top are a success, not a clash.
    wanted = rows.filter(pl.col("set_aside").is_null(), pl.col("position_now") > 3)
    pairs = wanted.select("keyword", "searches", "url", "position_now").join(
        listed, on="keyword", maintain_order="left"
    )
    return pairs.filter(pl.col("url") != pl.col("other_url")).sort(-pl.col("searches"), "keyword", nulls_last=True)


def merges(clashes: pl.DataFrame, rows: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """(url, merge_from, contested): a page says nearly what a stronger one says, and is never on page one."""
    pairs = clashes.group_by("url", "other_url", maintain_order=True).agg(contested=pl.len())
    wins = rows.drop_nulls("url").group_by("url").agg(wins=pl.len(), best=pl.col("position_now").min())
    said = pl.when(pl.col("title").is_not_null()).then("headline_terms").otherwise("path_terms")
    facts = (
        pages.select("url", said=said, titled=pl.col("title").is_not_null())
        .join(wins, on="url", how="left")
        .with_columns(pl.col("wins").fill_null(0))
    )
    pairs = pairs.join(facts, on="url", maintain_order="left")
    pairs = pairs.join(facts, left_on="other_url", right_on="url", suffix="_other", maintain_order="left")
    shared = pl.col("said").list.set_intersection("said_other").list.len()
    # Paths share their folders' words whatever the pages say, so without titles they must be the same throughout.
    alike = (
        shared
        >= pl.when("titled").then(_NEAR_DUPLICATE).otherwise(1.0)
        * pl.col("said").list.set_union("said_other").list.len()
    )
    weaker = (pl.col("wins_other") < pl.col("contested")) & (pl.col("best_other") > 10).fill_null(True)
    # A home page, or a filtered view of a list, cannot be redirected away.
    fixed = is_home(pl.col("url")) | is_home(pl.col("other_url")) | pl.col("other_url").str.contains("?", literal=True)
    chosen = pairs.filter(alike, shared > 0, weaker, ~fixed, pl.col("contested") >= 2)
    chosen = chosen.sort("contested", descending=True, maintain_order=True)
    chosen = chosen.filter(pl.col("other_url").is_first_distinct()).filter(pl.col("url").is_first_distinct())
    return chosen.filter(~pl.col("url").is_in(chosen["other_url"].implode())).select(
        "url", "contested", merge_from="other_url"
    )

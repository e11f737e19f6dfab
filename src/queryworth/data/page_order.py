"""The site's pages in the order of how often Google shows them."""

import polars as pl

from queryworth.data.tables import Data


def most_shown_pages(data: Data) -> list[str]:
    """The tables count the same impressions, and queries only some of them, so a page has the largest of its totals."""
    tables = (data.pages, data.page_traffic, data.traffic)
    totals = pl.concat(
        table.drop_nulls(["url", "impressions"]).group_by("url").agg(pl.sum("impressions")) for table in tables
    )
    largest = totals.group_by("url").agg(pl.max("impressions"))
    return largest.sort("impressions", "url", descending=[True, False])["url"].to_list()

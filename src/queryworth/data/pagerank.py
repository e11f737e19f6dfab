"""Internal PageRank: how much of the site's own linking reaches each page.

It stands in where no vendor scores a page. It knows nothing of links from other sites, so it compares the site's pages
with each other and with nothing else.
"""

import numpy as np
import polars as pl

from queryworth.arrays import Floats, Indices
from queryworth.data.tables import Data
from queryworth.text.urls import page_key

# The usual chance of following a link, and enough steps to leave an error below 1e-7.
_DAMPING, _STEPS = 0.85, 100
# Judged: links typed for a few pages say little of the whole site.
FEWEST_LINKING = 10


def internal_pagerank(data: Data) -> pl.DataFrame:
    """For pages with no vendor's score: page (its `page_key`), and internal_pagerank as a multiple of the median.

    Several links from one page to another count as one. A page that no link names is unknown.
    """
    links = data.links.select("source", "target").drop_nulls().unique()
    urls = pl.concat([links["source"], links["target"]]).unique().to_frame("url")
    urls = urls.with_columns(page=page_key(pl.col("url"))).with_columns(number=pl.col("page").rank("dense") - 1)
    links = links.select(pl.all().replace_strict(urls["url"], urls["number"], return_dtype=pl.Int64))
    links = links.filter(pl.col("source") != pl.col("target")).unique().sort("source", "target")
    if links["source"].n_unique() < FEWEST_LINKING:
        return pl.DataFrame(schema={"page": pl.String, "internal_pagerank": pl.Float64})
    pages = urls["page"].unique().sort()
    shares = pagerank(links["source"].to_numpy(), links["target"].to_numpy(), pages.len())
    tables = (data.pages, data.rankings, data.results)
    scored = pl.concat(table.drop_nulls("page_authority").select("url") for table in tables).unique()
    ranks = pl.DataFrame({"page": pages, "internal_pagerank": shares / np.median(shares)})
    return ranks.join(scored.select(page=page_key(pl.col("url"))), on="page", how="anti", maintain_order="left")


def pagerank(sources: Indices, targets: Indices, pages: int) -> Floats:
    """(pages,), summing to 1. From a page with no known links, the surfer goes to any."""
    weights = _DAMPING / np.bincount(sources, minlength=pages)[sources]
    shares: Floats = np.full(pages, 1 / pages)
    for _ in range(_STEPS):
        followed = np.bincount(targets, shares[sources] * weights, pages)
        shares = followed + (1 - followed.sum()) / pages
    return shares

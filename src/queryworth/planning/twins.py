"""A second look at the best rows, so that the same work is not chosen twice."""

import numpy as np
import polars as pl

from queryworth.arrays import Flags
from queryworth.keywords.overlap import Overlaps, overlaps
from queryworth.keywords.wording import is_home
from queryworth.planning.actions import CHECK, KEEP
from queryworth.planning.parameters import Twins

_URL = pl.col("url")


def with_twins(pages: pl.DataFrame, planned: pl.DataFrame, language: str, wanted: int | None) -> pl.DataFrame:
    """Adds the page that a row is probably `part_of`, and on that page the targets of its `twins`.

    The page takes the `worth` of its best twin. `planned` has the keywords.
    """
    best = pages.filter(pl.col("worth") > 0, pl.col("action") != KEEP, ~is_home(_URL).fill_null(False))
    best = best.sort(-pl.col("worth"), "page")
    best = best.head(min(Twins.LOOKED_AT + (wanted or 0), Twins.MOST_LOOKED_AT))
    leads = _leads(best, _overlaps(best, planned, language)) if best["target"].count() > 0 else {}
    pairs = best[list(leads)].select("page", "target", "worth", part_of=best["page"].gather(list(leads.values())))
    followed = pairs.group_by(page="part_of").agg(twins="target", twin_worth=pl.max("worth"))
    for table in (pairs.select("page", "part_of"), followed):
        pages = pages.join(table, on="page", how="left", maintain_order="left")
    return pages.with_columns(worth=pl.max_horizontal("worth", "twin_worth"))


def _overlaps(best: pl.DataFrame, planned: pl.DataFrame, language: str) -> Overlaps:
    said = planned.select("keyword", "number", "searches", "is_target")
    said = said.join(best.select("number", row=pl.int_range(pl.len())), on="number")
    said = said.sort(~pl.col("is_target"), -pl.col("searches"), "keyword", nulls_last=True)
    said = said.filter(pl.int_range(pl.len()).over("row") < Twins.KEYWORDS)
    return overlaps(said, best.height, language)


def _leads(best: pl.DataFrame, overlap: Overlaps) -> dict[int, int]:
    """Each twin's row, and its lead's. A lead follows no other, so that likeness does not pass down a chain."""
    named, searches, worth = _flags(best, _URL.is_not_null()), best["searches"].to_numpy(), best["worth"].to_numpy()
    # Google's own results have told these apart, so only the same need joins them.
    by_results = _flags(best, pl.col("placed_by").is_in(["shared results", "parent topic"]))
    minor = (searches[:, None] <= Twins.MINOR * searches) & ~np.outer(by_results, by_results)
    claims = overlap.same | (overlap.narrower & minor)
    # A page that exists takes a need only if it may serve it, and is not a trifle beside it.
    pages, guesses = best["page"].to_list(), best["likeliest_pages"].fill_null("")
    may_serve = np.array([[f"{page} (" in guessed for page in pages] for guessed in guesses])
    shown = (pl.col("action") == CHECK) & ~pl.col("enters") & (pl.col("url_chance") >= Twins.PAGE_CHANCE)
    checked = _flags(best, shown)[:, None] & np.equal.outer(best["likely_url"].to_numpy(), best["page"].to_numpy())
    claims = np.where(
        named, (claims | (checked & ~overlap.opposed)) & may_serve & (worth >= Twins.MINOR * worth[:, None]), claims
    )
    claims[_flags(best, pl.col("grouped_by").str.contains("settings"))] = False

    leads: dict[int, int] = {}
    stands = named.copy()
    for row in np.flatnonzero(~named):
        open_to = np.flatnonzero(claims[row] & stands)
        if len(open_to):
            leads[int(row)] = int(open_to[0])
        else:
            stands[row] = True
    return leads


def _flags(rows: pl.DataFrame, test: pl.Expr) -> Flags:
    return rows.select(test.fill_null(False)).to_series().to_numpy()

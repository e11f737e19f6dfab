"""Landing pages from analytics, which gives bare paths, joined to the site's addresses in the other files."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from queryworth.data.sites import sites_of
from queryworth.data.tables import TRAFFIC_TABLES
from queryworth.frames import known_sum
from queryworth.prose import counted
from queryworth.sources.fields import OUTCOMES
from queryworth.sources.part import Part
from queryworth.text.escapes import unescaped
from queryworth.text.urls import path

_OWN_TABLES = ("pages", *TRAFFIC_TABLES)
_ORIGIN = r"^https?://[^/?#]+"


def join_landings(parts: Sequence[Part]) -> None:
    """Leave each page with one row of sessions, conversions and revenue, all from one file."""
    reports = [part for part in parts if part.gives("pages") and set(OUTCOMES) & set(part.tables["pages"].columns)]
    if not reports:
        return
    known = _known_pages([part for part in parts if part not in reports])
    for part in reports:
        _add_up(part, known)
    # Organic visits are what a plan adds to, and other channels convert differently.
    reports.sort(key=lambda part: ("channel" in part.filters, part.span[1] if part.span else date.min), reverse=True)
    taken = pl.Series([], dtype=pl.String)
    for part in reports:
        rows = part.tables["pages"]
        is_mixed = "channel" in reports[0].filters and "channel" not in part.filters
        if is_mixed:
            part.note(f"Its sessions are not used beside the organic ones in {reports[0].label}.")
        is_used = pl.lit(not is_mixed) & ~pl.col("url").is_in(taken.implode())
        part.tables["pages"] = rows.with_columns(
            pl.when(is_used).then(pl.selectors.by_name(OUTCOMES, require_all=False))
        )
        taken = pl.concat([taken, rows["url"]])


def _known_pages(parts: Sequence[Part]) -> pl.DataFrame:
    """url, path, site, and whether a table of the site's `own` has it. Those come first."""
    named = [
        rows.select(pl.col("url").unique(maintain_order=True), own=name in _OWN_TABLES)
        for part in parts
        for name, rows in part.tables.items()
        if name in (*_OWN_TABLES, "rankings") and "url" in rows.columns
    ]
    known = pl.concat([pl.DataFrame(schema={"url": pl.String, "own": pl.Boolean}), *named])
    known = known.filter(pl.col("url").str.contains(_ORIGIN)).sort("own", descending=True, maintain_order=True)
    return known.with_columns(path=_paths(known["url"]), site=sites_of(known["url"]))


def _paths(urls: pl.Series) -> pl.Series:
    return unescaped(urls.to_frame("url").select(path(pl.col("url"))).to_series())


def _add_up(part: Part, known: pl.DataFrame) -> None:
    addresses = _addresses(part, part.tables["pages"]["url"].drop_nulls().unique(maintain_order=True), known)
    for name in part.tables.keys() & {"pages", "page_traffic"}:
        part.tables[name] = part.tables[name].with_columns(pl.col("url").replace(addresses["url"], addresses["page"]))
    rows = part.tables["pages"]
    sums = [name for name in OUTCOMES if name in rows.columns]
    facts = pl.exclude("url", *sums).drop_nulls().first()
    part.tables["pages"] = rows.group_by("url", maintain_order=True).agg(facts, *map(known_sum, sums))
    part.merged += rows.height - part.tables["pages"].height


def _addresses(part: Part, urls: pl.Series, known: pl.DataFrame) -> pl.DataFrame:
    """url, page. A query string makes a page of its own if another file says so, or the page without it is unknown."""
    rows = urls.to_frame("url").with_columns(path=_paths(urls), origin=urls.str.extract(_ORIGIN, 0))
    rows = rows.with_columns(bare=pl.col("path").str.replace(r"\?.*", ""))
    own = _of_the_site(known, rows).with_columns(origin=pl.col("url").str.extract(_ORIGIN, 0))
    usual = next(iter(own["origin"].mode().sort()), "")
    # Of a path on several hosts, that on the usual one is meant.
    own = own.sort(pl.col("origin") != usual, maintain_order=True)
    rows = rows.with_columns(
        whole=pl.when(pl.col("url").str.starts_with("/")).then(usual + pl.col("url")).otherwise("url")
    )

    def found(column: str, pages: pl.DataFrame, address: str) -> pl.Expr:
        place = pl.concat_str("origin", column, ignore_nulls=True)
        anywhere = pl.when(pl.col("origin").is_null() | pl.lit(address == "url")).then("path")
        keys = [pages.select(key=key, page=address) for key in (pl.concat_str("origin", "path"), anywhere)]
        pairs = pl.concat(keys).drop_nulls().unique("key", keep="first", maintain_order=True)
        return place.replace_strict(pairs["key"], pairs["page"], default=None, return_dtype=pl.String)

    in_others = pl.coalesce(found("path", own, "url"), found("bare", own, "url"))
    rows = rows.with_columns(other=in_others, page=pl.coalesce(in_others, found("bare", rows, "whole"), "whole"))
    if own.height and (strangers := rows.filter(pl.col("other").is_null())["page"].n_unique()):
        part.note(f"Kept as the site's, though in no other file: {counted(strangers, 'page')}.")
    return rows.select("url", "page")


def _of_the_site(known: pl.DataFrame, landings: pl.DataFrame) -> pl.DataFrame:
    """The pages of the site that has most of these paths. Rankings may be a rival's, and every site has a home page."""
    is_shared = pl.col("path").is_in(landings["bare"].implode()) & (pl.col("path") != "")
    sites = known.group_by("site", maintain_order=True).agg(
        shared=pl.col("path").filter(is_shared).n_unique(), own=pl.col("own").any()
    )
    best = sites.filter(pl.col("own") | (pl.col("shared") > 0)).sort("shared", descending=True, maintain_order=True)
    return known.filter(pl.col("site").is_in(best["site"].head(1).implode()))

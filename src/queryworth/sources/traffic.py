"""The exports' traffic as one table each of queries, pages and days, in which every click counts once."""

from collections.abc import Sequence

import polars as pl

from queryworth.data.history import present_pages
from queryworth.data.searches import added_up, top_impressions
from queryworth.data.tables import conform
from queryworth.frames import known_sum
from queryworth.sources.overlaps import settle_periods
from queryworth.sources.part import Part
from queryworth.sources.stack import SLICES, Stack, first_with_key, sharing
from queryworth.sources.vendors.search_console import BULK

_WHEN = ["period", "start", "end"]
_FIGURES = ["clicks", "impressions", "position"]
# Judged: fewer equal rows than this in a day may be equal by chance.
_ROWS_TO_SHOW_A_COPY = 5


def query_traffic(stack: Stack) -> pl.DataFrame:
    rows = _counted_once(stack, ["keyword", "url"])
    uncounted = rows["url"].count() and rows["top_impressions"].has_nulls()
    if uncounted and (slices := [name for name in ("scope", *SLICES) if rows[name].n_unique() > 1]):
        # One country's page and another's are never shown for the same search, which only these rows can tell.
        counted = top_impressions(rows, ["site", "keyword", *_WHEN, *slices])
        stack.rows = rows.with_columns(pl.col("top_impressions").fill_null(counted))
    rows = stack.collapse(["site", "keyword", "url", *_WHEN], [*added_up(), known_sum("top_impressions")])
    return _with_lent_pages(rows, stack.lenders)


def page_traffic(stack: Stack) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The dated rows, and each page's figures in its site's present."""
    rows = summed_pages(stack)
    present = [present_pages(own).keywords for own in rows.partition_by("site")]
    return rows.drop_nulls("end"), conform("pages", pl.concat(present) if present else None)


def summed_pages(stack: Stack) -> pl.DataFrame:
    _counted_once(stack, ["url"])
    return stack.collapse(["site", "url", *_WHEN], added_up())


def daily_totals(stack: Stack) -> pl.DataFrame:
    stack.rows = stack.rows.drop_nulls("date").with_columns(start="date", end="date", period=pl.lit(None, pl.String))
    _counted_once(stack, [])
    return stack.collapse(["site", "date"], [known_sum("clicks"), known_sum("impressions")]).sort("date", "site")


def _counted_once(stack: Stack, key: Sequence[str]) -> pl.DataFrame:
    _drop_pasted(stack, key)
    settle_periods(stack, key)
    if stack.rows["export"].n_unique() > 1:
        stack.rows = stack.rows.with_columns(label=pl.when(pl.col("end").is_null()).then("period"))
        same = ["site", "scope", *key, "label", "start", "end", *stack.slices]
        stack.keep_one_file(same, pl.col("impressions").sum(), by="export")
        # Exports of one period may name it differently.
        named = pl.col("period").min().over("site", "label", "start", "end")
        stack.rows = stack.rows.with_columns(
            period=pl.when(pl.col("start") < pl.col("end")).then(named).otherwise("period")
        )
    return stack.rows


def _drop_pasted(stack: Stack, key: Sequence[str]) -> None:
    """In the bulk export equal rows are different searches, unless one file repeats a day of another."""
    figures = [name for name in _FIGURES if name in stack.rows.columns]
    same = [*key, *_WHEN, "date", *SLICES]
    bulk = pl.col("file").is_in([number for number, part in enumerate(stack.parts) if part.format is BULK])
    if stack.rows.filter(bulk)["file"].n_unique() > 1:
        _drop_repeated_days(stack, bulk, [*same, *figures])
    # Summed rows were checked as they streamed.
    bulk |= pl.col("file").is_in(stack.summed_files)
    if stack.rows.select(bulk.all()).item() or not sharing(keyed := first_with_key(stack.rows, ["file", *same])).any():
        return
    equal, shown = first_with_key(stack.rows, ["file", *same, *figures]), pl.coalesce("impressions", "clicks")
    rows = stack.rows.select("file", *_WHEN, bulk=bulk, keyed=keyed, equal=equal, shown=shown)
    rows = rows.with_columns(copies=pl.len().over("equal"), number=pl.int_range(pl.len()).over("equal"))
    period, alike = ["file", *_WHEN], (pl.col("keyed") == pl.col("equal")).all()
    rows = rows.with_columns(
        pastings=pl.min("copies").over(period), size=pl.len().over(period), alike=alike.over(period)
    )
    # Where a key has different figures too, the file is split by something that it does not show. But if a whole day
    # is in it twice and is not split, they are from two downloads, and the greater are final.
    twice = pl.col("alike") & (pl.col("pastings") > 1) & (pl.col("size") >= pl.col("pastings") * _ROWS_TO_SHOW_A_COPY)
    unsplit = (pl.col("alike").all() | twice.any()).over("file") & pl.col("end").is_not_null()
    lesser = pl.col("shown").rank("ordinal", descending=True).over("keyed") > 1
    surplus = (pl.col("size") >= _ROWS_TO_SHOW_A_COPY) & (pl.col("number") * pl.col("pastings") >= pl.col("copies"))
    again = ~pl.col("bulk") & pl.when(unsplit).then(lesser).otherwise(surplus)
    stack.drop("the same row again", rows.select(again).to_series())


def _drop_repeated_days(stack: Stack, bulk: pl.Expr, columns: list[str]) -> None:
    hashed = stack.rows.select("export", "file", "start", content=stack.rows.select(columns).hash_rows()).filter(bulk)
    days = hashed.group_by("export", "file", "start").agg(pl.len(), pl.col("content").sum())
    repeats = repeated_days(days).select(pl.struct("file", "start")).to_series()
    stack.drop("also in another file", pl.struct("file", "start").is_in(repeats.implode()))


def repeated_days(days: pl.DataFrame) -> pl.DataFrame:
    """Of each export's files' days (`start`), with their `len` and hashed `content`: those that are copies."""
    days = days.sort("file").with_columns(whole=pl.col("content").sum().over("file"))
    copied_file = pl.col("file") > pl.col("file").min().over("export", "whole")
    copied_day = ~pl.struct("export", "start", "content").is_first_distinct() & (pl.col("len") >= _ROWS_TO_SHOW_A_COPY)
    return days.filter(copied_file | copied_day)


def _with_lent_pages(rows: pl.DataFrame, lenders: list[pl.DataFrame]) -> pl.DataFrame:
    """A keyword with no page takes the one shown most for it in the rows that were left out."""
    if not lenders or not rows["url"].has_nulls():
        return rows
    known = pl.concat(lenders).drop_nulls("url").join(rows.drop_nulls("url"), on="keyword", how="anti")
    recent = known.filter((pl.col("end") >= pl.col("end").max().over("keyword").dt.offset_by("-1mo")).fill_null(True))
    sums = recent.group_by("site", "keyword", "url").agg(pl.col("clicks", "impressions").sum())
    main = sums.sort("clicks", "impressions", "url", descending=True).unique(["site", "keyword"], keep="first")
    lent = rows.join(main, on=["site", "keyword"], how="left", nulls_equal=True, maintain_order="left")["url_right"]
    return rows.with_columns(pl.col("url").fill_null(lent))


def fold_sections(part: Part) -> None:
    """Links to a page's sections (/page#sizes) are shown with it, so only the most shown counts its impressions."""
    for name in part.tables.keys() & {"traffic", "page_traffic", "summed_page_traffic"}:
        rows = part.tables[name]
        if {"url", "impressions"} <= set(rows.columns) and rows["url"].str.contains("#", literal=True).any():
            counts = pl.selectors.by_name("impressions", "top_impressions", require_all=False)
            folded = pl.int_range(pl.len(), dtype=pl.UInt32).is_in(_lesser_sections(rows).implode())
            part.tables[name] = rows.with_columns(pl.when(~folded).then(counts).otherwise(0.0))


def _lesser_sections(rows: pl.DataFrame) -> pl.Series:
    """The numbers of the rows whose page has an address that was shown more."""
    urls = rows.select(pl.col("url").unique()).with_columns(page=pl.col("url").str.replace("#.*", ""))
    same = [name for name in ("keyword", *_WHEN, *SLICES) if name in rows.columns]
    rows = rows.select(*same, "url", "impressions").with_row_index("number")
    rows = rows.join(urls.filter(pl.col("page").is_duplicated()), on="url")
    rows = rows.with_columns(shown=pl.sum("impressions").over(*same, "url"))
    main = pl.col("url").sort_by("shown", "url", descending=[True, False]).first().over(*same, "page")
    return rows.filter(pl.col("url") != main)["number"]

"""The sums of a table of daily rows, as the part that a whole read would have made of them."""

from dataclasses import dataclass, replace

import polars as pl

from queryworth.frames import known_sum
from queryworth.remedies import Remedy
from queryworth.sources import limits
from queryworth.sources.daily import parameters, queries
from queryworth.sources.daily.survey import Survey
from queryworth.sources.daily.together import top_shares
from queryworth.sources.part import Part
from queryworth.sources.texts import parse_texts
from queryworth.text.urls import page_key

_POSITION = pl.when(pl.col("weight") > 0).then(pl.col("placed") / pl.col("weight")).alias("position")
_FIGURES = ("clicks", "impressions", "position")
_SUMMED = (
    "Its queries' days were summed: by week in the last three months, and by two or four weeks before. "
    "Each page's clicks are kept by day."
)
_KEEP_DAYS = Remedy("to keep every day of every query, read it whole", "whole", True)


@dataclass(frozen=True, eq=False)
class Texts:
    """A column's `hashed` cells, and each one's `number` in `spellings`, which are sorted and tidy."""

    hashed: pl.Series
    numbers: pl.Series
    spellings: pl.Series

    def numbered(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(rows[self.spellings.name].replace_strict(self.hashed, self.numbers))

    def of(self, rows: pl.DataFrame) -> pl.Series:
        return self.spellings.gather(rows[self.spellings.name])


@dataclass(frozen=True, eq=False)
class Sums:
    """What the engine gave. Keywords and addresses are numbers in their `Texts`."""

    keywords: Texts
    urls: Texts
    by_slot: pl.DataFrame
    pages: pl.DataFrame | None
    sample: pl.DataFrame | None


def take_sums(survey: Survey, slots: pl.DataFrame) -> Sums:
    name, engine = survey.part.name, survey.engine
    wanted = survey.select(_with_sampled(slots, survey))
    keywords, urls = (_texts(survey, column) for column in ("keyword", "url"))

    def fetched(sql: str) -> pl.DataFrame:
        limits.require_within(name, (rows := engine.query(sql)).height, limits.ROWS, "rows after summing its days")
        rows = urls.numbered(keywords.numbered(rows) if "keyword" in rows.columns else rows)
        return rows.with_columns(_POSITION).drop("placed", "weight") if "placed" in rows.columns else rows

    by_slot = fetched(queries.by_slot(wanted, limits.ROWS + 1))
    if not survey.table.top.has("url"):
        return Sums(keywords, urls, by_slot, None, None)
    pages = fetched(queries.pages_by_day(wanted, limits.ROWS + 1, with_hidden=survey.table.is_bulk))
    return Sums(keywords, urls, by_slot, pages, fetched(queries.sampled_rows(wanted)))


def _with_sampled(slots: pl.DataFrame, survey: Survey) -> pl.DataFrame:
    """Days with no named query are in no slot, but count for their pages."""
    sizes = survey.days.group_by("date").agg(pl.col("len").filter("is_named").sum())
    share = parameters.SAMPLED_SHARE * int(sizes["len"].sum())
    most = min(max(parameters.SAMPLED_ROWS, share), parameters.MOST_SAMPLED_ROWS)
    days = sizes.join(slots, on="date", how="left").sort("turn", "date")
    return days.with_columns(sampled=pl.col("len").cum_sum() <= most)


def _texts(survey: Survey, column: str) -> Texts:
    written = survey.engine.query(queries.hashed_texts(column))
    longest = written.select(pl.col("text").str.len_bytes().max().fill_null(0)).item()
    limits.require_within(survey.part.name, longest, limits.CELL_BYTES, "bytes in a cell")
    cells = replace(survey.part, rows=written.select(pl.col("text").alias(column)))
    parse_texts(cells)
    tidy = cells.rows[column]
    spellings = tidy.unique().sort(nulls_last=True)
    return Texts(written["hashed"], (tidy.rank("dense") - 1).fill_null(len(spellings) - 1), spellings)


def summed_part(survey: Survey, sums: Sums, slots: pl.DataFrame) -> Part:
    part, is_bulk = survey.part, survey.table.is_bulk
    rows = sums.by_slot.sort("slot", "keyword", "url", *_FIGURES)
    top = pl.col("impressions") * (_top_shares(rows, sums) if sums.sample is not None else 1)
    spans = slots.unique("slot").sort("slot").select("period", "start", "end")
    alike = {name: pl.lit(value) for name, value in survey.alike.items()}
    part.rows = rows.select(
        sums.keywords.of(rows),
        *([sums.urls.of(rows)] if sums.pages is not None else []),
        *spans[rows["slot"] - 1],
        *_FIGURES,
        top_impressions=top,
        **alike,
    ).with_row_index("row")
    part.merged = int(survey.named["len"].sum()) - rows.height
    for quirk in () if is_bulk else part.format.quirks:
        quirk(part)
    part.drop("no keyword", pl.col("keyword").is_null())
    if is_bulk:
        totals = survey.days.group_by("date").agg(known_sum("clicks"), known_sum("impressions")).sort("date")
        part.tables["totals"] = totals.with_columns(**alike).with_row_index("row")
    if sums.pages is not None:
        pages, day = sums.pages.sort("number", "url", *_FIGURES), pl.col("number").cast(pl.Date)
        pages = pages.select(sums.urls.of(pages), *_FIGURES, start=day, end=day, **alike).with_row_index("row")
        part.tables["page_traffic" if is_bulk else "summed_page_traffic"] = pages
    part.note(_SUMMED, _KEEP_DAYS)
    return part


def _top_shares(rows: pl.DataFrame, sums: Sums) -> pl.Series:
    """By page, whatever the spelling of its address. Links to its sections are shown with it, and so add nothing."""
    assert sums.sample is not None
    urls = sums.urls.spellings.to_frame().select(
        page=page_key(pl.col("url")).fill_null("").rank("dense"),
        is_page=~pl.col("url").str.contains("#", literal=True).fill_null(False),
    )

    def by_page(some: pl.DataFrame) -> pl.DataFrame:
        shown = pl.col("impressions").fill_null(0) * urls["is_page"].gather(some["url"])
        return some.with_columns(shown, url=urls["page"].gather(some["url"]))

    return top_shares(by_page(rows), by_page(sums.sample))

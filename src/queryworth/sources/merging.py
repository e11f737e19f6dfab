"""Join the files' tables. Rows within a file add up; the same thing in two files counts once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import pairwise

import numpy as np
import polars as pl

from queryworth.data.tables import SCHEMAS
from queryworth.frames import known_sum
from queryworth.sources.best_rankings import best_rankings
from queryworth.sources.part import Part
from queryworth.sources.stack import Stack, first_with_key
from queryworth.sources.traffic import daily_totals, page_traffic, query_traffic
from queryworth.sources.vocabulary import feature_names, renamed


def merge(parts: Sequence[Part]) -> dict[str, pl.DataFrame]:
    """Every table of `Data`. What is merged or left out is counted on its part."""
    stacks = {name: Stack(name, parts) for name in ["rankings", "page_traffic", *_JOINS]}
    with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        rankings = threads.submit(best_rankings, stacks["rankings"])
        of_pages = threads.submit(page_traffic, stacks["page_traffic"])
        tables = dict(zip(_JOINS, threads.map(lambda name: _JOINS[name](stacks[name]), _JOINS), strict=True))
        tables["rankings"], tables["other_rankings"] = rankings.result()
        tables["page_traffic"], figures = of_pages.result()
    facts = tables["pages"].drop("clicks", "impressions", "position")
    tables["pages"] = facts.join(
        figures["url", "clicks", "impressions", "position"],
        on="url",
        how="full",
        coalesce=True,
        maintain_order="left_right",
    )
    scores = Stack("page_scores", parts).rows.drop_nulls("page_authority").unique("url", keep="first")
    if scores.height:
        scored = pl.col("url").replace_strict(scores["url"], scores["page_authority"], default=None)
        for name in ("results", "rankings", "pages"):
            tables[name] = tables[name].with_columns(pl.col("page_authority").fill_null(scored))
    return {name: tables[name].select(*schema) for name, schema in SCHEMAS.items()}


def _keywords(stack: Stack) -> pl.DataFrame:
    if (holding := stack.rows["held_features"].is_not_null().arg_true()).len():
        both = pl.concat_str("features", "held_features", separator=",", ignore_nulls=True)
        named = renamed(stack.rows.select("features", "held_features")[holding].select(both).to_series(), feature_names)
        stack.rows = stack.rows.with_columns(stack.rows["features"].clone().scatter(holding, named))
    # An exact volume is better than a range, and a range's bounds go with its volume.
    priority = pl.col("volume").is_not_null().cast(pl.Int8) * (1 + pl.col("volume_high").is_null().cast(pl.Int8))
    volumes = ("volume", "volume_low", "volume_high") if stack.rows["volume_high"].count() else ()
    return stack.collapse(["keyword"], [pl.col(name).get(priority.arg_max()) for name in volumes], united="features")


def _results(stack: Stack) -> pl.DataFrame:
    """Two responses for one results page are not mixed, but its first and second pages may come in two files."""
    response = pl.col("response")
    if len(stack.parts) > 1 or stack.rows["response"].n_unique() > 1:
        top = pl.col("position").min().over("keyword", "file", response)
        stack.rows = stack.rows.with_columns(page=(top + 1) // 10)
        stack.keep_one_file(["keyword", "page"], pl.col("page").first())
        stack.drop("a later response has the keyword", response < response.max().over("keyword", "page"))
        # A featured snippet above ten results takes the first page one place into the second's numbers.
        place, is_later = pl.col("position"), pl.col("page") > 0
        spills = place.filter(~is_later).max().over("keyword") == 11
        stack.rows = stack.rows.with_columns(place + (is_later & spills).fill_null(False))
    first = first_with_key(stack.rows, ["keyword", "position"])
    stack.drop("its place is already taken", pl.Series(first != np.arange(len(first))))
    return stack.rows


def _ads(stack: Stack) -> pl.DataFrame:
    """Reports for periods that do not meet add up. `start` and `end` are set if they make one unbroken period."""
    spans = sorted(part.span for part in stack.parts if part.span)
    periods: list[tuple[date, date]] = []
    for start, end in spans if len(spans) == len(stack.parts) else ():
        if periods and start <= periods[-1][1]:
            periods[-1] = max(periods[-1], (start, end), key=lambda span: span[1] - span[0])
        else:
            periods.append((start, end))
    groups = [sum(end < part.span[0] for _, end in periods) if part.span else 0 for part in stack.parts]
    stack.rows = stack.rows.with_columns(period=pl.Series(groups, dtype=pl.Int64).gather(stack.rows["file"]))
    stack.keep_one_file(["keyword", "period"], pl.sum_horizontal("clicks", "impressions").sum())
    # The cost of only some of a term's clicks would understate what a click costs.
    whole_cost = pl.when((pl.col("cost").is_not_null() | (pl.col("clicks") == 0)).all()).then(known_sum("cost"))
    campaigns = pl.col("campaign").unique(maintain_order=True).str.join("\n").replace("", None)
    sums = map(known_sum, ("clicks", "impressions", "conversions"))
    # The latest report says how a term stands. It is excluded if it is in every campaign.
    told = pl.when(pl.col("excluded").is_not_null()).then("period")
    excluded = pl.col("excluded").filter(told == told.max()).min()
    rows = stack.collapse(["keyword"], [*sums, whole_cost, campaigns, excluded])
    unbroken = periods and all((later[0] - earlier[1]).days == 1 for earlier, later in pairwise(periods))
    first, last = (periods[0][0], periods[-1][1]) if unbroken else (None, None)
    return rows.with_columns(start=pl.lit(first, pl.Date), end=pl.lit(last, pl.Date))


_JOINS: dict[str, Callable[[Stack], pl.DataFrame]] = {
    "keywords": _keywords,
    "results": _results,
    "traffic": query_traffic,
    "ads": _ads,
    "pages": lambda stack: stack.collapse(["url"]),
    "links": lambda stack: stack.collapse(["source", "target", "anchor"]).drop_nulls(["source", "target"]),
    "domains": lambda stack: stack.collapse(["domain"]).drop_nulls("domain"),
    "totals": daily_totals,
    "seasons": lambda stack: stack.collapse(["keyword", "month"]),
}

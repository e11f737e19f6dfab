"""A site's searches from Search Console, day by day, with the totals that they are a part of."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

import polars as pl

from queryworth.checks import Check
from queryworth.data.parameters import LEAST_DAYS, MOST_DAYS
from queryworth.errors import InputError
from queryworth.progress import Progress, stage
from queryworth.remedies import Remedy
from queryworth.sources.countries import Country
from queryworth.sources.services.connection import Failure, Stop
from queryworth.sources.services.formats import ORIGIN
from queryworth.sources.services.journal import Gap, Journal
from queryworth.sources.services.result import Download, unknown_table
from queryworth.sources.services.search_console_api import SearchConsole
from queryworth.sources.services.workers import for_each

_BY_DAY = {"queries.csv": ("query",), "queries-by-page.csv": ("query", "page"), "pages.csv": ("page",)}
FILES = (*_BY_DAY, "totals.csv")
# Google keeps 16 months.
_KEPT_DAYS = 490
DAILY_CEILING = 50_000
# Google hides only rare queries, so a day with this many clicks and no query is a fault.
_CLICKS_WITH_QUERIES = 100
_AT_ONCE = 4


@dataclass(frozen=True)
class Window:
    """`days` days up to `end`, which by default is the last day with final figures; with `compare`, twice as many."""

    days: int
    end: date | None
    compare: bool

    def __post_init__(self) -> None:
        if not 1 <= self.days <= _KEPT_DAYS:
            raise InputError(f"The days must number from 1 to {_KEPT_DAYS}: Search Console keeps 16 months.")
        if self.end is not None and type(self.end) is not date:
            raise InputError(f"`end` must be a datetime.date, not {type(self.end).__name__}.")


class TrafficPull:
    """One property's pull. The site's daily totals come first, and tell which days have figures."""

    def __init__(self, api: SearchConsole, journal: Journal, site: str, market: Country | None) -> None:
        self._api, self._journal, self._site, self._market = api, journal, site, market
        journal.require_same({"property": site, "market": market.code if market else "all countries"}, _BY_DAY)
        self._stopped = ""

    def run(self, window: Window, progress: Progress) -> Download:
        totals = self._totals(window.end, progress)
        periods = _periods(window, totals["date"])
        clicks = dict(totals.select("date", "clicks").iter_rows())
        days = sorted((day for period in periods for day in period if day in clicks), reverse=True)
        held, unknown = self._days({day: clicks[day] for day in days}, progress)
        # The gap would pass for days without traffic, so a period with a hole is cut to its longest whole stretch.
        whole = [run for period in periods if (run := _longest_run(period, unknown))]
        if not any(day in clicks for run in whole for day in run):
            raise InputError(f"No day could be pulled. {next(iter(unknown.values()))}")

        # `read` takes a period from the days that have rows, so where some have none, each row also states its period.
        sparse = any(len(run) == 1 or str(day) not in file for run in whole for day in run for file in held.values())
        tables = {name: _joined(held[name], whole, window.compare, sparse) for name in _BY_DAY}
        tables["totals.csv"] = totals.filter(pl.col("date") <= whole[0][-1])
        missing = [("day", str(day), reason) for day, reason in sorted(unknown.items())]
        checks = [*_period_checks(window, periods, whole, unknown), *_row_checks(tables, whole[0])]
        labels = {"market": pl.lit(self._market.code)} if self._market else {}
        tables = {name: rows.with_columns(**labels, **{ORIGIN: pl.lit("Google")}) for name, rows in tables.items()}
        tables["queries.csv"] = tables["queries.csv"].with_columns(site=pl.lit(self._site))
        return Download(tables, unknown_table(missing), tuple(checks))

    def _totals(self, end: date | None, progress: Progress) -> pl.DataFrame:
        """All that Google keeps, since it is one request and shows the seasons."""
        today = date.today()
        first, last = today - timedelta(_KEPT_DAYS), min(end or today, today)
        if last < first:
            raise InputError(f"Search Console keeps 16 months, so the end must be {first} or later.")
        found = []

        def fetch(by: str) -> None:
            found.append(self._api.rows(self._site, self._market, first, last, (by,)))

        for failure in for_each(
            ["date"], fetch, self._api.connection, "Pulling totals", stage(progress, 0, 0), 1
        ).values():
            raise failure
        totals = found[0].select(pl.col("date").str.to_date("%F", strict=False), "clicks", "impressions").drop_nulls()
        if totals.is_empty():
            raise InputError(
                f"Search Console has no figures for {self._site} up to {last}. They are unknown, not zero. "
                "Check the property and any market; a new property needs a few days."
            )
        return totals.sort("date")

    def _days(
        self, clicks: Mapping[date, int], progress: Progress
    ) -> tuple[dict[str, dict[str, bytes]], dict[date, str]]:
        """Each file's days as Parquet, and why any day is unknown. A day without rows is asked for on every run."""
        journal, empty = self._journal, set()

        def fetch(job: tuple[date, str]) -> None:
            day, name = job
            try:
                rows = self._api.rows(self._site, self._market, day, day, _BY_DAY[name])
                if rows.is_empty() and clicks[day] >= _CLICKS_WITH_QUERIES:
                    raise Failure(
                        f"Search Console listed no {_BY_DAY[name][0]}, though the site had {clicks[day]:,} clicks."
                    )
            except Failure as failure:
                journal.record(name, gaps={str(day): Gap(str(failure))})
                raise
            if rows.is_empty():
                empty.add(job)
            else:
                rows.write_parquet(stored := io.BytesIO())
                journal.record(name, {str(day): stored.getvalue()})

        def to_do() -> list[tuple[date, str]]:
            held = {name: journal.keys(name) for name in _BY_DAY}
            jobs = ((day, name) for day in clicks for name in _BY_DAY)
            return [(day, name) for day, name in jobs if str(day) not in held[name] and (day, name) not in empty]

        try:
            for_each(to_do(), fetch, self._api.connection, "Pulling queries, day by day", progress, _AT_ONCE)
        except Stop as stop:
            self._stopped = str(stop)
        gaps = {name: journal.gaps(name) for name in _BY_DAY}
        unknown = {day: gaps[name].get(str(day), Gap(self._stopped)).reason for day, name in to_do()}
        return {name: journal.values(name, bytes) for name in _BY_DAY}, unknown


def _joined(held: Mapping[str, bytes], periods: list[list[date]], labelled: bool, bounded: bool) -> pl.DataFrame:
    frames = []
    for period in periods:
        stated = {"period": pl.lit(_span(period))} if labelled else {}
        # A long period is stated in pieces, so that its present can be told from its past.
        length = len(period) if len(period) <= MOST_DAYS or labelled else LEAST_DAYS
        for piece in reversed([period[max(end - length, 0) : end] for end in range(len(period), 0, -length)]):
            stated |= {"start": pl.lit(piece[0]), "end": pl.lit(piece[-1])} if bounded else {}
            days = (day for day in piece if str(day) in held)
            frames += [pl.read_parquet(held[str(day)]).with_columns(date=day, **stated) for day in days]
    return pl.concat(frames) if frames else pl.DataFrame(schema={"date": pl.Date})


def _periods(window: Window, dates: pl.Series) -> list[list[date]]:
    """Latest first. Days outside those with figures are not zero: the property is newer, or they are not final yet."""
    first, last = dates[0], dates[-1]
    starts = [last - timedelta(window.days * number - 1) for number in range(1, 2 + window.compare)]
    periods = ([day for later in range(window.days) if (day := start + timedelta(later)) >= first] for start in starts)
    return [period for period in periods if period]


def _longest_run(period: list[date], unknown: Mapping[date, str]) -> list[date]:
    runs = [list(days) for is_unknown, days in groupby(period, unknown.__contains__) if not is_unknown]
    return max(reversed(runs), key=len, default=[])


def _span(period: list[date]) -> str:
    return f"{period[0]} to {period[-1]}"


def _period_checks(
    window: Window, periods: list[list[date]], whole: list[list[date]], unknown: Mapping[date, str]
) -> Iterator[Check]:
    covered = f"The files cover {' and '.join(map(_span, whole))}."
    if unknown:
        finding = f"Days unknown: {len(unknown):,}. {next(iter(unknown.values()))} {covered}"
        yield Check("days", "fail", finding, "Run the same pull again: it asks only for what is missing.")
    elif (available := sum(map(len, periods))) < window.days * (1 + window.compare):
        yield Check("days", "review", f"Search Console has figures for only {available:,} of the days. {covered}")
    else:
        yield Check("days", "pass", covered)


def _row_checks(tables: Mapping[str, pl.DataFrame], period: list[date]) -> Iterator[Check]:
    daily = [tables[name]["date"].value_counts() for name in _BY_DAY]
    if cut := {day for counts in daily for day, rows in counts.iter_rows() if rows >= DAILY_CEILING}:
        finding = f"Days at Google's ceiling of {DAILY_CEILING:,} rows, which lack their rarest queries: {len(cut):,}."
        remedies = Remedy("pull one country", "market"), Remedy("use Search Console's bulk export")
        yield Check("ceiling", "review", finding, remedies=remedies)
    within, queries = pl.col("date").is_between(period[0], period[-1]), tables["queries.csv"]
    if queries.is_empty():
        yield Check("coverage", "review", "Google lists no query for these days: it hides all that are rare.")
    elif total := tables["totals.csv"].filter(within)["clicks"].sum():
        listed = queries.filter(within)["clicks"].sum()
        yield Check(
            "coverage", "pass", f"The queries hold {listed:,} of the site's {total:,} clicks; Google hides the rest."
        )

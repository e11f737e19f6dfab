"""A site's search traffic as its present and its past, however the exports split it."""

from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from queryworth.data import parameters
from queryworth.data.parameters import LAST_DAYS, LEAST_DAYS, LEAST_EXPECTED, MOST_DAYS
from queryworth.data.periods import Slot, Stretch, count_unfinished, crosses_break, in_slots, next_period
from queryworth.data.searches import added_up, searches_of
from queryworth.data.tables import GOOGLE, Data, conform
from queryworth.memory import remembered

_FIGURES = ["clicks", "impressions", "position"]


@dataclass(frozen=True, eq=False)
class Period:
    """`keywords` has one row per keyword: keyword, url (its main page, if known), clicks, impressions, position."""

    label: str | None
    start: date | None
    end: date | None
    days: int | None
    keywords: pl.DataFrame


@dataclass(frozen=True, eq=False)
class Traffic:
    """`latest` is the present, as exported, and `previous` the period before. `unfinished` follows it, and is not used.

    `present` has each keyword's figures over its own latest stretch that is long enough, as if over all of `latest`,
    which is `stretched` times as long. `pages` has the same for each address that is still shown, where known, and
    `by_page` the sums for each keyword and address. `retired` addresses were left behind.
    `comparable` is whether impressions and positions were counted alike in both periods, and `searches` has the rows
    of those that can teach today's click rates.
    `coverage` is the share of `site_clicks`, the whole site's in the latest period, that the keywords hold.
    """

    latest: Period
    previous: Period | None
    unfinished: Stretch
    present: pl.DataFrame
    pages: pl.DataFrame
    by_page: pl.DataFrame
    retired: pl.Series
    comparable: bool
    searches: pl.DataFrame
    site_clicks: float | None
    coverage: float | None


@dataclass(frozen=True, eq=False)
class _History:
    """Rows by keyword. `reach` is as far back as a seldom shown keyword's present goes."""

    rows: pl.DataFrame
    slots: list[Slot]
    unfinished: Stretch
    latest: Stretch
    previous: Stretch
    reach: Stretch
    searches: pl.DataFrame

    def period(self, stretch: Stretch) -> Period:
        sums = _sums(self.searches.filter(stretch.holds()))
        main = _main_pages(self.rows.filter(stretch.holds()), stretch.latest(LEAST_DAYS))
        keywords = sums.join(main, on="keyword", how="left", maintain_order="left").select("keyword", "url", *_FIGURES)
        # In an order that does not depend on the files'.
        keywords = keywords.sort("clicks", "impressions", "keyword", descending=[True, True, False], nulls_last=True)
        return Period(stretch.label, stretch.start, stretch.end, stretch.days, keywords)

    def present(self) -> pl.DataFrame:
        """The stretch follows from a keyword's usual impressions, so one that has vanished is seen to have."""
        stretches = list(dict.fromkeys([self.reach.latest(LEAST_DAYS), self.reach.latest(2 * LEAST_DAYS), self.reach]))
        rows = self.searches.filter(self.reach.holds())
        if len(stretches) == 1:
            return _sums(rows).with_columns(stretched=1.0)
        daily = pl.col("impressions").sum().over("keyword") / self.reach.days
        enough = (
            pl.when(daily * each.days >= parameters.ENOUGH_IMPRESSIONS).then(at) for at, each in enumerate(stretches)
        )
        chosen = pl.coalesce(*enough, len(stretches) - 1)
        facts = {
            at: (each.slots[-1].number, (self.latest.days or 1) / (each.days or 1)) for at, each in enumerate(stretches)
        }
        last, stretched = (chosen.replace_strict({at: pair[side] for at, pair in facts.items()}) for side in (0, 1))
        within = pl.col("slot") <= last
        rows = rows.with_columns(
            pl.col("clicks", "impressions") * within * stretched, pl.when(within).then("position"), stretched=stretched
        )
        return rows.group_by("keyword", maintain_order=True).agg(*added_up(), pl.col("stretched").first())

    def tail(self, days: int) -> Stretch:
        return Stretch(tuple(self.slots)).latest(days)

    def faded(self, days: int = LAST_DAYS, least_expected: int = LEAST_EXPECTED) -> pl.Series:
        """The addresses that used to be shown, and in the last `days` hardly are."""
        tail = self.tail(days)
        if not (tail.days and tail.start) or len(tail.slots) == len(self.slots):
            return pl.Series("url", [], pl.String)
        earlier, shown = pl.col("end") < tail.start, pl.col("impressions")
        days_shown = (pl.col("end").filter(earlier).max() - pl.col("start").min()).dt.total_days() + 1
        expected = shown.filter(earlier).sum() * tail.days / days_shown.clip(LEAST_DAYS)
        is_faded = (expected >= least_expected) & (shown.filter(tail.holds()).sum() < parameters.LEFT_SHARE * expected)
        return self.rows.drop_nulls("url").group_by("url").agg(faded=is_faded).filter("faded")["url"]

    def replaced(self) -> pl.Series:
        """A few days' silence is enough where new addresses have taken most of an old one's keywords."""
        silent, since = self.faded(parameters.FRESH_DAYS, 0), self.tail(LAST_DAYS).start
        if silent.is_empty() or not since:
            return silent
        rows, shown = self.rows.drop_nulls("url"), pl.col("impressions")
        is_new = (pl.col("start").min().over("url") >= since) & ~pl.col("url").is_in(silent.implode())
        taken = rows.filter(is_new).group_by("keyword").agg(taken=shown.sum())
        old = rows.filter(self.tail(LEAST_DAYS).holds(), pl.col("url").is_in(silent.implode()))
        old = old.group_by("url", "keyword").agg(shown.sum()).join(taken, on="keyword", how="left")
        most = 2 * shown.filter(pl.col("taken") > 0).sum() > shown.sum()
        return old.group_by("url").agg(gone=most & (pl.sum("taken") >= LEAST_EXPECTED)).filter("gone")["url"]


def _history(traffic: pl.DataFrame, last_day: date | None = None, cut: bool = False) -> _History:
    rows, slots = in_slots(traffic)
    unfinished = count_unfinished(slots, last_day)
    ahead, slots = Stretch(tuple(slots[:unfinished])), slots[unfinished:]
    latest = reach = next_period(slots)
    previous = next_period(slots[len(latest.slots) :], max(latest.days or 0, 1))
    if previous.start and not previous.label and (previous.days or 0) < 0.9 * min(LEAST_DAYS, latest.days or 0):
        previous = Stretch()
    # A month is often too short for a row, and a cut export does not say what a missing row had.
    if len(slots) > 2 and len(latest.slots) == 1 and latest.end and not cut:
        reach = Stretch(
            tuple(slot for slot in slots if slot.start and (latest.end - slot.start).days < MOST_DAYS) or latest.slots
        )
    searches = searches_of(rows.filter(reach.holds() | previous.holds()))
    return _History(rows, slots, ahead, latest, previous, reach, searches)


def latest_period(traffic: pl.DataFrame) -> Period:
    """Of these rows of the traffic table."""
    history = _history(traffic)
    return history.period(history.latest)


def _of_pages(page_traffic: pl.DataFrame) -> pl.DataFrame:
    """A page's history is worked out as a keyword's is."""
    unknown = {"period": pl.lit(None, pl.String)} if "period" not in page_traffic.columns else {}
    return page_traffic.with_columns(keyword="url", top_impressions="impressions", **unknown)


def present_pages(page_traffic: pl.DataFrame) -> Period:
    """Its `keywords` are pages, with no keyword."""
    latest = latest_period(_of_pages(page_traffic))
    return replace(latest, keywords=latest.keywords.drop("keyword"))


@remembered
def traffic_by_period(data: Data) -> Traffic:
    """Of one site's data. Without any traffic, the latest period has no keywords."""
    last_day: date | None = data.totals.select(pl.col("date").max()).item()
    queries = _history(data.traffic, last_day, data.traffic_is_cut)
    pages = _history(_of_pages(data.page_traffic), last_day, data.is_cut("page_traffic"))
    latest, previous = queries.period(queries.latest), queries.period(queries.previous)
    if previous.days is None and "same period" in (previous.label or "").lower():
        previous = replace(previous, days=latest.days)
    by_google = all(source.engine in (None, GOOGLE) for source in data.sources if "traffic" in source.tables)
    comparable = not (by_google and crosses_break(previous.start, latest.end))

    recent = queries.rows.filter(queries.reach.holds()).drop_nulls("url")
    retired = _retired(data, queries, pages)
    live = recent.filter(~pl.col("url").is_in(retired.implode()))
    main = _main_pages(live, queries.reach.latest(LEAST_DAYS))
    by_page = live.filter(queries.latest.holds()).group_by("keyword", "url", maintain_order=True).agg(added_up())
    of_pages = _page_figures(data, pages, latest)
    shown = pl.concat([of_pages, live.select("url")], how="diagonal").unique("url", keep="first", maintain_order=True)

    site_clicks = _site_clicks(data, latest) or _pages_clicks(pages, latest) or float(of_pages["clicks"].sum())
    clicks = float(latest.keywords["clicks"].sum())
    covered = bool(site_clicks and latest.keywords.height) and not exceeds_site(clicks, site_clicks)
    taught = queries.searches.filter(queries.latest.holds() | (queries.previous.holds() & comparable))
    return Traffic(
        latest=latest,
        previous=previous if queries.previous.slots else None,
        unfinished=queries.unfinished,
        present=queries.present().join(main, on="keyword", how="left", maintain_order="left"),
        pages=shown.filter(~pl.col("url").is_in(retired.implode())),
        by_page=by_page,
        retired=retired,
        comparable=comparable,
        searches=conform(
            "traffic",
            taught.with_columns(period=queries.latest.holds().cast(pl.String)).sort(
                ~queries.latest.holds(), maintain_order=True
            ),
        ),
        site_clicks=site_clicks if covered else None,
        coverage=min(1.0, clicks / site_clicks) if covered else None,
    )


def exceeds_site(keyword_clicks: float, site_clicks: float) -> bool:
    """Keywords with more clicks than the site are from another period, or the site's figure is filtered."""
    return keyword_clicks > 1.02 * site_clicks


def _sums(searches: pl.DataFrame) -> pl.DataFrame:
    if searches["slot"].n_unique() <= 1:
        return searches.drop("slot")
    return searches.group_by("keyword", maintain_order=True).agg(added_up())


def _main_pages(rows: pl.DataFrame, lately: Stretch) -> pl.DataFrame:
    """keyword and url: the page clicked most for it lately, or else at all."""
    figures = pl.col("clicks", "impressions")
    sums = (
        rows.drop_nulls("url")
        .group_by("keyword", "url")
        .agg((figures * lately.holds()).sum().name.suffix("_lately"), figures.sum())
    )
    ordered = sums.sort(*sums.columns[2:], "url", descending=[True] * 4 + [False])
    return ordered.unique("keyword", keep="first").select("keyword", "url")


def _retired(data: Data, queries: _History, pages: _History) -> pl.Series:
    """A faded address stays if it is still some keyword's main page, and any does if a crawl found it."""
    none, faded_pages = pl.Series("url", [], pl.String), pages.faded()
    faded, replaced = (none, none) if data.traffic_is_cut else (queries.faded(), queries.replaced())
    faded = pl.concat([faded, none if data.is_cut("page_traffic") else faded_pages])
    if not faded.is_empty():
        tail, shown = queries.tail(LAST_DAYS), pl.col("impressions") > 0
        leading = _main_pages(queries.rows.filter(tail.holds(), shown), tail)["url"]
        still_shown = pages.rows.filter(
            pages.tail(LAST_DAYS).holds(), shown, ~pl.col("url").is_in(faded_pages.implode())
        )
        faded = faded.filter(~faded.is_in(pl.concat([leading, still_shown["url"]]).implode()))
    gone = pl.concat([faded, replaced]).unique()
    return gone.filter(~gone.is_in(data.pages.drop_nulls("title")["url"].implode())).sort()


def _page_figures(data: Data, pages: _History, latest: Period) -> pl.DataFrame:
    """As if over the keywords' latest period."""
    if not pages.slots:
        return data.pages.filter(pl.any_horizontal(pl.col("clicks", "impressions").is_not_null())).select(
            "url", *_FIGURES
        )
    scale = latest.days / pages.latest.days if latest.days and pages.latest.days else 1.0
    return pages.present().select(pl.col("keyword").alias("url"), pl.col("clicks", "impressions") * scale, "position")


def _pages_clicks(pages: _History, period: Period) -> float | None:
    """Where they are of the same days."""
    same = (pages.latest.start, pages.latest.end) == (period.start, period.end)
    return float(pages.rows.filter(pages.latest.holds())["clicks"].sum()) if same and period.end else None


def _site_clicks(data: Data, period: Period) -> float | None:
    days = data.totals
    if period.start and period.end:
        days = days.filter(pl.col("date").is_between(period.start, period.end))
    # Days say nothing of a period whose length is known to be another.
    fits = period.days is None or abs(days.height - period.days) <= 0.1 * period.days + 1
    return float(days["clicks"].sum()) if fits else None

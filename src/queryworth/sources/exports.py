"""An export of search traffic: the files that were saved together, with their site, engine, period and filters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import PurePath

import polars as pl

from queryworth.data.history import exceeds_site, latest_period
from queryworth.data.sites import on_several_sites, same_site, sites_of
from queryworth.data.spans import days_in, days_named, month_named
from queryworth.data.tables import TRAFFIC_TABLES, conform
from queryworth.errors import InputError
from queryworth.prose import listed
from queryworth.sources.countries import is_country, market_code
from queryworth.sources.dated_names import date_by_names
from queryworth.sources.dates import parse_span
from queryworth.sources.filters import narrowing_filters, stated_period, usual_name
from queryworth.sources.pairing import KEEP_APART, latest_clicks, pairs
from queryworth.sources.part import Part
from queryworth.sources.services.formats import ORIGIN
from queryworth.sources.spacing import date_by_spacing
from queryworth.sources.vendors.search_console import BULK, DATES, DOWNLOAD, FILTERS
from queryworth.sources.vendors.search_console_shapes import set_aside_breakdowns

_DEVICE = "desktop|mobile|tablet"
_DOWNLOAD = rf"([\w.-]+\.[a-z]{{2,}})[^/\\]*{DOWNLOAD}"
# Judged: a stated length, such as "Last 3 months", may differ from its dates by this many days.
_LEEWAY = 3
_PERIODS = {"period": pl.String, "start": pl.Date, "end": pl.Date}


@dataclass(eq=False)
class Export:
    """The first of its `parts` has the queries, if any does. `filters` are by kind, such as device."""

    parts: list[Part]
    filters: dict[str, str] = field(default_factory=dict)
    site: str | None = None

    @property
    def name(self) -> str:
        """That of its zip or workbook, or else of its first file."""
        return re.sub(r"(?i)(?<=\.zip)/.*| \[.*\]$", "", self.parts[0].label)

    @property
    def engine(self) -> str:
        return self.parts[0].format.engine

    @property
    def scope(self) -> str:
        return str(sorted(self.filters.items()))

    def rows(self, table: str) -> pl.DataFrame:
        """What its files give for that table."""
        frames = [part.tables[table] for part in self.parts if table in part.tables]
        return conform(table, pl.concat(frames, how="diagonal_relaxed") if frames else None)


def gather_exports(parts: Sequence[Part], market: str | None) -> list[Export]:
    """Put the files together, and give each the period, filters and market that its companions state."""
    set_aside_breakdowns(parts)
    figures = [part for part in parts if (part.has("impressions") or part.has("clicks")) and not part.has("cost")]
    date_by_spacing([part for part in figures if part.format.tables is None and ORIGIN not in part.format.signature])
    undated = [part for part in figures if not (part.has("date") or part.has("start") or part.has("month"))]
    vendors = [part for part in undated if part.is_search_console]
    plain = [part for part in undated if part.format.tables is None]
    queries, pages = (
        [part for part in vendors if part.has("keyword") == wanted] or [p for p in plain if p.has("keyword") == wanted]
        for wanted in (True, False)
    )
    dates = [part for part in parts if part.format is DATES and part.rows.height]
    filters = [part for part in parts if part.format is FILTERS]
    narrowing = narrowing_filters(filters)
    exports = {part: Export([part]) for part in figures}

    leads, unpaired = queries, []
    for companions in (pages, dates, filters):
        found = dict(pairs(leads, companions))
        alone = set(companions).difference(found.values())
        unpaired.append(([lead for lead in leads if lead not in found], [part for part in companions if part in alone]))
        for lead, companion in found.items():
            if companion.format is not DATES or _fits(lead, companion):
                exports[lead].parts.append(companion)
                exports.pop(companion, None)
            else:
                alone.add(companion)
        # Pages or dates that came with no queries may have their own dates or filters.
        leads = leads + [part for part in companions if part in alone]
    # Only where names set several devices against each other: a shop may well sell mobile phones.
    devices = {lead: named[0].title() for lead in exports if (named := re.search(_DEVICE, lead.label.lower()))}
    several = len(set(devices.values())) > 1
    for lead, export in exports.items():
        _describe(export, narrowing, devices.get(lead) if several else None)
    _filter_by_columns(
        [export for lead, export in exports.items() if lead.format.tables is None or lead.is_search_console]
    )
    nameable = {*vendors, *plain}
    date_by_names([export.parts for lead, export in exports.items() if lead in nameable])
    for lone_leads, lone_companions in unpaired:
        _require_paired(lone_leads, lone_companions, narrowing)
    _set_markets(list(exports.values()), market)
    return _with_shards_joined(list(exports.values()))


def _require_paired(leads: list[Part], companions: list[Part], narrowing: Mapping[Part, dict[str, str]]) -> None:
    """With the wrong dates or filters a plan is wrong."""
    for companion in companions:
        if companion.format is DATES:
            leads = [lead for lead in leads if not lead.span]
        elif not narrowing.get(companion):
            continue
        if len(leads) > 1:
            names = listed([lead.label for lead in leads], 200)
            raise InputError(f"It is unclear which of these {companion.label} came with: {names}.", KEEP_APART)
        if leads and not all(other.rows.equals(companion.rows) for other in companions):
            names = listed([other.label for other in companions], 200)
            raise InputError(f"It is unclear which of these came with {leads[0].label}: {names}.", KEEP_APART)


def _fits(lead: Part, days: Part) -> bool:
    named = days_named(lead.rows["period"][0] or "") if lead.has("period") and lead.rows.height else None
    # Clicks by page may add up to more than the site's, since one search can show several pages.
    too_many = lead.has("keyword") and exceeds_site(latest_clicks(lead), float(days.rows["clicks"].sum()))
    if misfit := too_many or (named and abs(named - days_in(*_span_of(days))) > _LEEWAY):
        lead.note(f"It does not fit the days in {days.label}, so they were not taken as its period.")
    return not misfit


def _span_of(days: Part) -> tuple[date, date]:
    span: tuple[date, date] = days.rows.select(start=pl.col("date").min(), end=pl.col("date").max()).row(0)
    return span


def _filter_by_columns(exports: list[Export]) -> None:
    """Files that all name one country or device are a part of those that name none."""
    for kind, column in (("country", "country"), ("country", "market"), ("device", "device")):
        naming = [export for export in exports if export.parts[0].has(column)]
        if 0 < len(naming) < len(exports):
            values = pl.concat(export.parts[0].rows[column].unique() for export in naming).unique()
            for export in naming if values.len() == values.count() == 1 else ():
                export.parts[0].filters[kind] = export.filters[kind] = usual_name(kind, values[0])


def _describe(export: Export, narrowing: Mapping[Part, dict[str, str]], device: str | None) -> None:
    lead, period, span = export.parts[0], None, None
    for part in export.parts[1:]:
        if part.format is FILTERS:
            export.filters, period = dict(narrowing[part]), stated_period(part)
        elif part.format is DATES:
            span = _span_of(part)
    if device and not any(part.format is FILTERS for part in export.parts):
        export.filters["device"] = device
    if lead.has("keyword") and export.filters.get("page", "").startswith("http") and not lead.has("url"):
        lead.set(url=pl.lit(export.filters["page"]))
    for part in export.parts:
        part.filters, part.period = part.filters | export.filters, period
        part.span = span or parse_span(period or "") or part.span


def _set_markets(exports: list[Export], wanted: str | None) -> None:
    """Countries' exports add up, as one export's countries do, unless a market is asked for."""
    searched = [export for export in exports if export.parts[0].is_search_console]
    countries = {export: export.filters.get("country", "") for export in searched}
    if wanted or len(set(countries.values())) == 1:
        for export in (export for export, said in countries.items() if is_country(said)):
            for part in export.parts:
                part.market = market_code(countries[export])


def _with_shards_joined(exports: list[Export]) -> list[Export]:
    """A table of the bulk export comes in many files."""
    joined: dict[object, Export] = {}
    for export in exports:
        lead = export.parts[0]
        key = (
            (lead.has("url"), *lead.rows.get_column("site", default=pl.Series([])).head(1))
            if lead.format is BULK
            else export
        )
        if joined.setdefault(key, export) is not export:
            joined[key].parts += export.parts
    return list(joined.values())


def date_rows(part: Part) -> None:
    """Write the part's period into its rows of traffic. A comparison's first period is its latest."""
    for name, rows in part.tables.items():
        if name not in ("traffic", "page_traffic") or "start" in rows.columns:
            continue
        if "period" not in rows.columns:
            rows = rows.with_columns(period=pl.lit(part.period, pl.String))
        labels = rows["period"].unique(maintain_order=True).to_list()
        spans = {label: span for label in labels if label and (span := parse_span(label) or month_named(label))}
        if part.span and not spans and len(labels) in (1, 2):
            start, end = spans[labels[0]] = part.span
            if re.match("(?i)previous", labels[-1] or "") and len(labels) == 2:
                spans[labels[1]] = (start - timedelta(days_in(start, end)), start - timedelta(1))
        if len(spans) == len(labels):
            dates = pl.DataFrame([(label, *span) for label, span in spans.items()], _PERIODS, orient="row")
            rows = rows.join(dates, on="period", how="left", nulls_equal=True, maintain_order="left")
        part.tables[name] = rows


def name_sites(exports: list[Export]) -> None:
    """An export's site is the one that it states or its addresses are on, or else that of an export that it is like."""
    for export in exports:
        export.site = _own_site(export)
    named = [export for export in exports if export.site]
    # A site's subdomains are parts of it.
    for export, site in zip(named, sites_of(pl.Series([each.site for each in named], dtype=pl.String)), strict=True):
        if export.site != site:
            export.filters["subdomain"], export.site = str(export.site), site
    for export in exports if named else ():
        if not export.site:
            near = [other for other in named if other.parts[0].folder == export.parts[0].folder] or named
            alike = {other.site for other in near if _may_be_one_site(export, other)}
            export.site = alike.pop() if len(alike) == 1 else None
        for part in export.parts:
            part.site = export.site if part.tables.keys() & TRAFFIC_TABLES else part.site


def _own_site(export: Export) -> str | None:
    if stated := next((part.site for part in export.parts if part.site), None):
        return stated
    tables = (rows for part in export.parts for name, rows in part.tables.items() if name in TRAFFIC_TABLES)
    urls = pl.concat([pl.Series("url", [], pl.String), *(rows["url"] for rows in tables if "url" in rows.columns)])
    if urls.count() and not on_several_sites(urls := urls.drop_nulls().unique()):
        return next(iter(sites_of(urls).drop_nulls()), None)
    found = re.search(_DOWNLOAD, PurePath(export.name).name.rpartition("___")[2])
    return found[1].removeprefix("www.") if found else None


def _may_be_one_site(export: Export, other: Export) -> bool:
    return same_site(*(latest_period(each.rows("traffic")).keywords for each in (export, other))) is not False

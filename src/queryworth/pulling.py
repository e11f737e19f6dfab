"""The pulls as library calls: ask a service, and write what it gives as plain files that `read` takes."""

import io
import math
import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from queryworth.data.periods import traffic_by_period
from queryworth.data.sites import registered_domain
from queryworth.data.tables import Data
from queryworth.errors import InputError
from queryworth.progress import Progress, silent
from queryworth.report.csv_text import csv_bytes
from queryworth.report.folder import replace_files, require_replaceable
from queryworth.sources import limits
from queryworth.sources.countries import country
from queryworth.sources.services import bought, search_console
from queryworth.sources.services.buying import Purchase, require_fitting
from queryworth.sources.services.connection import Connection, Failure, Stop, without_http_logs
from queryworth.sources.services.holdings import Holdings
from queryworth.sources.services.journal import open_journal
from queryworth.sources.services.order import Device, Order, Service, default_language, distinct_keywords
from queryworth.sources.services.result import Cost, Harvest, Pull, Quote
from queryworth.text.urls import site_name

if TYPE_CHECKING:
    from queryworth.planning.result import Plan

Folder: TypeAlias = str | os.PathLike[str]
_UNKNOWN = "unknown.csv"
_ROWS_AT_A_TIME = 100_000


def pull_search_console(
    out: Folder,
    *,
    site: str | None = None,
    credentials: Folder | None = None,
    days: int = 90,
    end: date | None = None,
    compare: bool = False,
    market: str | None = None,
    progress: Progress = silent,
) -> Pull:
    """Write a site's queries, their pages and its totals into `out`/search-console. Days already there are kept.

    `credentials` is a file from Google Cloud; by default the one named by GOOGLE_APPLICATION_CREDENTIALS.
    `compare` adds the period before. `market` keeps one country.
    """
    from queryworth.sources.services.google_login import GoogleLogin
    from queryworth.sources.services.search_console_api import SearchConsole

    window, only = search_console.Window(days, end, compare), country(market) if market else None
    folder = _writable(out, "search-console", search_console.FILES)
    connection = Connection("Search Console")
    try:
        with without_http_logs():
            api = SearchConsole(connection, GoogleLogin(credentials, connection))
            name = api.find_property(site)
            with open_journal(folder) as journal:
                return _written(folder, search_console.TrafficPull(api, journal, name, only).run(window, progress))
    except (Failure, Stop) as error:
        raise InputError(f"Nothing was pulled. {error}") from None


def order_results(
    keywords: "Iterable[str] | Data | Plan",
    *,
    market: str | None = None,
    language: str | None = None,
    service: Service = "dataforseo",
    device: Device = "desktop",
    depth: int = 30,
    queued: bool = False,
    volumes: bool = False,
    authority: bool = False,
    site: str | None = None,
    top: int | None = None,
    retry: bool = False,
) -> Order:
    """Say what to buy: for a list of keywords, the keywords of some `Data`, or a plan's shortlist. Nothing is sent.

    `top` keeps the first keywords: of data the most searched, and of a plan its pages' targets.
    `depth=0` with `volumes=True` buys only volumes. `site` gets its authority even where it does not rank.
    """
    if top is not None and top < 1:
        raise InputError("--top must be 1 or more.")
    if hasattr(keywords, "columns"):
        keywords = Data(keywords=keywords)
    pages: list[str] = []
    if isinstance(keywords, Iterable):
        listed = [keywords] if isinstance(keywords, str) else list(keywords)
    else:
        if isinstance(keywords, Data):
            listed = _most_searched(keywords)
        else:
            listed, site = _shortlist(keywords), site or keywords.site
            pages = keywords.pages.filter("chosen", pl.col("page").str.contains("^https?://"))["page"].to_list()
        market = market or next((source.market for source in keywords.sources if source.market), None)
    if not market:
        raise InputError("Give the country whose searches are wanted, as in --market us.")
    where, domain = country(market), [registered_domain(site_name(site))] if site else []
    return Order(
        keywords=distinct_keywords(listed)[:top],
        market=where,
        language=language or default_language(where),
        service=service,
        device=device,
        depth=depth,
        queued=queued,
        volumes=volumes,
        authority=authority,
        scored=(*domain, *pages) if authority else (),
        retry=retry,
    )


def price_results(order: Order, out: Folder) -> Quote:
    """The most that `pull_results` would cost, given what `out` already holds. It needs no key and sends nothing."""
    with open_journal(_writable(out, "results", bought.FILES), create=False) as journal:
        require_fitting(order, journal)
        return Holdings(order, journal).quote()


def pull_results(
    order: Order, out: Folder, *, max_cost: float = 0, max_searches: int = 0, progress: Progress = silent
) -> Pull:
    """Buy what `out`/results lacks of the order, and write all that it then holds.

    This call spends at most `max_cost` dollars with DataForSEO, and `max_searches` with SerpApi.
    """
    if not (0 <= max_cost < math.inf and 0 <= max_searches < math.inf):
        raise InputError("--max-cost and --max-searches must be numbers, 0 or more.")
    folder = _writable(out, "results", bought.FILES)
    with without_http_logs(), open_journal(folder) as journal:
        return _written(folder, Purchase(order, journal, Cost(max_cost, max_searches)).run(progress))


def _shortlist(plan: "Plan") -> list[str]:
    """Each chosen page's target, then the other keywords of those pages by gain."""
    from queryworth.planning.result import Plan

    if not isinstance(plan, Plan):
        raise InputError(f"Expected keywords, a Data or a Plan, not {type(plan).__name__}. Read a file with `read`.")
    rest = plan.keywords.filter("chosen", pl.col("set_aside").is_null(), pl.col("variant_of").is_null())
    rest = rest.sort("gain", descending=True, nulls_last=True, maintain_order=True)
    if not (keywords := [*plan.pages.filter("chosen")["target"], *rest["keyword"]]):
        raise InputError("The plan chose no page, so it has no shortlist. Give a list of keywords instead.")
    return keywords


def _most_searched(data: Data) -> list[str]:
    """By volume, then impressions, then as listed."""
    tables = (data.keywords, data.rankings, data.results, data.traffic, data.ads)
    rows = pl.concat(table.select("keyword") for table in tables).unique(maintain_order=True)
    for facts in (
        data.keywords.select("keyword", "volume"),
        traffic_by_period(data).latest.keywords.select("keyword", "impressions"),
    ):
        rows = rows.join(facts, on="keyword", how="left", maintain_order="left")
    return rows.sort("volume", "impressions", descending=True, nulls_last=True, maintain_order=True)[
        "keyword"
    ].to_list()


def _writable(out: Folder, name: str, files: Iterable[str]) -> Path:
    folder = Path(out, name).expanduser()
    require_replaceable(folder, f"pull {name}", [*files, _UNKNOWN])
    return folder


def _written(folder: Path, harvest: Harvest) -> Pull:
    tables = {name: rows for name, rows in {**harvest.tables, _UNKNOWN: harvest.unknown}.items() if rows.height}
    replace_files(folder, f"pull {folder.name}", {name: _csv(name, rows) for name, rows in tables.items()})
    counts = {name: rows.height for name, rows in tables.items()}
    return Pull(folder, counts, harvest.unknown, harvest.checks, harvest.spent)


def _csv(name: str, rows: pl.DataFrame) -> bytes:
    """In slices, since the text of millions of rows is large. A file that `read` would refuse is not made."""
    text = io.BytesIO()
    for part in rows.iter_slices(_ROWS_AT_A_TIME):
        text.write(csv_bytes(part).partition(b"\n")[2] if text.tell() else csv_bytes(part))
        limits.require_within(name, text.tell(), limits.FILE_BYTES, "bytes")
    return text.getvalue()

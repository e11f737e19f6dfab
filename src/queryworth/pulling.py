"""The pulls as library calls: ask a service, and write what it gives as plain files that `read` takes."""

import io
import math
import os
from collections.abc import Iterable
from datetime import date
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from queryworth.data.history import traffic_by_period
from queryworth.data.page_order import most_shown_pages
from queryworth.data.sites import registered_domain
from queryworth.data.tables import Data, require_data
from queryworth.errors import InputError, require_whole
from queryworth.progress import Progress, silent
from queryworth.remedies import Remedy
from queryworth.report.csv_text import csv_bytes
from queryworth.report.folder import replace_files, require_replaceable
from queryworth.sources import limits
from queryworth.sources.countries import country
from queryworth.sources.hrefs import typed_address
from queryworth.sources.services import bought, search_console
from queryworth.sources.services.buying import Purchase, require_fitting
from queryworth.sources.services.cache import Cache
from queryworth.sources.services.connection import Connection, Failure, Stop, without_http_logs
from queryworth.sources.services.journal import open_journal
from queryworth.sources.services.order import Device, Order, Service, default_language, distinct_keywords
from queryworth.sources.services.result import Cost, Download, Pull, Quote
from queryworth.text.punycode import ascii_host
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
    """Download a site's queries, their pages and its totals. Days that are already there are kept.

    Parameters
    ----------
    out
        The files go in its search-console folder.
    site
        The property, such as "example.com" or "https://example.com/blog/". Not needed if there is one.
    credentials
        A file from Google Cloud. By default the one named by GOOGLE_APPLICATION_CREDENTIALS.
    days
        How many days.
    end
        The last day. By default the last with final figures.
    compare
        Also download the period before.
    market
        Only the searches from this country, such as "gb".
    progress
        Called with each step's name and the share of the work that is done.

    Returns
    -------
    Pull
        Each file's rows, and what is still unknown.

    Examples
    --------
    >>> pull = qw.pull_search_console("pulled", days=7)
    >>> pull.complete, sorted(pull.rows)
    (True, ['pages.csv', 'queries-by-page.csv', 'queries.csv', 'totals.csv'])
    >>> data = qw.read("pulled")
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


def pull_site(
    url: str,
    out: Folder,
    *,
    data: Data | None = None,
    max_pages: int = 500,
    max_megabytes: float = 500,
    max_minutes: float = 30,
    refresh: bool = False,
    progress: Progress = silent,
) -> Pull:
    """Fetch your own site's titles, text and internal links, from its sitemaps and links, as its robots.txt allows.

    Pages fetched in the last seven days are kept, so a pull that was stopped, or reached a limit, carries on.

    Parameters
    ----------
    url
        The site, such as "example.com", or a folder of one. No other host is contacted, except its twin with or
        without "www.".
    out
        The files go in its site folder.
    data
        Its pages with most impressions are fetched first. By default, any Search Console pull in `out`.
    max_pages
        The most pages that this call asks for.
    max_megabytes
        The most that it reads, counted unpacked.
    max_minutes
        The longest that it takes.
    refresh
        Fetch every page again.
    progress
        Called with each step's name and the share of the work that is done.

    Returns
    -------
    Pull
        Each file's rows, and the pages that are still unknown.

    Examples
    --------
    >>> pull = qw.pull_site("https://example.com", "pulled", max_pages=100)
    >>> pull.complete, sorted(pull.rows)
    (True, ['links.csv', 'pages.csv'])
    >>> qw.read("pulled").pages["title"].to_list()
    ['Home', 'Ash', 'Oak']
    """
    from queryworth.sources.read import read
    from queryworth.sources.services import crawled
    from queryworth.sources.services.crawl import Allowance, Crawl

    start = typed_address(url)
    require_whole("The limit on pages", max_pages, 1)
    if not all(isinstance(most, Real) and 0 < float(most) < math.inf for most in (max_megabytes, max_minutes)):
        raise InputError("The limits on megabytes and on minutes must be numbers above 0.")
    folder = _writable(out, "site", crawled.FILES)
    if data is None:
        traffic = folder.with_name("search-console")
        data = read(traffic) if any(traffic.glob("*.csv")) else Data()
    require_data(data, "pull_site")
    try:
        with open_journal(folder) as journal:
            crawl = Crawl(start, Allowance(max_pages, max_megabytes, max_minutes), journal, progress)
            crawl.run(most_shown_pages(data), refresh)
            return _written(folder, crawled.download_of(crawl))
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
    """Say which results pages, volumes and authority scores to buy. Nothing is sent.

    Parameters
    ----------
    keywords
        A list, a `Data` for its keywords, or a plan for its shortlist.
    market
        The country searched from, such as "us". By default that of the data or the plan.
    language
        Of the searches, such as "de". By default "en", in English-speaking markets.
    service
        "dataforseo" or "serpapi".
    device
        "desktop" or "mobile".
    depth
        How far down to look, up to 100, in pages of ten. With 0 and `volumes`, only volumes are bought.
    queued
        Use DataForSEO's queue, which is cheaper and takes minutes.
    volumes
        Also buy search volume and cost per click from DataForSEO.
    authority
        Also buy the authority of every page and domain found, from DataForSEO.
    site
        Gets its authority even where it does not rank. By default the plan's.
    top
        Keep the first keywords: of data the most searched, and of a plan its pages' targets.
    retry
        Pay again for what was charged but failed or came back empty.

    Returns
    -------
    Order
        For `price_results` and `pull_results`.

    Examples
    --------
    >>> order = qw.order_results(["wool socks", "Wool  Socks", "merino yarn"], market="us", depth=10)
    >>> order.keywords
    ('wool socks', 'merino yarn')
    """
    require_whole("top", 1 if top is None else top, 1)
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
        raise InputError("The market is unknown.", Remedy("give the country searched from", "market", "us"))
    where, domain = country(market), [ascii_host(registered_domain(site_name(site)))] if site else []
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
    """The most that `pull_results` would cost. It needs no key and sends nothing.

    Parameters
    ----------
    order
        From `order_results`.
    out
        What its results folder already holds is not bought again.

    Returns
    -------
    Quote
        The `cost` at list prices, and its `lines`.

    Examples
    --------
    >>> order = qw.order_results(["wool socks", "Wool  Socks", "merino yarn"], market="us", depth=10)
    >>> print(qw.price_results(order, "pulled").cost)
    $0.0040
    """
    with open_journal(_writable(out, "results", bought.FILES), create=False) as journal:
        require_fitting(order, journal)
        return Cache(order, journal).quote()


def pull_results(
    order: Order, out: Folder, *, max_cost: float = 0, max_searches: int = 0, progress: Progress = silent
) -> Pull:
    """Buy what a folder lacks of an order, and write all that it then holds.

    The keys come from DATAFORSEO_LOGIN and DATAFORSEO_PASSWORD, or from SERPAPI_API_KEY.

    Parameters
    ----------
    order
        From `order_results`.
    out
        The files go in its results folder.
    max_cost
        The most US dollars that this call may spend with DataForSEO.
    max_searches
        The most searches that it may use at SerpApi.
    progress
        Called with each step's name and the share of the work that is done.

    Returns
    -------
    Pull
        Each file's rows, what was spent, and what is still unknown.

    Examples
    --------
    >>> order = qw.order_results(["wool socks", "Wool  Socks", "merino yarn"], market="us", depth=10)
    >>> qw.pull_results(order, "pulled", max_cost=0.01).complete
    True
    >>> qw.read("pulled").results["keyword"].n_unique()
    2
    """
    if not (0 <= max_cost < math.inf and 0 <= max_searches < math.inf):
        raise InputError("The caps on cost and on searches must be numbers, 0 or more.")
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
    require_replaceable(folder, f"pull {name}", [*files, _UNKNOWN], "out")
    return folder


def _written(folder: Path, download: Download) -> Pull:
    tables = {name: rows for name, rows in {**download.tables, _UNKNOWN: download.unknown}.items() if rows.height}
    replace_files(folder, f"pull {folder.name}", {name: _csv(name, rows) for name, rows in tables.items()}, "out")
    counts = {name: rows.height for name, rows in tables.items()}
    return Pull(folder, counts, download.unknown, download.checks, download.spent)


def _csv(name: str, rows: pl.DataFrame) -> bytes:
    """In slices, since the text of millions of rows is large. A file that `read` would refuse is not made."""
    text = io.BytesIO()
    for part in rows.iter_slices(_ROWS_AT_A_TIME):
        text.write(csv_bytes(part).partition(b"\n")[2] if text.tell() else csv_bytes(part))
        limits.require_within(name, text.tell(), limits.FILE_BYTES, "bytes")
    return text.getvalue()

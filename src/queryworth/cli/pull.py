"""`queryworth pull`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, Parameter

import queryworth as qw
from queryworth.cli.reading import Reading
from queryworth.cli.working import working
from queryworth.errors import InputError

if TYPE_CHECKING:
    from queryworth.sources.services.result import Pull

OUT = Path("queryworth-data")
INCOMPLETE = 1

pull = App(name="pull", help="Download from your own site, Search Console, DataForSEO or SerpApi into plain files.")


@pull.command
def search_console(
    *,
    site: str | None = None,
    credentials: Path | None = None,
    days: int = 90,
    end: date | None = None,
    compare: bool = False,
    market: str | None = None,
    out: Path = OUT,
) -> None:
    """Download a site's queries by page and day, and its totals. It is free, and only reads.

    Parameters
    ----------
    site
        The property: example.com, sc-domain:example.com or https://example.com/blog/. Not needed if there is one.
    credentials
        A service account's key or OAuth client's secrets (JSON). By default, GOOGLE_APPLICATION_CREDENTIALS.
    days
        How many days.
    end
        The last day, as 2026-03-31. By default the last with final figures.
    compare
        Also download the period before, so that a plan can find declines.
    market
        Only the searches from this country, such as gb.
    out
        The files go in its search-console folder.
    """
    with working() as progress:
        result = qw.pull_search_console(
            out,
            site=site,
            credentials=credentials,
            days=days,
            end=end,
            compare=compare,
            market=market,
            progress=progress,
        )
    _finish(result)


@pull.command
def site(
    url: str,
    files: Annotated[list[Path] | None, Parameter(name="FILE")] = None,
    /,
    *,
    max_pages: int = 500,
    max_megabytes: float = 500,
    max_minutes: float = 30,
    refresh: bool = False,
    out: Path = OUT,
) -> None:
    """Fetch your own site's titles, text and internal links, as its robots.txt allows. Run it again to carry on.

    Parameters
    ----------
    url
        Your site, such as example.com.
    files
        Search Console's exports, to fetch the pages with most impressions first.
    max_pages
        The most pages that this run asks for.
    max_megabytes
        The most that this run reads, counted unpacked.
    max_minutes
        The longest that this run takes.
    refresh
        Fetch every page again. Otherwise those of the last seven days are kept.
    out
        The files go in its site folder.
    """
    with working() as progress:
        result = qw.pull_site(
            url,
            out,
            data=Reading(files).read() if files else None,
            max_pages=max_pages,
            max_megabytes=max_megabytes,
            max_minutes=max_minutes,
            refresh=refresh,
            progress=progress,
        )
    _finish(result, beside=files or ())


@Parameter(name="*")
@dataclass(frozen=True)
class Buying:
    """Which keywords, and how much to spend on them.

    Parameters
    ----------
    files
        Keyword lists or exports, or the folder of a plan for its shortlist.
    keyword
        A keyword, in place of files. Repeat it for each.
    column
        What a header of yours means, as "Their header=keyword".
    encoding
        The text encoding, such as shift_jis, of files that are not UTF-8, UTF-16 or Windows-1252.
    top
        Only this many keywords: the most searched, or a plan's most valuable.
    market
        The country searched from, such as us. By default that of the files.
    max_cost
        The most US dollars that this run may spend with DataForSEO. Without a cap, you are asked first.
    dry_run
        Show the cost and stop.
    retry
        Pay again for what was charged but failed or came back empty.
    out
        The files go in its results folder. What is already there is not bought again.
    """

    files: Annotated[list[Path], Parameter(name="FILE")] = field(default_factory=list)
    _: KW_ONLY
    keyword: list[str] = field(default_factory=list)
    column: list[str] = field(default_factory=list)
    encoding: str | None = None
    top: int | None = None
    market: str | None = None
    max_cost: float | None = None
    dry_run: bool = False
    retry: bool = False
    out: Path = OUT


@pull.command
def results(
    buying: Buying = Buying(),
    *,
    service: Literal["dataforseo", "serpapi"] = "dataforseo",
    depth: int = 30,
    language: str | None = None,
    device: Literal["desktop", "mobile"] = "desktop",
    queued: bool = False,
    volumes: bool = False,
    authority: bool = False,
    site: str | None = None,
    max_searches: int | None = None,
) -> None:
    """Buy Google's results pages for a keyword list or a plan's shortlist. The cost is shown first.

    Parameters
    ----------
    service
        Its keys come from DATAFORSEO_LOGIN and DATAFORSEO_PASSWORD, or from SERPAPI_API_KEY.
    depth
        How far down to look, up to 100. It is bought in pages of ten.
    language
        Of the searches, such as de. By default en, in English-speaking markets.
    device
        Whose results.
    queued
        Use DataForSEO's queue: 70% cheaper, but it takes minutes.
    volumes
        Also buy search volume and cost per click from DataForSEO.
    authority
        Also buy the authority of every page and domain found, from DataForSEO.
    site
        Your domain, to have its authority even where it does not rank. By default the plan's.
    max_searches
        The most searches that this run may use at SerpApi.
    """
    pages = {"service": service, "depth": depth, "language": language, "device": device, "queued": queued}
    _buy(buying, max_searches, **pages, volumes=volumes, authority=authority, site=site)


@pull.command
def volumes(buying: Buying = Buying()) -> None:
    """Buy search volume, its seasons and cost per click from DataForSEO. The cost is shown first."""
    _buy(buying, None, depth=0, volumes=True)


def _buy(buying: Buying, max_searches: int | None, **wanted: Any) -> None:
    from queryworth.report.pull_terminal import show_quote

    order = qw.order_results(_keywords(buying), market=buying.market, top=buying.top, retry=buying.retry, **wanted)
    quote = qw.price_results(order, buying.out)
    show_quote(order, quote)
    if buying.dry_run:
        return
    cost, max_cost = quote.cost, buying.max_cost
    if ((cost.dollars and max_cost is None) or (cost.searches and max_searches is None)) and sys.stdin.isatty():
        if not _agreed():
            return
        max_cost = cost.dollars if max_cost is None else max_cost
        max_searches = cost.searches if max_searches is None else max_searches
    with working() as progress:
        result = qw.pull_results(
            order, buying.out, max_cost=max_cost or 0, max_searches=max_searches or 0, progress=progress
        )
    _finish(result)


def _keywords(buying: Buying) -> Any:
    files = buying.files
    if bool(files) == bool(buying.keyword):
        raise InputError("Give files of keywords or a plan's folder, or else --keyword.")
    if any(file.name == "plan.json" or (file / "plan.json").is_file() for file in files):
        if len(files) > 1:
            raise InputError("Give a plan's folder alone. Pull other keywords in a second run, to the same --out.")
        return qw.load(files[0], "plan")
    if buying.keyword:
        return buying.keyword
    reading = Reading(files, column=buying.column, encoding=buying.encoding)
    # Of files that cover several markets, this one's keywords are meant. A list from another market is taken whole.
    if buying.market:
        with suppress(InputError):
            return replace(reading, market=buying.market).read()
    return reading.read()


def _agreed() -> bool:
    try:
        return input("Go ahead? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _finish(result: "Pull", beside: Sequence[Path] = ()) -> None:
    from queryworth.report.pull_terminal import show_pull

    show_pull(result, beside)
    if not result.complete:
        raise SystemExit(INCOMPLETE)

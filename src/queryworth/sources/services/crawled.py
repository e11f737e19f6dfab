"""A crawl as the files of a pull, with what it left unknown."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from queryworth.checks import Check
from queryworth.prose import counted
from queryworth.remedies import Remedy
from queryworth.sources.hrefs import followed, host_of, origin_of, path_of
from queryworth.sources.markup import Page
from queryworth.sources.services.connection import Stop
from queryworth.sources.services.crawl import Crawl, Visit, site_path
from queryworth.sources.services.result import Download, unknown_table
from queryworth.sources.site_folder import stem
from queryworth.sources.site_tables import links_table, needing_scripts, pages_table
from queryworth.sources.vendors.crawls import FETCHED
from queryworth.text.urls import without_tracking

FILES = ("pages.csv", "links.csv")
_AGAIN = Remedy("fetch it again, which carries on from here")


def download_of(crawl: Crawl) -> Download:
    """A crawl without one indexable page is stopped, so that it replaces no earlier files."""
    fetched = {visit.url: (visit, visit.page) for visit in crawl.visits.values() if visit.page}
    public = _public_origin(crawl, {url: page for url, (_, page) in fetched.items()})

    def is_ours(url: str) -> bool:
        return crawl.visitor.is_on_site(url) or (public is not None and host_of(url) == host_of(public))

    def address(url: str) -> str:
        """Its canonical link or its refresh, or else itself."""
        page = fetched[url][1]
        said = page.moved_to or page.canonical
        named = (said and followed(url, said)) or url
        return without_tracking(public + path_of(named) if public and is_ours(named) else named)

    addresses = {url: address(url) for url in fetched}
    kept: dict[str, tuple[Visit, Page]] = {}
    # Of the pages that claim one address, the one that is there is the page.
    for url in sorted(fetched, key=lambda url: (site_path(url) != site_path(addresses[url]), url)):
        page, own = fetched[url][1], addresses[url]
        there = crawl.visits.get(site_path(own))
        is_copy = stem(site_path(own)) != stem(site_path(url)) and not (there and there.url == url)
        if is_ours(own) and not (page.noindex or page.moved_to or is_copy):
            kept.setdefault(own, fetched[url])
    kept = dict(sorted(kept.items()))
    if not kept:
        raise Stop(_why_nothing(crawl, len(fetched)))

    def spelt(url: str) -> str | None:
        if not is_ours(url):
            return None
        visit = crawl.visits.get(site_path(url))
        if visit and visit.page:
            return own if is_ours(own := addresses[visit.url]) else None
        # No link is known to what turned out to be missing, or to be no page.
        return None if visit else (public or crawl.origin) + site_path(url)

    days = pl.Series(FETCHED, [visit.day for visit, _ in kept.values()])
    pages = pages_table({url: page for url, (_, page) in kept.items()}).with_columns(days)
    links = links_table([(url, visit.url, page) for url, (visit, page) in kept.items()], spelt)
    shells = [url for url, (_, page) in kept.items() if page.blocks is None]
    unknown = unknown_table(_unknown(crawl, shells))
    checks = _checks(crawl, len(kept), len(fetched), shells, unknown)
    tables = dict(zip(FILES, (pages, links.with_columns(pl.lit(days.max()).alias(FETCHED))), strict=True))
    return Download(tables, unknown, tuple(checks))


def _public_origin(crawl: Crawl, pages: dict[str, Page]) -> str | None:
    """A preview of a site gives the live site's addresses as canonical, under the same paths."""
    stated = {url: named for url, page in pages.items() if page.canonical and (named := followed(url, page.canonical))}
    alike = Counter(origin_of(named) for url, named in stated.items() if stem(path_of(named)) == stem(path_of(url)))
    for origin, count in alike.most_common(1):
        if count > len(pages) / 2 and not crawl.visitor.is_on_site(origin):
            return origin
    return None


def _problems(crawl: Crawl) -> dict[str, str]:
    """By path. A site need not have a sitemap in the usual place."""
    lasting = {path: visit.problem for path, visit in crawl.visits.items() if visit.problem and path != "/sitemap.xml"}
    return lasting | crawl.failed


def _unknown(crawl: Crawl, shells: list[str]) -> Iterator[tuple[str, str, str]]:
    for path, reason in sorted(_problems(crawl).items()):
        yield "sitemap" if path in crawl.sitemaps else "page", crawl.origin + path, reason
    for url in shells:
        yield "text that needs JavaScript", url, "Only JavaScript would show it."
    for url in sorted(crawl.elsewhere):
        yield "sitemap entry", url, "It is on another site."
    for path in crawl.unreached:
        yield "not yet fetched", crawl.origin + path, crawl.stopped or ""


def _checks(crawl: Crawl, kept: int, fetched: int, shells: list[str], unknown: pl.DataFrame) -> Iterator[Check]:
    left_out = f" Left out as copies or as not indexable: {fetched - kept:,}." * (fetched > kept)
    yield Check("Pages", "pass", f"Fetched {counted(kept, 'page')} of {host_of(crawl.origin)}.{left_out}")
    if crawl.stopped:
        finding = f"{crawl.stopped} Still to fetch: at least {counted(len(crawl.unreached), 'address')}."
        yield Check("Limits", "fail", finding, remedies=(_AGAIN,))
    if problems := unknown.filter(pl.col("missing").is_in(["page", "sitemap"])).rows():
        _, url, reason = problems[0]
        finding = f"Unknown: {counted(len(problems), 'address')}, listed in unknown.csv. The first is {url}: {reason}"
        yield Check(
            "Failed pages", "fail" if crawl.failed else "review", finding, remedies=(_AGAIN,) * bool(crawl.failed)
        )
    if crawl.elsewhere:
        yield Check(
            "Sitemaps", "review", f"Sitemap entries on another site were not fetched: {len(crawl.elsewhere):,}."
        )
    if shells:
        yield Check("JavaScript", "review", needing_scripts(shells), "Save such pages from a browser, and add them.")


def _why_nothing(crawl: Crawl, fetched: int) -> str:
    if fetched:
        return f"Of {counted(fetched, 'page')} fetched, none is indexable under its own address."
    reasons = (f"{crawl.origin}{path}: {reason}" for path, reason in _problems(crawl).items())
    return next(reasons, crawl.stopped or f"{crawl.origin} gave no HTML page.")

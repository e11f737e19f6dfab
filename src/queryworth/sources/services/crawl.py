"""Goes through the user's own site, the pages that matter most first, and keeps each in the journal as it comes."""

import heapq
import re
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import IntEnum

import msgspec
from requests.utils import requote_uri

from queryworth.errors import InputError
from queryworth.progress import Progress
from queryworth.prose import shown
from queryworth.sources import limits
from queryworth.sources.hrefs import followed, host_of, may_be_page, origin_of, path_of
from queryworth.sources.markup import Page, parse_page, robots_rules
from queryworth.sources.services.connection import Failure, Stop
from queryworth.sources.services.journal import Gap, Journal
from queryworth.sources.services.sitemaps import SITEMAP_BYTES, Sitemap, parse_sitemap, unpacked
from queryworth.sources.services.visitor import Forbidden, Reply, Unavailable, Visitor
from queryworth.sources.site_tables import links_of
from queryworth.text.urls import folder_of, without_tracking

VISITS = "site visits"
# Judged: a pull is resumed within so long, and after that the site may have changed.
KEPT_FOR = timedelta(days=7)
_MOST_QUEUED, _MOST_SITEMAPS, _FAILURES_IN_A_ROW = 200_000, 500, 10
_HTML = ("text/html", "application/xhtml+xml")


class Turn(IntEnum):
    """The order of fetching. Addresses with a query may be endless, as those of filters and calendars are."""

    SHOWN, START, SITEMAP, LISTED, LINKED, QUERIED, FAILED_BEFORE = range(7)


class Visit(msgspec.Struct, frozen=True):
    """What came of asking for a path: a page, a sitemap, a lasting `problem`, or none of them for another kind of file.

    `url` is where its redirects ended.
    """

    url: str
    day: date
    page: Page | None = None
    sitemap: Sitemap | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Allowance:
    """For one run."""

    pages: int
    megabytes: float
    minutes: float


def site_path(url: str) -> str:
    """The one spelling by which a page of the site is asked for."""
    return requote_uri(path_of(without_tracking(url)))


class Crawl:
    """After `run`, `visits` and `failed` are by path, `unreached` has the paths still to do, and `stopped` says why."""

    def __init__(self, start: str, allowance: Allowance, journal: Journal, progress: Progress) -> None:
        self.origin = origin_of(start)
        self.visits: dict[str, Visit] = {}
        self.failed: dict[str, str] = {}
        self.sitemaps: set[str] = set()
        self.elsewhere: set[str] = set()
        self.stopped: str | None = None
        self._start, self._allowance, self._journal, self._progress = start, allowance, journal, progress
        deadline = time.monotonic() + 60 * allowance.minutes
        self.visitor = Visitor(start, allowance.megabytes * limits.MEGABYTE, deadline, self._tick)
        self._queue: list[tuple[Turn, int, str]] = []
        self._turns: dict[str, Turn] = {}
        self._failed_before = journal.gaps(VISITS)
        self._step, self._fetched, self._in_a_row, self._done = "Reading robots.txt", 0, 0, 0.0

    @property
    def unreached(self) -> list[str]:
        waiting = dict.fromkeys(path for *_, path in sorted(self._queue))
        return [path for path in waiting if path not in self.visits and path not in self.failed]

    def run(self, shown_pages: Iterable[str], refresh: bool) -> None:
        """`shown_pages` are addresses or paths, those with most impressions first."""
        self._journal.require_same({"site": host_of(self._start)}, [VISITS])
        with closing(self.visitor):
            self._tick("")
            sitemaps = list(self.visitor.rules(self._start).sitemaps)
            # Only now that the site has answered is anything forgotten.
            kept = self._journal.values(VISITS, Visit)
            fresh = {path: visit for path, visit in kept.items() if date.today() - visit.day < KEPT_FOR}
            # A site that gave no page at all may have been mended since.
            self.visits = fresh if not refresh and any(_is_indexable(visit) for visit in fresh.values()) else {}
            self._journal.forget(VISITS, kept.keys() - self.visits.keys())
            self._add(shown_pages, Turn.SHOWN)
            self._add([self._start], Turn.START)
            self._add(sitemaps or ["/sitemap.xml"], Turn.SITEMAP)
            try:
                self._work_through()
            except Stop as stop:
                self.stopped = str(stop)

    def _work_through(self) -> None:
        done = set()
        while self._queue:
            # It leaves the queue only once it is done, so that a stop finds it there.
            if (path := self._queue[0][2]) not in done and path not in self.visits:
                self._visit(path)
            heapq.heappop(self._queue)
            if path not in done and (visit := self.visits.get(path)):
                self._add_from(visit)
            done.add(path)

    def _visit(self, path: str) -> None:
        is_sitemap = path in self.sitemaps
        if self._in_a_row >= _FAILURES_IN_A_ROW:
            raise Stop(f"{self._in_a_row} requests in a row failed or were turned away.")
        if self._fetched >= self._allowance.pages and not is_sitemap:
            raise Stop("The limit on pages was reached.")
        self._step = f"{'Reading' if is_sitemap else f'Page {self._fetched + 1:,}:'} {shown(path, 60)}"
        self._tick("")
        url, sent = self.origin + path, self.visitor.requests_sent
        try:
            visit = self._sitemap(url) if is_sitemap else self._page(url)
            self._in_a_row = 0
        except Unavailable as refusal:
            visit = Visit(url, date.today(), problem=str(refusal))
            self._in_a_row += isinstance(refusal, Forbidden)
        except Failure as failure:
            self.failed[path], self._in_a_row = str(failure), self._in_a_row + 1
            self._fetched += not is_sitemap
            self._journal.record(VISITS, gaps={path: Gap(str(failure))})
            return
        found = {path: visit} | ({site_path(visit.url): visit} if visit.page else {})
        self.visits |= found
        # What robots.txt disallows cost no request, and the next run reads robots.txt again.
        if self.visitor.requests_sent > sent:
            self._fetched += not is_sitemap
            self._journal.record(VISITS, found)

    def _page(self, url: str) -> Visit:
        reply = self.visitor.get(url, limits.PAGE_BYTES, _HTML)
        # Where the site prefers www. or https, that spares every further page a redirect.
        self.origin = origin_of(reply.url)
        if not reply.content:
            return Visit(reply.url, date.today())
        page = _parsed(reply)
        rules = robots_rules(re.sub(r"(?i)googlebot\s*:", "", reply.headers.get("x-robots-tag", "")))
        said = {rule: getattr(page, rule) or rule in rules for rule in ("noindex", "nofollow")}
        return Visit(reply.url, date.today(), msgspec.structs.replace(page, **said))

    def _sitemap(self, url: str) -> Visit:
        reply = self.visitor.get(url, SITEMAP_BYTES)
        content = unpacked(reply.content)
        self.visitor.bytes_left -= max(len(content) - len(reply.content), 0)
        return Visit(reply.url, date.today(), sitemap=parse_sitemap(content))

    def _add_from(self, visit: Visit) -> None:
        if visit.sitemap:
            self._add(visit.sitemap.entries, Turn.SITEMAP if visit.sitemap.is_index else Turn.LISTED)
        if page := visit.page:
            named = (followed(visit.url, href) for href in (page.moved_to, page.canonical) if href)
            linked = [] if page.nofollow else [url for url, _ in links_of(page, visit.url)]
            self._add([*filter(None, named), *linked], Turn.LINKED)

    def _add(self, hrefs: Iterable[str], turn: Turn) -> None:
        for url in filter(None, (followed(self._start, href) for href in hrefs)):
            if not self.visitor.is_on_site(url):
                if turn in (Turn.SITEMAP, Turn.LISTED) and len(self.elsewhere) < _MOST_QUEUED:
                    self.elsewhere.add(url)
                continue
            path = site_path(url)
            if turn == Turn.SITEMAP and len(self.sitemaps) < _MOST_SITEMAPS:
                self.sitemaps.add(path)
            elif turn == Turn.SITEMAP or not self._is_wanted(path) or len(self._turns) >= _MOST_QUEUED:
                continue
            own = Turn.QUERIED if turn == Turn.LINKED and "?" in path else turn
            own = Turn.FAILED_BEFORE if path in self._failed_before and turn != Turn.SITEMAP else own
            if path not in self._turns or own < self._turns[path]:
                self._turns[path] = own
                heapq.heappush(self._queue, (own, len(self._turns), path))

    def _is_wanted(self, path: str) -> bool:
        """Where the site is a folder, the rest of its host is other people's."""
        return may_be_page(path) and f"{folder_of(path)}/".startswith(f"{folder_of(self._start)}/")

    def _tick(self, waiting: str) -> None:
        expected = min(self._allowance.pages, self._fetched + len(self._queue) + 1)
        self._done = max(self._done, min(self._fetched / expected, 1))
        self._progress(waiting or self._step, self._done)


def _is_indexable(visit: Visit) -> bool:
    return visit.page is not None and not visit.page.noindex


def _parsed(reply: Reply) -> Page:
    """The reply's own encoding holds, if it is one and fits."""
    if charset := reply.headers.get_content_charset():
        with suppress(InputError):
            return parse_page("It", reply.content, charset)
    try:
        return parse_page("It", reply.content)
    except InputError as error:
        raise Unavailable(error.problem) from None

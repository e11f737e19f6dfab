"""HTTP to the user's own site: one request at a time, as its robots.txt allows, and never to another host."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message

import requests
from protego import Protego
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from queryworth import __version__
from queryworth.prose import shown
from queryworth.sources.hrefs import followed, host_of, origin_of
from queryworth.sources.limits import MEGABYTE
from queryworth.sources.services.connection import Failure, Stop
from queryworth.text.punycode import ascii_host

AGENT = "queryworth"
# Judged: the seconds between requests, for a whole reply, and before each further try of a busy site.
LEAST_GAP, REPLY_SECONDS, BUSY_WAITS = 0.2, 30.0, (2, 8, 30)
# RFC 9309 asks for at least five redirects and 500 KiB.
_MOST_REDIRECTS, _ROBOTS_BYTES = 8, 512 * 1024
_TICK = 0.2


class Unavailable(Failure):
    """Asking again would give the same."""


class Forbidden(Unavailable):
    """The site turned the request away, as its firewall may do with every one."""


@dataclass(frozen=True)
class Reply:
    """`url` is where the redirects ended. `content` is unpacked, and `is_cut` if there was more than was wanted."""

    url: str
    status: int
    headers: Message
    location: str | None = None
    content: bytes = b""
    is_cut: bool = False


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Requests would otherwise read a redirect's whole body, even one that it is told not to follow."""


@dataclass(repr=False)
class Visitor:
    """`tick` is called several times a second, with the reason for any wait. Raising from it stops the visit."""

    start: str
    bytes_left: float
    deadline: float
    tick: Callable[[str], None]
    requests_sent: int = 0
    _session: _Session = field(default_factory=_Session)
    _rules: dict[str, Protego | Failure] = field(default_factory=dict)
    _gap: float = 0
    _last: float = -math.inf

    def close(self) -> None:
        self._session.close()

    def is_on_site(self, url: str) -> bool:
        """With or without `www.` and TLS. No subdomain or other port is."""
        return ascii_host(host_of(url)) == ascii_host(host_of(self.start))

    def rules(self, url: str) -> Protego:
        """RFC 9309: a robots.txt that is not there allows everything, and one that cannot be had allows nothing."""
        origin = origin_of(url)
        if origin not in self._rules:
            try:
                reply = self._follow(f"{origin}/robots.txt", _ROBOTS_BYTES, obeying=False)
                if reply.status >= 500:
                    raise Failure(f"The site answered HTTP {reply.status}.")
                self._rules[origin] = parsed = Protego.parse(reply.content.decode("utf-8-sig", errors="replace"))
                rate = parsed.request_rate(AGENT)
                self._gap = max(
                    self._gap,
                    parsed.crawl_delay(AGENT) or 0,
                    rate.seconds / rate.requests if rate and rate.requests else 0,
                )
            except Failure as failure:
                self._rules[origin] = Failure(f"{origin}/robots.txt, which says what may be fetched, failed. {failure}")
        if isinstance(rules := self._rules[origin], Failure):
            raise rules
        return rules

    def get(self, url: str, most_bytes: int, kinds: tuple[str, ...] = ()) -> Reply:
        """With `kinds`, content of any other type is not read."""
        reply = self._follow(url, most_bytes, kinds=kinds)
        if reply.status != 200:
            is_passing = reply.status >= 500 or reply.status == 408
            kind = Failure if is_passing else Forbidden if reply.status in (401, 403) else Unavailable
            raise kind(f"The site answered HTTP {reply.status}.")
        if reply.is_cut:
            raise Unavailable(f"It is past the limit of {most_bytes // MEGABYTE} MB.")
        return reply

    def _follow(self, url: str, most_bytes: int, kinds: tuple[str, ...] = (), obeying: bool = True) -> Reply:
        for _ in range(_MOST_REDIRECTS + 1):
            if not self.is_on_site(url):
                raise Unavailable(f"It leads to another site, {shown(origin_of(url), 80)}, which was not followed.")
            if obeying and not self.rules(url).can_fetch(url, AGENT):
                raise Unavailable("robots.txt disallows it.")
            reply = self._patiently(url, most_bytes, kinds)
            if reply.location is None:
                return reply
            if (onward := followed(url, reply.location)) is None:
                raise Unavailable("It redirects to something that is no web address.")
            url = onward
        raise Unavailable(f"It redirects more than {_MOST_REDIRECTS} times.")

    def _patiently(self, url: str, most_bytes: int, kinds: tuple[str, ...]) -> Reply:
        waits = iter(BUSY_WAITS)
        while (reply := self._send(url, most_bytes, kinds)).status in (429, 503):
            if (usual := next(waits, None)) is None:
                raise (
                    Stop(f"The site is still busy (HTTP {reply.status}).")
                    if reply.status == 429
                    else Failure("The site answered HTTP 503.")
                )
            if usual == BUSY_WAITS[0]:
                # The pace that brought this on is not taken up again.
                self._gap = max(self._gap, min(2 * max(self._gap, LEAST_GAP), BUSY_WAITS[0]))
            seconds = max(usual, _retry_after(reply))
            if time.monotonic() + seconds > self.deadline:
                raise Stop(f"The site is busy, and a wait of {seconds:,.0f} seconds is past the limit on time.")
            self._wait(time.monotonic() + seconds, f"The site is busy: waiting {seconds:,.0f} seconds")
        return reply

    def _send(self, url: str, most_bytes: int, kinds: tuple[str, ...]) -> Reply:
        turn = self._last + max(self._gap, LEAST_GAP)
        if max(turn, time.monotonic()) > self.deadline:
            raise Stop("The limit on time was reached.")
        if self.bytes_left <= 0:
            raise Stop("The limit on bytes was reached.")
        self._wait(turn, "")
        self.requests_sent += 1
        ends, reply = min(time.monotonic() + REPLY_SECONDS, self.deadline), Future[Reply]()

        def request() -> None:
            try:
                reply.set_result(self._request(url, int(min(most_bytes, self.bytes_left)), kinds, ends))
            except Exception as error:
                reply.set_exception(error)

        # A socket's timeout restarts with every byte, so only another thread can keep to a time.
        threading.Thread(target=request, daemon=True).start()
        while not wait([reply], _TICK).done and time.monotonic() < ends:
            self.tick("")
        self._last = time.monotonic()
        if self._last >= self.deadline:
            raise Stop("The limit on time was reached.")
        if self._last >= ends:
            raise Failure(f"The site took more than {REPLY_SECONDS:g} seconds.")
        self.bytes_left -= len(reply.result().content)
        if reply.result().is_cut and self.bytes_left <= 0:
            raise Stop("The limit on bytes was reached.")
        return reply.result()

    def _request(self, url: str, most_bytes: int, kinds: tuple[str, ...], ends: float) -> Reply:
        named = {"User-Agent": f"{AGENT}/{__version__} (an SEO planner, run by the site's owner)"}
        try:
            # With a hook that does nothing, requests sends no password from a .netrc file.
            with self._session.get(
                url, headers=named, auth=lambda sent: sent, timeout=REPLY_SECONDS, stream=True, allow_redirects=False
            ) as response:
                headers, content = Message(), bytearray()
                for name, value in response.headers.items():
                    headers[name] = value
                is_wanted = not kinds or "content-type" not in headers or headers.get_content_type() in kinds
                while response.status_code == 200 and is_wanted and len(content) <= most_bytes:
                    if time.monotonic() > ends or not (chunk := response.raw.read1(2**16, decode_content=True)):
                        break
                    content += chunk
                location = requests.Session.get_redirect_target(self._session, response)
                is_cut = len(content) > most_bytes
                return Reply(url, response.status_code, headers, location, bytes(content[:most_bytes]), is_cut)
        except requests.exceptions.SSLError:
            raise Failure("The site's certificate was refused, or it does not use https.") from None
        except (requests.RequestException, HTTPError, OSError, ValueError):
            raise Failure("The site cannot be reached, or its reply was broken off.") from None

    def _wait(self, until: float, reason: str) -> None:
        while (left := until - time.monotonic()) > 0:
            self.tick(reason)
            time.sleep(min(left, _TICK))


def _retry_after(reply: Reply) -> float:
    """It may be a number of seconds or a date."""
    with suppress(InvalidHeader, ValueError, OverflowError):
        return Retry().parse_retry_after(reply.headers.get("retry-after", "0"))
    return 0

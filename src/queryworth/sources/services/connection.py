"""HTTP to one service: its address, its secrets, and waiting when it is busy."""

import logging
import os
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote_plus, urlsplit

import msgspec
import requests
from urllib3.exceptions import MaxRetryError, SSLError

from queryworth.errors import InputError
from queryworth.prose import shown

T = TypeVar("T")

_ADDRESSES = {
    "Search Console": "https://searchconsole.googleapis.com",
    "DataForSEO": "https://api.dataforseo.com",
    "SerpApi": "https://serpapi.com",
}
# Seconds to connect, and to wait for a reply.
TIMEOUT = (15, 180)
# Seconds before each further try.
_BRIEF_WAITS = (1, 4, 16)
# These log addresses and tokens.
_TELLTALES = (
    "urllib3.connectionpool",
    "urllib3.connection",
    "requests_oauthlib.oauth2_session",
    "google_auth_oauthlib.flow",
)


class Failure(Exception):
    """One request gave nothing usable. `paid` is what it cost, or None if that is not known."""

    def __init__(self, reason: str, paid: float | None = 0) -> None:
        super().__init__(reason)
        self.paid = paid


class Stop(Exception):
    """No further request would do better. The one that found this out cost nothing."""


class Busy(Exception):
    """Nothing was done or charged, so the request may be repeated. After the last wait, `then` is raised."""

    def __init__(self, then: Failure | Stop, waits: tuple[int, ...] = _BRIEF_WAITS) -> None:
        self.then, self.waits = then, waits


def address(service: str) -> str:
    """The service's own, unless the environment names another, such as a sandbox."""
    variable = f"QUERYWORTH_{service.upper().replace(' ', '_')}_URL"
    return require_private(os.environ.get(variable, _ADDRESSES[service]), variable).rstrip("/")


def require_private(url: str, source: str) -> str:
    """Keys do not cross a network unencrypted."""
    try:
        parts = urlsplit(url)
        is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "::1", "localhost")
        if parts.hostname and (parts.scheme == "https" or is_local):
            return url
    except ValueError:
        pass
    raise InputError(f"{source} must be an https address, or an http address on this machine.")


def secret(variable: str, where: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise InputError(f"Set the environment variable {variable}. Its value is at {where}.")
    return value


@contextmanager
def without_http_logs() -> Iterator[None]:
    def refuse(record: logging.LogRecord) -> bool:
        return False

    loggers = [logging.getLogger(name) for name in _TELLTALES]
    for logger in loggers:
        logger.addFilter(refuse)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(refuse)


def _was_never_sent(error: requests.RequestException) -> bool:
    """TLS can also fail while the reply is read. Only a refused certificate shows that it failed before the request."""
    if not isinstance(cause := next(iter(error.args), None), MaxRetryError):
        return False
    return not isinstance(cause.reason, SSLError) or isinstance(cause.reason.args[0], ssl.SSLCertVerificationError)


@dataclass(repr=False)
class Connection:
    """Shared by threads. `waiting` says why one of them is idle; setting `halted` ends every wait."""

    service: str
    secrets: list[str] = field(default_factory=list)
    waiting: str = ""
    halted: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.address = address(self.service)

    def send(
        self, path: str, *, body: Any = None, query: Mapping[str, Any] | None = None, authorization: str | None = None
    ) -> requests.Response:
        """POST `body`, or GET without one."""

        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            # As a hook, because requests would let a .netrc file overrule a header.
            request.headers.update({"Authorization": authorization} if authorization else {})
            return request

        method, url = "GET" if body is None else "POST", self.address + path
        try:
            # A new connection each time: on a reused one, a request never sent looks like a reply that was lost.
            return requests.request(
                method, url, json=body, params=query, auth=authorize, timeout=TIMEOUT, allow_redirects=False
            )
        except requests.RequestException as error:
            # Its text holds the address, and so may hold a key.
            never_sent = _was_never_sent(error)
        if never_sent:
            raise Busy(Stop(f"{self.service} cannot be reached. Check the network and any proxy."))
        raise Failure(f"The reply from {self.service} was lost on the way.", paid=None)

    def decode(self, response: requests.Response, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(response.content, type=shape, strict=False)
        except (ValueError, msgspec.DecodeError):
            reason = f"{self.service} sent a reply (HTTP {response.status_code}) that cannot be understood."
            raise Failure(reason, paid=None) from None

    def quoting(self, code: int | str, message: str) -> str:
        """The service's own words, without any key that it repeats."""
        for value in filter(None, self.secrets):
            message = message.replace(value, "…").replace(quote_plus(value), "…")
        return f"{self.service} says: {shown(message, 300).rstrip('. ') or 'error'} ({code})."

    def patiently(self, attempt: Callable[[], T]) -> T:
        tries = 0
        while True:
            try:
                return attempt()
            except Busy as busy:
                if tries < len(busy.waits):
                    self.pause(busy.waits[tries], f"{self.service} is busy")
                if tries >= len(busy.waits) or self.halted.is_set():
                    raise busy.then from None
                tries += 1

    def pause(self, seconds: float, reason: str) -> None:
        self.waiting = f"{reason}: waiting {seconds:g} seconds"
        self.halted.wait(seconds)
        self.waiting = ""

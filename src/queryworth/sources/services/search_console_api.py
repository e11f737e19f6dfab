"""Search Console's API: its properties, and every page of a Search Analytics query."""

import re
from datetime import date
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import msgspec
import polars as pl

from queryworth.errors import InputError
from queryworth.prose import shown
from queryworth.remedies import Remedy
from queryworth.sources.countries import Country
from queryworth.sources.services.connection import Busy, Connection, Failure, Stop
from queryworth.sources.services.google_login import GoogleLogin
from queryworth.text.urls import folder_of, host_name, site_name

T = TypeVar("T")

PAGE_ROWS = 25_000
_MOST_PAGES = 200
# Every quota gives the same error. The rate limits clear within a minute, and the short load quota within 15.
_QUOTA_WAITS = (5, 60, 900)
_COLUMNS = {"query": "keyword", "page": "url", "date": "date"}
_Count = Annotated[float, msgspec.Meta(ge=0, le=1e15)]


class _Row(msgspec.Struct, gc=False):
    keys: tuple[str, ...]
    clicks: _Count
    impressions: _Count
    position: _Count | None = None


class _Rows(msgspec.Struct):
    rows: list[_Row] = []
    error: None = None


class _Property(msgspec.Struct, rename="camel"):
    site_url: str
    permission_level: str = ""


class _Properties(msgspec.Struct, rename="camel"):
    site_entry: list[_Property] = []


class _Error(msgspec.Struct):
    message: str = ""
    errors: list[dict[str, Any]] = []


class _Refusal(msgspec.Struct):
    error: _Error


class SearchConsole:
    def __init__(self, connection: Connection, login: GoogleLogin) -> None:
        self.connection, self._login = connection, login

    def find_property(self, typed: str | None) -> str:
        """The property as Google spells it. A bare domain means its domain property, or else its only other one."""
        entries = self._call("", None, _Properties).site_entry
        readable = sorted(entry.site_url for entry in entries if entry.permission_level != "siteUnverifiedUser")
        fitting = readable
        if typed is not None:
            fitting = [name for name in readable if name in (typed, f"{typed}/")]
            if not fitting and folder_of(typed):
                fitting = [name for name in readable if site_name(name) == site_name(typed)]
            elif not fitting:
                same_host = [name for name in readable if host_name(name) == host_name(typed)]
                whole = [name for name in same_host if name.count("/") <= 3]
                fitting = [name for name in whole if name.startswith("sc-domain:")] or whole
        if len(fitting) == 1:
            return fitting[0]
        listed = ", ".join(shown(name, 80) for name in (fitting or readable)[:30]) or "none"
        if fitting:
            raise InputError(f"There are several properties: {listed}.", Remedy("say which to pull", "site"))
        raise InputError(
            f"{shown(typed or 'No property', 80)} is {'not ' * bool(typed)}shared with {shown(self._login.who, 120)}. "
            f"Add that account in Search Console, under Settings, Users and permissions. It can read: {listed}."
        )

    def rows(self, site: str, market: Country | None, start: date, end: date, by: tuple[str, ...]) -> pl.DataFrame:
        """Final figures for web search, all of them or a `Failure`."""
        request: dict[str, Any] = {"startDate": str(start), "endDate": str(end), "dimensions": by, "type": "web"}
        request |= {"dataState": "final", "aggregationType": "auto" if "page" in by else "byProperty"}
        if market:
            only = {"dimension": "country", "operator": "equals", "expression": market.letters}
            request["dimensionFilterGroups"] = [{"filters": [only]}]
        rows: list[_Row] = []
        for _ in range(_MOST_PAGES):
            paged = request | {"rowLimit": PAGE_ROWS, "startRow": len(rows)}
            page = self._call(f"/{quote(site, safe='')}/searchAnalytics/query", paged, _Rows).rows
            if not page:
                return _frame(rows, [_COLUMNS[name] for name in by])
            if rows and page[0] == rows[0]:
                break
            rows += page
        raise Failure("Search Console's pages of rows do not end.")

    def _call(self, path: str, body: object, shape: type[T]) -> T:
        rejected = None

        def attempt() -> T:
            nonlocal rejected
            authorization = self._login.authorization(rejected)
            try:
                response = self.connection.send(f"/webmasters/v3/sites{path}", body=body, authorization=authorization)
                if response.status_code == 200:
                    return self.connection.decode(response, shape)
            except Failure as failure:
                raise Busy(failure) from None
            rejected = authorization if response.status_code == 401 else None
            try:
                error = self.connection.decode(response, _Refusal).error
            except Failure:
                error = _Error()
            raise self._problem(response.status_code, error)

        return self.connection.patiently(attempt)

    def _problem(self, status: int, error: _Error) -> Exception:
        said = self.connection.quoting(status, error.message)
        reasons = " ".join([error.message, *(str(each.get("reason")) for each in error.errors)]).lower()
        if status == 429 or (status == 403 and re.search("(quota|limit) ?exceeded", reasons)):
            return Busy(Stop(f"{said} The daily quota may be used up: go on tomorrow."), _QUOTA_WAITS)
        if status == 401:
            return Busy(Stop(said), waits=(0, 0))
        return Busy(Failure(said)) if status >= 500 else Stop(said)


def _frame(rows: list[_Row], names: list[str]) -> pl.DataFrame:
    if any(len(row.keys) != len(names) for row in rows):
        raise Failure("Search Console sent rows of other dimensions than were asked for.")
    keys = [pl.Series(name, [row.keys[number] for row in rows], pl.String) for number, name in enumerate(names)]
    figures = [
        pl.Series("clicks", [row.clicks for row in rows], pl.Float64).cast(pl.Int64),
        pl.Series("impressions", [row.impressions for row in rows], pl.Float64).cast(pl.Int64),
        pl.Series("position", [row.position for row in rows], pl.Float64),
    ]
    # Rows that tie on clicks may come again on the next page.
    return pl.DataFrame(keys + figures).unique(names, keep="first", maintain_order=True)

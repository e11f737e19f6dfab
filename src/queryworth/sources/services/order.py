"""What to buy, and the results page as either service gives it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

import msgspec
import polars as pl

from queryworth.data.tables import normal_keywords
from queryworth.errors import InputError
from queryworth.prose import shown
from queryworth.remedies import Remedy
from queryworth.sources.countries import Country
from queryworth.sources.json_text import Record
from queryworth.sources.vendors.listings import destination
from queryworth.text.urls import UNKNOWN_REST

Service = Literal["dataforseo", "serpapi"]
Device = Literal["desktop", "mobile"]

# The kinds of thing in the journal.
RESULTS, TASKS, VOLUME, AUTHORITY, OWN = "results page", "queued task", "volume", "authority", "own page"
PAGE_LENGTH = 10
NO_ADDRESSES = "No result has an address, or more than a Google redirect."
MOST_KEYWORDS = 200_000
_DEEPEST = 100
_ENGLISH_SPEAKING = ("us", "gb", "ca", "au", "nz", "ie", "in", "za", "sg")


@dataclass(frozen=True)
class Order:
    """`keywords` are bought in order. A `depth` of 0 buys no results pages.

    `scored` are the site and its pages, whose authority is wanted too. `retry` pays again for charged failures.
    """

    keywords: tuple[str, ...]
    market: Country
    language: str | None
    service: Service
    device: Device
    depth: int
    queued: bool
    volumes: bool
    authority: bool
    scored: tuple[str, ...]
    retry: bool

    def __post_init__(self) -> None:
        if not 0 < len(self.keywords) <= MOST_KEYWORDS:
            raise InputError(f"A pull takes from 1 to {MOST_KEYWORDS:,} keywords, not {len(self.keywords):,}.")
        if self.service not in ("dataforseo", "serpapi") or self.device not in ("desktop", "mobile"):
            raise InputError("The service must be dataforseo or serpapi, and the device desktop or mobile.")
        if not 0 <= self.depth <= _DEEPEST or not (self.depth or self.volumes):
            raise InputError(f"The depth must be from 1 to {_DEEPEST}.")
        if self.queued and self.service != "dataforseo":
            raise InputError("Only DataForSEO has a queue. Do without it.")
        if self.depth and not self.language:
            raise InputError(f"The language of '{self.market.code}' is unknown.", Remedy("give it", "language", "de"))
        if self.language and not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,4})?", self.language):
            raise InputError(f"'{shown(self.language)}' is not a language code. Give one such as en, de or zh-TW.")

    @property
    def pages(self) -> int:
        return math.ceil(self.depth / PAGE_LENGTH)


class Link(NamedTuple):
    """`url` is empty where Google hid it."""

    url: str
    title: str | None


class Serp(msgspec.Struct, frozen=True):
    """The listings on a keyword's first `pages` pages; `ended` if Google has no more."""

    day: date
    pages: int = 0
    links: tuple[Link, ...] = ()
    features: tuple[str, ...] = ()
    ended: bool = False

    def reaches(self, pages: int) -> bool:
        return self.ended or self.pages >= pages


def default_language(market: Country) -> str | None:
    return "en" if market.code in _ENGLISH_SPEAKING else None


def distinct_keywords(keywords: Iterable[str | None]) -> tuple[str, ...]:
    """Two spellings of one keyword are bought once."""
    normal = normal_keywords(pl.Series(list(keywords), dtype=pl.String, strict=False))
    return tuple(keyword for keyword in normal.unique(maintain_order=True) if keyword)


def links_of(listings: Iterable[Record]) -> list[Link]:
    return [
        Link(destination(listing) or "", title if isinstance(title := listing.get("title"), str) else None)
        for listing in listings
    ]


def followed_by(above: Sequence[Link], below: Iterable[Link]) -> tuple[Link, ...]:
    """A page that is listed above is not counted again."""

    def page(link: Link) -> object:
        return link if not link.url or link.url.endswith(UNKNOWN_REST) else link.url.partition("#")[0]

    seen = set(map(page, above))
    return (*above, *(link for link in below if page(link) not in seen))


def unsearchable(keyword: str) -> str | None:
    operators = r"(?:all)?in(?:anchor|text|title|url)|cache|define|definition|filetype|id|info|link|related|site"
    if re.search(rf"\b(?:{operators}):", keyword):
        return "It has a search operator, which is no ordinary search and can cost five times as much."
    return "It is longer than 700 characters." if len(keyword) > 700 else None

"""Which page a user means by what they typed. A slip of the finger must not become a page to improve."""

import re
from difflib import get_close_matches

import polars as pl

from queryworth.keywords.site_pages import known_urls
from queryworth.planning.parameters import Typing
from queryworth.planning.result import Plan
from queryworth.text.urls import path

_ADDRESS = r"(?:\w+:/)?/|(?P<host>[\w.-]+\.[a-z]{2,}/)"


def known_page(typed: str, plan: Plan) -> str | None:
    """As the plan spells it."""
    names = {name.casefold(): name for name in plan.pages["page"]}
    if typed.casefold() in names or not re.match(_ADDRESS, typed):
        return names.get(typed.casefold())
    url: str | None = known_urls(pl.Series([typed]), _urls(plan)).item()
    return url


def as_address(typed: str) -> str | None:
    """In a form that the settings take for an address. None for a name."""
    if not (match := re.match(_ADDRESS, typed)):
        return None
    return f"https://{typed}" if match["host"] else typed


def pages_like(typed: str, plan: Plan) -> list[str]:
    """Those that it may be a misspelling of, the likeliest first. A name may be a path without its slash."""
    urls, named = _urls(plan), plan.pages.filter(pl.col("url").is_null())["page"]
    spelt = dict(zip(urls.to_frame().select(path(pl.first())).to_series(), urls, strict=True))
    spelt |= {name.rpartition(": ")[2].casefold(): name for name in named}
    wanted = pl.select(path(pl.lit(typed))).item() if as_address(typed) else typed.rpartition(": ")[2]
    return [spelt[near] for near in get_close_matches(wanted.casefold(), spelt, Typing.OFFERED, Typing.LEAST_ALIKE)]


def _urls(plan: Plan) -> pl.Series:
    known = [plan.pages["url"], plan.keywords["url"], plan.matches["url"]]
    return pl.concat(urls.cast(pl.String) for urls in known).drop_nulls().unique(maintain_order=True)

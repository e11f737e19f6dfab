"""A user's corrections to a plan's keywords, as changes to its settings. The latest one for a keyword wins."""

from collections.abc import Sequence

import polars as pl
from msgspec.structs import replace

from queryworth.answers import Answer, added, removed
from queryworth.errors import InputError
from queryworth.settings import Settings, with_values


def answered(settings: Settings, answer: Answer) -> Settings:
    return with_values(settings, added(settings, answer))


def unanswered(settings: Settings, answer: Answer) -> Settings:
    return with_values(settings, removed(settings, answer))


def holds(settings: Settings, answer: Answer) -> bool:
    """Whether the settings already say all that the answer does."""
    return answered(settings, answer) == settings


def undone(settings: Settings, keywords: Sequence[str]) -> Settings:
    """Without any choice about these keywords or patterns."""
    dropped = set(keywords)

    def others(listed: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(keyword for keyword in listed if keyword not in dropped)

    groups = {page: kept for page, members in settings.groups.items() if (kept := others(members))}
    return replace(settings, exclude=others(settings.exclude), include=others(settings.include), groups=groups)


def excluded(settings: Settings, keywords: Sequence[str]) -> Settings:
    rest = undone(settings, keywords)
    return replace(rest, exclude=(*rest.exclude, *dict.fromkeys(keywords)))


def included(settings: Settings, keywords: Sequence[str]) -> Settings:
    rest = undone(settings, keywords)
    return replace(rest, include=(*rest.include, *dict.fromkeys(keywords)))


def require_unbranded(keywords: Sequence[str], planned: pl.DataFrame) -> None:
    """Including or moving a search for the site's own name would do nothing."""
    branded = planned.filter("brand", pl.col("keyword").is_in(keywords))["keyword"]
    if branded.len():
        raise InputError(
            f"“{branded[0]}” is a brand search, so it is never planned. If it is not, change the brand terms."
        )


def moved(
    settings: Settings, keywords: Sequence[str], page: str, planned: pl.DataFrame, pages: pl.DataFrame
) -> Settings:
    """Onto a URL, a page of the plan whose `keywords` and `pages` tables are given, or a new page of that name."""
    if not (page := page.strip()):
        raise InputError("Say which page to move them to: its address, or a name for a new page.")
    # A page with no address is known only by its keywords, so those are fixed to it too.
    unaddressed = page in pages.filter(pl.col("url").is_null())["page"] and page not in settings.groups
    chosen = {*settings.exclude, *(keyword for members in settings.groups.values() for keyword in members)}
    present = planned.filter(pl.col("page") == page, pl.col("set_aside").is_null())["keyword"] if unaddressed else ()
    members = [*(keyword for keyword in present if keyword not in chosen), *keywords]
    rest = undone(settings, members)
    return replace(rest, groups=rest.groups | {page: tuple(dict.fromkeys([*rest.groups.get(page, ()), *members]))})

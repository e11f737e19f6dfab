"""A user's corrections to a plan's keywords, as changes to its settings. The latest one for a keyword wins."""

from collections.abc import Sequence

import polars as pl
from msgspec.structs import replace

from queryworth.answers import ONLY, Answer, added, keyword_of, removed
from queryworth.errors import InputError
from queryworth.keywords.wording import literal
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
    dropped = {spelling for keyword in keywords for spelling in (keyword, literal(keyword), ONLY + keyword)}

    def others(listed: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(keyword for keyword in listed if keyword not in dropped)

    groups = {page: kept for page, members in settings.groups.items() if (kept := others(members))}
    return replace(settings, exclude=others(settings.exclude), include=others(settings.include), groups=groups)


def excluded(settings: Settings, keywords: Sequence[str]) -> Settings:
    rest = undone(settings, keywords)
    return replace(rest, exclude=(*rest.exclude, *map(literal, dict.fromkeys(keywords))))


def included(settings: Settings, keywords: Sequence[str]) -> Settings:
    rest = undone(settings, keywords)
    return replace(rest, include=(*rest.include, *map(literal, dict.fromkeys(keywords))))


def with_variants(keywords: Sequence[str], planned: pl.DataFrame) -> list[str]:
    """Close variants count as one search, so a new choice about one ends the earlier choices about them all."""
    same = pl.col("keyword").is_in(keywords).any().over(pl.coalesce("variant_of", "keyword"))
    return planned.filter(same)["keyword"].to_list()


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
    """These alone, onto a URL, a page of the plan whose two tables are given, or a new page of that name."""
    if not (page := page.strip()):
        raise InputError("Say which page to move them to: its address, or a name for a new page.")
    # A page with no address is known only by its keywords, so those are fixed to it too.
    unaddressed = page in pages.filter(pl.col("url").is_null())["page"] and page not in settings.groups
    chosen = {*settings.exclude, *(keyword_of(member) for members in settings.groups.values() for member in members)}
    present = planned.filter(pl.col("page") == page, pl.col("set_aside").is_null())["keyword"] if unaddressed else ()
    members = [*(keyword for keyword in present if keyword not in chosen), *keywords]
    rest = undone(settings, members)
    listed = [*rest.groups.get(page, ()), *(ONLY + keyword for keyword in members)]
    return replace(rest, groups=rest.groups | {page: tuple(dict.fromkeys(listed))})

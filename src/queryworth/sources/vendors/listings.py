"""Which parts of a results page are its listings, and where each leads. Alike for saved and for pulled pages."""

import re
from urllib.parse import parse_qsl, quote

import polars as pl

from queryworth.sources.json_text import Record, at, records_in
from queryworth.sources.part import Part
from queryworth.sources.vocabulary import feature_names, renamed
from queryworth.text.urls import UNKNOWN_REST, page_key, whole_address

SNIPPET = "featured_snippet"
_GOOGLE = r"(?:https?://(?:www\.)?google\.[a-z.]+)?/"
_REDIRECT = re.compile(_GOOGLE + r"(?:goto|url)\?")
_SEARCH = re.compile(_GOOGLE + r"search\?")
_WHOLE = re.compile(r"(?i)https?://[^/]")
_SHOWN_HOST = re.compile(r"(https?://)?((?:[^\s./:]+\.)+[^\W\d_][^\s./:]+)(?:/|$)")


def destination(listing: Record) -> str | None:
    """Where a listing leads. Behind an opaque redirect, as much of that as Google displays, if anything."""
    link = listing.get("link") or listing.get("url")
    if isinstance(link, str) and link and ("?" not in link or not _REDIRECT.match(link)):
        return link
    for redirect in (link, listing.get("redirect_link")):
        if isinstance(redirect, str) and _REDIRECT.match(redirect):
            for name, value in parse_qsl(redirect.partition("?")[2]):
                if name in ("url", "q") and _WHOLE.match(value) and not _REDIRECT.match(value):
                    return value
    return _displayed(at(listing, "displayed_link|breadcrumb"))


def _displayed(shown: object) -> str | None:
    """From "https://example.com › desks". The steps after the host are not the page's whole path, and may be cut."""
    first, *steps = (step.strip() for step in re.split("[›>]", shown)) if isinstance(shown, str) else [""]
    if not (found := _SHOWN_HOST.match(first)):
        return None
    path = ""
    for step in filter(None, [*first[found.end() :].split("/"), *steps]):
        if "..." in step or "…" in step:
            break
        path += "/" + quote(step, safe="@~")
    return f"{found[1] or 'https://'}{found[2]}{path}{UNKNOWN_REST}"


def answer_boxes(response: Record) -> list[Record]:
    """SerpApi's and Serper's featured snippets. A calculator, a dictionary or Google's own answer is none."""
    boxes = response.get("answer_box_list") or response.get("answer_box") or response.get("answerBox") or []
    return [
        box
        for box in records_in(boxes if isinstance(boxes, list) else [boxes])
        if box.get("type", "organic_result") == "organic_result" and is_snippet_of_page(box)
    ]


def is_snippet_of_page(box: Record) -> bool:
    return bool(link := destination(box)) and not _SEARCH.match(str(link))


def snippets_are_listings(part: Part) -> None:
    """Google counts a featured snippet as the first listing, and does not list its page again below.

    Where the vendor's numbers leave it no room, the others move down. A page that is listed again counts once.
    """
    if not part.has("kind", "position", "url"):
        return
    kinds = renamed(part.rows["kind"], feature_names).fill_null("")
    if not (kinds == "featured snippet").any():
        return
    look = ["response"] if part.has("response") else list(filter(part.has, ("keyword", "market", "date")))
    rows = part.rows.with_columns(
        snippet=pl.lit(kinds == "featured snippet") & pl.col("url").is_not_null(),
        organic=pl.lit(kinds == "") & pl.col("position").is_not_null(),
        features=part.rows.get_column("features", default=pl.lit(None, pl.String)),
    )
    # With no other listing, how far down the page was seen is unknown.
    has_both = rows.select((pl.col("snippet").any() & pl.col("organic").any()).over(look)).to_series()
    renumbered = _renumbered(rows.filter(has_both), look)
    part.rows = pl.concat([rows.filter(~has_both), renumbered], how="diagonal_relaxed").sort("row", maintain_order=True)
    part.drop("the featured snippet's page again", pl.col("again"))
    part.rows = part.rows.drop("snippet", "organic", "page", "again")


def _renumbered(rows: pl.DataFrame, look: list[str]) -> pl.DataFrame:
    """Of results pages that each have a `snippet` and an `organic` result. `look` tells one such page from another."""
    snippet, organic, again, position = map(pl.col, ("snippet", "organic", "again", "position"))
    told_by = pl.concat_str("url", *["title"] * ("title" in rows.columns))
    rows = rows.with_columns(page=pl.coalesce(page_key(whole_address(pl.col("url"))), told_by))
    is_repeat = (snippet & (snippet.cum_sum() > 1)) | (organic & snippet.any())
    rows = rows.with_columns(again=is_repeat.over(*look, "page") & pl.col("page").is_not_null())
    snippets = (snippet & ~again).cast(pl.Int64)
    moved = (snippets.sum() + 1 - position.filter(organic).min()).clip(0) - (organic & again).cast(pl.Int64).cum_sum()
    place = pl.when(snippet).then(snippets.cum_sum()).when(organic).then(position + moved).otherwise(position)
    features = renamed(rows["features"].fill_null("") + f",{SNIPPET}", feature_names)
    kind = pl.when(snippet).then(pl.lit("organic")).otherwise("kind")
    return rows.with_columns(position=place.over(look), kind=kind, features=features)

"""Google Analytics 4: its landing pages, and the queries that it takes from Search Console."""

import re

import polars as pl

from queryworth.sources.blocks import ORGANIC_SEGMENT
from queryworth.sources.formats import Format
from queryworth.sources.part import Part
from queryworth.sources.samples import Sample
from queryworth.sources.vendors.plain import PLAIN, like_plain
from queryworth.sources.vendors.quirks import currency_from_header, in_currencies, not_set

_LANDING = "Landing page + query string|Landing page|landingPagePlusQueryString"
_CHANNELS = (
    "default channel group|primary channel group (Default Channel Group)|primary channel group"
    "|default channel grouping|channel group|channel|source / medium|medium"
)
# A session's own channel is better than the one by which its user first came.
_CHANNEL = "|".join(f"{whose} {name}" for whose in ("Session", "", "First user") for name in _CHANNELS.split("|"))
_ORGANIC = r"(?i)(?:^|/)\s*organic(?: search)?\s*$"
_REVENUE = "|".join(map(in_currencies, ("Total revenue", "Purchase revenue", "Revenue", "Item revenue")))
_ENGLISH = {"url": "Landing page", "sessions": "Sessions", "conversions": "Key events", "revenue": "Total revenue"}
_SEARCHED = {
    "clicks": "Organic Google Search clicks",
    "impressions": "Organic Google Search impressions",
    "rate": "Organic Google Search click through rate",
    "position": "Organic Google Search average position",
}


def channels_in_english(sample: Sample) -> dict[int, str]:
    """Channels have English names in any language, so their column is found once the user has named the others."""
    fields = set(sample.known.values())
    if not fields >= {"url", "sessions"} or fields & {"keyword", "clicks"}:
        return {}
    channels = [column for column in sample.named if any(re.search(_ORGANIC, cell) for cell in sample.cells(column))]
    channels = [column for column in channels if column not in sample.known]
    names = {column: _ENGLISH[field] for column, field in sample.known.items() if field in _ENGLISH}
    return names | {channels[0]: "Session channel"} if channels else {}


def _organic_sessions(part: Part) -> None:
    """Where the report tells channels apart, by a column or by its audience, only organic search is kept."""
    audiences = [title for title in part.titles[-4:] if ":" not in title]
    if part.has("channel"):
        part.drop("another channel", ~pl.col("channel").str.contains(_ORGANIC).fill_null(False))
    if part.has("channel") or part.has("impressions") or any(re.search(ORGANIC_SEGMENT, said) for said in audiences):
        part.filters["channel"] = "organic search"
    else:
        part.note(
            "It names no channel, so its sessions may be of all of them. "
            "For organic search alone, add the session's channel group to the report."
        )


def _stated_currency(part: Part) -> None:
    """A property's currency is in no export as it comes, but may have been added."""
    currency_from_header(part)
    for title in part.titles:
        if found := re.search(r"(?i:currency)(?: code)?\W+([A-Z]{3})\b", title):
            part.currency = found[1]


def _on_its_host(part: Part) -> None:
    part.drop("no landing page", ~pl.col("url").str.contains("[/.]"))
    if part.has("domain"):
        url, host = pl.col("url"), pl.col("domain")
        is_path = url.str.starts_with("/") & host.str.contains(".", literal=True)
        part.set(url=pl.when(is_path).then("https://" + host + url).otherwise(url))


FORMATS = (
    like_plain(
        "Google Analytics queries",
        ("Organic Google Search query",),
        keyword="Organic Google Search query",
        device="Device category",
        **_SEARCHED,
    ),
    Format(
        "Google Analytics landing pages",
        tables=("pages",),
        signature=(_LANDING, f"Sessions|Key events|{_SEARCHED['clicks']}"),
        never_with=f"{PLAIN.columns['keyword']}|Clicks",
        columns={
            "url": _LANDING,
            "domain": "Hostname",
            "date": "Date",
            "channel": _CHANNEL,
            "sessions": "Sessions",
            "conversions": "Key events|Conversions|Ecommerce purchases|Purchases|Transactions|Goal Completions",
            "revenue": _REVENUE,
            "currency": "Currency code|Currency",
            **_SEARCHED,
        },
        quirks=(not_set, _on_its_host, _organic_sessions, _stated_currency),
    ),
)

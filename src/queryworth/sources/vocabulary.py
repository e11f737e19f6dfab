"""One name for each feature of a results page and each intent, whichever vendor said it."""

import re
import unicodedata
from collections.abc import Callable, Mapping

import polars as pl

from queryworth.sources.fields import header_key
from queryworth.sources.numbers import UNKNOWN

_FEATURES = {
    "ads top": "adwords top|top ads|paid|ads",
    "ads middle": "adwords middle",
    "ads bottom": "adwords bottom|bottom ads",
    "ai overview": "ai overviews|ai overview sitelink",
    "discussions": "discussions and forums|discussion",
    "featured snippet": "snippet|answer box",
    "image pack": "images|inline images",
    "instant answer": "knowledge card",
    "knowledge panel": "knowledge graph",
    "local pack": "local|local results|local map|map pack|places|map|local teaser",
    "people also ask": "related questions|question",
    "people also search": "people also search for",
    "popular products": "immersive products",
    "recipes": "recipes results",
    "related searches": "",
    "shopping": "shopping ads|shopping results|inline shopping",
    "sitelinks": "sitelink",
    "thumbnail": "thumbnails|image",
    "top stories": "news",
    "twitter": "twitter carousel|tweet box|twitter results",
    "video": "videos|video carousel|inline videos|featured video|video preview|short videos",
}
_FEATURE_NAMES = {
    header_key(said): name for name, others in _FEATURES.items() for said in (name, *others.split("|")) if said
}
_INTENTS = {"i": "informational", "n": "navigational", "c": "commercial", "t": "transactional", "l": "local"}


def feature_names(said: str) -> str | None:
    """Such as "ai overview, local pack". A feature that is not known here keeps its own name."""
    names = {_FEATURE_NAMES.get(header_key(item), item.replace("_", " ")) for item in _items(said)}
    return ", ".join(sorted(names - {"organic"})) or None


def feature_sections(response: Mapping[str, object]) -> list[str]:
    """The keys of a response that are features' names, and hold something."""
    return [key for key, value in response.items() if value and header_key(key) in _FEATURE_NAMES]


def intent_names(said: str) -> str | None:
    return ", ".join(sorted({_INTENTS.get(item, item) for item in _items(said) if not item.startswith("non-")})) or None


def renamed(column: pl.Series, rename: Callable[[str], str | None]) -> pl.Series:
    """`rename` applied once to each distinct cell."""
    cells = column.unique().drop_nulls()
    names = pl.Series([rename(cell) for cell in cells], dtype=pl.String)
    if cells.equals(names):
        return column
    return column.replace_strict(cells, names, default=None, return_dtype=pl.String)


def _items(said: str) -> list[str]:
    items = (
        " ".join(item.split()).strip("[]\"'. ")
        for item in re.split("[,;|]", unicodedata.normalize("NFKC", said).lower())
    )
    return [item for item in items if item not in UNKNOWN]

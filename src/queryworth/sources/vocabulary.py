"""One name for each feature of a results page, each intent and each market, whichever vendor said it."""

import re
import unicodedata
from collections.abc import Callable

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
    "local pack": "local results|local map|map pack|places|map|local teaser",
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
FEATURES = {header_key(said): name for name, others in _FEATURES.items() for said in f"{name}|{others}".split("|")}
del FEATURES[""]
_INTENTS = {"i": "informational", "n": "navigational", "c": "commercial", "t": "transactional"}

# Two-letter code, three-letter code, number (ISO 3166) and name.
_COUNTRIES = """ae are 784 United Arab Emirates; ar arg 32 Argentina; at aut 40 Austria; au aus 36 Australia;
be bel 56 Belgium; br bra 76 Brazil; ca can 124 Canada; ch che 756 Switzerland; cl chl 152 Chile; cn chn 156 China;
co col 170 Colombia; cz cze 203 Czechia; de deu 276 Germany; dk dnk 208 Denmark; es esp 724 Spain; fi fin 246 Finland;
fr fra 250 France; gb gbr 826 United Kingdom; gr grc 300 Greece; hk hkg 344 Hong Kong; hu hun 348 Hungary;
id idn 360 Indonesia; ie irl 372 Ireland; il isr 376 Israel; in ind 356 India; it ita 380 Italy; jp jpn 392 Japan;
kr kor 410 South Korea; mx mex 484 Mexico; my mys 458 Malaysia; ng nga 566 Nigeria; nl nld 528 Netherlands;
no nor 578 Norway; nz nzl 554 New Zealand; ph phl 608 Philippines; pk pak 586 Pakistan; pl pol 616 Poland;
pt prt 620 Portugal; ro rou 642 Romania; sa sau 682 Saudi Arabia; se swe 752 Sweden; sg sgp 702 Singapore;
th tha 764 Thailand; tr tur 792 Turkey; tw twn 158 Taiwan; ua ukr 804 Ukraine; us usa 840 United States;
vn vnm 704 Vietnam; za zaf 710 South Africa"""
_MARKETS = {"uk": "gb"} | {
    header_key(said): code
    for code, letters, number, name in (country.split(maxsplit=3) for country in _COUNTRIES.split(";"))
    for said in (code, letters, name, str(2000 + int(number)))  # Google numbers a country 2000 + its ISO number.
}


def feature_names(said: str) -> str | None:
    """Such as "ai overview, local pack". A feature that is not known here keeps its own name."""
    names = {FEATURES.get(header_key(item), item.replace("_", " ")) for item in _items(said)}
    return ", ".join(sorted(names - {"organic"})) or None


def intent_names(said: str) -> str | None:
    return ", ".join(sorted({_INTENTS.get(item, item) for item in _items(said) if not item.startswith("non-")})) or None


def market_code(said: str) -> str | None:
    """A country's two letters, or else the market as it was written, simplified."""
    key = header_key(said.lower().removeprefix("mobile-"))
    return _MARKETS.get(key, key) if key and said.strip().lower() not in UNKNOWN else None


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

"""SE Ranking, KWFinder, Ubersuggest, Moz and Yandex Wordstat."""

import re

import polars as pl

from queryworth.sources.countries import is_country, market_code
from queryworth.sources.dates import parse_date
from queryworth.sources.fields import header_key
from queryworth.sources.formats import Format
from queryworth.sources.part import Part
from queryworth.sources.samples import Sample
from queryworth.sources.vendors.plain import PLAIN, like_plain
from queryworth.sources.vendors.quirks import currency_from_header, monthly_searches, zero_cpc_is_unknown
from queryworth.sources.vocabulary import renamed

_KEYWORD = "Keyword|Keywords"
_AVERAGES = "|".join(
    f"Avg. Search Volume (Last {over})" for over in ("Known Values", "12 months", "6 months", "3 months")
)
_PHRASES = "Запросы со словами|Похожие запросы|Фраза|Формулировка|Запрос|Статистика по словам"
_REQUESTS = "Число запросов|Показов в месяц|Частотность"


def latest_ranks_in_english(sample: Sample) -> dict[int, str]:
    """SE Ranking's tracker has a date, "Dynamics" and "URL" for each check. Its first "Url" is only a wish."""
    keys = [header_key(cell) for cell in sample.header]
    checks = [number for number, key in enumerate(keys[1:]) if key == "dynamics" and re.search(r"\d", keys[number])]
    if "keyword" not in keys or not (checks := [number for number in checks if sample.cells(number)]):
        return {}
    days = [parse_date(sample.header[number], day_first=True) for number in checks]
    is_latest_first = days[0] and days[-1] and days[0] > days[-1] and re.match(r"\d{4}", keys[checks[0]])
    latest = checks[0] if is_latest_first else checks[-1]
    found = {latest + 2: "Ranking URL"} if keys[latest + 2 : latest + 3] == ["url"] else {}
    wishes = {number: "Wanted URL" for number, key in enumerate(keys) if key == "url"}
    return wishes | found | {latest: "Position"}


def _country_of_location(part: Part) -> None:
    """Such as "London, England, United Kingdom", or "Anywhere"."""

    def market(location: str) -> str | None:
        return market_code(last) if is_country(last := location.rpartition(",")[2].strip()) else None

    if part.has("location"):
        part.rows = part.rows.with_columns(market=renamed(part.rows["location"], market))


def _exact_volume(part: Part) -> None:
    """A range is of no use beside the figure itself."""
    if part.has("volume", "volume_low", "volume_high"):
        part.set(**{name: pl.when(pl.col("volume").is_null()).then(name) for name in ("volume_low", "volume_high")})


def _searches_on_yandex(part: Part) -> None:
    part.note("Volumes are Yandex's, and count every search that holds a phrase's words, so longer phrases overlap it.")


FORMATS = (
    like_plain(
        "SE Ranking",
        (_KEYWORD, "Search vol.|Dynamics", "Difficulty|Search intent|Dynamics"),
        zero_cpc_is_unknown,
        volume="Search vol.",
        vendor_clicks="Traffic",
    ),
    Format(
        "KWFinder",
        tables=("keywords",),
        signature=("Keyword", _AVERAGES),
        columns={
            **{name: PLAIN.columns[name] for name in ("keyword", "cpc", "difficulty", "intent", "features")},
            "volume": _AVERAGES,
            "location": "Location",
        },
        repeats_by="month",
        repeated={"searches": r"Search Volume \(?(\d\d?/\d{4})\)?"},
        quirks=(currency_from_header, _country_of_location, monthly_searches),
    ),
    like_plain(
        "Ubersuggest",
        (_KEYWORD, "SEO Difficulty|Search Difficulty", "Paid Difficulty|Est. Visits|Estimated Visits"),
        zero_cpc_is_unknown,
        difficulty="SEO Difficulty|Search Difficulty",
        vendor_clicks="Est. Visits|Estimated Visits",
    ),
    like_plain(
        "Moz keywords",
        ("Keyword", "Specific Monthly Volume|Top Rank|Organic CTR"),
        _exact_volume,
        volume="Specific Monthly Volume",
        position="Top Rank",
        url="Top Ranking URL",
    ),
    Format(
        "Yandex Wordstat",
        tables=("keywords",),
        signature=(_PHRASES, _REQUESTS),
        columns={"keyword": _PHRASES, "volume": _REQUESTS},
        quirks=(_searches_on_yandex,),
    ),
)

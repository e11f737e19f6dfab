"""Google Search Console and Bing Webmaster Tools."""

from dataclasses import replace

import polars as pl

from queryworth.sources.formats import Format
from queryworth.sources.part import Part

_TOP_QUERIES = (
    "Top queries|Requêtes les plus fréquentes|Consultas principales|Meest uitgevoerde zoekopdrachten|热门查询"
    "|上位のクエリ|Häufigste Suchanfragen"
)
_TOP_PAGES = (
    "Top pages|Pages les plus populaires|Páginas principales|Toppagina's|Populairste pagina's|排名靠前的网页"
    "|上位のページ|Die häufigsten Seiten|Häufigste Seiten"
)
_QUERIES = f"{_TOP_QUERIES}|Query|Requête|Consulta|Zoekopdracht|Suchanfrage|クエリ|查询"
_PAGES = f"{_TOP_PAGES}|Page|Página|Pagina|Seite|ページ|网页"
_DATES = "Date|Fecha|Datum|日期|日付"
_COUNTRIES = "Country|Pays|País|Land|国家/地区|国"
_DEVICES = "Device|Appareil|Dispositivo|Apparaat|Gerät|设备|デバイス"
_BREAKDOWNS = (
    f"{_COUNTRIES}|{_DEVICES}|Search Appearance"
    "|Apparence dans les résultats de recherche|Aparición en búsquedas|Zoekopmaak|Darstellung in der Suche"
    "|搜索结果呈现|検索での見え方"
)
_FILTER, _VALUE = "Filter|Filtre|Filtro|过滤器|过滤条件|フィルタ", "Value|Valeur|Valor|Waarde|Wert|值|値"
_FIGURES = {
    "clicks": "Clicks|Clics|Aantal klikken|Klikken|点击次数|クリック数|Klicks",
    "impressions": "Impressions|Impresiones|Vertoningen|展示|表示回数|Impressionen",
    "position": "Position|Posición|Positie|排名|掲載順位",
}
_RATE = "CTR|点击率"
_COLUMNS = {**_FIGURES, "rate": _RATE}
# The period's name comes first and varies, so a comparison's headers are known by their ends.
_COMPARED = {name: rf"(.*(?:\d|period|year).*?)[ _](?:{headers})" for name, headers in _FIGURES.items()}
FILTER_NAMES = {
    "date": _DATES,
    "country": _COUNTRIES,
    "device": _DEVICES,
    "page": _PAGES,
    "query": _QUERIES,
    "search type": "Search type|Type de recherche|Tipo de búsqueda|Zoektype|Suchtyp|搜索类型|検索タイプ",
}
WEB = r"(?i)web(?: \(|$)|ウェブ|网络|网页$"
DESKTOP, MOBILE = "Desktop", "Mobile"
DEVICE_NAMES = {
    DESKTOP: r"(?i)desktop|ordinateur|ordenador|computer|桌面|パソコン|pc",
    MOBILE: r"(?i)mobi|móvil|移动|モバイル",
    "Tablet": r"(?i)tablet|平板|タブレット",
}
# In the name of a download, between its site and the day on which it was made.
DOWNLOAD = "-Performance-on-Search"
_NEEDS = ("clicks", "impressions")
NOT_WEB, HIDDEN = "not a web search", "a query that Google hides"


def _web_searches_only(part: Part) -> None:
    if part.has("search_type"):
        part.drop(NOT_WEB, pl.col("search_type").str.strip_chars().str.to_lowercase() != "web")


def _bulk_export(part: Part) -> None:
    """Positions are summed from 0. Hidden queries have no text, but belong in the site's totals."""
    impressions = pl.col("impressions")
    part.set(position=pl.when(impressions > 0).then(pl.col("position_sum") / impressions + 1))
    if part.has("date"):
        part.tables["totals"] = part.rows
    if part.has("date", "url"):
        part.tables["page_traffic"] = part.rows.with_columns(start="date", end="date")
    part.drop(HIDDEN, pl.col("keyword").is_null())


def _not_needed(part: Part) -> None:
    part.drop("not needed", pl.lit(True))


FILTERS = Format("Search Console filters", signature=(_FILTER, _VALUE), columns={"filter": _FILTER, "value": _VALUE})
DATES = Format(
    "Search Console dates",
    tables=("totals",),
    signature=(_DATES, _FIGURES["clicks"], _FIGURES["impressions"], _RATE),
    columns={"date": _DATES, **_COLUMNS},
    never_with=f"{_QUERIES}|{_PAGES}|{_BREAKDOWNS}|Keyword|Keywords|Search query|Search term|URL|Landing page|Cost",
)
QUERIES = Format(
    "Search Console queries",
    tables=("traffic",),
    signature=(_TOP_QUERIES,),
    columns={"keyword": _QUERIES, "url": _PAGES, "date": _DATES, **_COLUMNS},
    needs=_NEEDS,
    caps=(1000,),
)
COMPARISON = Format(
    "Search Console comparison",
    tables=("traffic",),
    signature=(_QUERIES,),
    columns={"keyword": _QUERIES},
    needs=("period", *_NEEDS),
    repeats_by="period",
    repeated=_COMPARED,
    caps=(1000,),
)
BULK = Format(
    "Search Console bulk export",
    tables=("traffic",),
    signature=("sum_top_position|sum_position", "query"),
    columns={
        "keyword": "query",
        "url": "url",
        "date": "data_date",
        "site": "site_url",
        "position_sum": "sum_top_position|sum_position",
        **{name: name for name in ("clicks", "impressions", "country", "device", "search_type")},
    },
    needs=_NEEDS,
    quirks=(_web_searches_only, _bulk_export),
)

FORMATS = (
    BULK,
    COMPARISON,
    QUERIES,
    replace(
        COMPARISON,
        name="Search Console pages, compared",
        tables=("pages",),
        signature=(_PAGES,),
        columns={"url": _PAGES},
    ),
    Format(
        "Search Console pages",
        tables=("pages",),
        signature=(_TOP_PAGES, _FIGURES["clicks"]),
        columns={"url": _TOP_PAGES, **_COLUMNS},
        caps=(1000,),
    ),
    DATES,
    FILTERS,
    Format(
        "Search Console countries, devices or appearance",
        signature=(_BREAKDOWNS, _FIGURES["clicks"], _RATE),
        only_with=(_BREAKDOWNS, *_COLUMNS.values()),
        quirks=(_not_needed,),
    ),
    Format(
        "Bing Webmaster keywords",
        tables=("traffic",),
        signature=("Keyword|关键字", "Impressions|印象数", _RATE, "Avg. Position|平均排名|平均位置|印象数"),
        columns={
            "keyword": "Keyword|关键字",
            "impressions": "Impressions|印象数",
            "clicks": "Clicks|点击次数",
            "rate": _RATE,
            "position": "Avg. Position|平均排名|平均位置",
        },
        only_with=("Keyword|关键字|Impressions|印象数|Clicks|点击次数|Avg. Position|平均排名|平均位置", _RATE),
        needs=_NEEDS,
        engine="Bing",
        unescaped_quotes=True,
    ),
    Format(
        "Bing Webmaster dates",
        tables=("totals",),
        signature=("Date", "Clicks", "Impressions", "Avg. CTR"),
        columns={"date": "Date", "clicks": "Clicks", "impressions": "Impressions", "rate": "Avg. CTR"},
        only_with=("Date|Clicks|Impressions|Avg. CTR|Avg. Position",),
        engine="Bing",
    ),
)

"""The plain tables, under their own column names or the usual synonyms. One file may hold several."""

from collections.abc import Callable, Set
from dataclasses import replace

import polars as pl

from queryworth.sources.fields import MEANINGS, OUTCOMES, header_key
from queryworth.sources.formats import Format
from queryworth.sources.part import Part
from queryworth.sources.vendors.quirks import (
    CPC_HEADERS,
    currency_from_header,
    features_are_not_ranks,
    in_currencies,
    links_within_site,
    not_set,
)

_VENDORS = {
    "Ahrefs": ("domainrating", "dr", "urlrating", "ur"),
    "Moz": ("domainauthority", "da", "pageauthority", "pa", "mozda", "mozpa"),
    "Semrush": ("authorityscore", "domainas", "pageas", "ascore", "domainascore", "pageascore"),
}
_SYNONYMS = {
    "keyword": "keywords|query|queries|search query|search term|search terms|keyphrase|search phrase|keyword phrase"
    "|search keyword|top queries|requête|consulta|suchanfrage",
    "volume": "search volume|monthly searches|avg. monthly searches|monthly volume|monthly search volume",
    "volume_low": "min volume|min monthly volume",
    "volume_high": "max volume|max monthly volume",
    "cpc": f"cost per click|avg. cpc|{CPC_HEADERS}",
    "difficulty": "keyword difficulty|kd",
    "intent": "intents|search intent",
    "features": "serp features",
    "topic": "parent topic",
    "position": "rank|ranking|average position|avg. position|current position|google rank",
    "url": "link|landing page|ranking url|page url|address|page|top pages",
    "title": "page title|title tag",
    "heading": "h1",
    "subheadings": "h2",
    "description": "meta description",
    "text": "body text|page text",
    "source": "source url|source page",
    "target": "target url|target page|destination|destination url",
    "anchor": "anchor text|link text",
    "clicks": "url clicks|site clicks|clics|klicks",
    "cost": "spend",
    "conversions": "conv.|key events",
    "revenue": in_currencies("revenue") + "|total revenue",
    "impressions": "impr.|impresiones|impressionen",
    "domain": "root domain",
    "page_authority": "pa|moz pa|url rating|ur|page as|page ascore",
    "domain_authority": "da|moz da|domain rating|dr|authority score|domain as|domain ascore|ascore",
    "date": "day",
    "period": "week|week start|week starting|week of",
    "start": "start date",
    "end": "end date",
    "market": "country|country code",
    "currency": "currency code",
}
_PAGE_TEXTS = {"heading", "subheadings", "description", "text", "language"}
_ENDS = {"source", "target"}


def _incidental(fields: Set[str]) -> Set[str]:
    """Words such as "Source" and "Text" head all sorts of columns. They count only in a table of pages or links."""
    of_pages = "url" in fields and "keyword" not in fields
    of_links = fields >= _ENDS and not fields & {"keyword", "url"}
    # The conversions of a page with a cost are those of its ads.
    outcomes = {"sessions", "revenue"} if "keyword" in fields else set(OUTCOMES) if "cost" in fields else set()
    of_ads = set() if fields >= {"keyword", "cost"} else {"excluded"}
    return outcomes | of_ads | (set() if of_pages else _PAGE_TEXTS) | (set() if of_links else {*_ENDS, "anchor"})


def is_table(fields: Set[str]) -> bool:
    """Whether these fields make at least one of the tables."""
    figures = fields & {"clicks", "impressions"}
    return bool(
        "keyword" in fields
        or (
            "url" in fields
            and (figures or fields & {"title", "page_authority", "domain_authority", *_PAGE_TEXTS, *OUTCOMES})
        )
        or fields >= _ENDS
        or (fields & {"domain", "site"} and "domain_authority" in fields)
        or ("date" in fields and figures)
    )


def _vendor_from_headers(part: Part) -> None:
    """Each vendor has its own name for its score. Our own names, with their underscore, say nothing."""
    vendors = {}
    for name in ("page_authority", "domain_authority"):
        header = part.headers.get(name, "_")
        for vendor, keys in _VENDORS.items():
            if header_key(header) in keys and header.strip().lower() != name:
                vendors[name] = vendor
    part.authority_vendor = vendors.get("domain_authority") or vendors.get("page_authority")
    if len(set(vendors.values())) > 1:
        part.rows = part.rows.drop("page_authority")
        part.note(f"Page authority is {vendors['page_authority']}'s, unlike domain authority, and was not used.")


def _site_or_domain(part: Part) -> None:
    """Beside keywords the column says who ranks; without them, whose authority it is."""
    if part.has("keyword", "domain") and not part.has("site") and not part.has("url"):
        part.rows = part.rows.rename({"domain": "site"})
    elif part.has("site", "domain_authority") and not part.has("keyword") and not part.has("domain"):
        part.rows = part.rows.rename({"site": "domain"})


def _numbered_pages(part: Part) -> None:
    """A column called "Page" may hold a page's number or name, not its address."""
    if header_key(part.headers.get("url", "")) == "page" and not part.rows["url"].str.contains("[./]").any():
        part.rows = part.rows.drop("url")


def _countries_of_traffic(part: Part) -> None:
    if part.has("market") and any(map(part.has, ("clicks", *OUTCOMES))):
        part.rows = part.rows.rename({"market": "country"})


def _result_kinds(part: Part) -> None:
    """A column called "Type" tells organic results from features only if it says "organic" somewhere."""
    if part.has("kind", "position") and part.rows.select(pl.col("kind").str.contains("(?i)organic").any()).item():
        features_are_not_ranks(part)


PLAIN = Format(
    "plain table",
    tables=None,
    columns={name: f"{name}|{_SYNONYMS[name]}" if name in _SYNONYMS else name for name in MEANINGS}
    | {"rate": "ctr|url ctr|site ctr", "device": "device", "kind": "position type|result type|type"},
    incidental=_incidental,
    quirks=(
        not_set,
        currency_from_header,
        _vendor_from_headers,
        _site_or_domain,
        _numbered_pages,
        _countries_of_traffic,
        _result_kinds,
        links_within_site,
    ),
)


def like_plain(name: str, signature: tuple[str, ...], *quirks: Callable[[Part], None], **headers: str) -> Format:
    """For a vendor whose users choose the columns: a plain table, with some headers and quirks of its own."""
    columns = {
        field: f"{headers[field]}|{usual}" if field in headers else usual for field, usual in PLAIN.columns.items()
    }
    return replace(PLAIN, name=name, signature=signature, columns=columns, quirks=(*PLAIN.quirks, *quirks))

"""Saved responses of the results-page APIs."""

from collections.abc import Callable, Iterator
from urllib.parse import unquote_plus

import polars as pl

from queryworth.sources.countries import FIRST_LOCATION
from queryworth.sources.formats import Format
from queryworth.sources.json_text import Record, at, records_at, records_in
from queryworth.sources.part import Part
from queryworth.sources.responses import Response
from queryworth.sources.vendors.listings import (
    SNIPPET,
    answer_boxes,
    destination,
    is_snippet_of_page,
    snippets_are_listings,
)
from queryworth.sources.vendors.quirks import features_are_not_ranks
from queryworth.sources.vocabulary import feature_sections
from queryworth.text.urls import whole_address

_RESULTS = ("results", "keywords")
_PAGING = {"page": 1, "num": 10}
_ORGANIC: dict[str, str | Callable[[Record], object]] = {
    "kind": "listed_as",
    "position": "position",
    "title": "title",
    "url": destination,
}


def _whole_number(response: Record, path: str, default: int) -> int:
    """Requests' numbers come back as text."""
    said = str(at(response, path))
    return int(said) if said.isascii() and said.isdigit() and len(said) < 6 else default


def _serpapi_skipped(response: Record) -> int:
    return _whole_number(response, "search_parameters.start", 0)


def _serper_skipped(response: Record) -> int:
    page, length = (_whole_number(response, f"searchParameters.{name}", usual) for name, usual in _PAGING.items())
    return max(page - 1, 0) * length


def _listings(organic: str, skipped: Callable[[Record], int]) -> Callable[[Record], list[Record]]:
    """A response's organic results, after its featured snippet if it is a first page."""

    def listings(response: Record) -> list[Record]:
        found = records_in(response.get(organic))
        if found and (boxes := answer_boxes(response)) and not skipped(response):
            return [box | {"listed_as": SNIPPET} for box in boxes] + found
        return found

    return listings


def _dataforseo_url(item: Record) -> str | None:
    return None if item.get("type") == SNIPPET and not is_snippet_of_page(item) else destination(item)


def _dataforseo_keyword(response: Record) -> object:
    """That of the request is still escaped."""
    asked = at(response, "request.keyword")
    return response.get("keyword") or (unquote_plus(asked) if isinstance(asked, str) else asked)


def _note_hidden_addresses(part: Part) -> None:
    listed = part.rows.filter(pl.col("position").is_not_null())
    if hidden := listed.select(whole_address(pl.col("url"))).to_series().null_count():
        part.note(
            f"Results that link only to a Google redirect, or to nothing: {hidden:,}. Their sites are taken from "
            "what Google displays, where it does, and their pages' addresses are unknown."
        )


def dataforseo_authority(rank: pl.Expr) -> pl.Expr:
    """A rank of links from 0 to 1,000 on DataForSEO's own scale of 0 to 100, by its help page on `rank_scale`."""
    return 100 * (rank / 636.62).sin()


def _number_responses(part: Part) -> None:
    """Number each response, later ones higher, and carry positions on from the pages before it."""
    if part.has("updated"):
        part.set(response=pl.struct(pl.col("updated").fill_null(""), "response").rank("dense"))
    if part.has("skipped"):
        skipped = pl.col("skipped").cast(pl.Float64)
        restarts = pl.col("position").min().over("response") <= skipped
        part.set(position=pl.col("position") + pl.when(restarts).then(skipped).otherwise(0))


def _monthly_searches(part: Part) -> None:
    if "seasons" in part.tables:
        named = part.rows.select("row", "keyword", "market").drop_nulls("keyword")
        part.tables["seasons"] = part.tables["seasons"].join(named, on="row", maintain_order="left")


def _ranked_keywords(part: Part) -> None:
    """A response holds only the first of the site's keywords."""
    scores = pl.col("page_authority", "domain_authority", "rival_page_authority", "rival_domain_authority")
    part.rows = part.rows.with_columns(
        dataforseo_authority(scores).name.keep(), position=pl.when(~pl.col("is_lost").fill_null(False)).then("position")
    )
    total = pl.col("total").cast(pl.Float64, strict=False)
    part.top_rows_only = part.rows.select((total > pl.len().over("site")).any()).item()


_RESULTS_PAGE = (snippets_are_listings, features_are_not_ranks, _number_responses, _note_hidden_addresses)
RESPONSES = (
    Response(
        Format("SerpApi results", tables=_RESULTS, quirks=_RESULTS_PAGE),
        marker="search_parameters.q",
        items=_listings("organic_results", _serpapi_skipped),
        shared={
            "keyword": "search_parameters.q",
            "market": "search_parameters.gl",
            "updated": "search_metadata.created_at",
            "features": feature_sections,
            "skipped": _serpapi_skipped,
        },
        each=_ORGANIC,
    ),
    Response(
        Format("Serper results", tables=_RESULTS, quirks=_RESULTS_PAGE),
        marker="searchParameters.q",
        items=_listings("organic", _serper_skipped),
        shared={
            "keyword": "searchParameters.q",
            "market": "searchParameters.gl",
            "features": feature_sections,
            "skipped": _serper_skipped,
        },
        each=_ORGANIC,
    ),
    Response(
        Format(
            "DataForSEO ranked keywords",
            tables=("rankings", "keywords"),
            quirks=(_ranked_keywords, features_are_not_ranks, _monthly_searches),
            depth=100,
            currency="USD",
            authority_vendor="DataForSEO",
        ),
        marker="endpoint.ranked_keywords",
        items="items",
        shared={"site": "target|request.target", "market": "location_code", "total": "total_count"},
        each={
            "keyword": "keyword_data.keyword",
            "volume": "keyword_data.keyword_info.search_volume",
            "cpc": "keyword_data.keyword_info.cpc",
            "difficulty": "keyword_data.keyword_properties.keyword_difficulty"
            "|keyword_data.serp_info.keyword_difficulty",
            "intent": "keyword_data.search_intent_info.main_intent",
            "topic": "keyword_data.keyword_properties.core_keyword",
            "features": "ranked_serp_element.serp_item_types|keyword_data.serp_info.serp_item_types",
            "updated": "ranked_serp_element.last_updated_time",
            "is_lost": "ranked_serp_element.is_lost",
            "kind": "ranked_serp_element.serp_item.type",
            # `position` is the side of the page, and `rank_absolute` counts features too.
            "position": "ranked_serp_element.serp_item.rank_group",
            "url": "ranked_serp_element.serp_item.url",
            "title": "ranked_serp_element.serp_item.title",
            "page_authority": "ranked_serp_element.serp_item.rank_info.page_rank",
            "domain_authority": "ranked_serp_element.serp_item.rank_info.main_domain_rank",
            "rival_page_authority": "keyword_data.avg_backlinks_info.rank",
            "rival_domain_authority": "keyword_data.avg_backlinks_info.main_domain_rank",
        },
        monthly="keyword_data.keyword_info.monthly_searches",
    ),
    Response(
        Format("DataForSEO search volume", tables=("keywords",), quirks=(_monthly_searches,), currency="USD"),
        marker="endpoint.search_volume",
        items=None,
        each={"keyword": "keyword", "market": "location_code", "volume": "search_volume", "cpc": "cpc"},
        monthly="monthly_searches",
    ),
    Response(
        Format("DataForSEO results", tables=_RESULTS, quirks=_RESULTS_PAGE),
        marker="endpoint.serp",
        items="items",
        shared={
            "keyword": _dataforseo_keyword,
            "market": lambda response: _country(at(response, "location_code")),
            "updated": "datetime",
            "features": "item_types",
        },
        each={"kind": "type", "position": "rank_group", "title": "title", "url": _dataforseo_url},
    ),
)


def _country(location: object) -> str | None:
    """A city's code does not tell its country."""
    return str(location) if isinstance(location, int) and 0 < location - FIRST_LOCATION < 1000 else None


def unwrapped(document: Record) -> Iterator[Record]:
    """DataForSEO wraps responses in tasks. Each is given its `request`, and an `endpoint` to be known by."""
    tasks = records_at(document, "tasks")
    if not tasks and not records_at(document, "result"):
        yield document
        return
    for task in tasks or [document]:
        for result in records_at(task, "result") or [{}]:
            item = next(iter(records_at(result, "items")), {})
            asked = {at(task, "data.api") == "serp" and "serp", str(at(task, "data.function"))}
            endpoint = {
                "ranked_keywords": "ranked_keywords" in asked or "ranked_serp_element" in item,
                "search_volume": "search_volume" in result,
                "serp": "serp" in asked or "rank_group" in item,
            }
            yield result | {
                "request": task.get("data"),
                "endpoint": {name: 1 for name, fits in endpoint.items() if fits},
            }

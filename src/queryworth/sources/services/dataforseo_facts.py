"""Search volume, cost per click and authority from DataForSEO, a thousand at a time."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import polars as pl
import regex

from queryworth.data.tables import normal_keywords
from queryworth.sources.countries import Country
from queryworth.sources.services.connection import Failure
from queryworth.sources.services.dataforseo import DataForSeo, escaped
from queryworth.sources.services.journal import Gap
from queryworth.sources.services.order import AUTHORITY, VOLUME
from queryworth.sources.services.spending import Budget, Receipt

BATCH = 1000
# Dollars, as third parties reported them in 2026.
VOLUME_REQUEST, AUTHORITY_REQUEST, AUTHORITY_ROW = 0.09, 0.024, 0.000036
_INVALID_FIELD = 40501
_MOST_REFUSED = 20
_Amount = Annotated[float, msgspec.Meta(ge=0, le=1e15)]


class Month(msgspec.Struct, frozen=True):
    year: Annotated[int, msgspec.Meta(ge=2000, le=2200)]
    month: Annotated[int, msgspec.Meta(ge=1, le=12)]
    search_volume: _Amount | None = None


class Volume(msgspec.Struct, frozen=True):
    keyword: str
    search_volume: _Amount | None = None
    cpc: _Amount | None = None
    monthly_searches: list[Month] | None = None


class _Rank(msgspec.Struct):
    target: str
    rank: Annotated[float, msgspec.Meta(ge=0, le=1000)] | None = None


class _Ranks(msgspec.Struct):
    items: list[_Rank] | None = None


def refused_by_ads(keyword: str) -> str | None:
    """One keyword that Google Ads does not take would fail its whole batch."""
    if len(keyword) > 80 or len(keyword.split()) > 10:
        return "Google Ads takes at most 80 characters and 10 words."
    if not regex.fullmatch(r"""[\p{L}\p{M}\p{Nd} #$&_"'+./:-]+""", keyword) or max(keyword) > "\uffff":
        return "It has a symbol that Google Ads does not take."
    return None


def buy_volumes(api: DataForSeo, budget: Budget, market: Country, keywords: Sequence[str]) -> None:
    def request() -> Receipt:
        asked = list(keywords)
        gaps: dict[str, Gap] = {}
        while True:
            body = {"keywords": list(map(escaped, asked)), "location_code": market.location}
            task = api.tasks("keywords_data/google_ads/search_volume/live", [body])[0]
            # A refusal is free and names its keyword, so the batch can go again without it.
            said = task.status_message
            named = [keyword for keyword in asked if f": '{keyword}'" in said or f": '{escaped(keyword)}'" in said]
            if task.status_code != _INVALID_FIELD or task.cost or not named or len(gaps) >= _MOST_REFUSED:
                break
            gaps |= dict.fromkeys(named, Gap(api.said(task), final=True))
            if not (asked := [keyword for keyword in asked if keyword not in gaps]):
                return Receipt(0, gaps=gaps)
        volumes = api.result(task, list[Volume])
        echoed = normal_keywords(pl.Series([row.keyword for row in volumes], dtype=pl.String))
        rows = dict(zip(echoed, volumes, strict=True))
        found = {keyword: rows[keyword] for keyword in asked if keyword in rows}
        return Receipt(task.cost, found, gaps)

    budget.buy(VOLUME, keywords, VOLUME_REQUEST, request)


def buy_authority(api: DataForSeo, budget: Budget, targets: Sequence[str]) -> None:
    """Of pages and domains alike. The journal keeps a tenth of each 1,000-point rank."""

    def request() -> Receipt:
        task = api.tasks("backlinks/bulk_ranks/live", [{"targets": list(targets), "rank_scale": "one_thousand"}])[0]
        ranks = {item.target: item.rank for result in api.result(task, list[_Ranks]) for item in result.items or ()}
        if not ranks:
            raise Failure("The reply holds no rank.", task.cost)
        found = {target: rank / 10 for target in targets if (rank := ranks.get(target)) is not None}
        unranked = Gap("DataForSEO has no rank for it.", final=True)
        return Receipt(task.cost, found, dict.fromkeys(ranks.keys() - found.keys(), unranked))

    budget.buy(AUTHORITY, targets, AUTHORITY_REQUEST + AUTHORITY_ROW * len(targets), request)

"""Google Ads reports and API, Keyword Planner and Microsoft Ads."""

import re
from functools import partial

import polars as pl

from queryworth.data.tables import BID_KEYWORDS
from queryworth.sources.fields import LABEL_MARK, header_key
from queryworth.sources.formats import Format
from queryworth.sources.part import Part
from queryworth.sources.vendors.plain import like_plain
from queryworth.sources.vendors.quirks import monthly_searches

_TOTAL = r"(?i)^\s*(?:total|gesamt|totaal|totale|合計|总计)\s*[:：]"
_TERM = "Search term|Suchbegriff|Terme de recherche|Término de búsqueda|Zoekterm"
_ONLY_IN_ADS = (
    "Match type|Keyword-Option|Added/Excluded|Campaign|Kampagne|Ad group|Impr.|Avg. CPC|Cost|Kosten|Coût|Coste"
)
_FIGURES = {
    "clicks": "Clicks|Klicks|Clics|Klikken|Interactions",
    "impressions": "Impr.|Impressions|Impressionen|Vertoningen",
    "cost": "Cost|Kosten|Coût|Coste",
    "conversions": "Conversions|Conversiones|Conversies",
    "cpc": "Avg. CPC|Durchschn. CPC",
    "rate": "CTR|Conv. rate",
    "currency": "Currency code|Währungscode|Code de la devise|Código de moneda|Valutacode|Currency",
    "match_type": "Match type|Keyword-Option",
}
_ADDED = "Added/Excluded|Hinzugefügt/Ausgeschlossen|Ajoutée/Exclue|Ajouté/Exclu|Añadido/excluido|Toegevoegd/uitgesloten"
_EXCLUDED = r"(?i)exclu|ausgeschlossen|uitgesloten"
# Without ad spending, Keyword Planner writes 5000 for "1K to 10K".
_BANDS = [0, *(5 * 10**power for power in range(1, 9))]


def _total_rows(part: Part) -> None:
    """Several overlapping totals close a report. The first is the sum of the rows, and the second is hidden terms."""
    labels = [pl.col(name).str.contains(_TOTAL) for name in ("keyword", "match_type", "status") if part.has(name)]
    is_total = part.rows.lazy().select(pl.any_horizontal(labels).fill_null(False)).collect().to_series()
    totals = part.rows["clicks"].filter(is_total).drop_nulls()
    part.drop("a total", pl.lit(is_total))
    listed = part.rows["clicks"].sum()
    if listed in totals:
        part.note(f"The rows add up to the report's own total of {listed:,.0f} clicks.")
    elif totals.len():
        part.top_rows_only = True
        part.note(
            f"The rows add up to {listed:,.0f} clicks, but the report's total is {totals[0]:,.0f}. "
            "Rows are missing or were changed: export it again."
        )


def _cost_from_cpc(part: Part) -> None:
    if part.has("cpc") and not part.has("cost"):
        part.set(cost=pl.col("cpc") * pl.col("clicks"))
    part.rows = part.rows.drop("cpc", strict=False)


def _bare_keywords(part: Part) -> None:
    part.set(keyword=pl.col("keyword").str.strip_chars('[]"').str.replace_all(r"(^| )\+", "$1"))
    part.note("These are the keywords bid on, not what people typed. The search terms report is better.")


def _excluded_terms(part: Part) -> None:
    """A term is added as a keyword, excluded by a negative one, both or neither."""
    if part.has("added"):
        part.set(excluded=pl.col("added").str.contains(_EXCLUDED))


def _without_negatives(part: Part) -> None:
    part.drop("a negative keyword", pl.col("kind").str.contains("(?i)negative"))


def _organic_side(part: Part) -> None:
    """A query's organic figures are repeated beside each keyword that it matched, and count once."""
    organic = part.rows.filter(pl.col("organic_impressions") > 0).drop_nulls("keyword")
    if organic.height:
        figures = [name for name in ("organic_clicks", "organic_impressions", "position") if part.has(name)]
        once = organic.unique(["keyword", *figures, *(["kind"] if part.has("kind") else [])], maintain_order=True)
        part.tables["traffic"] = once.with_columns(clicks="organic_clicks", impressions="organic_impressions")


def _volume_bands(part: Part) -> None:
    """Decided for the whole file, since 50 is also an exact volume."""
    if not part.has("volume"):
        return
    volume, known = pl.col("volume"), part.rows.drop_nulls("keyword")["volume"].drop_nulls()
    by_month = any(column.count() for column in part.rows if LABEL_MARK in column.name)
    if known.sum() and known.is_in([float(band) for band in _BANDS]).all() and not by_month:
        part.set(volume_low=volume / 5, volume_high=pl.max_horizontal(volume * 2, volume + 10))
        part.note("Volumes are ranges: 5,000 stands for 1,000 to 10,000.")


def _cpc_from_bids(part: Part) -> None:
    if bids := [name for name in ("bid_low", "bid_high") if part.has(name)]:
        part.set(cpc=pl.mean_horizontal(bids))
        part.note("CPC is the midpoint of the low and high top-of-page bids.")


def _from_micros(part: Part) -> None:
    """The API gives money in millionths, its average CPC too."""
    for name in filter(part.has, ("cost", "cpc", "bid_low", "bid_high")):
        if re.search("micros|metricsaveragecpc", header_key(part.headers[name])):
            part.set(**{name: pl.col(name) / 1e6})


def _microsoft_total(part: Part) -> None:
    """Its label is in the first column, whichever that is, with a dash in the other columns of text."""
    part.drop("a total", pl.col("keyword") == "-")


def _api(*fields: str) -> str:
    """Each field with and without the resource that it belongs to."""
    return "|".join(name for field in fields for name in (field, field.partition(".")[2]))


_API_TERM = _api("search_term_view.search_term", "campaign_search_term_view.search_term") + "|search query|query"
_API_KEYWORD = _api("ad_group_criterion.keyword.text") + "|keyword"
_API_SIGN = _api("metrics.cost_micros") + "|metrics.clicks"
_API_FIGURES = {
    **{name: _api(f"metrics.{name}") for name in ("clicks", "impressions", "conversions")},
    "cost": _api("metrics.cost_micros"),
    "cpc": "metrics.average_cpc|average_cpc_micros",
    "currency": _api("customer.currency_code"),
    "date": _api("segments.date"),
}
_MICROSOFT_TERM = "Search term|Search query"
_MICROSOFT_FIGURES = _FIGURES | {"cost": "Spend", "conversions": "Conv.|Conversions", "rate": "CTR|CTR (%)"}
_MICROSOFT_SIGN = "Delivered match type|Bid match type|Impr.|Ad group|Ad group name|Campaign name"
# Google's are the costs that a plan for Google needs.
_microsoft = partial(Format, tables=("ads",), needs=("clicks",), stands_in=("ads",), engine="Bing")

FORMATS = (
    Format(
        "Keyword Planner",
        tables=("keywords",),
        signature=("Keyword", "Avg. monthly searches|Min search volume"),
        columns={
            "keyword": "Keyword",
            "currency": "Currency",
            "volume": "Avg. monthly searches",
            "volume_low": "Min search volume",
            "volume_high": "Max search volume",
            "bid_low": "Top of page bid (low range)|low_top_of_page_bid_micros",
            "bid_high": "Top of page bid (high range)|high_top_of_page_bid_micros",
        },
        repeats_by="month",
        repeated={"searches": r"Searches:? ?(.+)"},
        quirks=(_volume_bands, _from_micros, _cpc_from_bids, monthly_searches),
    ),
    Format(
        "Google Ads paid and organic",
        tables=("ads",),
        signature=("Query|Search term", "Ad Clicks", "Organic Clicks"),
        columns={
            "keyword": "Query|Search term",
            "kind": "Search Result Type",
            "clicks": "Ad Clicks",
            "impressions": "Ad Impressions|Ad Impr.",
            "cpc": "Ad Avg. CPC",
            "rate": "Ad CTR",
            "currency": _FIGURES["currency"],
            "organic_clicks": "Organic Clicks",
            "organic_impressions": "Organic Queries|Organic Listings",
            "position": "Organic Average Position|Organic Avg. Pos.",
        },
        needs=("organic_impressions",),
        quirks=(_total_rows, _cost_from_cpc, _organic_side),
        stands_in=("traffic", "ads"),
    ),
    Format(
        "Google Ads API search terms",
        tables=("ads",),
        signature=(_API_TERM, _API_SIGN),
        columns={"keyword": _API_TERM, "campaign": "campaign.name", "added": "search_term_view.status", **_API_FIGURES},
        needs=("clicks",),
        quirks=(_from_micros, _cost_from_cpc, _excluded_terms),
    ),
    Format(
        "Google Ads API keywords",
        tables=("ads",),
        signature=(_API_KEYWORD, _API_SIGN),
        columns={"keyword": _API_KEYWORD, **_API_FIGURES},
        needs=("clicks",),
        quirks=(_from_micros, _cost_from_cpc, _bare_keywords),
        stands_in=("ads",),
    ),
    _microsoft(
        "Microsoft Ads search terms",
        signature=(_MICROSOFT_TERM, "Spend", _MICROSOFT_SIGN),
        columns={"keyword": _MICROSOFT_TERM, "added": _ADDED, **_MICROSOFT_FIGURES},
        quirks=(_microsoft_total, _cost_from_cpc, _excluded_terms),
    ),
    _microsoft(
        "Microsoft Ads keywords",
        signature=("Keyword", "Spend", _MICROSOFT_SIGN),
        columns={"keyword": "Keyword", **_MICROSOFT_FIGURES},
        quirks=(_microsoft_total, _cost_from_cpc, _bare_keywords),
    ),
    Format(
        "Google Ads search terms",
        tables=("ads",),
        signature=(_TERM, _ONLY_IN_ADS),
        columns={"keyword": _TERM, "campaign": "Campaign|Kampagne|Campagne|Campaña", "added": _ADDED, **_FIGURES},
        needs=("clicks",),
        quirks=(_total_rows, _cost_from_cpc, _excluded_terms),
    ),
    Format(
        BID_KEYWORDS,
        tables=("ads",),
        signature=("Keyword|Search keyword", "Match type|Keyword-Option|Keyword status", _FIGURES["clicks"]),
        columns={"keyword": "Keyword|Search keyword", "status": "Keyword status", **_FIGURES},
        quirks=(_total_rows, _cost_from_cpc, _bare_keywords),
        stands_in=("ads",),
    ),
    like_plain("Google Ads Editor keywords", ("Keyword", "Criterion Type"), _without_negatives, kind="Criterion Type"),
)

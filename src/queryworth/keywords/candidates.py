"""From the tables to one row per keyword that says whether it is an opportunity, and which page would serve it."""

from dataclasses import dataclass

import polars as pl

from queryworth.data.listings import own_listings, rival_listings
from queryworth.data.periods import Traffic
from queryworth.data.tables import SCHEMAS, Data
from queryworth.errors import InputError
from queryworth.keywords.brand import brand_terms, names_brand
from queryworth.keywords.demand import Unit, keyword_rows
from queryworth.keywords.eligibility import set_aside
from queryworth.keywords.grouping import fixed_pages, group_keywords
from queryworth.keywords.intent import intent_by_rule
from queryworth.keywords.site_pages import site_pages
from queryworth.keywords.topics import with_topics
from queryworth.keywords.variants import garbled, variant_of
from queryworth.keywords.wording import TermWeights, spaced, topic_terms
from queryworth.settings import Settings
from queryworth.text.tokens import detect_language


@dataclass(frozen=True)
class Candidates:
    """`rows` has every keyword; those with a `group` are opportunities. `own` is every listing of the site's."""

    rows: pl.DataFrame
    pages: pl.DataFrame
    own: pl.DataFrame
    brand_terms: pl.DataFrame
    language: str


def gather_candidates(data: Data, site: str | None, traffic: Traffic, unit: Unit, settings: Settings) -> Candidates:
    own, rivals = own_listings(data, site), rival_listings(data, site)
    rows = keyword_rows(data, site, traffic, unit, rivals, settings)
    if rows.is_empty():
        held = ", ".join(name for name in SCHEMAS if data.table(name).height) or "nothing"
        files = ", ".join(dict.fromkeys(source.file for source in data.sources)) or "The data"
        raise InputError(
            f"{files}: no keywords here, only: {held}. A plan also needs a file of keywords, such as Search Console's "
            "Queries.csv, a rankings export or a keyword list."
        )
    language = detect_language(rows["keyword"])
    pages = site_pages(data, site, own, language)
    rows = rows.with_columns(
        words=spaced(rows["keyword"]),
        terms=topic_terms(rows["keyword"], language),
        fixed_page=fixed_pages(rows["keyword"], settings.groups, pages["url"]),
    )
    names = brand_terms(rows, site, settings)
    weights = TermWeights.learn(rows["terms"])
    rows = with_topics(rows, pages, rivals, weights, language).with_columns(
        garbled(rows),
        brand=pl.col("brand").fill_null(False) | names_brand(names["term"]),
        intent=pl.coalesce("intent", intent_by_rule(pl.col("words"))),
    )
    rows = _counted_once(rows.with_columns(variant_of(rows)))
    rows = rows.with_columns(set_aside(rows, rivals, language, settings))
    grouped = group_keywords(rows.filter(pl.col("set_aside").is_null()), pages, rivals, weights)
    places = grouped.select("keyword", "group", "page_url", "grouped_by")
    return Candidates(rows.join(places, on="keyword", how="left", maintain_order="left"), pages, own, names, language)


def _counted_once(rows: pl.DataFrame) -> pl.DataFrame:
    """A close variant keeps only its own impressions, which its lead then does without."""
    variant, shown = pl.col("variant_of").is_not_null(), pl.col("impressions")
    others = pl.when(variant).then(shown).sum().over(pl.coalesce("variant_of", "keyword"))
    return rows.with_columns(
        *(
            pl.when(variant)
            .then(shown)
            .otherwise(pl.when(pl.col(name).is_not_null()).then(pl.max_horizontal(pl.col(name) - others, shown, 0)))
            .alias(name)
            for name in ("searches", "searches_low", "searches_high")
        ),
        searches_from=pl.when(variant).then(pl.when(shown > 0).then(pl.lit("impressions"))).otherwise("searches_from"),
    )

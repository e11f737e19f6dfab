"""Which keywords are opportunities at all, and whether the page that ranks for one is the page to work on."""

import re

import polars as pl

from queryworth.planning.brand import domain_name
from queryworth.planning.settings import Settings
from queryworth.planning.wording import TermWeights, is_home, like_any, spaced

# Why a keyword gains nothing, in the order in which they are tried.
EXCLUDED, BRAND, NAVIGATIONAL, GARBLED, OFF_TOPIC, VARIANT = REASONS = (
    "excluded",
    "own brand",
    "navigational",
    "garbled",
    "off topic",
    "close variant",
)
_POSITION = pl.col("position_now")
# With fewer known terms than this, the site's topics are not known.
_LEAST_VOCABULARY = 25


def page_terms(rows: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """What each page is about (owner, term): its title, its path, and the terms that recur in its page-one keywords."""
    written = pages.select(owner="url", term=pl.col("title_terms").list.concat("path_terms"))
    winners = rows.filter(_POSITION <= 10, pl.col("url").is_not_null()).select(owner="url", term="terms")
    uses = winners.with_columns(keywords=pl.len().over("owner")).explode("term", empty_as_null=False)
    recurring = uses.filter(pl.len().over("owner", "term") >= (0.1 * pl.col("keywords")).clip(2)).drop("keywords")
    return pl.concat([written.explode("term", empty_as_null=False), recurring]).unique()


def stray(rows: pl.DataFrame, pages: pl.DataFrame, about: pl.DataFrame, weights: TermWeights) -> pl.Series:
    """Whether a keyword ranks low by way of a page about something else, which no work on that page would mend."""
    url = pl.col("url")
    # An address alone says too little to rule a page out.
    described = url.is_in(pages.drop_nulls("title")["url"].implode()) | is_home(url)
    low = pl.when(is_home(url)).then(10).otherwise(20) < _POSITION
    fits = weights.covered(rows["terms"], about, rows["url"]) >= 0.6
    return rows.select(stray=(low & described & ~pl.lit(fits)).fill_null(False)).to_series()


def set_aside(
    rows: pl.DataFrame, about: pl.DataFrame, rivals: pl.DataFrame, weights: TermWeights, settings: Settings
) -> pl.Series:
    """Each keyword's reason from REASONS, or null where it is an opportunity."""
    unplaced = rows.filter(pl.col("url").is_null(), (_POSITION <= 10) | (pl.col("clicks_observed") > 0))
    vocabulary = pl.concat([about["term"], unplaced["terms"].explode(empty_as_null=False)]).unique().to_frame("term")
    covered = pl.lit(weights.covered(rows["terms"], vocabulary))

    # A keyword that the user brought need only touch the site's topics. Rankings list whatever a site is found for.
    foreign = pl.when("asked").then(covered == 0).otherwise(covered < 0.6)
    unserved = _POSITION.is_null() | pl.col("stray")
    off_topic = foreign & unserved & (vocabulary.height >= _LEAST_VOCABULARY)

    intent = pl.col("intent")
    labelled = (intent == "navigational") | (intent.str.contains("navigational") & (_POSITION > 20).fill_null(True))
    named = pl.col("keyword").is_in(_naming_a_rival(rows, rivals).implode()) & (covered < 1)
    doubted = ~like_any(pl.col("keyword"), settings.include) & pl.col("fixed_page").is_null()
    tests = {
        EXCLUDED: like_any(pl.col("keyword"), settings.exclude),
        BRAND: pl.col("brand"),
        NAVIGATIONAL: doubted & (labelled | named) & (_POSITION > 2).fill_null(True),
        GARBLED: doubted & pl.col("garbled") & pl.col("variant_of").is_null(),
        OFF_TOPIC: doubted & off_topic,
        VARIANT: pl.col("variant_of").is_not_null() & pl.col("impressions").is_null(),
    }
    reason = pl.coalesce(pl.when(test).then(pl.lit(name)) for name, test in tests.items())
    return rows.select(set_aside=reason).to_series()


def _naming_a_rival(rows: pl.DataFrame, rivals: pl.DataFrame) -> pl.Series:
    """Keywords that hold the name of a site which tops them, unless other sites' titles use it as a common phrase."""
    top = rivals.filter(pl.col("position") <= 2).select("keyword", "site").unique(maintain_order=True)
    names = {site: domain_name(site) for site in top["site"].unique()}
    top = top.with_columns(name=pl.col("site").replace_strict(names, return_dtype=pl.String))
    held = pl.col("words").str.replace_all(" ", "").str.contains(pl.col("name"), literal=True)
    top = top.join(rows.select("keyword", "words"), on="keyword").filter(held, pl.col("name").str.len_chars() >= 3)
    whole = [bool(re.search(f"(?:^| ){' ?'.join(name)}(?: |$)", words)) for name, words in top["name", "words"].rows()]
    top = top.filter(pl.Series(whole, dtype=pl.Boolean))

    others = top.join(rivals.select("keyword", "title", other="site"), on="keyword").filter(
        pl.col("other") != pl.col("site")
    )
    titled = others.with_columns(title=spaced(others["title"]).str.replace_all(" ", ""))
    uses = titled.filter(pl.col("title").str.contains(pl.col("name").str.strip_suffix("s"), literal=True))
    common = uses.filter(pl.col("other").n_unique().over("keyword", "site") >= 2, pl.col("words") != pl.col("name"))
    return top.join(common, on=["keyword", "site"], how="anti")["keyword"]

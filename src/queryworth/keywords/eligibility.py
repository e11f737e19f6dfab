"""Which keywords are opportunities at all."""

import polars as pl

from queryworth.columns import gives, takes
from queryworth.frames import first_true
from queryworth.keywords.brand import branding
from queryworth.keywords.facts import measured
from queryworth.keywords.garbling import garbling
from queryworth.keywords.names import naming_others
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.topics import topics
from queryworth.keywords.variants import variants
from queryworth.keywords.wording import like_any, spelt_in
from queryworth.settings import Settings

# Why a keyword gains nothing, in the order in which they are tried.
EXCLUDED, BRAND, LAPSED, NAVIGATIONAL = "excluded", "own brand", "no longer searched", "navigational"
GARBLED, OFF_TOPIC, DOUBTFUL_NAME, VARIANT = "garbled", "off topic", "doubtful name", "close variant"
REASONS = (EXCLUDED, BRAND, LAPSED, NAVIGATIONAL, GARBLED, OFF_TOPIC, DOUBTFUL_NAME, VARIANT)


@gives("set_aside")
@takes(
    measured["impressions lapsed"] + branding["brand"] + naming_others["other_name navigational"],
    fixed["fixed_page fixed_alone"] + topics["off_topic"] + garbling["garbled"] + variants["variant_of"],
)
def eligibility(rows: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Each keyword's reason from REASONS, or null where it is an opportunity.

    To include or exclude a doubted name settles every keyword that is doubted for it. A keyword that is asked for
    in full is an exception to a pattern or a name that excludes it.
    """

    def typed(patterns: tuple[str, ...]) -> pl.Expr:
        return like_any(pl.col("keyword"), patterns) | like_any(pl.col("other_name"), patterns).fill_null(False)

    doubted = ~typed(settings.include) & pl.col("fixed_page").is_null()
    keyword, spellings = pl.col("keyword"), pl.coalesce("variant_of", "keyword")
    excepted = (spelt_in(keyword, settings.include) | pl.col("fixed_alone")).any().over(spellings)
    tests = {
        EXCLUDED: spelt_in(keyword, settings.exclude) | (typed(settings.exclude).any().over(spellings) & ~excepted),
        BRAND: pl.col("brand"),
        LAPSED: doubted & pl.col("lapsed"),
        NAVIGATIONAL: doubted & pl.col("navigational"),
        GARBLED: doubted & pl.col("garbled") & pl.col("variant_of").is_null(),
        OFF_TOPIC: doubted & pl.col("off_topic"),
        DOUBTFUL_NAME: doubted & pl.col("other_name").is_not_null(),
        VARIANT: pl.col("variant_of").is_not_null() & pl.col("impressions").is_null(),
    }
    return rows.select(set_aside=first_true(tests))

"""How much each keyword is searched, in the plan's unit."""

import polars as pl

from queryworth.columns import gives, takes
from queryworth.data.tables import volume_middle
from queryworth.frames import first_true
from queryworth.keywords.facts import advertised, described, measured
from queryworth.keywords.parameters import PAGE_ONE
from queryworth.keywords.variants import variants


@gives("searches searches_low searches_high searches_from")
@takes(
    described["volume volume_low volume_high"],
    measured["impressions clicks_measured measured_position"],
    advertised["ad_searches"],
    variants["variant_of"],
)
def demand(rows: pl.DataFrame) -> pl.DataFrame:
    """The volume, unless the site was shown more often than that. Impressions are a lower bound past page one."""
    middle, impressions, variant = volume_middle(), pl.col("impressions"), pl.col("variant_of").is_not_null()
    volume = pl.coalesce(middle, "volume")
    shown = pl.max_horizontal(impressions, pl.when(pl.col("clicks_measured") > 0).then("clicks_measured"))
    searches = pl.max_horizontal(volume, shown).fill_null(pl.col("ad_searches"))
    from_volume = searches == volume
    low, high = (pl.coalesce(pl.when(from_volume).then(end), searches) for end in ("volume_low", "volume_high"))
    of_variants = pl.when(variant).then(impressions).sum().over(pl.coalesce("variant_of", "keyword"))

    def counted_once(pooled: pl.Expr) -> pl.Expr:
        """A close variant keeps only its own impressions, which its lead then does without."""
        rest = pl.max_horizontal(pooled - of_variants, impressions, 0)
        return pl.when(variant).then(impressions).when(pooled.is_not_null()).then(rest)

    origins = {
        "volume": from_volume & middle.is_null(),
        "volume range": from_volume,
        "impressions": shown.is_not_null() & (pl.col("measured_position") <= PAGE_ONE),
        "impressions (at least)": shown.is_not_null(),
        "ad impressions (at least)": searches.is_not_null(),
    }
    return rows.select(
        searches=counted_once(searches),
        searches_low=counted_once(pl.max_horizontal(low, shown)),
        searches_high=counted_once(high),
        searches_from=pl.when(~variant).then(first_true(origins)).when(impressions > 0).then(pl.lit("impressions")),
    )

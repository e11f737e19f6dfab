"""The page of the site that serves each keyword, and how sure that is."""

import numpy as np
import polars as pl

from queryworth.columns import beside, gives, takes
from queryworth.keywords.facts import measured, standing
from queryworth.keywords.matching_model import page_chances, pose
from queryworth.keywords.parameters import Matching, Naming
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.topics import topics

ADDRESS = r"^(?:\w+:/)?/"
_SHOWN = pl.any_horizontal(pl.col("position_now", "impressions", "url").is_not_null(), "unplaced") & ~pl.col("stray")
_GUESSES = {"row": pl.UInt32, "guess": pl.String, "main": pl.String, "chance": pl.Float64}


@gives("likely_url url_chance no_page_chance likeliest pages_listed")
@takes(
    measured["clicks_observed impressions"] + standing["position_now url unplaced"],
    fixed["fixed_page fixed_alone"] + topics["stray"],
)
def matching(rows: pl.DataFrame, pages: pl.DataFrame, language: str, scale: float) -> pl.DataFrame:
    """`likely_url` and its `url_chance`, which is 1 where the files or the settings give the page.

    Where they do not, or it is `stray`, `likeliest` lists a few other pages (url, chance), each with its copies'
    chances, and `no_page_chance` is that of the site having none. With no page known, all are null.
    `pages_listed`: a file lists the site's pages, and not only those that rank.
    `scale` turns exported counts into the plan's unit.
    """
    typed = pl.when(pl.col("fixed_page").str.contains(ADDRESS)).then("fixed_page")
    served = pl.coalesce(pl.when(~pl.col("fixed_alone")).then(typed), pl.when(~pl.col("stray")).then("url"))
    rows = rows.with_row_index("row").with_columns(given=pl.coalesce(typed, "url"), served=served, shown=_SHOWN)
    guesses, absent = _guesses(rows, pages.filter(~pl.col("alias")), language, scale)
    best_first = guesses.sort("row", "chance", descending=[False, True], maintain_order=True)
    pooled = guesses.group_by("row", url="main", maintain_order=True).agg(pl.col("chance").sum())
    pooled = pooled.filter(pl.col("chance") >= Naming.WORTH_A_LOOK).sort("chance", descending=True, maintain_order=True)
    listed = pooled.group_by("row").agg(likeliest=pl.struct("url", "chance").head(Matching.KEPT))
    return beside(beside(rows, best_first, "row"), listed, "row").with_columns(
        likely_url=pl.coalesce("given", "guess"),
        url_chance=pl.when(pl.col("given").is_not_null()).then(1.0).otherwise("chance"),
        no_page_chance=absent,
        pages_listed=pages["inventoried"].any(),
    )


def _guesses(rows: pl.DataFrame, pages: pl.DataFrame, language: str, scale: float) -> tuple[pl.DataFrame, pl.Expr]:
    if pages.is_empty() or not rows["served"].has_nulls():
        return pl.DataFrame(schema=_GUESSES), pl.lit(None if pages.is_empty() else 0, pl.Float64)
    keywords = rows.select(
        "keyword",
        clicks=pl.when("shown").then("clicks_observed"),
        impressions=pl.when("shown").then("impressions") / scale,
        position=pl.when("shown").then("position_now"),
        page=pl.col("served").replace_strict(pages["url"], range(pages.height), default=None, return_dtype=pl.Int64),
    )
    problem = pose(keywords, pages, language)
    found, pairs, shown = page_chances(problem), problem.pairs, rows["shown"].to_numpy()
    # The weights were fitted to keywords that their sites rank for. One that a site is not seen for more often has no
    # page, as far as no page is like it.
    odds = np.where(~shown & shown.any(), Matching.UNSEEN_ODDS ** (1 - found.fit / Matching.GOOD_FIT), 1)
    # The addresses of a site's translations are seldom translated, so their unlikeness says nothing.
    spoken = problem.spoken
    odds = np.where((spoken.keywords > 0) & np.isin(spoken.keywords, spoken.pages), np.minimum(odds, 1), odds)
    whole = 1 + (odds - 1) * found.absent
    chances, absent = found.pairs / whole[pairs.keyword], odds * found.absent / whole
    kept = (chances >= Naming.WORTH_A_LOOK / 2) | (chances == pairs.most(chances)[pairs.keyword])
    kept &= rows["served"].is_null().to_numpy()[pairs.keyword]
    guesses = pages["url", "main"][pairs.page[kept]].select(
        row=pl.Series(pairs.keyword[kept], dtype=pl.UInt32), guess="url", main="main", chance=chances[kept]
    )
    # A stray keyword's own page is known not to serve it.
    ruled_out = guesses["guess"].eq_missing(rows["url"].gather(guesses["row"]))
    absent += np.bincount(guesses["row"], guesses["chance"] * ruled_out, rows.height)
    return guesses.filter(~ruled_out), pl.when("shown").then(0.0).otherwise(pl.Series(absent))


@takes(matching["likely_url url_chance likeliest"])
def match_table(rows: pl.DataFrame) -> pl.DataFrame:
    """keyword, url and chance: the few likeliest pages of each keyword whose page is a guess, the likeliest first."""
    guessed = rows.filter(pl.col("url_chance") < 1).select("keyword", "likeliest").drop_nulls()
    return guessed.explode("likeliest", empty_as_null=False).unnest("likeliest")

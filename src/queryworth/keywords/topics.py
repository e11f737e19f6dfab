"""What the site and each of its pages are about, and which keywords lie outside that."""

import polars as pl

from queryworth.columns import beside, gives, takes
from queryworth.keywords.facts import described, earlier, measured, standing
from queryworth.keywords.parameters import PAGE_ONE, PAGE_TWO, Topics
from queryworth.keywords.wording import TermWeights, is_home, topic_terms, wording

_POSITION = pl.col("position_now")


def _page_terms(rows: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """What each page is about (owner, term): its title, its path, and the terms that recur in its page-one keywords."""
    written = pages.select(owner="url", term=pl.col("title_terms").list.concat("path_terms"))
    winners = rows.filter(_POSITION <= PAGE_ONE, pl.col("url").is_not_null()).select(owner="url", term="terms")
    uses = winners.with_columns(keywords=pl.len().over("owner")).explode("term", empty_as_null=False)
    often = (Topics.RECURRING_SHARE * pl.col("keywords")).clip(Topics.RECURRING_COUNT)
    recurring = uses.filter(pl.len().over("owner", "term") >= often).drop("keywords")
    return pl.concat([written.explode("term", empty_as_null=False), recurring]).unique()


@gives("fit stray covered odd off_topic")
@takes(
    wording["terms"],
    described["asked"],
    measured["clicks_observed"],
    standing["position_now url unplaced"],
    earlier["position_before"],
)
def topics(
    rows: pl.DataFrame, pages: pl.DataFrame, rivals: pl.DataFrame, weights: TermWeights, language: str
) -> pl.DataFrame:
    """`fit`: the share of a keyword that its ranking page is about.
    `stray`: it ranks low by way of a page about something else, which no work on that page would mend.
    `covered`: the share of it that is in the site's vocabulary. `off_topic`: no page serves it, and none should.
    `odd`: it has a term that no other keyword or page has, which is often a slip of typing.
    """
    about, url = _page_terms(rows, pages), pl.col("url")
    unplaced = rows.filter(url.is_null(), (_POSITION <= PAGE_ONE) | (pl.col("clicks_observed") > 0))
    vocabulary = pl.concat([about["term"], unplaced["terms"].explode(empty_as_null=False)]).unique().to_frame("term")
    used = pl.concat([rows["terms"].explode(empty_as_null=False), about["term"]])

    # An address alone says too little to rule a page out.
    titled = url.is_in(pages.drop_nulls("title")["url"].implode()) | is_home(url)
    low = pl.when(is_home(url)).then(PAGE_ONE).otherwise(PAGE_TWO) < _POSITION
    rows = rows.with_columns(fit=weights.covered(rows["terms"], about, rows["url"]))
    rows = rows.with_columns(
        stray=(low & titled & (pl.col("fit") < Topics.MOST_OF_IT)).fill_null(False),
        covered=weights.covered(rows["terms"], vocabulary),
        odd=weights.covered(rows["terms"], used.filter(used.is_unique()).to_frame("term")) > 0,
    )

    # A keyword that the user brought need only touch the site's topics. Rankings list whatever a site is found for.
    by_terms = pl.when("asked").then(pl.col("covered") == 0).otherwise(pl.col("covered") < Topics.MOST_OF_IT)
    by_results = pl.lit(_familiar_share(rows, rivals, language) < Topics.FAMILIAR_SHARE)
    foreign = pl.coalesce(by_results, by_terms & (vocabulary.height >= Topics.LEAST_VOCABULARY))
    never_shown = _POSITION.is_null() & pl.col("position_before").is_null() & ~pl.col("unplaced")
    return rows.with_columns(off_topic=foreign & (never_shown | pl.col("stray")))


def _familiar_share(rows: pl.DataFrame, rivals: pl.DataFrame, language: str) -> pl.Series:
    """How much of what a keyword's results say besides is also said on the results pages that list the site.

    This is how "coffee table" is told from "coffee grinder". Null without results.
    """
    titled = rivals.filter(~pl.col("tracked"), pl.col("position") <= Topics.TITLES_READ).drop_nulls("title")
    said = titled.select("keyword", term=topic_terms(titled["title"], language)).explode("term", empty_as_null=False)
    listed = rows.filter(_POSITION <= Topics.LISTED_WITHIN, ~pl.col("stray"))["keyword"]
    familiar = said.filter(pl.col("keyword").is_in(listed.implode()))
    if familiar["keyword"].n_unique() < Topics.LEAST_RESULTS_PAGES:
        said = said.clear()
    own_terms = rows.select("keyword", term="terms").explode("term", empty_as_null=False)
    besides = said.join(own_terms, on=["keyword", "term"], how="anti").group_by("keyword")
    shares = besides.agg(pl.len(), share=pl.col("term").is_in(familiar["term"].unique().implode()).mean())
    enough = shares.filter(pl.col("len") >= Topics.TITLES_READ)
    return beside(rows, enough)["share"]

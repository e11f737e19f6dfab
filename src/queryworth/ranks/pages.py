"""Rankings and results as rows of one shape: a page, a keyword, and what the other tables know about both."""

import numpy as np
import polars as pl

from queryworth.data.authorities import with_domain_authority
from queryworth.data.listings import filled_rankings
from queryworth.data.tables import Data, volume_middle
from queryworth.ranks.parameters import FEWEST_RESULTS, LONGEST_PATH, MOST_DOUBLINGS, ROWS_TO_SHOW_A_DEPTH, USUAL_DEPTHS
from queryworth.ranks.positions import DEEPEST
from queryworth.text.urls import host, page_key, path_words

# In doublings from the median page's. Rivals have none, so it is never among what is compared with them.
PAGERANK = "internal_pagerank"


def site_pages(rankings: pl.DataFrame, data: Data) -> pl.DataFrame:
    """One row per row of `rankings`, in order, with gaps filled from the other tables."""
    rows = filled_rankings(rankings, data)
    site = pl.col("site").fill_null("")
    rows = rows.with_columns(site, host=pl.coalesce(host(pl.col("url")), "site"), group=page_group(site))
    return with_keyword_facts(_with_paths(rows), data)


def ranked_pages(data: Data) -> pl.DataFrame:
    """The rankings with a position, and the `depth` to which each was looked for. Only these can be learned from.

    Rows of one `group` are one page's.
    """
    rows = site_pages(data.rankings.filter(has_position()), data)
    depth = pl.col("depth").fill_null(_evident_depth(rows.filter(pl.col("depth").is_null())["position"]))
    position = pl.col("position").round()
    return rows.with_columns(position, depth=pl.max_horizontal(depth, position).clip(upper_bound=DEEPEST))


def result_pages(results: pl.DataFrame) -> pl.DataFrame:
    """Results by keyword and position, numbered from 1 without gaps, with each results page's `depth`.

    Rows of one `group` are one keyword's.
    """
    rows = results.drop_nulls(["keyword", "position"]).with_columns(group=pl.col("keyword").hash())
    rows = rows.sort("group", "position", maintain_order=True).with_columns(host=host(pl.col("url")))
    rows = rows.with_columns(position=pl.int_range(1, pl.len() + 1).over("group").cast(pl.Float64), site="host")
    return rows.filter(pl.col("position") <= DEEPEST).with_columns(depth=pl.len().over("group").cast(pl.Float64))


def with_details(results: pl.DataFrame, domains: pl.DataFrame) -> pl.DataFrame:
    """Result pages with their `path`, and with domain authority from the domains table where they lack it."""
    return _with_paths(with_domain_authority(results, domains))


def page_group(site: pl.Expr) -> pl.Expr:
    """A number for each page. Without an address a page is known by its title, or else stands alone."""
    return pl.coalesce(page_key(pl.col("url")), site + " " + pl.coalesce("title", "keyword")).hash()


def has_position() -> pl.Expr:
    """Whether a row names a keyword and a place in the top 100."""
    return pl.col("keyword").is_not_null() & pl.col("position").round().is_between(1, DEEPEST)


def sample_results(results: pl.DataFrame, most_rows: int, rng: np.random.Generator) -> pl.DataFrame:
    """Whole results pages, chosen at random, of about `most_rows` in all. A page too short to show an order is out."""
    sizes = results.filter(has_position()).group_by("keyword").len().filter(pl.col("len") >= FEWEST_RESULTS)
    shuffled = sizes.sort("keyword")[rng.permutation(sizes.height)]
    chosen = shuffled.filter(pl.col("len").cum_sum() - pl.col("len") < most_rows)["keyword"]
    return results.filter(pl.col("keyword").is_in(chosen.implode()))


def with_keyword_facts(rows: pl.DataFrame, data: Data) -> pl.DataFrame:
    """Adds `volume`, `cpc` and `difficulty`. A volume given as a range counts as its middle on a log scale."""
    facts = data.keywords.select("keyword", "cpc", "difficulty", volume=pl.coalesce(volume_middle(), "volume"))
    return rows.join(facts.unique("keyword", keep="first"), on="keyword", how="left", maintain_order="left")


def with_pagerank(rows: pl.DataFrame, pagerank: pl.DataFrame) -> pl.DataFrame:
    """Adds PAGERANK from `data.pagerank`'s table, for the site's own pages that have no vendor's score."""
    if pagerank.is_empty():
        return rows.with_columns(pl.lit(None, pl.Float64).alias(PAGERANK))
    multiple = page_key(pl.col("url")).replace_strict(pagerank["page"], pagerank[PAGERANK], default=None)
    doublings = multiple.log(2).clip(-MOST_DOUBLINGS, MOST_DOUBLINGS)
    return rows.with_columns(pl.when(pl.col("page_authority").is_null()).then(doublings).alias(PAGERANK))


def page_text(pages: pl.DataFrame) -> pl.Series:
    """All the words known of each page."""
    return pages.select(pl.concat_str("title", "path", separator=" ", ignore_nulls=True)).to_series()


def _with_paths(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds `path`: the address after its host, with spaces between its words: text is tokenised fastest that way."""
    words = path_words(pl.col("url"), whole=True).str.head(LONGEST_PATH).str.strip_chars_end("/")
    return rows.with_columns(path=words.str.replace_all("/", " / ", literal=True))


def _evident_depth(positions: pl.Series) -> int:
    """A list of some length that stops by position 20 was only ever looked at that far."""
    if len(positions) < ROWS_TO_SHOW_A_DEPTH:
        return DEEPEST
    return next((depth for depth in USUAL_DEPTHS if (positions <= depth).all()), DEEPEST)

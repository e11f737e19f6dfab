"""Close variants. Google reports one pooled volume for all of them, so it must be counted once."""

import polars as pl

from queryworth.columns import gives, takes
from queryworth.keywords.brand import branding
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.parameters import Variants
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.wording import YEAR, wording

_FILLER = pl.col("words").str.count_matches(" ").cast(pl.Int64) - pl.col("terms").list.len()
# "png to jpg" is not "jpg to png", nor is "c++" "c#", nor "vitamin a" "vitamin".
_DIRECTED = pl.col("words").str.contains(". (?:to|into|from) .")
_TERM_SET = pl.when(_DIRECTED).then("terms").otherwise(pl.col("terms").list.sort()).list.join(" ")
_MARKS = pl.col("keyword").str.extract_all(rf"\w[+#]+| \w$|{YEAR}").list.join(" ")
_POOL = ["volume", "marks", "brand"]


@gives("variant_of")
@takes(
    wording["words terms"],
    described["volume quoted_cpc"],
    measured["impressions"],
    standing["position_now url"],
    branding["brand"],
    fixed["fixed_page"],
)
def variants(rows: pl.DataFrame) -> pl.DataFrame:
    """For each keyword that shares its volume with a plainer spelling, that spelling; else null.

    A keyword that the user put on another page than that spelling's stays apart.
    """
    page = pl.col("fixed_page")
    order = [page.is_null(), -pl.col("impressions").fill_null(0), _FILLER, pl.col("position_now"), pl.col("row")]
    plainest_first = (
        rows.with_row_index("row")
        .filter(pl.col("volume") > 0, pl.col("terms").list.len() > 0)
        .sort(order, nulls_last=True)
        .with_columns(marks=_MARKS, lead=pl.int_range(pl.len()))
    )
    for same in (_TERM_SET, pl.col("words").str.replace_all(" ", ""), _TERM_SET):
        plainest_first = plainest_first.with_columns(pl.col("lead").min().over(*_POOL, same.alias("spelling")))
    plainest_first = plainest_first.with_columns(lead=_with_synonyms(plainest_first))
    lead = pl.col("lead").gather(pl.col("lead"))
    follows = page.is_null() | (page == page.gather(lead))
    leads = plainest_first.select("row", lead=pl.when(follows).then(pl.col("keyword").gather(lead)))
    named = rows.select("keyword").with_row_index("row").join(leads, on="row", how="left", maintain_order="left")
    return named.select(variant_of=pl.when(pl.col("lead") != pl.col("keyword")).then("lead"))


def _with_synonyms(rows: pl.DataFrame) -> pl.Series:
    """Also pools "exam papers sg" with "test papers sg": one large volume, one price, and wording or a page to match.

    The higher a price, the less likely two keywords are to have it by chance, and the less else they need to share.
    """
    lead = pl.col("lead").min().over(*_POOL, "quoted_cpc", "url")
    paired = rows.with_columns(first=lead, first_terms=pl.col("terms").gather(lead))
    shared = pl.col("terms").list.set_intersection("first_terms").list.len()
    differing = pl.col("terms").list.set_symmetric_difference("first_terms")
    exact_price = (pl.col("quoted_cpc") * 100).round() % 10 != 0
    alike = (differing.list.len() <= shared.clip(upper_bound=Variants.MOST_DIFFERING)) & (
        exact_price | pl.col("url").is_not_null()
    )
    alike |= (shared > 0) & exact_price & (pl.col("quoted_cpc") >= Variants.TELLING_PRICE)
    telling = (pl.col("volume") >= Variants.TELLING_VOLUME) & (pl.col("quoted_cpc") > 0) & ~_DIRECTED
    same_numbers = ~differing.list.join(" ").str.contains(r"\d")
    return paired.select(pl.when(alike & telling & same_numbers).then("first").otherwise("lead")).to_series()

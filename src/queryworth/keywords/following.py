"""Groups that name a whole need by one of its keywords."""

import polars as pl

from queryworth.answers import LIKE
from queryworth.columns import takes
from queryworth.data.tables import normal_keywords
from queryworth.keywords.grouping import grouping
from queryworth.keywords.site_pages import fixed

Groups = dict[str, tuple[str, ...]]


@takes(fixed["fixed_page"], grouping["group group_url"])
def spelt_out(rows: pl.DataFrame, groups: Groups) -> Groups:
    """`groups`, with each "like: keyword" as the keywords that `rows` has on one page with that one.

    Those that have a page of their own, by the files or by the user's word, stay on it.
    """
    loose = rows.filter(pl.col("fixed_page").is_null())

    def need(member: str) -> list[str]:
        if not member.startswith(LIKE):
            return [member]
        lead = pl.col("keyword") == normal_keywords(pl.Series([member.removeprefix(LIKE)])).item()
        along = (pl.col("group") == pl.col("group").filter(lead).first()) & pl.col("group_url").is_null()
        return [member, *loose.filter(lead | along)["keyword"]]

    return {page: tuple(keyword for member in members for keyword in need(member)) for page, members in groups.items()}

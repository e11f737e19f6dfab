"""Close variants. Google reports one pooled volume for all of them, so it must be counted once."""

import polars as pl

from queryworth.planning.wording import YEAR

# Below this, equal volumes are usually chance, so only the very same terms make a variant.
_TELLING_VOLUME = 500
_FILLER = pl.col("words").str.count_matches(" ").cast(pl.Int64) - pl.col("terms").list.len()
_TERM_SET = pl.col("terms").list.sort().list.join(" ")


def variant_of(rows: pl.DataFrame) -> pl.Series:
    """For each keyword that shares its volume with a plainer spelling, that spelling; else null."""
    plainest_first = (
        rows.with_row_index("row")
        .filter(pl.col("volume") > 0, pl.col("terms").list.len() > 0)
        .with_columns(filler=_FILLER, year=pl.col("words").str.extract(YEAR, 0))
        .sort(-pl.col("impressions").fill_null(0), "filler", "position_now", "keyword", nulls_last=True)
        .with_columns(lead=pl.int_range(pl.len()))
    )
    pool = ["volume", "year", "brand"]
    for same in (_TERM_SET, pl.col("words").str.replace_all(" ", ""), _TERM_SET):
        plainest_first = plainest_first.with_columns(pl.col("lead").min().over(*pool, same.alias("spelling")))
    plainest_first = plainest_first.with_columns(lead=_with_synonyms(plainest_first, pool))
    leads = plainest_first.select("row", lead=pl.col("keyword").gather(pl.col("lead").gather(pl.col("lead"))))
    named = rows.select("keyword").with_row_index("row").join(leads, on="row", how="left", maintain_order="left")
    return named.select(variant_of=pl.when(pl.col("lead") != pl.col("keyword")).then("lead")).to_series()


def _with_synonyms(rows: pl.DataFrame, pool: list[str]) -> pl.Series:
    """Also pools "exam papers sg" with "test papers sg": one large volume, one price, one page, most terms shared."""
    lead = pl.col("lead").min().over(*pool, "cpc", "url")
    paired = rows.with_columns(first=lead, first_terms=pl.col("terms").gather(lead))
    shared = pl.col("terms").list.set_intersection("first_terms").list.len()
    differing = pl.col("terms").list.set_symmetric_difference("first_terms")
    alike = (differing.list.len() <= shared.clip(upper_bound=2)) & ~differing.list.join(" ").str.contains(r"\d")
    telling = (pl.col("volume") >= _TELLING_VOLUME) & (pl.col("cpc") > 0) & pl.col("url").is_not_null()
    return paired.select(pl.when(alike & telling).then("first").otherwise("lead")).to_series()


def garbled(rows: pl.DataFrame) -> pl.Series:
    """Strings such as "aston martin aston martin", which carry a real search's volume but which nobody types.

    A word that is usually doubled ("bora bora"), part of two names ("land rover range rover") or repeated around
    another ("step by step", "a vs b") is not garbled.
    """
    word = pl.col("word")
    used = rows.select(word=pl.col("words").str.split(" ")).with_row_index("row").explode("word", empty_as_null=False)
    used = used.with_columns(
        after=pl.when(pl.col("row") == pl.col("row").shift(), word != word.shift()).then(word.shift())
    )
    counts = used.filter(word.str.contains(r"^\D{3}")).group_by("row", "word")
    uses = counts.agg(pl.len(), contexts=pl.col("after").drop_nulls().n_unique())
    doubled = pl.col("len") > 1
    stray = uses.filter(
        doubled, pl.col("contexts") < pl.col("len"), pl.len().over("word") >= 5, doubled.mean().over("word") < 0.4
    )["row"]
    joined = pl.col("words").str.contains(" (?:vs|versus|v|by|to|and|or|for|in|on|of|with|the) ")
    return rows.select(
        garbled=pl.int_range(pl.len(), dtype=pl.UInt32).is_in(stray.implode())
        & ~joined
        & pl.col("impressions").is_null()
    ).to_series()

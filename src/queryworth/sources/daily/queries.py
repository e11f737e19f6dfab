"""The queries that sum daily rows. They use only SQL that means the same on DuckDB and on Spark.

They read `daily`, which `daily_view` defines, and `kept`: each `file` and `day` that counts, with its `number`, its
`slot` and whether it is `sampled`. Texts are summed under their hashes, which takes half the time, and are understood
afterwards, when there are few of them.
"""

from collections.abc import Mapping

TEXTS = ("keyword", "url", "site", "country", "device", "search_type")
NUMBERS = ("clicks", "impressions", "position", "position_sum")

_SUMS = "sum(clicks) AS clicks, sum(impressions) AS impressions, sum(placed) AS placed, sum(weight) AS weight"
_KEPT = "daily JOIN kept USING (file, day)"
SLICES = "SELECT site, country, device FROM daily GROUP BY ALL"
_PAIR = "xxhash64(keyword) AS keyword, xxhash64(url) AS url"


def daily_view(source: str, columns: Mapping[str, str]) -> str:
    """`columns` has the SQL of `file`, `date`, and whichever other fields `source` has.

    `placed` is position times `weight`: the impressions whose position is known.
    """
    texts = {name: f"CAST({columns.get(name, 'NULL')} AS STRING)" for name in TEXTS}
    numbers = {name: f"CAST({columns.get(name, 'NULL')} AS DOUBLE)" for name in NUMBERS}
    typed = ", ".join(f"{sql} AS {name}" for name, sql in (texts | numbers).items())
    # The bulk export sums positions from 0. Other files write 0 for a page that was not shown.
    placed = "position_sum + impressions" if "position_sum" in columns else "nullif(position, 0) * impressions"
    return f"""
        SELECT *, CASE WHEN placed IS NOT NULL THEN impressions END AS weight FROM (
            SELECT *, {placed} AS placed, coalesce(keyword, '') <> '' AS is_named,
                coalesce(lower(trim(search_type)), 'web') = 'web' AS is_web
            FROM (SELECT {columns["file"]} AS file, {columns["date"]} AS day, {typed} FROM {source}) AS typed
        ) AS placed_rows
    """


def in_market(is_chosen: bool) -> str:
    """It reads `countries`, the market's spellings."""
    return "(country IS NULL OR country IN (SELECT country FROM countries))" if is_chosen else "true"


def hashed_texts(name: str) -> str:
    return f"SELECT xxhash64({name}) AS hashed, first({name}) AS text FROM daily GROUP BY ALL"


def survey(wanted: str) -> str:
    """Each file's days, by what decides whether a row counts. The last two figures show impossible numbers."""
    return f"""
        SELECT file, day, is_web, is_named, {wanted} AS is_wanted, count(*) AS len, {_SUMS},
            min(least(clicks, impressions)) AS least,
            min(placed - weight) AS above_first
        FROM daily GROUP BY ALL
    """


def contents(wanted: str) -> str:
    """A figure that two files share for a day only if they have the same rows for it."""
    row = "xxhash64(xxhash64(keyword, url), xxhash64(country, device), xxhash64(clicks, impressions, placed))"
    return f"""
        SELECT file, day, CAST(sum({row} % 2147483647) AS BIGINT) AS content
        FROM daily WHERE is_web AND {wanted} GROUP BY ALL
    """


def repeats(wanted: str) -> str:
    """How many rows have another's query, page, day, country and device."""
    key = "xxhash64(xxhash64(keyword, url), xxhash64(country, device), number)"
    return f"SELECT count(*) - count(DISTINCT {key}) AS repeats FROM {_KEPT} WHERE is_named AND {wanted}"


def by_slot(wanted: str, most: int) -> str:
    return (
        f"SELECT {_PAIR}, slot, {_SUMS} FROM {_KEPT} WHERE is_web AND is_named AND {wanted} GROUP BY ALL LIMIT {most}"
    )


def pages_by_day(wanted: str, most: int, *, with_hidden: bool) -> str:
    return f"""
        SELECT xxhash64(url) AS url, number, {_SUMS} FROM {_KEPT}
        WHERE is_web AND {wanted} AND {"true" if with_hidden else "is_named"} GROUP BY ALL LIMIT {most}
    """


def sampled_rows(wanted: str) -> str:
    """Rows with one keyword and `occasion` may count the same searches."""
    return f"""
        SELECT {_PAIR}, slot, xxhash64(number, country, device) AS occasion, impressions, placed / weight AS position
        FROM {_KEPT} WHERE sampled AND is_web AND is_named AND weight > 0 AND {wanted}
    """

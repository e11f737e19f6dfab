"""The one query that counts searches into cells. It uses only SQL that means the same on DuckDB and on Spark.

It reads `log`, and `sampled` if keywords are sampled first. Values are grouped as they were written, and understood
afterwards, when there are few of them.
"""

import polars as pl

# The first test spares most rows the second, which is slow.
_HAS_KEYWORD = "CASE WHEN keyword BETWEEN '!' AND '~' THEN true ELSE trim(keyword) <> '' END"


def cell_query(
    values: pl.Schema, *, may_repeat: str | None, one_per_user: bool, keywords_first: bool, seed: int
) -> str:
    """Gives `values`, and of the rows that have them: all (`seen`), those that are no repeat (`logged`), and `kept`."""
    cell = ", ".join(values)
    searches = _searches(cell + ", user_id" * one_per_user, may_repeat)
    seen = "CAST(sum(seen) AS BIGINT)" if may_repeat else "count(*)"
    kept = "count(*) - count(user_id)" if one_per_user else "count(*)"
    counted = f"SELECT {cell}, {seen} AS seen, count(*) AS logged, {kept} AS kept FROM {searches} GROUP BY {cell}"
    if not one_per_user:
        return counted
    wanted = "keyword IN (SELECT keyword FROM sampled)" if keywords_first else _HAS_KEYWORD
    chosen = _one_each(f"{searches} WHERE user_id IS NOT NULL AND {wanted}", values, seed)
    sums = ", ".join(f"CAST(sum({name}) AS BIGINT) AS {name}" for name in ("seen", "logged", "kept"))
    return f"""
        SELECT {cell}, {sums}
        FROM ({counted} UNION ALL SELECT {cell}, 0, 0, count(*) FROM ({chosen}) AS chosen GROUP BY {cell}) AS parts
        GROUP BY {cell}
    """


def _searches(columns: str, may_repeat: str | None) -> str:
    """A row for each search. Only those that may be repeats pay for being grouped by id."""
    if may_repeat is None:
        return "log"
    doubtful = f"search_id IS NOT NULL AND {may_repeat}"
    return f"""(
        SELECT {columns}, 1 AS seen FROM log WHERE NOT ({doubtful})
        UNION ALL
        SELECT {columns}, count(*) FROM log WHERE {doubtful} GROUP BY {columns}, search_id
    ) AS searches"""


def _one_each(searches: str, values: pl.Schema, seed: int) -> str:
    """Put each user's searches in order of their contents, and take the one at a place drawn from the user's id.

    Searches that tie are alike, so neither the order of the rows nor their division among machines matters.
    """
    cell = ", ".join(values)
    keys = []
    for name, kind in values.items():
        if kind == pl.String and name != "keyword":
            # As a number first, so that a file of text and a typed file of the same searches agree.
            keys.append(f"TRY_CAST({name} AS DOUBLE)")
        keys.append(name)
    order = ", ".join(f"{key} NULLS LAST" for key in keys)
    theirs = f"PARTITION BY user_id ORDER BY {order}"
    lot = f"CAST(conv(left(md5(concat_ws('|', '{seed:d}', user_id)), 15), 16, 10) AS BIGINT)"
    return f"""
        SELECT {cell} FROM (
            SELECT {cell}, user_id, row_number() OVER ({theirs}) AS place,
                count(*) OVER ({theirs} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS places
            FROM {searches}
        ) AS placed
        WHERE place = 1 + {lot} % places
    """

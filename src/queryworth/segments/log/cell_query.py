"""The one query that counts searches into cells. It uses only SQL that means the same on DuckDB and on Spark.

It reads `log`, and `sampled` if keywords are sampled first. Values are grouped as they were written, and understood
afterwards, when there are few of them.
"""


def cell_query(values: tuple[str, ...], *, has_ids: bool, one_per_user: bool, keywords_first: bool, seed: int) -> str:
    """Gives `values`, and of the rows that have them: all (`seen`), those that are no repeat (`logged`), and `kept`."""
    cell = ", ".join(values)
    searches = "SELECT *, 1 AS seen, 1 AS logged FROM log"
    if has_ids:
        search = f"{cell}, search_id{', user_id' * one_per_user}"
        logged = "CASE WHEN search_id IS NULL THEN count(*) ELSE 1 END"
        searches = f"SELECT {search}, count(*) AS seen, {logged} AS logged FROM log GROUP BY {search}"
    kept = "logged"
    if one_per_user:
        rivals = "keyword IN (SELECT keyword FROM sampled)" if keywords_first else "keyword IS NOT NULL"
        searches = f"SELECT *, {rivals} AS is_wanted FROM ({searches}) AS distinct_searches"
        # By the search's id, never its contents: a user's many alike searches would otherwise count as one.
        lot = f"md5(concat_ws('|', '{seed:d}', user_id, search_id))"
        turn = f"row_number() OVER (PARTITION BY user_id, is_wanted ORDER BY {lot}, {cell})"
        kept = f"CASE WHEN user_id IS NULL THEN logged WHEN {turn} = 1 THEN 1 ELSE 0 END"
    sums = ", ".join(f"CAST(sum({name}) AS BIGINT) AS {name}" for name in ("seen", "logged", "kept"))
    return f"""
        WITH searches AS ({searches}),
        chosen AS (SELECT {cell}, seen, logged, {kept} AS kept FROM searches)
        SELECT {cell}, {sums} FROM chosen GROUP BY {cell}
    """

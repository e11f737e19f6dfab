"""A site's authority, from whichever table gives it."""

import polars as pl

from queryworth.text.urls import host


def with_domain_authority(rows: pl.DataFrame, domains: pl.DataFrame) -> pl.DataFrame:
    """Where a row lacks its `site`'s domain authority, the median of what `domains` (domain, domain_authority) give."""
    medians = domains.group_by(domain=host(pl.col("domain"))).agg(known=pl.col("domain_authority").median())
    joined = rows.with_columns(scored=pl.col("site").str.extract("^[^/]*", 0)).join(
        medians, left_on="scored", right_on="domain", how="left", maintain_order="left"
    )
    return joined.with_columns(pl.coalesce("domain_authority", "known")).drop("known", "scored")

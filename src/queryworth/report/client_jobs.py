"""The chosen pages as a client knows them."""

from dataclasses import dataclass

import polars as pl

from queryworth.planning.actions import CREATE
from queryworth.planning.result import LIKELY, Plan
from queryworth.report import client_words
from queryworth.report.links import link
from queryworth.report.plan_tables import HOME, readable


@dataclass(frozen=True)
class Job:
    """`search` is its `target`, where its `name` does not say that."""

    name: str
    link: str | None
    target: str | None
    search: str | None
    guessed: bool
    work: str
    month: int
    hours: float
    gain: float | None
    hidden_gain: float | None
    chance: float | None


def jobs_of(plan: Plan) -> list[Job]:
    chosen = plan.pages.filter("chosen")
    paths = readable(plan.site, chosen.select("url"))["url"].replace(HOME, "The home page")
    # A page with no address has the name that the user gave it, or else a description that ends in its keyword.
    described = pl.col("page").str.ends_with(": " + pl.col("target"))
    kind = pl.when(pl.col("action") == CREATE).then(pl.lit("A new page")).otherwise(pl.lit("The page"))
    rows = chosen.with_columns(
        name=pl.coalesce(paths, pl.when(described).then(pl.format("{} for “{}”", kind, "target")), "page"),
        search=pl.when(pl.col("url").is_not_null() | ~described).then("target"),
    )
    return [
        Job(
            name=row["name"],
            link=link(row["url"]),
            target=row["target"],
            search=row["search"],
            guessed=row["page_basis"] == LIKELY,
            work=client_words.WORK[row["action"]][0],
            month=row["start_month"],
            hours=row["hours"],
            gain=row["gain"],
            hidden_gain=row["hidden_gain"],
            chance=row["p_top10"],
        )
        for row in rows.iter_rows(named=True)
    ]

"""A plan as the page that its client reads."""

import re
from dataclasses import dataclass

import polars as pl

from queryworth.planning.actions import CREATE
from queryworth.planning.result import LIKELY, Plan
from queryworth.report import client_words, figures, plan_charts, plan_summary
from queryworth.report.client_sureness import sureness
from queryworth.report.html import render
from queryworth.report.links import link
from queryworth.report.plan_tables import readable

_FIRST_PAGES = 5
# Measured on Letter paper: the summary's lines for prose, and the letters in a line and beside a bar.
_SUMMARY_LINES, _LINE, _HALF_LINE = 16, 95, 42


@dataclass(frozen=True)
class Job:
    """A chosen page as the client knows it."""

    name: str
    link: str | None
    search: str | None
    guessed: bool
    work: str
    month: int
    hours: float
    gain: float | None
    hidden_gain: float | None
    chance: float | None


def client_page(plan: Plan) -> bytes:
    jobs, commentary = _jobs(plan), _paragraphs(plan.settings.commentary or "")
    # The summaries of the money and the ads go in this list.
    prose = [" ".join(sentences) for sentences in [client_words.opening(plan)] if sentences]
    return render(
        "client.html",
        plan=plan,
        words=client_words,
        summary=plan_summary,
        commentary=commentary,
        prose=prose,
        commentary_fits=_fits([*prose, "Its heading", *commentary], jobs[:_FIRST_PAGES]),
        jobs=jobs,
        chance=figures.chance,
        sureness=sureness(plan),
        first=jobs[:_FIRST_PAGES],
        largest=max((max(job.gain or 0, 0) + (job.hidden_gain or 0) for job in jobs[:_FIRST_PAGES]), default=0),
        chart=plan_charts.gain_chart(plan, f"Extra clicks {client_words.per(plan)}") if plan.months.height else None,
    )


def _fits(paragraphs: list[str], first: list[Job]) -> bool:
    """Whether the summary would still print on one page."""
    lines = sum(len(line) // _LINE + 1 for paragraph in paragraphs for line in paragraph.splitlines())
    wrapped = sum(min(len(job.name) // _HALF_LINE, 2) for job in first)
    return lines + len(paragraphs) / 2 + wrapped <= _SUMMARY_LINES


def _paragraphs(text: str) -> list[str]:
    return [paragraph.strip() for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


def _jobs(plan: Plan) -> list[Job]:
    chosen = plan.pages.filter("chosen")
    paths = readable(plan.site, chosen.select("url"))["url"].replace("/ (home page)", "The home page")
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

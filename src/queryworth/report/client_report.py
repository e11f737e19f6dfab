"""A plan as the page that its client reads."""

import re

from queryworth.planning.result import Plan
from queryworth.report import client_words, figures, plan_charts, plan_summary
from queryworth.report.brief_words import Brief
from queryworth.report.client_jobs import Job, jobs_of
from queryworth.report.client_sureness import sureness
from queryworth.report.html import render
from queryworth.report.plan_ads import ads_summary
from queryworth.report.plan_money import money_summary

_FIRST_PAGES = 5
# Measured on Letter paper: the summary's lines for prose, and the letters in a line and beside a bar.
_SUMMARY_LINES, _LINE, _HALF_LINE = 19, 95, 42


def client_page(plan: Plan, briefs: list[Brief]) -> bytes:
    jobs, commentary = jobs_of(plan), _paragraphs(plan.settings.commentary or "")
    prose = [" ".join(sentences) for sentences in (client_words.opening(plan), money_summary(plan)) if sentences]
    return render(
        "client.html",
        plan=plan,
        words=client_words,
        summary=plan_summary,
        commentary=commentary,
        prose=prose,
        commentary_fits=_fits([*prose, "Its heading", *commentary], jobs[:_FIRST_PAGES]),
        jobs=jobs,
        briefs=briefs,
        ads=ads_summary(plan),
        about=figures.about,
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

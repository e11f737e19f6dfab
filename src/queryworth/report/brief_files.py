"""The briefs as a page of their own, as a Markdown file each, and as a table of tasks."""

import re

import polars as pl

from queryworth.planning.result import Plan
from queryworth.report import plan_summary
from queryworth.report.brief_words import Brief, Item, files_wanted
from queryworth.report.html import render
from queryworth.sources.own_output import BRIEFS

_LONGEST_NAME = 50
# All that could start markup, a link or an entity inside a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>~$]|&(?=#?\w+;)|(?<=\w):(?=//)|(?<=www)\.|@")


def brief_files(plan: Plan, briefs: list[Brief]) -> dict[str, bytes]:
    if not briefs:
        return {}
    page = render("briefs.html", plan=plan, words=plan_summary, briefs=briefs, wanted=files_wanted(briefs))
    digits = max(len(str(len(briefs))), 2)
    files = {f"{BRIEFS}/{brief.number:0{digits}}-{_file_name(brief)}.md": markdown(brief).encode() for brief in briefs}
    return {"briefs.html": page, **files}


def _file_name(brief: Brief) -> str:
    name = "-".join(re.findall(r"[^\W_]+", (brief.job.target or brief.job.name).lower()))
    return name[:_LONGEST_NAME].rstrip("-") or "page"


def markdown(brief: Brief) -> str:
    """Users' and fetched text stays text."""
    job = brief.job
    blocks = [
        f"# {job.work}: {_linked(job.name, job.link)}".replace(" #", r" \#"),
        _text(brief.outlook),
        _text(brief.aim),
    ]
    for part in brief.parts:
        blocks += [f"## {part.heading}", "\n".join(map(_item, part.items)), _text(part.note)]
    if brief.wanted:
        blocks += ["## What would make this brief fuller", "\n".join(f"- {wanted}" for wanted in brief.wanted)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _item(item: Item) -> str:
    lead = f"**{_linked(item.lead, item.address)}** " if item.lead else ""
    return f"- {'[ ] ' * item.is_task}{lead}{_text(item.text)}".rstrip()


def _linked(text: str, address: str | None) -> str:
    return f"[{_text(text)}](<{address}>)" if address else _text(text)


def _text(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    # What would open a heading, a list or a rule.
    return re.sub(r"^(\d+(?=[.)] )|(?=[#+=-]))", r"\1\\", escaped)


def tasks_table(briefs: list[Brief]) -> pl.DataFrame:
    """A row for each line of each brief."""
    rows = [
        (brief.number, brief.job.name, brief.job.link, part.heading, text, is_task)
        for brief in briefs
        for part in brief.parts
        for text, is_task in [*((str(item), item.is_task) for item in part.items), (part.note, False)]
        if text
    ]
    schema = {"number": pl.Int64} | dict.fromkeys(("page", "link", "part", "line"), pl.String) | {"is_task": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")

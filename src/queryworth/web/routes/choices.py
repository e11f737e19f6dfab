"""Changing the assumptions and the keywords. Every choice goes to the project's settings file."""

from functools import lru_cache
from pathlib import Path
from urllib.parse import urlencode

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import queryworth as qw
from queryworth.errors import InputError
from queryworth.planning import edits
from queryworth.web.forms import Field, fields_of, filled, last
from queryworth.web.kinds import PLAN
from queryworth.web.projects import Project
from queryworth.web.workspace import Form, Opened, Space

router = APIRouter(prefix="/projects/{name}")
ROWS_SHOWN, _PAGES_OFFERED = 25, 1_000
# The first setting of each section, in the order shown. A section runs to the next one's start in the settings file.
_SECTIONS = {
    "conversion_rate": "What a click is worth",
    "pages": "How much work",
    "rank_method": "How far pages can climb",
    "loss_to_ai_overview": "The results page and ads",
    "site": "The site and its keywords",
    "agency": "The client's edition",
}


@router.get("/assumptions")
def assumptions(space: Space, project: Opened, saved: bool = False) -> Response:
    sections: dict[str, list[Field]] = {heading: [] for heading in _SECTIONS.values()}
    heading = _SECTIONS["site"]
    for field in _settings_fields(project):
        heading = _SECTIONS.get(field.name, heading)
        sections[heading].append(field)
    return space.page("assumptions.html", project=project, sections=sections, saved=saved)


@router.post("/assumptions")
def set_assumptions(space: Space, project: Opened, form: Form) -> Response:
    project.save(filled(project.settings(), form, _settings_fields(project)))
    if "only_save" in form:
        return space.go(project, "assumptions", rest="?saved=true")
    PLAN.start(project, space.jobs)
    return space.go(project, "plan")


@router.get("/keywords")
def keywords(space: Space, project: Opened, find: str = "", start: int = 0) -> Response:
    runs, context = project.runs("plan"), dict[str, object](rows=None)
    if plan := latest_plan(project):
        wanted = (
            pl.col("keyword", "page", "set_aside").str.to_lowercase().str.contains(find.strip().lower(), literal=True)
        )
        found = plan.keywords.filter(pl.any_horizontal(wanted))
        start = min(max(start, 0), found.height)
        context = {
            "rows": found.slice(start, ROWS_SHOWN).to_dicts(),
            "found": found.height,
            "unit": plan.unit.name,
            "pages": plan.pages["page"].head(_PAGES_OFFERED).to_list(),
            "stale": next(iter(runs.values())).inputs != PLAN.inputs(project),
        }
    settings = project.settings()
    choices = dict.fromkeys(settings.include, "Included")
    choices |= {keyword: f"On {page}" for page, members in settings.groups.items() for keyword in members}
    choices |= dict.fromkeys(settings.exclude, "Excluded")
    return space.page(
        "keywords.html", 200, project=project, find=find, start=start, step=ROWS_SHOWN, choices=choices, **context
    )


@router.post("/keywords")
def edit_keywords(space: Space, project: Opened, form: Form) -> Response:
    settings, chosen = project.settings(), form.get("keyword", [])
    if "undo" in form:
        settings = edits.undone(settings, form["undo"])
    elif not chosen:
        raise InputError("Tick at least one keyword first.")
    elif "exclude" in form:
        settings = edits.excluded(settings, chosen)
    elif plan := latest_plan(project):
        edits.require_unbranded(chosen, plan.keywords)
        if "include" in form:
            settings = edits.included(settings, chosen)
        else:
            settings = edits.moved(settings, chosen, last(form, "page"), plan.keywords, plan.pages)
    project.save(settings)
    place = {"find": last(form, "find"), "start": last(form, "start") or 0}
    return space.go(project, "keywords", rest=f"?{urlencode(place)}")


def latest_plan(project: Project) -> "qw.Plan | None":
    return next((_loaded(project.folder / name, run.finished) for name, run in project.runs("plan").items()), None)


@lru_cache(maxsize=2)
def _loaded(folder: Path, finished: object) -> "qw.Plan":
    """`finished` tells a run from a deleted one of the same name."""
    plan: qw.Plan = qw.load(folder, "plan")
    return plan


def _settings_fields(project: Project) -> list[Field]:
    settings = project.settings()
    fits = {"": "None"} | {str(project.folder / name): name for name in project.runs("segments")}
    if settings.segments:
        fits.setdefault(settings.segments, settings.segments)
    return list(fields_of(settings, {"segments": fits}).values())

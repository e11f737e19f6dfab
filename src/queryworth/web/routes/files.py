"""Adding files, seeing what was made of them, naming their columns, and confirming what to plan."""

import shlex
from functools import partial
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse, Response
from msgspec.structs import asdict, replace

from queryworth.errors import InputError
from queryworth.web import uploads
from queryworth.web.forms import fields_of, filled
from queryworth.web.jobs import Job
from queryworth.web.kinds import KINDS, PLAN
from queryworth.web.options import ReadingOptions
from queryworth.web.projects import Project, Shelf
from queryworth.web.site_pull import last_outcome
from queryworth.web.survey import Survey, last_survey, survey_inputs, take_survey
from queryworth.web.wording import on_page
from queryworth.web.workspace import Form, Opened, Space, Workspace

router = APIRouter(prefix="/projects/{name}")
SURVEY = "files"
_COMMONEST = ("keyword", "volume", "position", "clicks", "impressions", "url", "title", "cpc", "difficulty")


@router.get("/files")
def files(space: Space, project: Opened) -> Response:
    inputs, job = survey_inputs(project), space.jobs.latest(project, SURVEY)
    survey = last_survey(project, inputs) if project.files("files") else None
    if survey or not project.files("files"):
        job = None
    elif job is None or job.inputs != inputs or job.state == "done":
        # One that failed or was cancelled waits to be asked for again.
        job = _start_survey(space, project)
    return space.page(
        "files.html",
        project=project,
        survey=survey,
        fetched=last_outcome(project),
        job=job,
        confirm=fields_of(replace(project.settings(), site=project.settings().site or survey.site)) if survey else None,
        reading=fields_of(ReadingOptions.of(project)).values(),
        command=_command(project, survey) if survey else None,
    )


@router.post("/shelves/{shelf}/reading")
def set_reading(space: Space, project: Opened, shelf: Shelf, form: Form) -> Response:
    reading = ReadingOptions.of(project)
    project.update(**asdict(filled(reading, form, fields_of(reading).values())))
    if shelf == "files":
        _start_survey(space, project)
    return space.go(project, _tab(shelf))


@router.post("/confirm")
def confirm(space: Space, project: Opened, form: Form) -> Response:
    from queryworth.planning.proposal import confirmed

    settings = replace(project.settings(), days=None)
    settings = filled(settings, form, fields_of(settings).values())
    project.save(confirmed(settings, form.get("offered", []), form.get("accepted", [])))
    PLAN.start(project, space.jobs)
    return space.go(project, "plan")


@router.put("/shelves/{shelf}")
async def upload(space: Space, project: Opened, shelf: Shelf, file: str, request: Request) -> Response:
    size = int(request.headers.get("content-length", 0))
    await uploads.store(project, shelf, file, size, request.stream(), space.upload_limit)
    return JSONResponse({})


@router.post("/shelves/{shelf}/{file}/remove")
def remove(space: Space, project: Opened, shelf: Shelf, file: str) -> Response:
    _stored(project, shelf, file).unlink()
    project.update(columns={key: kept for key, kept in project.record().columns.items() if key != f"{shelf}/{file}"})
    return space.go(project, _tab(shelf))


@router.get("/shelves/{shelf}/{file}/columns")
def columns(space: Space, project: Opened, shelf: Shelf, file: str) -> Response:
    from queryworth.sources.preview import preview

    path = _stored(project, shelf, file)
    try:
        headers, error = preview(path, project.record().encoding), None
    except InputError as refusal:
        headers, error = {}, refusal.worded(on_page).replace(str(path), file)
    return space.page(
        "columns.html",
        project=project,
        tab=_tab(shelf),
        file=file,
        headers=headers,
        error=error,
        meanings=_meanings(shelf),
        chosen=project.meanings(shelf)[file],
    )


@router.post("/shelves/{shelf}/{file}/columns")
def set_columns(space: Space, project: Opened, shelf: Shelf, file: str, form: Form) -> Response:
    _stored(project, shelf, file)
    pairs = zip(form.get("header", []), form.get("meaning", []), strict=False)
    chosen = {header: meaning for header, meaning in pairs if meaning in _meanings(shelf)}
    used = [meaning for meaning in chosen.values() if meaning != "ignore"]
    if twice := next((meaning for meaning in used if used.count(meaning) > 1), None):
        raise InputError(f"Two columns cannot both be the {twice.replace('_', ' ')}. Choose one.")
    project.update(columns=project.record().columns | {f"{shelf}/{file}": chosen})
    return space.go(project, _tab(shelf))


def _start_survey(space: Workspace, project: Project) -> Job:
    inputs = survey_inputs(project)
    return space.jobs.start(project, SURVEY, inputs, partial(take_survey, project, inputs))


def _stored(project: Project, shelf: Shelf, name: str) -> Path:
    if (file := next((file for file in project.files(shelf) if file.name == name), None)) is None:
        raise HTTPException(404)
    return file


def _tab(shelf: Shelf) -> str:
    return "files" if shelf == "files" else next(kind.name for kind in KINDS.values() if kind.shelf == shelf)


def _meanings(shelf: Shelf) -> list[str]:
    from queryworth.segments.log.headers import LOG
    from queryworth.sources.fields import IGNORE, MEANINGS

    return list(LOG.columns) if shelf == "logs" else [*_COMMONEST, *sorted(set(MEANINGS) - set(_COMMONEST)), IGNORE]


def _command(project: Project, survey: Survey) -> str:
    """The same plan from a terminal, in the project's folder."""
    usable = {name: meanings for name, meanings in project.meanings("files").items() if name not in survey.refused}
    words = [f"files/{name}" for name in usable] if survey.refused else ["files"]
    words += [f"--column={header}={meaning}" for meanings in usable.values() for header, meaning in meanings.items()]
    words += [f"--{option}={value}" for option, value in asdict(ReadingOptions.of(project)).items() if value]
    return shlex.join(["queryworth", "plan", *words])

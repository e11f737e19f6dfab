"""Running a job, following it, and reading what it wrote."""

from pathlib import Path

import msgspec
from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse, Response

from queryworth.web.forms import fields_of, filled
from queryworth.web.kinds import KINDS, PLAN, Kind
from queryworth.web.options import ReadingOptions
from queryworth.web.projects import Project
from queryworth.web.routes.questions import open_questions
from queryworth.web.workspace import Form, Opened, Space

router = APIRouter(prefix="/projects/{name}")
_PAUSE_SECONDS = 0.3
# A report holds its own styles and scripts, and says the same of itself wherever it is opened.
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "form-action 'none'; frame-ancestors 'self'"
)


@router.get("")
def front(space: Space, project: Opened) -> Response:
    begun = (name for name in KINDS if project.runs(name) or space.jobs.latest(project, name))
    return RedirectResponse(space.project_url(project, next(begun, "files")))


@router.get("/{tab}")
def result(space: Space, project: Opened, tab: str, run: str | None = None) -> Response:
    kind = _kind(tab)
    # The job first: once it is done, its run is there to be found.
    job = space.jobs.latest(project, tab)
    runs, inputs = project.runs(tab), kind.inputs(project)
    shown = run if run in runs else next(iter(runs), None)
    return space.page(
        "plan_tab.html" if kind is PLAN else "job.html",
        project=project,
        kind=kind,
        # What went wrong with other inputs is no news of these.
        job=job if job and (job.state == "running" or job.inputs == inputs) else None,
        interrupted=job is None and project.has_scratch(tab),
        fields=kind.fields(project),
        reading=fields_of(ReadingOptions.of(project)).values(),
        asking=len(open_questions(project)) if kind is PLAN and not (job and job.state == "running") else 0,
        runs=runs,
        shown=shown,
        stale=shown is not None and runs[shown].inputs != inputs,
        downloads=[file.name for file in _outputs(project, shown)] if shown else [],
    )


@router.post("/{tab}")
def start(space: Space, project: Opened, tab: str, form: Form) -> Response:
    kind = _kind(tab)
    options = filled(kind.options(), form, kind.fields(project))
    project.update(options=project.record().options | {tab: msgspec.to_builtins(options)})
    kind.start(project, space.jobs)
    return space.go(project, tab)


@router.get("/{tab}/progress")
def progress(space: Space, project: Opened, tab: str) -> Response:
    """Answers after a pause, or as soon as the job ends."""
    if job := space.jobs.latest(project, tab):
        job.ended.wait(_PAUSE_SECONDS)
        job = space.jobs.latest(project, tab)
    return JSONResponse({"state": job.state, "step": job.step, "done": job.done} if job else {"state": None})


@router.post("/{tab}/cancel")
def cancel(space: Space, project: Opened, tab: str) -> Response:
    space.jobs.cancel(project, tab)
    return space.go(project, tab)


@router.get("/runs/{run}/{file}")
def output(project: Opened, run: str, file: str, download: bool = False) -> Response:
    known = run in project.runs(_kind(run.partition("-")[0]).name)
    if not known or (path := next((path for path in _outputs(project, run) if path.name == file), None)) is None:
        raise HTTPException(404)
    if file == "report.html" and not download:
        return FileResponse(path, headers={"Content-Security-Policy": _REPORT_POLICY})
    return FileResponse(path, filename=file)


def _kind(name: str) -> Kind:
    if name not in KINDS:
        raise HTTPException(404)
    return KINDS[name]


def _outputs(project: Project, run: str) -> list[Path]:
    return sorted(file for file in (project.folder / run).glob("[!.~]*") if file.is_file() and file.name != "run.json")

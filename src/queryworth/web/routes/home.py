"""The front page, and making, naming and deleting projects."""

from dataclasses import dataclass, field
from importlib.resources import files
from typing import Literal, get_args

from fastapi import APIRouter
from fastapi.responses import Response

from queryworth.errors import InputError
from queryworth.web.forms import last
from queryworth.web.kinds import KINDS, PLAN
from queryworth.web.projects import Project, Run, Shelf, new_project, projects_in
from queryworth.web.rendering import environment
from queryworth.web.steps import TAB_LABELS
from queryworth.web.wording import on_page
from queryworth.web.workspace import Form, Onward, Opened, Space, Workspace

router = APIRouter()
_LONGEST_TITLE = 80


@router.get("/")
def home(space: Space) -> Response:
    return space.page("home.html", projects=[_status(space, project) for project in projects_in(space.root).values()])


@router.get("/page.css")
def style() -> Response:
    return Response(environment().get_template("page.css").render(), media_type="text/css")


@router.get("/{script}.js")
def script(script: Literal["page", "drafts"]) -> Response:
    return Response(
        files("queryworth.web").joinpath(f"templates/{script}.js").read_bytes(), media_type="text/javascript"
    )


@router.post("/projects")
def create(space: Space, form: Form) -> Response:
    return space.go(new_project(space.root), "segments" if "segments" in form else "files")


@router.post("/demo")
def demo(space: Space) -> Response:
    from queryworth.demo.plan import demo_inputs

    exports, settings = demo_inputs()
    project = new_project(space.root, simulated=True)
    project.save(settings)
    with project.filling("files") as folder:
        for name, content in exports.items():
            (folder / name).write_bytes(content)
    PLAN.start(project, space.jobs)
    return space.go(project, "plan")


@router.post("/projects/{name}/simulated-log")
def simulated_log(space: Space, project: Opened) -> Response:
    from queryworth.demo.log import write_log

    if not project.record().simulated or project.files("logs"):
        raise InputError("A simulated log goes only into a demo project that has no log.")
    with project.filling("logs") as folder:
        _, keywords = write_log(folder)
    project.keep_options("segments", {"segments": 4, "keywords": keywords.name})
    return space.go(project, "segments")


@router.get("/projects/{name}/rename")
def ask_for_a_name(space: Space, project: Opened) -> Response:
    return space.page("rename.html", project=project, longest=_LONGEST_TITLE)


@router.post("/projects/{name}/rename")
def rename(space: Space, project: Opened, form: Form) -> Response:
    """Its folder, and so its address, stays."""
    if len(title := " ".join(last(form, "title").split())) > _LONGEST_TITLE:
        raise InputError(f"A name can have up to {_LONGEST_TITLE} characters.")
    project.update(title=title or None)
    return space.go(project)


@router.get("/projects/{name}/delete")
def ask_to_delete(space: Space, project: Opened) -> Response:
    return space.page("delete.html", project=project, status_of=_status(space, project))


@router.post("/projects/{name}/delete")
def delete(space: Space, project: Opened) -> Response:
    space.jobs.forget(project)
    project.delete()
    return Onward(space.url())


@dataclass(frozen=True)
class Status:
    """`results` has each kind's latest run by its name, the plan and then the newest, and `runs` counts them all."""

    project: Project
    files: list[str]
    running: list[str]
    simulated: bool = False
    results: dict[str, Run] = field(default_factory=dict)
    runs: int = 0
    error: str | None = None


def _status(space: Workspace, project: Project) -> Status:
    """One damaged project must not hide the others."""
    stored = [file.name for shelf in get_args(Shelf) for file in project.files(shelf)]
    running = [TAB_LABELS[kind] for kind in KINDS if space.jobs.is_running(project, kind)]
    try:
        project.settings()
        simulated, runs = project.record().simulated, [project.runs(kind) for kind in KINDS]
    except InputError as error:
        return Status(project, stored, running, error=error.worded(on_page))
    latest = sorted((next(iter(each.items())) for each in runs if each), key=lambda run: run[1].finished, reverse=True)
    latest.sort(key=lambda run: not run[0].startswith(PLAN.name))
    return Status(project, stored, running, simulated, dict(latest), sum(map(len, runs)))

"""The front page, and making and deleting projects."""

from importlib.resources import files

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from queryworth.errors import InputError
from queryworth.web.kinds import PLAN
from queryworth.web.projects import Project, new_project, projects_in
from queryworth.web.rendering import environment
from queryworth.web.wording import on_page
from queryworth.web.workspace import Form, Opened, Space

router = APIRouter()


@router.get("/")
def home(space: Space) -> Response:
    return space.page("home.html", projects=[_listed(project) for project in projects_in(space.root).values()])


@router.get("/page.css")
def style() -> Response:
    return Response(environment().get_template("page.css").render(), media_type="text/css")


@router.get("/page.js")
def script() -> Response:
    return Response(files("queryworth.web").joinpath("templates/page.js").read_bytes(), media_type="text/javascript")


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
    project.update(options=project.record().options | {"segments": {"segments": 4, "keywords": keywords.name}})
    return space.go(project, "segments")


@router.get("/projects/{name}/delete")
def ask_to_delete(space: Space, project: Opened) -> Response:
    return space.page("delete.html", project=project)


@router.post("/projects/{name}/delete")
def delete(space: Space, project: Opened) -> Response:
    space.jobs.forget(project)
    project.delete()
    return JSONResponse({"go": space.url()})


def _listed(project: Project) -> dict[str, object]:
    """One damaged project must not hide the others."""
    try:
        latest = next(iter(project.runs("plan").values()), None)
        known = {"site": project.settings().site, "simulated": project.record().simulated, "latest": latest}
    except InputError as error:
        return {"project": project, "site": None, "simulated": False, "latest": None, "error": error.worded(on_page)}
    return {"project": project, "error": None, **known}

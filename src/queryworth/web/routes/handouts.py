"""What a plan writes for others to read: the writers' briefs, and the client's edition."""

from fastapi import APIRouter
from fastapi.responses import Response

from queryworth.web.kinds import PLAN
from queryworth.web.routes.results import job_context
from queryworth.web.workspace import Opened, Space

router = APIRouter(prefix="/projects/{name}")


@router.get("/briefs")
def briefs(space: Space, project: Opened, run: str | None = None) -> Response:
    return space.page("briefs_tab.html", 200, **job_context(space, project, PLAN, run))


@router.get("/client")
def client(space: Space, project: Opened, run: str | None = None) -> Response:
    return space.page("client_tab.html", 200, **job_context(space, project, PLAN, run))


@router.post("/briefs")
def plan_for_briefs(space: Space, project: Opened) -> Response:
    PLAN.start(project, space.jobs)
    return space.go(project, "briefs")


@router.post("/client")
def plan_for_client(space: Space, project: Opened) -> Response:
    PLAN.start(project, space.jobs)
    return space.go(project, "client")

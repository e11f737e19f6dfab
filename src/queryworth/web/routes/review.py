"""The button that keeps what a review measured in the project's settings."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from queryworth.settings import with_values
from queryworth.web.projects import EDITING
from queryworth.web.workspace import Opened, Space

router = APIRouter(prefix="/projects/{name}")


@router.post("/runs/{run}/keep")
def keep(space: Space, project: Opened, run: str) -> Response:
    reviewed = project.runs("review").get(run)
    if not (reviewed and reviewed.suggested):
        raise HTTPException(404)
    with EDITING:
        project.save(with_values(project.settings(), reviewed.suggested))
    return space.go(project, "assumptions", rest="?saved=true")

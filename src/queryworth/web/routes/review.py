"""The button that keeps what a review measured in the project's settings."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response
from msgspec.structs import asdict

import queryworth as qw
from queryworth.errors import InputError
from queryworth.web.projects import EDITING
from queryworth.web.workspace import Opened, Space

router = APIRouter(prefix="/projects/{name}")


@router.post("/runs/{run}/keep")
def keep(space: Space, project: Opened, run: str) -> Response:
    if run not in project.runs("review"):
        raise HTTPException(404)
    if not (suggested := qw.load(project.folder / run, "review").suggested_settings):
        raise InputError("This review suggests no change to the assumptions.")
    with EDITING:
        project.save(qw.Settings(**asdict(project.settings()) | suggested))
    return space.go(project, "assumptions", rest="?saved=true")

"""Mending a settings file that cannot be read, without which no page of its project can be shown."""

import hashlib
from contextlib import suppress

from fastapi import APIRouter
from fastapi.responses import Response

from queryworth.errors import InputError
from queryworth.settings import read_settings
from queryworth.web.forms import last
from queryworth.web.projects import EDITING, SETTINGS_FILE, Project, replace_file
from queryworth.web.workspace import Form, Opened, Space, Workspace

router = APIRouter(prefix="/projects/{name}")
_LARGEST_SHOWN = 1_000_000


def editor(space: Workspace, project: Project, problem: str) -> Response:
    from queryworth.sources.decoding import decode

    text = digest = None
    with suppress(OSError, InputError):
        if (file := project.folder / SETTINGS_FILE).stat().st_size <= _LARGEST_SHOWN:
            text, digest = decode(SETTINGS_FILE, file.read_bytes()).text.decode(), _digest(project)
    return space.page("repair.html", 400, project=project, problem=problem, text=text, digest=digest)


@router.post("/repair")
def repair(space: Space, project: Opened, form: Form) -> Response:
    content, trial = last(form, "text").replace("\r\n", "\n").encode() + b"\n", project.folder / ".trial.toml"
    with EDITING:
        if last(form, "digest") != _digest(project):
            raise InputError(f"{SETTINGS_FILE} has changed since this page was shown. Load it again.")
        try:
            replace_file(trial, content)
            read_settings(trial)
            trial.replace(project.folder / SETTINGS_FILE)
        except InputError as error:
            raise InputError(error.problem.replace(str(trial), SETTINGS_FILE)) from error
        finally:
            trial.unlink(missing_ok=True)
    return space.go(project, "assumptions", rest="?saved=true")


def _digest(project: Project) -> str:
    return hashlib.sha256((project.folder / SETTINGS_FILE).read_bytes()).hexdigest()

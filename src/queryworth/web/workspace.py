"""What every request may need: the projects, the jobs, the submitted form, and a way to answer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import parse_qs, quote

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.types import Receive, Scope, Send

from queryworth.errors import InputError
from queryworth.web.forms import Submitted
from queryworth.web.jobs import Jobs
from queryworth.web.projects import Project, projects_in
from queryworth.web.rendering import environment

_LARGEST_FORM = 4_000_000


class Onward(JSONResponse):
    """The answer to a form: where the page goes next."""

    def __init__(self, url: str) -> None:
        super().__init__({"go": url})
        self.url = url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if is_navigation(Request(scope)):
            await RedirectResponse(self.url, 303)(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


class DoubtError(InputError):
    """A form that needs a word more. Each of `choices` is a button's label, and the `sure` that it sends."""

    def __init__(self, question: str, choices: dict[str, str]) -> None:
        super().__init__(question)
        self.choices = choices


def is_navigation(request: Request) -> bool:
    """Whether the browser will show the answer itself, as it does for a form that is sent before page.js has run."""
    return "text/html" in request.headers.get("accept", "")


@dataclass(frozen=True)
class Workspace:
    root: Path
    token: str
    upload_limit: int
    jobs: Jobs

    def url(self, *parts: str) -> str:
        return f"/{self.token}/" + "/".join(quote(part, safe="") for part in parts)

    def project_url(self, project: Project, *parts: str) -> str:
        return self.url("projects", project.name, *parts)

    def page(self, template: str, status: int = 200, **context: object) -> HTMLResponse:
        # Whichever page it is, a job may be started from it.
        self.jobs.get_ready()
        page = environment().get_template(template).render(context, space=self, url=self.url, at=self.project_url)
        return HTMLResponse(page, status)

    def go(self, project: Project, *parts: str, rest: str = "") -> Onward:
        """`rest` is a query or a fragment."""
        return Onward(self.project_url(project, *parts) + rest)


def workspace_of(request: Request) -> Workspace:
    space: Workspace = request.app.state.space
    return space


Space = Annotated[Workspace, Depends(workspace_of)]


def _project(space: Space, name: str) -> Project:
    """Looked up among those that exist, and so never a path of the sender's making."""
    if (project := projects_in(space.root).get(name)) is None:
        raise HTTPException(404)
    return project


async def _submitted(request: Request) -> Submitted:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_FORM:
            raise InputError("That is too much text for a form. Edit the project's queryworth.toml instead.")
    return parse_qs(body.decode(errors="replace"), keep_blank_values=True)


Opened = Annotated[Project, Depends(_project)]
Form = Annotated[Submitted, Depends(_submitted)]

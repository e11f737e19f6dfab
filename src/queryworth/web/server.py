"""Serves the page on 127.0.0.1."""

import contextlib
import os
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path

import uvicorn

from queryworth.errors import InputError
from queryworth.remedies import Remedy
from queryworth.sources.limits import MEGABYTE
from queryworth.web.app import create_app
from queryworth.web.guard import Guard
from queryworth.web.jobs import Jobs
from queryworth.web.projects import PRIVATE
from queryworth.web.workspace import Workspace


def serve(root: Path, port: int, upload_megabytes: int, *, browser: bool) -> None:
    """Until Ctrl-C, or a request to terminate. It is listening by the time that the link is printed."""
    if not 0 <= port <= 65535 or upload_megabytes < 1:
        raise InputError("The port must be from 0 to 65535, and the upload limit 1 or more.")
    with contextlib.ExitStack() as cleanup:
        try:
            listener = cleanup.enter_context(socket.create_server(("127.0.0.1", port)))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise InputError(f"Cannot use port {port}: {reason}.", Remedy("give another", "port")) from error
        try:
            root = root.expanduser().resolve()
            root.mkdir(PRIVATE, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
        except OSError as error:
            problem = f"Cannot keep projects in {root}: {error.strerror}."
            raise InputError(problem, Remedy("choose another folder", "projects")) from error
        jobs = cleanup.enter_context(contextlib.closing(Jobs()))
        space = Workspace(root, secrets.token_urlsafe(24), upload_megabytes * MEGABYTE, jobs)
        link = f"http://127.0.0.1:{listener.getsockname()[1]}/{space.token}/"
        # Plain and on one line, so that the link can be clicked, copied or read by a program.
        print(f"queryworth is at {link}\nProjects are kept in {root}. Ctrl-C stops it.", flush=True)
        if browser:
            _open_browser(link, root, cleanup)
        _run(listener, space)


def _open_browser(link: str, root: Path, cleanup: contextlib.ExitStack) -> None:
    """Through a private file that leads to the link: a browser's command line is open to every user."""
    # Not in the temporary folder, which a sandboxed browser cannot read.
    handle, name = tempfile.mkstemp(prefix="open-", suffix=".html", dir=root)
    cleanup.callback(Path(name).unlink, missing_ok=True)
    with os.fdopen(handle, "w") as file:
        file.write(f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open queryworth</a>')
    threading.Thread(target=webbrowser.open, args=(Path(name).as_uri(),), daemon=True).start()


def _run(listener: socket.socket, space: Workspace) -> None:
    guarded = Guard(create_app(space), listener.getsockname()[1], space.token)
    # No access log, which would hold the token.
    options = uvicorn.Config(
        guarded,
        interface="asgi3",
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    # Uvicorn raises the signal again once it has stopped, which by default would skip the cleaning up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(options).run([listener])

"""Serves the page on 127.0.0.1."""

import contextlib
import os
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Server:
    _listener: socket.socket
    _space: Workspace
    _cleanup: contextlib.ExitStack

    @property
    def root(self) -> Path:
        return self._space.root

    @property
    def link(self) -> str:
        return f"http://127.0.0.1:{self._listener.getsockname()[1]}/{self._space.token}/"

    def open_browser(self) -> None:
        """Through a private file that leads to the link: a browser's command line is open to every user."""
        # Not in the temporary folder, which a sandboxed browser cannot read.
        handle, name = tempfile.mkstemp(prefix="open-", suffix=".html", dir=self.root)
        self._cleanup.callback(Path(name).unlink, missing_ok=True)
        with os.fdopen(handle, "w") as file:
            file.write(
                f'<meta http-equiv="refresh" content="0;url={self.link}"><a href="{self.link}">Open queryworth</a>'
            )
        threading.Thread(target=webbrowser.open, args=(Path(name).as_uri(),), daemon=True).start()

    def run(self) -> None:
        """Until Ctrl-C, or a request to terminate."""
        guarded = Guard(create_app(self._space), self._listener.getsockname()[1], self._space.token)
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
            uvicorn.Server(options).run([self._listener])


@contextlib.contextmanager
def open_server(root: Path, port: int, upload_megabytes: int) -> Iterator[Server]:
    """Listening already, so that a link can be opened before `run`."""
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
        yield Server(listener, Workspace(root, secrets.token_urlsafe(24), upload_megabytes * MEGABYTE, jobs), cleanup)

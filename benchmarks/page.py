"""The web page of a server that is started for the purpose, with one project, in the working directory."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import requests


class Page:
    def __init__(self, browser: requests.Session, home: str, server: psutil.Process) -> None:
        self._browser, self._server = browser, server
        browser.get(home)
        if not any(Path("projects").iterdir()):
            browser.post(f"{home}projects")
        self.folder = next(Path("projects").iterdir())
        self._project = f"{home}projects/{self.folder.name}"

    def get(self, path: str) -> requests.Response:
        return self._browser.get(f"{self._project}/{path}")

    def send(self, tab: str, form: dict[str, object]) -> None:
        self._browser.post(f"{self._project}/{tab}", form)

    def upload(self, shelf: str, *files: Path) -> None:
        for file in files:
            with file.open("rb") as content:
                self._browser.put(f"{self._project}/shelves/{shelf}", content, params={"file": file.name})

    def read(self, *files: Path) -> None:
        """Until the tab shows what is in them."""
        self.upload("files", *files)
        self.get("files")
        self._follow("files")

    def run(self, job: str, form: dict[str, object], tab: str | None = None) -> None:
        """Until the report has been fetched. The form is that of `tab`, by default the job's own."""
        self.send(tab or job, form)
        self._follow(job)
        self.get(f"runs/{job}-{len(list(self.folder.glob(f'{job}-*')))}/report.html")

    def timed(self, press: Callable[[], None]) -> tuple[float, float]:
        """Elapsed seconds, and the CPU seconds of the server and its worker.

        It begins once they are idle, since they get ready while a user looks at the page.
        """
        before = None
        while before != (before := self._cpu_seconds()):
            time.sleep(1)
        began = time.perf_counter()
        press()
        return time.perf_counter() - began, self._cpu_seconds() - before

    def _cpu_seconds(self) -> float:
        # The four are its own and its ended children's, as user and as system.
        return sum(sum(each.cpu_times()[:4]) for each in (self._server, *self._server.children(recursive=True)))

    def _follow(self, job: str) -> None:
        # The server paces its answers.
        while (state := self.get(f"{job}/progress").json()["state"]) == "running":
            pass
        shown = self.get(job)
        assert state == "done", shown.text


@contextmanager
def served() -> Iterator[Page]:
    serve = [sys.executable, "-m", "queryworth", "serve", "--no-browser", "--projects", "projects"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server, requests.Session() as browser:
        try:
            browser.trust_env = False  # no proxy
            browser.hooks["response"] = lambda response, **_: response.raise_for_status()
            yield Page(browser, server.stdout.readline().split()[-1], psutil.Process(server.pid))
        finally:
            server.terminate()

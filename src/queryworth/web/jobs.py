"""The jobs in hand: at most one of a kind for each project, each in a process that cancelling kills."""

import shutil
import threading
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from queryworth.errors import InputError
from queryworth.web.projects import Project
from queryworth.web.worker import Task, Worker

MOST_AT_ONCE = 4


@dataclass
class Job:
    """`inputs` is the fingerprint of what it works on."""

    inputs: str
    worker: Worker
    state: Literal["running", "done", "cancelled", "failed"] = "running"
    step: str = "Starting"
    done: float = 0.0
    error: str | None = None
    ended: threading.Event = field(default_factory=threading.Event)

    def advance(self, step: str, done: float) -> None:
        self.step, self.done = step, max(self.done, done)


class Jobs:
    def __init__(self) -> None:
        self._latest: dict[tuple[Project, str], Job] = {}
        self._idle: Worker | None = None
        self._lock = threading.Lock()

    def latest(self, project: Project, kind: str) -> Job | None:
        """As it stands now: a page that is being drawn must not see it change."""
        return copy(self._latest.get((project, kind)))

    def start(self, project: Project, kind: str, inputs: str, task: Task) -> Job:
        """In place of any job of that kind, whose inputs are older."""
        self.cancel(project, kind)
        with self._lock:
            if (begun := self._latest.get((project, kind))) and begun.state == "running":
                return copy(begun)
            if self._running() >= MOST_AT_ONCE:
                raise InputError(f"{MOST_AT_ONCE} jobs are running already. Wait for one, or cancel it.")
            scratch = project.new_scratch(kind)
            worker, self._idle = self._idle if self._idle and self._idle.is_alive else Worker(), None
            job = self._latest[project, kind] = Job(inputs, worker)
            threading.Thread(target=self._follow, args=(job, task, scratch), daemon=True).start()
            return copy(job)

    def get_ready(self) -> None:
        """Have a worker, which loads the libraries while the user looks at the page. A busy one will be free soon."""
        with self._lock:
            if not self._running() and not (self._idle and self._idle.is_alive):
                self._idle = Worker()

    def cancel(self, project: Project, kind: str) -> None:
        with self._lock:
            if (job := self._latest.get((project, kind))) is None or job.state != "running":
                return
            job.state = "cancelled"
            job.worker.kill()
        job.ended.wait()

    def forget(self, project: Project) -> None:
        for owner, kind in list(self._latest):
            if owner == project:
                self.cancel(project, kind)
                with self._lock:
                    self._latest.pop((project, kind), None)

    def close(self) -> None:
        for project, kind in list(self._latest):
            self.cancel(project, kind)
        if self._idle:
            self._idle.kill()

    def _running(self) -> int:
        return sum(job.state == "running" for job in self._latest.values())

    def _follow(self, job: Job, task: Task, scratch: Path) -> None:
        error = job.worker.run(task, scratch, job.advance)
        with self._lock:
            shutil.rmtree(scratch, ignore_errors=True)
            if job.state == "running":
                job.error, job.state = error, "failed" if error else "done"
                if self._idle:
                    self._idle.kill()
                self._idle = job.worker
        job.ended.set()

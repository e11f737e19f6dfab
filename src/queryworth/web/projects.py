"""A project is a plain folder. Every change to it is one rename, so a kill at any moment leaves it whole."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from queryworth.errors import InputError
from queryworth.settings import PATHS, Settings, read_settings, settings_text

# The folders of uploads: exports, search logs, and the later export of a review.
Shelf = Literal["files", "logs", "later"]
Stored = TypeVar("Stored")

SETTINGS_FILE = "queryworth.toml"
PRIVATE = 0o700
_RECORD, _RUN, _SCRATCH = "queryworth-project.json", "run.json", ".working-"


class Answered(msgspec.Struct, frozen=True):
    """A plan's question, and the answer that was clicked. Its `line` says what that added to the settings."""

    question: str
    answer: str
    line: str


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """What the settings file has no line for: how to read the uploads, and the last options of each job.

    `columns` has, for "shelf/file", what its headers mean. `answered` lets an answer be undone as a whole.
    """

    version: Literal[1] = 1
    simulated: bool = False
    market: str | None = None
    encoding: str | None = None
    columns: dict[str, dict[str, str]] = {}
    options: dict[str, dict[str, object]] = {}
    answered: list[Answered] = []


class Run(msgspec.Struct, frozen=True, kw_only=True):
    """A finished job. `inputs` is the project's fingerprint when it began; `left_out` says why a file was."""

    version: Literal[1] = 1
    finished: datetime
    inputs: str
    headline: str = ""
    left_out: dict[str, str] = {}


@dataclass(frozen=True)
class Project:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    def record(self) -> Record:
        return read_json(self.folder / _RECORD, Record)

    def update(self, **changes: object) -> None:
        write_json(self.folder / _RECORD, msgspec.structs.replace(self.record(), **changes))

    def settings(self) -> Settings:
        file = self.folder / SETTINGS_FILE
        return read_settings(file) if file.exists() else Settings()

    def save(self, settings: Settings) -> None:
        # What is inside the project is named from there, so that the folder can be moved.
        for name in PATHS:
            if (place := getattr(settings, name)) and Path(place).is_relative_to(self.folder):
                settings = msgspec.structs.replace(settings, **{name: str(Path(place).relative_to(self.folder))})
        _replace(self.folder / SETTINGS_FILE, settings_text(settings).encode())

    def files(self, shelf: Shelf) -> list[Path]:
        return sorted(file for file in self.folder.glob(f"{shelf}/[!.~]*") if file.is_file())

    def meanings(self, shelf: Shelf) -> dict[str, dict[str, str]]:
        """Each file's name, and what the user said that its headers mean."""
        columns = self.record().columns
        return {file.name: columns.get(f"{shelf}/{file.name}", {}) for file in self.files(shelf)}

    def fingerprint(self, shelf: Shelf, *more: object) -> str:
        """Changes when the shelf's files do, or how they are read, or anything in `more`."""
        record, stats = self.record(), [file.stat() for file in self.files(shelf)]
        state = (
            [(stat.st_size, stat.st_mtime_ns) for stat in stats],
            self.meanings(shelf),
            record.market,
            record.encoding,
        )
        return hashlib.sha256(msgspec.json.encode([state, more])).hexdigest()

    def runs(self, kind: str) -> dict[str, Run]:
        """By the name of its folder, the latest first."""
        numbered = sorted(self._numbers(kind), reverse=True)
        files = (self.folder / f"{kind}-{number}" / _RUN for number in numbered)
        return {file.parent.name: read_json(file, Run) for file in files if file.is_file()}

    def publish(self, kind: str, output: Path, run: Run) -> None:
        """Every run gets a new folder, so that none can harm an earlier one or the user's edits to it."""
        write_json(output / _RUN, run)
        output.rename(self.folder / f"{kind}-{max(self._numbers(kind), default=0) + 1}")

    def new_scratch(self, kind: str) -> Path:
        for left in self.folder.glob(f"{_SCRATCH}{kind}-*"):
            shutil.rmtree(left, ignore_errors=True)
        return Path(tempfile.mkdtemp(prefix=f"{_SCRATCH}{kind}-", dir=self.folder))

    @contextmanager
    def filling(self, shelf: Shelf) -> Iterator[Path]:
        """A folder to write to, which takes the place of the empty shelf only when whole."""
        staged = self.new_scratch("filling")
        yield staged
        with suppress(FileNotFoundError):
            (self.folder / shelf).rmdir()
        staged.rename(self.folder / shelf)

    def has_scratch(self, kind: str) -> bool:
        """With no job running, the sign of one that a kill cut short."""
        return any(self.folder.glob(f"{_SCRATCH}{kind}-*"))

    def delete(self) -> None:
        (self.folder / _RECORD).unlink()
        shutil.rmtree(self.folder)

    def _numbers(self, kind: str) -> list[int]:
        found = (re.fullmatch(rf"{kind}-([0-9]+)", entry.name) for entry in self.folder.iterdir())
        return [int(match[1]) for match in found if match]


def projects_in(root: Path) -> dict[str, Project]:
    """By name, the last changed first."""
    folders = (record.parent for record in root.glob(f"*/{_RECORD}"))
    return {folder.name: Project(folder) for folder in sorted(folders, key=lambda each: -each.stat().st_mtime_ns)}


def new_project(root: Path, simulated: bool = False) -> Project:
    for number in count(1):
        folder = root / f"{'demo' if simulated else 'project'}-{number}"
        try:
            folder.mkdir(PRIVATE)
        except FileExistsError:
            continue
        break
    project = Project(folder)
    project.save(Settings())
    write_json(folder / _RECORD, Record(simulated=simulated))
    return project


def read_json(file: Path, kind: type[Stored]) -> Stored:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise InputError(
            f"{file} is damaged, or from a newer queryworth ({error}). Upgrade, or move its folder."
        ) from error


def write_json(file: Path, value: object) -> None:
    _replace(file, msgspec.json.format(msgspec.json.encode(value)))


def _replace(file: Path, content: bytes) -> None:
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=".saving-", delete=False) as staged:
        staged.write(content)
        staged.flush()
        os.fsync(staged.fileno())
    Path(staged.name).replace(file)

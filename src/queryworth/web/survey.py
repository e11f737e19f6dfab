"""What the library makes of a project's exports, kept until they change."""

import contextlib
from pathlib import Path

import msgspec

from queryworth.errors import InputError
from queryworth.progress import Progress, stage
from queryworth.web.projects import Project, read_json, write_json
from queryworth.web.wording import on_page

_FILE = ".survey.json"
# Among its inputs, so that a survey stored in an earlier wording is taken again.
_VERSION = 2


class Part(msgspec.Struct, frozen=True):
    """A file, one of its sheets, or a file packed in it."""

    name: str
    format: str
    lines: list[str]


class Survey(msgspec.Struct, frozen=True, kw_only=True):
    """`problem` is what stops a plan. The last five fields are those of `planning.proposal.Proposal`."""

    inputs: str
    parts: list[Part] = []
    refused: dict[str, str] = {}
    shared_meanings: dict[str, list[str]] = {}
    problem: str | None = None
    traffic: list[str] = []
    missing: list[str] = []
    site: str | None = None
    site_problem: str | None = None
    asks_days: bool = False
    needs_days: bool = False
    brand_terms: list[tuple[str, str, int]] = []

    def parts_of(self, file: str) -> list[Part]:
        return [part for part in self.parts if part.name == file or part.name.startswith((f"{file}/", f"{file} ["))]


def survey_inputs(project: Project) -> str:
    return project.fingerprint("files", (_VERSION, project.settings().site))


def last_survey(project: Project, inputs: str) -> Survey | None:
    """If it is of these inputs."""
    try:
        survey = read_json(project.folder / _FILE, Survey)
    except (FileNotFoundError, InputError):
        return None
    return survey if survey.inputs == inputs else None


def take_survey(project: Project, inputs: str, scratch: Path, progress: Progress) -> None:
    from queryworth.data.periods import traffic_by_period
    from queryworth.planning.proposal import propose
    from queryworth.report import inspection
    from queryworth.web.tasks import read_shelf

    usable = read_shelf(project, "files", stage(progress, 0, 0.7))
    survey = Survey(inputs=inputs, refused=usable.refused, problem=usable.problem)
    if (data := usable.data) is not None:
        progress("Looking for the site and its brand", 0.7)
        try:
            proposal = propose(data, project.settings().site)
            proposed = vars(proposal) | {
                "site_problem": proposal.site_problem and proposal.site_problem.worded(on_page)
            }
        except InputError as error:
            proposed = {"problem": error.worded(on_page)}
        traffic = traffic_by_period(data)
        survey = msgspec.structs.replace(
            survey,
            parts=[Part(file.file, file.format, list(inspection.account(file, on_page))) for file in data.sources],
            shared_meanings=_shared_meanings(project, usable.refused),
            traffic=list(inspection.traffic_lines(traffic)),
            missing=list(inspection.missing(data, traffic, on_page)),
            **proposed,
        )
    write_json(project.folder / _FILE, survey)


def _shared_meanings(project: Project, refused: dict[str, str]) -> dict[str, list[str]]:
    """A meaning holds for every file with that header, which the owner of two such files must be told."""
    from queryworth.sources.fields import header_key
    from queryworth.sources.preview import preview

    files = {name: own for name, own in project.meanings("files").items() if name not in refused}
    given = {header_key(header): (meaning, name) for name, own in files.items() for header, meaning in own.items()}
    notes: dict[str, list[str]] = {}
    for name, own in files.items() if given else ():
        with contextlib.suppress(InputError):
            for header in preview(project.folder / "files" / name, project.record().encoding):
                if (shared := given.get(header_key(header))) and shared[0] != own.get(header):
                    notes.setdefault(name, []).append(
                        f"Its column “{header}” is read as {shared[0]}, as in {shared[1]}."
                    )
    return notes

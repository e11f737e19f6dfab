"""The library calls behind each job. They run in the worker, which alone imports the models."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

import queryworth as qw
from queryworth.errors import InputError
from queryworth.memory import Memory
from queryworth.progress import Progress, stage
from queryworth.prose import counted
from queryworth.web.options import ForecastOptions, Options, ReviewOptions, SegmentOptions, StudyOptions, TitleOptions
from queryworth.web.projects import Basis, Project, Run, Shelf
from queryworth.web.rendering import run_name
from queryworth.web.wording import on_page

if TYPE_CHECKING:
    from queryworth.sources.usable import Usable


@dataclass
class Bench:
    """What a job works with, and what it has to say beside its result."""

    project: Project
    progress: Progress
    left_out: dict[str, str] = field(default_factory=dict)
    headline: str = ""
    suggested: dict[str, float] = field(default_factory=dict)

    def read(self, shelf: Shelf = "files") -> qw.Data:
        usable = read_shelf(self.project, shelf, stage(self.progress, 0, 0.15))
        self.left_out |= usable.refused
        return usable.required()

    @property
    def settings(self) -> qw.Settings:
        """With no logo, which only a plan shows."""
        return replace(self.project.settings(), logo=None)

    @property
    def fitting(self) -> Progress:
        return stage(self.progress, 0.15, 0.85)


Work = Callable[[Bench, Any], object]
# What this worker read last. The files that the page has just shown are those that it plans next, often several times.
_last_read: dict[tuple[Project, Shelf, str], "Usable"] = {}
# What it worked out from them, most of which an answer or a changed setting leaves as it was.
_memory = Memory()


def run_job(
    project: Project,
    kind: str,
    work: Work,
    options: Options,
    inputs: str,
    basis: Basis,
    scratch: Path,
    progress: Progress,
) -> None:
    bench = Bench(project, progress)
    with _memory.in_use() if kind == "plan" else contextlib.nullcontext():
        result = work(bench, options)
        progress("Writing the report", 0.85)
        qw.write(result, scratch / kind)
    run = Run(
        finished=datetime.now(UTC),
        inputs=inputs,
        headline=bench.headline,
        left_out=bench.left_out,
        basis=basis,
        suggested=bench.suggested,
    )
    project.publish(kind, scratch / kind, run)


def read_shelf(project: Project, shelf: Shelf, progress: Progress) -> "Usable":
    from queryworth.sources.usable import read_usable

    record, state = project.record(), (project, shelf, project.fingerprint(shelf))
    if state not in _last_read:
        _last_read.clear()
        _memory.calls.clear()
        with _inside(project, shelf):
            _last_read[state] = read_usable(project.meanings(shelf), record.encoding, record.market, progress, on_page)
    return _last_read[state]


def plan(bench: Bench, _: Options) -> object:
    from queryworth.report.plan_summary import answer

    settings = replace(bench.settings, logo=bench.project.logo())
    fit = qw.load(settings.segments, "segments") if settings.segments else None
    result = qw.plan(bench.read(), settings=settings, segments=fit, progress=bench.fitting)
    bench.headline = answer(result)[0]
    return result


def titles(bench: Bench, options: TitleOptions) -> object:
    result = qw.compare_titles(
        bench.read() if bench.project.files("files") else None,
        keyword=options.keyword,
        titles=options.titles,
        url=options.url,
        settings=bench.settings,
        progress=bench.fitting,
    )
    bench.headline = f"{counted(result.titles.height, 'title')} scored."
    return result


def forecast(bench: Bench, options: ForecastOptions) -> object:
    from queryworth.report.forecast_files import answer

    result = qw.forecast(bench.read(), options.months, settings=bench.settings, progress=bench.fitting)
    bench.headline = answer(result)[0]
    return result


def backtest(bench: Bench, _: Options) -> object:
    result = qw.backtest(bench.read(), settings=bench.settings, progress=bench.fitting)
    bench.headline = result.summary
    return result


def study(bench: Bench, options: StudyOptions) -> object:
    result = qw.fit_study(
        bench.read(),
        options.sites,
        settings=bench.settings,
        errors=options.errors,
        broad=options.broad,
        specific=options.specific,
        progress=bench.fitting,
    )
    bench.headline = f"A study of {result.subject}, on {counted(result.fit.rows, 'row')}."
    return result


def segments(bench: Bench, options: SegmentOptions) -> object:
    stored = bench.project.meanings("logs")
    if not (logs := [name for name in stored if name != options.keywords]):
        raise InputError("Add a search log first.")
    sampling = qw.Sampling(max_sweeps=options.max_sweeps) if options.max_sweeps else qw.Sampling()
    with _inside(bench.project, "logs"):
        counts = qw.count_searches(
            logs,
            options.keywords,
            options.one_per,
            brands=options.brands,
            retailers=options.retailers,
            sponsored_when=options.sponsored_when,
            bad_rows=options.bad_rows,
            overlaps=options.overlaps,
            columns={header: meaning for meanings in stored.values() for header, meaning in meanings.items()},
            encoding=bench.project.record().encoding,
            progress=stage(bench.progress, 0, 0.15),
        )
    fit = qw.fit_segments(counts, options.segments, options.method, sampling=sampling, progress=bench.fitting)
    found = f"{counted(fit.specification.segments, 'segment')} in {counted(fit.exploration.sample_searches, 'search')}"
    bench.headline = f"{found}." if fit.converged else f"{found}, not converged."
    return fit


def review(bench: Bench, options: ReviewOptions) -> object:
    from queryworth.report.review_files import verdict

    earlier, worked = qw.load(bench.project.folder / str(options.plan), "plan"), options.worked or None
    result = qw.review(earlier, bench.read("later"), worked=worked, days=options.days, name=run_name(str(options.plan)))
    bench.headline, bench.suggested = verdict(result)[0], result.suggested_settings
    return result


def _inside(project: Project, shelf: Shelf) -> contextlib.AbstractContextManager[None]:
    """Files are read by their bare names, so that a report for a client shows no path of the user's."""
    (project.folder / shelf).mkdir(exist_ok=True)
    return contextlib.chdir(project.folder / shelf)

"""The jobs that the page offers, and how one is started."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import msgspec

from queryworth.web import impact_tasks, options, tasks
from queryworth.web.forms import Choices, Field, fields_of
from queryworth.web.jobs import Jobs
from queryworth.web.options import Options
from queryworth.web.projects import Basis, Project, Shelf, off_default
from queryworth.web.rendering import run_name, when


@dataclass(frozen=True)
class Kind:
    """`shelf` has the files that it reads. `choices` gives the options that depend on the project."""

    name: str
    heading: str
    about: str
    button: str
    work: tasks.Work
    options: type[Options] = Options
    shelf: Shelf = "files"
    choices: Callable[[Project], Choices] | None = None

    def last_options(self, project: Project) -> Options:
        """One that this release would refuse is at its default, and the rest are kept."""
        kept: dict[str, object] = {}
        for name, value in project.record().options.get(self.name, {}).items():
            with suppress(msgspec.ValidationError):
                msgspec.convert({name: value}, self.options)
                kept[name] = value
        return msgspec.convert(kept, self.options)

    def labels(self, project: Project) -> dict[str, str]:
        """Of its runs, to choose one by."""
        return {name: f"{run_name(name)}, {when(run.finished)}" for name, run in project.runs(self.name).items()}

    def basis(self, project: Project) -> Basis:
        """Of a run that began now."""
        return Basis(
            files=project.stamps(self.shelf),
            options=off_default(self.last_options(project)),
            settings=project.chosen_settings() if self.shelf == "files" else {},
        )

    def fields(self, project: Project) -> list[Field]:
        return list(fields_of(self.last_options(project), self.choices(project) if self.choices else None).values())

    def inputs(self, project: Project) -> str:
        return project.fingerprint(self.shelf, project.chosen_settings() if self.shelf == "files" else None)

    def start(self, project: Project, jobs: Jobs) -> None:
        inputs, chosen = self.inputs(project), self.last_options(project)
        task = partial(tasks.run_job, project, self.name, self.work, chosen, inputs, self.basis(project))
        jobs.start(project, self.name, inputs, task)


def _keyword_tables(project: Project) -> Choices:
    return {"keywords": {"": "None"} | {file.name: file.name for file in project.files("logs")}}


def _plans(project: Project) -> Choices:
    return {"plan": PLAN.labels(project)}


PLAN = Kind("plan", "Plan", "Which pages to work on, and how many clicks that should bring.", "Run again", tasks.plan)
KINDS = {
    kind.name: kind
    for kind in (
        PLAN,
        Kind(
            "titles",
            "Try titles",
            "Write a few titles for a keyword, and see what each would do to the page's position and clicks.",
            "Compare the titles",
            tasks.titles,
            options.TitleOptions,
        ),
        Kind(
            "forecast",
            "Forecast with nothing done",
            "Clicks by month for the site, its pages and its keywords. The longer the history, the better.",
            "Make the forecast",
            tasks.forecast,
            options.ForecastOptions,
        ),
        Kind(
            "backtest",
            "Test the forecasts",
            "Part of your data is hidden from the models, and their forecasts for it are scored beside baselines.",
            "Run the backtest",
            tasks.backtest,
        ),
        Kind(
            "review",
            "Review a plan",
            "Some months after the work, add a new Search Console export to see what the plan got right.",
            "Run the review",
            tasks.review,
            options.ReviewOptions,
            "later",
            _plans,
        ),
        Kind(
            "impact",
            "Did it work?",
            "Dated changes are measured against untouched pages like them. It needs no plan, only Search Console's "
            "figures from before and after among this project's files.",
            "Measure the changes",
            impact_tasks.impact,
            options.ImpactOptions,
        ),
        Kind(
            "design",
            "Design a test",
            "Of the pages that you might change, a balanced random half is picked, and the rest are held out.",
            "Pick the half",
            impact_tasks.design,
            options.DesignOptions,
        ),
        Kind(
            "study",
            "What drives rank and clicks",
            "Nagpal and Petersen's study of titles, authority and competition, on this project's files. "
            "It needs positions: rankings, results pages or Search Console's queries.",
            "Run the study",
            tasks.study,
            options.StudyOptions,
        ),
        Kind(
            "segments",
            "Searcher segments",
            "Jerath, Ma and Park's model of who clicks what, and so which keywords suit ads. It needs a search log: "
            "a row for each search, with its keyword, organic_clicks and, if there are ads, sponsored_clicks.",
            "Find the segments",
            tasks.segments,
            options.SegmentOptions,
            "logs",
            _keyword_tables,
        ),
    )
}

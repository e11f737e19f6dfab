"""Each job as a user runs it: from a script, from the command line, and on the web page.

A job reads `exports` in a folder that `markets.write` or `sites.write` made, in which `log.csv` may stand too. A review
needs the plan's output, and on the web page the job `files` comes first.
"""

import json
import sys
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import measuring
import page
from markets import SITE


@dataclass(frozen=True)
class Job:
    """`script` is Python and `command` the arguments. On the page, `settings` are saved and `form` sent to `tab`."""

    tab: str
    script: str
    command: str
    form: dict[str, object] = field(default_factory=dict)
    settings: dict[str, object] = field(default_factory=dict)


def plan_of(pages: int) -> Job:
    script = f"qw.plan(qw.read('exports'), '{SITE}', qw.Settings(pages={pages}))"
    return Job("plan", script, f"plan exports --site {SITE} --pages {pages} --out plan", settings={"pages": pages})


FILES = Job("files", "qw.read('exports')", "inspect exports")
PLAN = Job("plan", f"qw.plan(qw.read('exports'), '{SITE}')", f"plan exports --site {SITE} --out plan")
TITLES = Job(
    "titles", f"qw.compare_titles(qw.read('exports'), site='{SITE}')", f"titles exports --site {SITE} --out titles"
)
FORECAST = Job("forecast", "qw.forecast(qw.read('exports'))", "forecast exports --out forecast")
BACKTEST = Job("backtest", "qw.backtest(qw.read('exports'))", "backtest exports --out backtest")
REVIEW = Job(
    "review",
    "qw.review(qw.load('plan'), qw.read('later.csv'))",
    "review plan later.csv --out review",
    {"plan": "plan-1"},
)
IMPACT = Job(
    "impact", "qw.impact(qw.read('exports'), 'changes.csv')", "impact exports --changes changes.csv --out impact"
)
STUDY = Job("study", f"qw.fit_study(qw.read('exports'), ['{SITE}'])", f"study exports --site {SITE} --out study")
# The number of sweeps is fixed, so that chance in converging is not taken for speed.
SEGMENTS = Job(
    "segments",
    "qw.fit_segments(qw.count_searches('log.csv'), 4, sampling=qw.Sampling(max_sweeps=250))",
    "segments log.csv --segments 4 --max-sweeps 250 --out segments",
    {"segments": 4, "max_sweeps": 250},
)


def library(job: Job, folder: Path) -> measuring.Cost:
    """A whole script: it imports, reads and computes, and writes nothing."""
    return measuring.python("-c", f"import queryworth as qw; {job.script}", cwd=folder)


def command(job: Job, folder: Path) -> measuring.Cost:
    """The whole command, which writes its report too."""
    return measuring.python("-m", "queryworth", *job.command.split(), cwd=folder)


def web_page(job: Job, folder: Path) -> measuring.Cost:
    """From pressing the button until the result has been fetched. Memory is the server's or its worker's."""
    cost = measuring.python(Path(__file__).resolve(), json.dumps(asdict(job)), cwd=folder)
    seconds, cpu_seconds = map(float, cost.output.split())
    return replace(cost, seconds=seconds, cpu_seconds=cpu_seconds)


WAYS = {"library": library, "command": command, "web page": web_page}


def _on_page(job: Job) -> tuple[float, float]:
    with page.served() as shown:
        shown.send("assumptions", {"site": SITE, "only_save": "", **job.settings})
        if job.tab == "files":
            return shown.timed(lambda: shown.read(*Path("exports").iterdir()))
        if job.tab == "review":
            shown.upload("later", Path("later.csv"))
        if job.tab == "segments":
            shown.upload("logs", Path("log.csv"))
        pasted = {"changes": Path("changes.csv").read_text()} if job.tab == "impact" else {}
        return shown.timed(lambda: shown.run(job.tab, job.form | pasted))


if __name__ == "__main__":
    print(*_on_page(Job(**json.loads(sys.argv[1]))))

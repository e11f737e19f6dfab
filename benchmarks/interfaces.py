"""Each job as a user runs it: from a script, from the command line, and on the web page.

A job reads the folder that `markets.write` made, in which `log.csv` may stand too. A review needs the plan's output.
"""

import subprocess
import sys
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import measuring
import requests
from markets import SITE

# What a user takes to look at the page before pressing a button. The server gets ready in that time.
_SECONDS_LOOKING = 4


@dataclass(frozen=True)
class Job:
    """`script` is Python and `command` the arguments. On the page, `form` is sent to the tab of the job's name."""

    script: str
    command: str
    form: dict[str, object] = field(default_factory=dict)


JOBS = {
    "files": Job("qw.read('exports')", "inspect exports"),
    "plan": Job(f"qw.plan(qw.read('exports'), '{SITE}')", f"plan exports --site {SITE} --out plan"),
    "titles": Job(
        f"qw.compare_titles(qw.read('exports'), site='{SITE}')", f"titles exports --site {SITE} --out titles"
    ),
    "backtest": Job("qw.backtest(qw.read('exports'))", "backtest exports --out backtest"),
    "review": Job(
        "qw.review(qw.load('plan'), qw.read('later.csv'))", "review plan later.csv --out review", {"plan": "plan-1"}
    ),
    "study": Job(f"qw.fit_study(qw.read('exports'), ['{SITE}'])", f"study exports --site {SITE} --out study"),
    # The number of sweeps is fixed, so that chance in converging is not taken for speed.
    "segments": Job(
        "qw.fit_segments(qw.count_searches('log.csv'), 4, sampling=qw.Sampling(max_sweeps=250))",
        "segments log.csv --segments 4 --max-sweeps 250 --out segments",
        {"segments": 4, "max_sweeps": 250},
    ),
}


def library(job: str, folder: Path) -> measuring.Cost:
    """A whole script: it imports, reads and computes, and writes nothing."""
    return measuring.python("-c", f"import queryworth as qw; {JOBS[job].script}", cwd=folder)


def command(job: str, folder: Path) -> measuring.Cost:
    """The whole command, which writes its report too."""
    return measuring.python("-m", "queryworth", *JOBS[job].command.split(), cwd=folder)


def web_page(job: str, folder: Path) -> measuring.Cost:
    """From pressing the button until the result has been fetched. Memory is the server's or its worker's."""
    cost = measuring.python(Path(__file__).resolve(), job, cwd=folder)
    return replace(cost, seconds=float(cost.output))


WAYS = {"library": library, "command": command, "web page": web_page}


def _on_page(job: str) -> float:
    serve = [sys.executable, "-m", "queryworth", "serve", "--no-browser", "--projects", "projects"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server, requests.Session() as browser:
        try:
            browser.trust_env = False  # no proxy
            browser.hooks["response"] = lambda response, **_: response.raise_for_status()
            return _press(browser, server.stdout.readline().split()[-1], job)
        finally:
            server.terminate()


def _press(browser: requests.Session, home: str, job: str) -> float:
    def upload(shelf: str, *files: Path) -> None:
        for file in files:
            with file.open("rb") as content:
                browser.put(f"{project}/shelves/{shelf}", content, params={"file": file.name})

    browser.get(home)
    if not any(Path("projects").iterdir()):
        browser.post(f"{home}projects")
    project = f"{home}projects/{next(Path('projects').iterdir()).name}"
    browser.post(f"{project}/assumptions", {"site": SITE, "only_save": ""})
    if job in ("review", "segments"):
        upload(*(("later", Path("later.csv")) if job == "review" else ("logs", Path("log.csv"))))
    time.sleep(_SECONDS_LOOKING)

    began = time.perf_counter()
    if job == "files":
        upload("files", *Path("exports").iterdir())
        browser.get(f"{project}/files")
    else:
        browser.post(f"{project}/{job}", JOBS[job].form)
    while (state := browser.get(f"{project}/{job}/progress").json()["state"]) == "running":
        time.sleep(0.1)
    page = browser.get(f"{project}/{job}")
    assert state == "done", page.text
    if job != "files":
        browser.get(f"{project}/runs/{job}-1/report.html")
    return time.perf_counter() - began


if __name__ == "__main__":
    print(_on_page(sys.argv[1]))

"""How the jobs on a whole site grow, in CPU seconds, from a usual size to ten times that. Target: at most 12 times.

Usage: bench_growth.py [PAGES [JOB...]]. The site is simulated. A plan chooses a tenth of its pages.
"""

import sys
import tempfile
from pathlib import Path

import interfaces
import measuring
import sites
from interfaces import FILES, FORECAST, IMPACT, plan_of

STAGES = Path(__file__).resolve().with_name("stages.py")


def show(name, way, small, large, note=""):
    print(f"{name:22} {way:9} {small:7.2f} {large:7.2f} {large / small:6.1f}x {note}", flush=True)


def stages(job, folder, *, warm_up):
    printed = measuring.python(STAGES, job.script, warm_up, cwd=folder).output
    return {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}


def main(usual=200, *only):
    sizes = int(usual), 10 * int(usual)
    with tempfile.TemporaryDirectory() as scratch:
        other = sites.write(Path(scratch, "other"), 20, seed=1)
        folders = [sites.write(Path(scratch, str(size)), size) for size in sizes]
        print(f"{'Pages':32}", *(f"{size:7,}" for size in sizes))
        for jobs in ([FILES] * 2, [IMPACT] * 2, [FORECAST] * 2, [plan_of(size // 10) for size in sizes]):
            name = jobs[0].tab
            if only and name not in only:
                continue
            runs = [(job, folder / name) for job, folder in zip(jobs, folders, strict=True)]
            small, large = (stages(*run, warm_up=other / name) for run in runs)
            for stage in small:
                show(name if stage == "all" else f"{name}: {stage}", "library", small[stage], large[stage])
            if name == "plan":
                few = stages(jobs[0], runs[1][1], warm_up=other / name)
                show("large site's briefs", "library", few["briefs"], large["briefs"], "by the pages chosen alone")
            if name != "files":
                for _, folder in runs:
                    interfaces.web_page(FILES, folder)
            for way in ("command", "web page"):
                costs = [interfaces.WAYS[way](*run) for run in runs]
                show(name, way, *(cost.cpu_seconds for cost in costs), f"{costs[1].gigabytes:.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])

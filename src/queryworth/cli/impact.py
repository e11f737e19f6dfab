"""`queryworth impact` and `queryworth design`."""

from dataclasses import replace
from pathlib import Path

import queryworth as qw
from queryworth.cli.reading import Reading
from queryworth.cli.working import working
from queryworth.progress import stage


def impact(
    reading: Reading,
    *,
    changes: Path,
    days: int | None = None,
    site: str | None = None,
    out: Path = Path("queryworth-impact"),
) -> None:
    """Tell whether dated changes worked, against untouched pages like them.

    Parameters
    ----------
    changes
        A table with url, folder or keyword; date, the first day changed; and optionally group.
    days
        How many days after each change to count. By default up to 92.
    site
        The site's domain, where the files name several.
    out
        The folder for the report.
    """
    from queryworth.report.impact_files import show_impact
    from queryworth.report.outputs import require_writable
    from queryworth.report.terminal import say
    from queryworth.sources.changes import read_changes

    require_writable(out, "impact")
    table = read_changes(changes, reading.encoding)
    with working() as progress:
        data = reading.read(stage(progress, 0, 0.5))
        result = qw.impact(data, table, days=days, site=site, progress=stage(progress, 0.5, 0.9))
        progress("Writing the report", 0.9)
        qw.write(replace(result, files=(*result.files, changes.name)), out)
    show_impact(result)
    say(f"\nOpen {out / 'report.html'}.", "bold")


def design(
    reading: Reading,
    *,
    candidates: Path,
    days: int = 28,
    seed: int = 0,
    site: str | None = None,
    out: Path = Path("queryworth-design"),
) -> None:
    """Design a test: a balanced random half of some pages to change, and the smallest lift that it could detect.

    Parameters
    ----------
    candidates
        A table with url, folder or keyword.
    days
        How many days the test is to run.
    seed
        Another number gives another half.
    site
        The site's domain, where the files name several.
    out
        The folder for the report.
    """
    from queryworth.report.design_files import show_design
    from queryworth.report.outputs import require_writable
    from queryworth.report.terminal import say
    from queryworth.sources.changes import read_changes

    require_writable(out, "design")
    table = read_changes(candidates, reading.encoding)
    with working() as progress:
        result = qw.design_test(reading.read(progress), table, days=days, seed=seed, site=site)
        qw.write(replace(result, files=(*result.files, candidates.name)), out)
    show_design(result)
    say(f"\nThe halves are in {out / 'changes.csv'}. Copy it, and fill in each date as you make the change.", "bold")

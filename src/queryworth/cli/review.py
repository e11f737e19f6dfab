"""`queryworth review`."""

from pathlib import Path

import queryworth as qw
from queryworth.cli.reading import Reading
from queryworth.cli.working import working


def review(
    plan_dir: Path,
    reading: Reading,
    *,
    worked: list[str] | None = None,
    days: int | None = None,
    out: Path = Path("queryworth-review"),
) -> None:
    """Set an earlier plan against a later Search Console export.

    Parameters
    ----------
    plan_dir
        The folder that `queryworth plan` wrote.
    worked
        A page that was worked on: its URL, path or target keyword. Repeat it for each. By default, all those chosen.
    days
        How many days an export covers that does not say: the later one, the plan's, or both.
    out
        The folder for the report.
    """
    from queryworth.report.outputs import require_writable
    from queryworth.report.review_files import show_review
    from queryworth.report.terminal import say

    require_writable(out, "review")
    with working() as progress:
        plan, folder = qw.load(plan_dir, "plan"), plan_dir.parent if plan_dir.is_file() else plan_dir
        result = qw.review(plan, reading.read(progress), worked=worked, days=days, name=folder.resolve().name)
        qw.write(result, out)
    show_review(result)
    say(f"\nOpen {out / 'report.html'}.", "bold")

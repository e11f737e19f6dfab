"""`queryworth demo`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from queryworth.cli.plan import run_plan
from queryworth.cli.reading import Reading
from queryworth.cli.segments import segments as find_segments


def demo(*, segments: bool = False, out: Path | None = None, seed: int = 0) -> None:
    """Write a simulated site's exports, and plan it.

    Parameters
    ----------
    segments
        Simulate a search log instead, and find its searcher segments.
    out
        The folder for the output, by default queryworth-demo. The simulated files go in its folder `exports`.
    seed
        Another seed simulates another outcome.
    """
    if segments:
        _segments_demo(out or Path("queryworth-demo-segments"), seed)
    else:
        _plan_demo(out or Path("queryworth-demo"), seed)


def _plan_demo(out: Path, seed: int) -> None:
    from queryworth.demo.plan import demo_inputs
    from queryworth.report.folder import replace_files
    from queryworth.report.outputs import require_writable
    from queryworth.report.terminal import say

    require_writable(out, "plan")
    (exports, settings), folder = demo_inputs(seed), out / "exports"
    replace_files(folder, "demo", exports)
    say(f"Simulated exports of a made-up coffee shop are in {folder}.\n", "dim")
    run_plan(Reading([folder / name for name in exports]), settings, out)


def _segments_demo(out: Path, seed: int) -> None:
    from queryworth.demo.log import write_log
    from queryworth.report.folder import replace_files
    from queryworth.report.outputs import require_writable
    from queryworth.report.terminal import say

    require_writable(out, "segments")
    exports = out / "exports"
    with TemporaryDirectory() as scratch:
        log, keywords = write_log(Path(scratch), seed)
        replace_files(exports, "demo", {file.name: file.read_bytes() for file in (log, keywords)})
    say(f"A simulated search log is in {exports}.\n", "dim")
    find_segments([str(exports / log.name)], keywords=exports / keywords.name, segments=4, out=out)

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
    from queryworth.demo.log import write_log
    from queryworth.demo.plan import demo_inputs
    from queryworth.report.folder import replace_files
    from queryworth.report.outputs import require_writable
    from queryworth.report.terminal import say

    out = out or Path("queryworth-demo-segments" if segments else "queryworth-demo")
    require_writable(out, "segments" if segments else "plan")
    folder = out / "exports"
    if segments:
        with TemporaryDirectory() as scratch:
            log, keywords = write_log(Path(scratch), seed)
            replace_files(folder, "demo", {file.name: file.read_bytes() for file in (log, keywords)})
        say(f"A simulated search log is in {folder}.\n", "dim")
        find_segments([str(folder / log.name)], keywords=folder / keywords.name, segments=4, out=out)
    else:
        exports, settings = demo_inputs(seed)
        replace_files(folder, "demo", exports)
        say(f"Simulated exports of a made-up coffee shop are in {folder}.\n", "dim")
        run_plan(Reading([folder / name for name in exports]), settings, out)

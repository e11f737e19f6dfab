"""`queryworth backtest`."""

from pathlib import Path

from queryworth.cli.reading import Reading
from queryworth.cli.settings import chosen_settings
from queryworth.cli.working import working
from queryworth.progress import stage


def backtest(
    reading: Reading,
    *,
    brand: list[str] | None = None,
    quick: bool = False,
    seed: int = 0,
    settings: Path | None = None,
    out: Path = Path("queryworth-backtest"),
) -> None:
    """Test the forecasts on parts of your files that they have not seen, beside simple baselines.

    Parameters
    ----------
    brand
        A name of the site, whose searches are left out of the click tests. Repeat it for each.
    quick
        Hold out one third of a small sample, as the plan does.
    seed
        Another number holds out other rows.
    settings
        The settings file. By default queryworth.toml, if this folder has one.
    out
        The folder to write to.
    """
    from queryworth.evaluation import backtest as testing
    from queryworth.report.backtest_files import show_backtest
    from queryworth.report.outputs import require_writable, write
    from queryworth.report.terminal import say

    chosen = chosen_settings(settings, brand)
    require_writable(out, "backtest")
    with working() as progress:
        data = reading.read(stage(progress, 0, 0.1))
        result = testing.backtest(data, quick=quick, seed=seed, settings=chosen, progress=stage(progress, 0.1, 0.9))
        progress("Writing the report", 0.9)
        write(result, out)
    show_backtest(result)
    say(f"\nThe report, with its calibration charts, is {out / 'report.html'}")

"""`queryworth forecast`."""

from pathlib import Path

from queryworth.cli.reading import Reading
from queryworth.cli.settings import chosen_settings
from queryworth.cli.working import working
from queryworth.progress import stage


def forecast(
    reading: Reading,
    *,
    months: int = 12,
    site: str | None = None,
    brand: list[str] | None = None,
    days: int | None = None,
    settings: Path | None = None,
    out: Path = Path("queryworth-forecast"),
) -> None:
    """Forecast the clicks of the site, its pages and its keywords by month, with nothing done.

    Parameters
    ----------
    months
        How many months ahead, up to 36.
    site
        The site's domain, where the files name several.
    brand
        A name of the site, whose searches are marked. Repeat it for each.
    days
        How many days the Search Console export covers, where it does not say.
    settings
        The settings file. By default queryworth.toml, if this folder has one. Options override it.
    out
        The folder to write to.
    """
    from queryworth.forecasting import forecaster
    from queryworth.report.forecast_files import show_forecast
    from queryworth.report.outputs import require_writable, write
    from queryworth.report.terminal import say

    chosen = chosen_settings(settings, brand, site=site, days=days)
    require_writable(out, "forecast")
    with working() as progress:
        data = reading.read(stage(progress, 0, 0.3))
        result = forecaster.forecast(data, months, settings=chosen, progress=stage(progress, 0.3, 0.8))
        progress("Writing the report", 0.8)
        write(result, out)
    show_forecast(result)
    say(f"\nOpen {out / 'report.html'}. The tables are beside it.", "bold")

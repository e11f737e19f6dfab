"""`queryworth plan`."""

from pathlib import Path

import queryworth as qw
from queryworth.cli.reading import Reading
from queryworth.cli.settings import chosen_settings
from queryworth.cli.working import working
from queryworth.progress import stage


def plan(
    reading: Reading,
    *,
    site: str | None = None,
    brand: list[str] | None = None,
    days: int | None = None,
    pages: int | None = None,
    hours: float | None = None,
    conversion_rate: float | None = None,
    value: float | None = None,
    currency: str | None = None,
    fee: float | None = None,
    hourly_rate: float | None = None,
    segments: Path | None = None,
    settings: Path | None = None,
    out: Path = Path("queryworth-plan"),
) -> None:
    """Say which pages to work on, and how many clicks that should bring.

    Parameters
    ----------
    site
        The site's domain, where the files name several or none.
    brand
        A name of the site. Repeat it for each.
    days
        How many days the Search Console export covers, where it does not say.
    pages
        The most pages to work on. Without this or --hours, up to 20.
    hours
        The most hours to spend.
    conversion_rate
        Conversions per click, such as 0.02.
    value
        What one conversion is worth.
    currency
        That of the value and the fee, such as USD. By default that of the files.
    fee
        A one-off price for the whole plan, to give its payback.
    hourly_rate
        The price of an hour's work, likewise.
    segments
        A folder written by `queryworth segments`, to advise on ads.
    settings
        The settings file. By default queryworth.toml, if this folder has one. Options override it.
    out
        The folder for the report, workbook and tables.
    """
    chosen = chosen_settings(
        settings,
        brand,
        site=site,
        days=days,
        pages=pages,
        budget_hours=hours,
        conversion_rate=conversion_rate,
        conversion_value=value,
        currency=currency,
        fee=fee,
        hourly_rate=hourly_rate,
        segments=segments and str(segments),
    )
    run_plan(reading, chosen, out)


def run_plan(reading: Reading, settings: "qw.Settings", out: Path) -> None:
    """Read, plan, write and show."""
    from queryworth.report.outputs import require_writable
    from queryworth.report.plan_terminal import show_plan
    from queryworth.report.terminal import say

    require_writable(out, "plan")
    with working() as progress:
        fit = qw.load(settings.segments, "segments") if settings.segments else None
        data = reading.read(stage(progress, 0, 0.2))
        result = qw.plan(data, settings=settings, segments=fit, progress=stage(progress, 0.2, 0.8))
        progress("Writing the report and the workbook", 0.8)
        qw.write(result, out)
    show_plan(result)
    say(f"\nOpen {out / 'report.html'}. The client's edition, the workbook and the tables are beside it.", "bold")

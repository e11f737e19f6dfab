"""`queryworth plan` and `queryworth settings`."""

from pathlib import Path
from typing import TYPE_CHECKING

from queryworth.cli.reading import Reading
from queryworth.cli.working import working
from queryworth.errors import InputError
from queryworth.progress import stage

if TYPE_CHECKING:
    from queryworth.planning.settings import Settings

SETTINGS_FILE = Path("queryworth.toml")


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
    segments
        A folder written by `queryworth segments`, to advise on ads.
    settings
        The settings file. By default queryworth.toml, if this folder has one. Options override it.
    out
        The folder for the report, workbook and tables.
    """
    from queryworth.planning.settings import overridden

    kept = kept_settings(settings)
    chosen = overridden(
        kept,
        site=site,
        brand=[*kept.brand, *(brand or ())],
        days=days,
        pages=pages,
        budget_hours=hours,
        conversion_rate=conversion_rate,
        conversion_value=value,
        segments=segments and str(segments),
    )
    run_plan(reading, chosen, out)


def kept_settings(file: Path | None) -> "Settings":
    """Those of the file named, or else of this folder's, or else the defaults."""
    from queryworth.planning.settings import Settings, read_settings
    from queryworth.report.terminal import say

    if file is None and not SETTINGS_FILE.exists():
        return Settings()
    say(f"Using the settings in {file or SETTINGS_FILE}.", "dim")
    return read_settings(file or SETTINGS_FILE)


def run_plan(reading: Reading, settings: "Settings", out: Path) -> None:
    """Read, plan, write and show."""
    from queryworth.planning import planner
    from queryworth.report.folder import require_replaceable
    from queryworth.report.outputs import load, write
    from queryworth.report.plan_files import NAMES
    from queryworth.report.plan_terminal import show_plan
    from queryworth.report.terminal import say

    require_replaceable(out, "plan", NAMES)
    with working() as progress:
        fit = load(settings.segments, "segments") if settings.segments else None
        data = reading.read(stage(progress, 0, 0.2))
        result = planner.plan(data, settings=settings, segments=fit, progress=stage(progress, 0.2, 0.8))
        progress("Writing the report and the workbook", 0.8)
        write(result, out)
    show_plan(result)
    say(f"\nOpen {out / 'report.html'}. The workbook and the tables are beside it.", "bold")


def settings(file: Path = SETTINGS_FILE, /) -> None:
    """Write a settings file that explains every choice and assumption, to edit and keep across runs."""
    from queryworth.planning.settings import Settings, settings_text
    from queryworth.report.terminal import say

    try:
        with file.open("x", encoding="utf-8") as opened:
            opened.write(settings_text(Settings()))
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Give another name.") from error
    say(f"Wrote {file}. Edit it, then run `queryworth plan` here, or anywhere with --settings.")

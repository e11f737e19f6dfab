"""`queryworth study`."""

from pathlib import Path
from typing import Literal

from queryworth.cli.reading import Reading
from queryworth.cli.settings import chosen_settings
from queryworth.cli.working import working
from queryworth.progress import stage


def study(
    reading: Reading,
    *,
    site: list[str] | None = None,
    brand: list[str] | None = None,
    days: int | None = None,
    errors: Literal["auto", "ordinary", "robust", "clustered"] = "auto",
    no_guard: bool = False,
    broad: str | None = None,
    specific: str | None = None,
    strong: tuple[float, float] | None = None,
    weak: tuple[float, float] | None = None,
    language: str | None = None,
    settings: Path | None = None,
    out: Path = Path("queryworth-study"),
) -> None:
    """Nagpal and Petersen's tables and figures, on your data.

    Parameters
    ----------
    site
        A site to study; repeat it for several. By default the site that the files are about, or else all of theirs.
    brand
        A name of the site, whose searches are left out. Repeat it for each.
    days
        The length of the Search Console period, where the files do not state it.
    errors
        The standard errors. With auto they are clustered by keyword if sites share keywords, and else ordinary.
    no_guard
        Keep every correlation of the errors free, as the paper does, even if one comes out near 1 or -1.
    broad
        The broad keyword of Table 3 and Figures 5-7.
    specific
        The specific keyword to set beside it.
    strong
        The page and domain authority of the strong site in Figures 5-7, as in --strong 78 98.
    weak
        The same for the weak site.
    language
        The keywords' language. By default it is detected.
    settings
        The settings file. By default queryworth.toml, if this folder has one.
    out
        The folder to write to.
    """
    from queryworth.report.outputs import require_writable, write
    from queryworth.report.study_terminal import show_study
    from queryworth.report.terminal import say
    from queryworth.studying import fit_study

    chosen = chosen_settings(settings, brand)
    require_writable(out, "study")
    with working() as progress:
        data = reading.read(stage(progress, 0, 0.25))
        result = fit_study(
            data,
            site,
            days=days,
            errors=errors,
            guard=not no_guard,
            broad=broad,
            specific=specific,
            strong=strong,
            weak=weak,
            language=language,
            settings=chosen,
            progress=stage(progress, 0.25, 0.85),
        )
        progress("Writing the report", 0.85)
        write(result, out)
    show_study(result)
    say(f"\nThe report is {out / 'report.html'}")

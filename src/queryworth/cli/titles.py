"""`queryworth titles`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from queryworth.cli.reading import Reading
from queryworth.cli.settings import chosen_settings
from queryworth.cli.working import working
from queryworth.progress import stage


def titles(
    reading: Annotated[Reading | None, Parameter(name="*")] = None,
    *,
    keyword: str | None = None,
    title: list[str] | None = None,
    url: str | None = None,
    pairs: Path | None = None,
    site: str | None = None,
    brand: list[str] | None = None,
    days: int | None = None,
    settings: Path | None = None,
    out: Path = Path("queryworth-titles"),
) -> None:
    """Score titles for a keyword beside its rivals', and forecast each one's rank and clicks.

    With files alone, each page's title is scored for its main keyword.

    Parameters
    ----------
    keyword
        The keyword to compare titles for. Without --title, the site's nearest titles are compared.
    title
        A title to try. Repeat it for each.
    url
        The page that the titles are for. By default, the one that ranks or that the plan would choose.
    pairs
        A table with the columns keyword and title, in place of --keyword and --title.
    site
        The site's domain, where the files name several or none.
    brand
        A name of the site. Repeat it for each.
    days
        How many days the Search Console export covers, where it does not say.
    settings
        The settings file. By default queryworth.toml, if this folder has one.
    out
        The folder to write to.
    """
    from queryworth.briefs.titles import compare_titles
    from queryworth.report.outputs import require_writable, write
    from queryworth.report.terminal import say
    from queryworth.report.titles_files import show_titles
    from queryworth.sources.title_pairs import read_title_pairs

    chosen = chosen_settings(settings, brand, site=site, days=days)
    require_writable(out, "titles")
    with working() as progress:
        result = compare_titles(
            reading.read(stage(progress, 0, 0.2)) if reading else None,
            keyword=keyword,
            titles=title or (),
            url=url,
            pairs=read_title_pairs(pairs, reading.encoding if reading else None) if pairs else None,
            settings=chosen,
            progress=stage(progress, 0.2, 1),
        )
        write(replace(result, files=(*result.files, pairs.name)) if pairs else result, out)
    show_titles(result)
    say(f"\nThe report is {out / 'report.html'}")

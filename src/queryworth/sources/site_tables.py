"""A site's parsed pages as the tables `pages` and `links`, whether they were saved or fetched."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import polars as pl

from queryworth.data.tables import SCHEMAS
from queryworth.prose import counted, shown
from queryworth.sources import limits
from queryworth.sources.hrefs import followed, may_be_page
from queryworth.sources.markup import Page

# Judged: among fewer pages, a shared paragraph may well be content.
_PAGES_TO_SHOW_A_TEMPLATE = 4
_COLUMNS = ("url", "title", "heading", "subheadings", "description", "text", "language")


def pages_table(pages: Mapping[str, Page]) -> pl.DataFrame:
    """`pages` are by address. What more than half of those in a language say is their template, and is left out."""
    languages: dict[str | None, list[Page]] = {}
    for page in pages.values():
        languages.setdefault(page.language, []).append(page)
    templates = {language: _template(alike) for language, alike in languages.items()}

    def own(lines: Iterable[str], page: Page) -> str:
        kept = (line for line in lines if line == page.heading or line not in templates[page.language])
        return "\n".join(kept)[: limits.TEXT_LETTERS]

    rows = [
        (
            url,
            page.title,
            page.heading,
            own(page.subheadings, page) or None,
            page.description,
            own(page.blocks or (), page) or None,
            page.language,
        )
        for url, page in pages.items()
    ]
    return pl.DataFrame(rows, dict.fromkeys(_COLUMNS, pl.String), orient="row")


def _template(pages: list[Page]) -> set[str]:
    shown_on = Counter(block for page in pages for block in set(page.blocks or ()))
    least = max(sum(bool(page.blocks) for page in pages) // 2 + 1, _PAGES_TO_SHOW_A_TEMPLATE)
    return {block for block, count in shown_on.items() if count >= least}


def links_of(page: Page, location: str) -> list[tuple[str, str | None]]:
    """The whole address and the anchor of each link, for a page that is at `location`."""
    base = (page.base and followed(location, page.base)) or location
    return [(url, anchor) for href, anchor in page.links if (url := followed(base, href))]


def links_table(pages: Iterable[tuple[str, str, Page]], spelt: Callable[[str], str | None]) -> pl.DataFrame:
    """`pages` are (address, location, page). `spelt` gives a target's own address, or None for another site's."""
    targets: dict[str, str | None] = {}
    rows: dict[tuple[str, str, str | None], None] = {}
    for source, location, page in pages:
        for url, anchor in links_of(page, location):
            if url not in targets:
                targets[url] = spelt(url) if may_be_page(url) else None
            if (target := targets[url]) and target != source:
                rows[source, target, anchor] = None
    return pl.DataFrame(list(rows), SCHEMAS["links"], orient="row")


def needing_scripts(urls: list[str]) -> str:
    """What to say of the pages that have no text without JavaScript."""
    examples = ", ".join(shown(url, 80) for url in urls[:3])
    return f"The text of {counted(len(urls), 'page')} is unknown, as only JavaScript would show it, such as {examples}."

"""A folder or zip of saved pages as one part, without the HTML files in it that are not the site's."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import polars as pl

from queryworth.sources.formats import Format
from queryworth.sources.hrefs import followed, host_of, origin_of, path_of
from queryworth.sources.markup import Page
from queryworth.sources.part import Part
from queryworth.sources.site_folder import NOWHERE, SiteFolder, find_root, named_origin, stated_address, stem
from queryworth.sources.site_tables import links_table, needing_scripts, pages_table
from queryworth.sources.texts import parse_texts

SAVED_SITE = Format("saved pages of a site", tables=("pages",))
# Judged: two stray files may well link to each other, as the pages of a report do.
_FEWEST_TO_SHOW_A_SITE = 3


@dataclass
class SavedPages:
    """The HTML files in the folder or zip `name`, by their paths in it, which start with a slash.

    `exports` are the folders in it that hold exports. It is `meant` if the user named it and it has nothing else.
    It is `alone` if no exports were given with it either.
    """

    name: str
    pages: dict[str, Page] = field(default_factory=dict)
    exports: set[str] = field(default_factory=set)
    meant: bool = False
    alone: bool = False


@dataclass(frozen=True)
class Site:
    """`files` are its pages. With `owns_folder`, whatever else lies under its root is its too, such as images."""

    folder: SiteFolder
    files: list[str]
    owns_folder: bool


def find_site(saved: SavedPages, known: Collection[str]) -> Site:
    """Beside exports a page counts only on evidence. `known` are the site's addresses in other files."""
    pages, hosts = saved.pages, {host_of(url) for url in known}
    folder = find_root(pages, saved.name, known, widest=saved.meant)
    stated = {file: stated_address(page) for file, page in pages.items()}
    on_site = {file for file, url in stated.items() if url and folder.is_on_site(url)}
    inside = {file for file in pages if folder.holds(file)}
    if saved.alone:
        return Site(folder, sorted(inside | on_site), owns_folder=True)
    is_known = any(folder.is_on_site(f"https://{host}") for host in hosts)
    if hosts and not is_known:
        return Site(folder, [], owns_folder=False)
    sure = {file for file in on_site if is_known or folder.file_at(stated[file] or "") == file}
    for file in inside:
        if linked := folder.linked_from(file):
            sure |= {file, *linked}
    home = folder.file_at(f"{folder.prefix}/")
    if saved.meant:
        # A pattern such as * names every folder beside the exports, so some sign is still needed.
        is_site = bool(sure or home or named_origin(saved.name) or any(map(folder.file_at, known)))
    else:
        is_site = len(sure) >= _FEWEST_TO_SHOW_A_SITE or (len(sure) > 1 and home in sure)
    if not is_site:
        return Site(folder, sorted(on_site) if is_known else [], owns_folder=False)
    if folder.root in saved.exports:
        return Site(folder, sorted(sure | on_site), owns_folder=False)
    return Site(folder, sorted(inside | on_site), owns_folder=True)


def site_part(name: str, site: Site, known: Collection[str]) -> Part:
    """Each file counts as a row."""
    folder, part = site.folder, Part(name, SAVED_SITE, read=len(site.files))
    addresses = _addresses(site, known)
    kept: dict[str, str] = {}
    # Of the files that claim one address, the one that lies there is the page.
    for file in sorted(site.files, key=lambda file: folder.file_at(addresses[file]) != file):
        if reason := _why_left_out(file, addresses[file], folder):
            part.count(reason, 1)
        elif kept.setdefault(addresses[file], file) != file:
            part.count("a copy, or names another page as canonical", 1)
    kept = dict(sorted(kept.items()))
    by_stem = {(host_of(url), stem(path_of(url))): url for url in kept}

    def spelt(url: str) -> str | None:
        if not folder.is_on_site(url):
            return None
        url = addresses.get(folder.file_at(url) or "", url)
        return by_stem.get((host_of(url), stem(path_of(url))), url) if folder.is_on_site(url) else None

    # A file that is not where its address says was saved under a name of its own, with its links as they were.
    sources = [
        (url, folder.location(file) if folder.file_at(url) == file else url, folder.pages[file])
        for url, file in kept.items()
    ]
    rows = pages_table({url: page for url, _, page in sources})
    part.rows = rows.with_columns(pl.col("url").str.strip_prefix(NOWHERE)).with_row_index("row", 1)
    parse_texts(part)
    links = links_table(sources, spelt).with_columns(pl.col("source", "target").str.strip_prefix(NOWHERE))
    part.tables["links"] = links.with_row_index("row", 1)
    if shells := [url.removeprefix(NOWHERE) for url, _, page in sources if page.blocks is None]:
        part.note(f"{needing_scripts(shells)} Save such pages from a browser, once they have loaded.")
    if kept and folder.prefix == NOWHERE:
        part.note("Nothing names its site, so its addresses are bare paths. Name the folder for it, as example.com.")
    return part


def _addresses(site: Site, known: Collection[str]) -> dict[str, str]:
    """For each file, the address that it leads to: the one that it states, or else its path as the site spells them."""
    folder, addresses = site.folder, {}
    for file in site.files:
        page = folder.pages[file]
        if (said := page.moved_to or page.canonical) and (url := followed(folder.location(file), said)):
            addresses[file] = url
    spellings = [*addresses.values(), *(url for url in known if origin_of(url) == origin_of(folder.prefix))]
    by_file = {at: url for url in reversed(spellings) if (at := folder.file_at(url))}
    endings = Counter(
        url[len(url.removesuffix("/").removesuffix(".html")) :] for at, url in by_file.items() if _is_leaf(at)
    )
    usual = endings.most_common(1)[0][0] if endings else ".html"
    for file in set(site.files) - set(addresses):
        location = folder.location(file)
        guess = re.sub(r"\.html$", usual, location) if _is_leaf(file) else location.rpartition("/")[0] + "/"
        addresses[file] = by_file.get(file, guess)
    return addresses


def _is_leaf(file: str) -> bool:
    return not posixpath.basename(file).lower().startswith("index.")


def _why_left_out(file: str, address: str, folder: SiteFolder) -> str | None:
    page = folder.pages[file]
    if page.moved_to or re.fullmatch(r"/(?:40[34]|50[03x])", stem(file.removeprefix(folder.root))):
        return "a redirect or an error"
    if page.noindex:
        return "not indexable"
    if not folder.is_on_site(address):
        return "its canonical link is to another site"
    if not (page.title or page.heading or page.canonical or page.blocks is None):
        return "not a whole page"
    return None

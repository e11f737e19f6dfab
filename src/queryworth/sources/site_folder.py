"""Which folder of saved pages is the site's root, and so which address each file has."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, unquote

from queryworth.sources.hrefs import followed, host_of, origin_of, path_of
from queryworth.sources.markup import Page
from queryworth.sources.site_tables import links_of
from queryworth.text.urls import related

# Stands in while links are resolved, where nothing tells the site.
NOWHERE = "https://site.invalid"
_ENDING = re.compile(r"(?i)(?:(?:^|/)index\.(?:x?html?|php)|\.x?html?|/)$")
_MOST_ROOTS, _SAMPLE = 20, 200


def stem(path: str) -> str:
    """Equal for a file's path and the paths at which a server may show it: a/index.html, a.html, a/ and a."""
    return _ENDING.sub("", unquote(path))


def stated_address(page: Page) -> str | None:
    """Its canonical link, where that names a site."""
    url = page.canonical and followed(NOWHERE, page.canonical)
    return url if url and origin_of(url) != NOWHERE else None


@dataclass(frozen=True)
class SiteFolder:
    """Files are named by paths that start with a slash. The folder `root` is shown at `prefix`. Neither ends in one."""

    pages: Mapping[str, Page]
    root: str
    prefix: str

    def holds(self, file: str) -> bool:
        return file.startswith(f"{self.root}/")

    def location(self, file: str) -> str:
        return self.prefix + quote(file.removeprefix(self.root), safe="/:@!$&'()*+,;=%", errors="surrogateescape")

    def is_on_site(self, url: str) -> bool:
        return related(host_of(url), host_of(self.prefix))

    def file_at(self, url: str) -> str | None:
        return self._files.get(stem(path_of(url))) if host_of(url) == host_of(self.prefix) else None

    def linked_from(self, file: str) -> set[str]:
        """The other saved pages that this one links to."""
        found = (self.file_at(url) for url, _ in links_of(self.pages[file], self.location(file)))
        return {other for other in found if other and other != file}

    @cached_property
    def _files(self) -> dict[str, str]:
        return {stem(path_of(self.location(file))): file for file in self.pages if self.holds(file)}


def find_root(pages: Mapping[str, Page], name: str, known: Collection[str], widest: bool) -> SiteFolder:
    """`name` is the folder's or zip's, and `known` are the site's addresses in other files.

    Where links fit several roots equally, `widest` takes the one that holds the most.
    """
    stated = {file: url for file, page in pages.items() if (url := stated_address(page))}
    known_origin = _commonest([origin_of(url) for url in known])
    if ours := {file: url for file, url in stated.items() if known_origin and _same_site(url, known_origin)}:
        stated = ours
    if fits := [fit for file, url in stated.items() if (fit := _fit(file, url))]:
        (root, prefix), votes = Counter(fits).most_common(1)[0]
        # One page among many that agrees with its canonical link may be a stray.
        if votes > 1 or ours or len(pages) == 1:
            return SiteFolder(pages, root, prefix)
    root = _best_linked(pages, widest)
    inside = [origin_of(url) for file, url in stated.items() if file.startswith(f"{root}/")]
    named = named_origin(name + root)
    if known_origin and named:
        paths = {stem(path_of(url)) for url in known} - {""}
        if _same_site(named, known_origin) or any(stem(file.removeprefix(root)) in paths for file in pages):
            named = known_origin
    return SiteFolder(pages, root, _commonest(inside) or named or known_origin or NOWHERE)


def _fit(file: str, url: str) -> tuple[str, str] | None:
    """The folder and the address that are left when the ending that a file shares with its address is taken off."""
    folders, steps = stem(file).split("/"), stem(path_of(url)).split("/")
    is_home = len(steps) == 1 and posixpath.basename(file).lower().startswith("index.")
    if not is_home and (len(steps) == 1 or folders[-1] != steps[-1]):
        return None
    while len(steps) > 1 and folders[-1] == steps[-1]:
        del folders[-1], steps[-1]
    return "/".join(folders), origin_of(url) + quote("/".join(steps))


def _best_linked(pages: Mapping[str, Page], widest: bool) -> str:
    """The root under which most links lead to saved pages."""
    top = posixpath.commonpath([posixpath.dirname(file) for file in pages]).rstrip("/")
    folders = {file[: slash.start()] for file in pages for slash in re.finditer("/", file)}
    roots = sorted(folders, key=lambda folder: (folder.count("/"), folder))
    roots = [root for root in roots if top.startswith(root) or root.startswith(top)][:_MOST_ROOTS]
    sample = list(pages)[:: len(pages) // _SAMPLE + 1]

    def merit(root: str) -> tuple[int, bool, int]:
        folder = SiteFolder(pages, root, NOWHERE)
        links = sum(len(folder.linked_from(file)) for file in sample if folder.holds(file))
        return links, root.startswith(top), -len(root) if widest else len(root)

    return max(roots, key=merit)


def named_origin(path: str) -> str | None:
    """Tools that save a site name its folder for its host."""
    names = (name.lower().removesuffix(".zip") for name in reversed(re.split(r"[/\\]", path)[-2:]))
    return next((f"https://{name}" for name in names if _is_domain(name)), None)


def _is_domain(name: str) -> bool:
    """Not "site.old" or "v1.2": the last label is a country's, or one of the commonest others."""
    return bool(re.fullmatch(r"(?:[\w-]+\.)+(?:[a-z]{2}|com|org|net|edu|gov|info|biz|dev|app|shop|blog|xyz)", name))


def _same_site(one: str, other: str) -> bool:
    return related(host_of(one), host_of(other))


def _commonest(origins: list[str]) -> str | None:
    return Counter(origins).most_common(1)[0][0] if origins else None

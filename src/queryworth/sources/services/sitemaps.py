"""The addresses in a sitemap, in any form that sitemaps.org allows: XML, an index, a feed or plain text."""

import gzip
import io
import zlib
from contextlib import suppress
from xml.etree import ElementTree

import msgspec

from queryworth.sources.limits import MEGABYTE
from queryworth.sources.services.visitor import Unavailable

# The protocol's own limits.
SITEMAP_BYTES, _MOST_ENTRIES, _LONGEST_ADDRESS = 50 * MEGABYTE, 50_000, 2_048
# An entry may have alternates, images and videos.
_MOST_TAGS = 40 * _MOST_ENTRIES


class Sitemap(msgspec.Struct, frozen=True):
    """The entries of an index are further sitemaps."""

    entries: list[str]
    is_index: bool = False


def unpacked(content: bytes) -> bytes:
    """Up to a byte past the limit."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(content)).read(SITEMAP_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise Unavailable("It is damaged or cut short.") from None


def parse_sitemap(content: bytes) -> Sitemap:
    """Of XML that is broken part way, the entries before that."""
    if len(content) > SITEMAP_BYTES or content.count(b"<") > _MOST_TAGS:
        raise Unavailable(f"It is past the limit of {SITEMAP_BYTES // MEGABYTE} MB unpacked, or {_MOST_TAGS:,} tags.")
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not content.startswith(b"<"):
        lines = content.decode(errors="replace").split("\n", _MOST_ENTRIES)[:_MOST_ENTRIES]
        return Sitemap([line.strip() for line in lines if line.startswith("http") and len(line) <= _LONGEST_ADDRESS])
    entries: list[str] = []
    path: list[str] = []
    root = ""
    with suppress(ElementTree.ParseError, ValueError, LookupError):
        for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
            if event == "start":
                path.append(element.tag.rpartition("}")[2])
                root = path[0]
                continue
            if path[-2:] in (["url", "loc"], ["sitemap", "loc"], ["item", "link"], ["entry", "link"]):
                entries.append(element.get("href") or (element.text or "").strip())
            path.pop()
            element.clear()
            if len(entries) == _MOST_ENTRIES:
                break
    if root not in ("urlset", "sitemapindex", "rss", "feed"):
        raise Unavailable("It is not a sitemap.")
    return Sitemap([entry for entry in entries if 0 < len(entry) <= _LONGEST_ADDRESS], root == "sitemapindex")

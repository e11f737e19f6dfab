"""Web addresses: which site a URL is on, and when two URLs are one page."""

import re
from urllib.parse import unquote

import polars as pl

from queryworth.text.escapes import unescaped
from queryworth.text.punycode import ascii_host, unicode_hosts

# No pattern here extracts a group: that takes several times as long as finding the whole match.
_SCHEME = r"(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?//"
_TRACKING = r"(?i)([?&])(?:srsltid|gclid|[gw]braid|gad_[a-z]+|fbclid|msclkid|utm_[a-z_]+)=[^&]*"
# Ends an address of which only the start is known.
UNKNOWN_REST = "/…"
# The folder of one account on a host that many share, such as medium.com/@name.
ACCOUNT = r"/[@~][^/]"
_FILE = re.compile(r"/[^/]*\.(?:x?html?|php|aspx?|jsp)$")


def host(url: pl.Expr) -> pl.Expr:
    """The lower-case host without `www.` and in its own letters, from a URL or a bare domain. Null for a bare path."""
    bare = url.str.strip_chars().str.strip_prefix("sc-domain:").str.replace(f"^{_SCHEME}", "")
    name = bare.str.extract(r"^[^/:?#]+", 0).str.to_lowercase().str.strip_prefix("www.")
    return name.map_batches(unicode_hosts, pl.String, is_elementwise=True)


def untracked(url: pl.Expr) -> pl.Expr:
    """The URL without its fragment and tracking parameters."""
    rest = url.str.strip_chars().str.replace(r"(?s)#.*", "").str.replace_all(_TRACKING, "$1")
    return rest.str.replace_all(r"([?&])&+", "$1").str.strip_chars_end("?&")


def without_tracking(url: str) -> str:
    """`untracked`, for one address that has no fragment."""
    return re.sub(r"([?&])&+", r"\1", re.sub(_TRACKING, r"\1", url)).rstrip("?&")


def path(url: pl.Expr) -> pl.Expr:
    """What follows the host, without fragment, tracking parameters or a closing slash. Empty for the home page."""
    rest = untracked(url).str.replace(f"^(?:{_SCHEME})?[^/?]*", "")
    return rest.str.replace(r"/+(\?|$)", "$1")


def path_words(url: pl.Expr, *, whole: bool = False) -> pl.Expr:
    """A URL's path with its escapes as letters and spaces between its words. Slashes stay.

    The query and an ending such as .html say nothing of a page's topic, and are left out unless `whole`.
    """
    topical = path(url).str.replace(r"\?.*", "").str.replace(r"(?:/index)?\.(?:html?|php|aspx?)$", "")
    rest = url.str.replace(r"^(?:[a-zA-Z]+://)?[^/?#]*/?", "") if whole else topical
    return rest.map_batches(unescaped, pl.String).str.replace_all("[-_+]" if whole else "[-_+.]", " ")


def page_key(url: pl.Expr) -> pl.Expr:
    """Equal for every spelling of one page."""
    return host(url).fill_null("") + path(url)


def whole_address(url: pl.Expr) -> pl.Expr:
    """The URL, or null where only its start is known."""
    return pl.when(~url.str.ends_with(UNKNOWN_REST)).then(url)


def folders(url: pl.Expr) -> pl.Expr:
    """The path without its query, spelt as a site's folder is."""
    escaped = path(url).str.replace(r"\?.*", "")
    return escaped.map_batches(unescaped, pl.String, is_elementwise=True).str.to_lowercase()


def on_site(url: pl.Expr, site: str) -> pl.Expr:
    """Whether a URL or domain is `site` or one of its subdomains, and in its folder if the site is one."""
    name, folder = split_site(site)
    on_host = ("." + host(url)).str.ends_with(f".{name}")
    return on_host & (folders(url) + "/").str.starts_with(f"{folder}/") if folder else on_host


def host_name(typed: str) -> str:
    """`example.com`, however it or one of its pages was typed."""
    return str(pl.select(host(pl.lit(typed))).item() or "")


def site_name(typed: str) -> str:
    """`example.com`, or `medium.com/@name` for a site that is a folder, however it was typed."""
    name = host_name(typed)
    return name and name + folder_of(typed)


def folder_of(typed: str) -> str:
    """The folder that a site's address names, such as `/@name`. Empty for a whole host."""
    rest = re.sub(f"^(?:{_SCHEME})?[^/?#]*|(?s:[?#].*)", "", typed.strip())
    return _FILE.sub("", unquote(rest).lower()).rstrip("/*")


def split_site(site: str) -> tuple[str, str]:
    """The host and the folder of a site's name."""
    name, slash, folder = site.partition("/")
    return name, slash + folder


def origin_pattern(site: str | None) -> str:
    """Matches what a site's addresses begin with, through the slash after the host."""
    name, _ = split_site(site or "")
    return rf"https?://(?:www\.)?(?:{pl.escape_regex(name)}|{pl.escape_regex(ascii_host(name))})(?:/|$)"


def is_within(name: str, site: str) -> bool:
    """Whether the site `name` is `site`, or one of its subdomains or folders."""
    (inner, inner_folder), (outer, outer_folder) = split_site(name), split_site(site)
    return f".{inner}".endswith(f".{outer}") and f"{inner_folder}/".startswith(f"{outer_folder}/")


def related(one: str, other: str) -> bool:
    """Whether either site is within the other."""
    return is_within(one, other) or is_within(other, one)

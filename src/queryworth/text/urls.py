"""Web addresses: which site a URL is on, and when two URLs are one page."""

import re

import polars as pl

from queryworth.text.escapes import unescaped

# No pattern here extracts a group: that takes several times as long as finding the whole match.
_SCHEME = r"(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?//"
_TRACKING = r"(?i)([?&])(?:srsltid|gclid|[gw]braid|gad_[a-z]+|fbclid|msclkid|utm_[a-z_]+)=[^&]*"


def host(url: pl.Expr) -> pl.Expr:
    """The lower-case host without `www.`, from a URL or a bare domain. Null for a bare path."""
    bare = url.str.strip_chars().str.strip_prefix("sc-domain:").str.replace(f"^{_SCHEME}", "")
    return bare.str.extract(r"^[^/:?#]+", 0).str.to_lowercase().str.strip_prefix("www.")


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


def on_site(url: pl.Expr, site: str) -> pl.Expr:
    """Whether a URL or domain is `site` or one of its subdomains."""
    return ("." + host(url)).str.ends_with(f".{site}")


def site_name(typed: str) -> str:
    """`example.com`, however it was typed."""
    return str(pl.select(host(pl.lit(typed))).item() or "")


def is_within(name: str, site: str) -> bool:
    """Whether the host `name` is `site` or one of its subdomains."""
    return f".{name}".endswith(f".{site}")


def related(one: str, other: str) -> bool:
    """Whether either host is within the other."""
    return is_within(one, other) or is_within(other, one)

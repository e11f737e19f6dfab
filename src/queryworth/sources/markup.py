"""What one HTML page says of itself: its words, its links, and whether a search engine would index it."""

import re

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from queryworth.sources import limits
from queryworth.sources.decoding import decode
from queryworth.sources.files import UnusableError

_UNSEEN = "script, style, noscript, template, svg, iframe, object, canvas, select, textarea"
_AROUND = (
    "nav, aside, footer, dialog, [hidden]:not([hidden=until-found], [role=tabpanel]), [role=navigation], "
    "[role=banner], [role=contentinfo], [role=complementary], [role=search], [role=dialog], "
    "#nav, #menu, #footer, #sidebar, .breadcrumb, .breadcrumbs, .navbar, .skip-link"
)
_BLOCKS = (
    "p, div, section, article, header, h1, h2, h3, h4, h5, h6, li, dt, dd, tr, br, hr, blockquote, pre, "
    "figcaption, caption, summary, address, button, label, ul, ol, table"
)
# Marks where a block ends, as the source's own line breaks mean nothing.
_BREAK = "\u2029"
_TOO_DEEP = " > ".join("*" * (limits.PAGE_DEPTH + 1))
_RUNS = "script:not([type*=json i])"
_MOUNTS = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, [ng-app], [ng-view]"
# Judged: "Loading…" and "You need to enable JavaScript to run this app" are shorter.
_SHELL_LETTERS = 80
_LONGEST_LABEL, _LONGEST_ADDRESS = 1_000, 2_048


class Page(msgspec.Struct, frozen=True, kw_only=True):
    """`blocks` are the paragraphs of its own content, and None if only JavaScript would show them.

    `links` are (href, anchor). They, `canonical`, `base` and `moved_to` are as written, and so may be relative.
    """

    title: str | None = None
    heading: str | None = None
    subheadings: tuple[str, ...] = ()
    description: str | None = None
    language: str | None = None
    blocks: tuple[str, ...] | None = ()
    links: tuple[tuple[str, str | None], ...] = ()
    canonical: str | None = None
    base: str | None = None
    moved_to: str | None = None
    noindex: bool = False
    nofollow: bool = False


def parse_page(name: str, content: bytes, encoding: str | None = None) -> Page:
    """Without an `encoding`, the page's own declaration holds, or else UTF-8."""
    if len(content) > limits.PAGE_BYTES or content.count(b"<") > limits.PAGE_TAGS:
        most = f"{limits.PAGE_BYTES // limits.MEGABYTE} MB or {limits.PAGE_TAGS:,} tags"
        raise UnusableError(f"{name} is past the limit of {most} for a page.")
    text = decode(name, content, encoding).text if encoding else content
    tree = LexborHTMLParser(text, encoding=not encoding, scripting=True)
    if tree.css_first(_TOO_DEEP):
        raise UnusableError(f"{name} is past the limit of {limits.PAGE_DEPTH} tags inside one another.")
    runs_scripts = tree.css_first(_RUNS) is not None
    tree.strip_tags(_UNSEEN.split(", "), recursive=True)
    for node in tree.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    for node in tree.css("td, th"):
        node.insert_after(" ")

    rules = tree.css("meta[name=robots i], meta[name=googlebot i]")
    robots = robots_rules(",".join(node.attrs.sget("content") for node in rules))
    refresh = re.search(r"(?i)url\s*=\s*['\"]?([^'\"]+)", _attribute(tree, "meta[http-equiv=refresh i]") or "")
    title, links = _words(tree.css_first("title")), _links(tree)
    heading = _heading(tree)
    is_mounted = any(not _words(node) for node in tree.css(_MOUNTS))
    body = _own_content(tree)
    blocks = tuple(filter(None, map(_spaced, body.text().split(_BREAK)))) if body else ()
    is_shell = runs_scripts and sum(map(len, blocks)) < _SHELL_LETTERS and (is_mounted or not heading)
    return Page(
        title=title,
        heading=heading,
        subheadings=tuple(filter(None, map(_words, body.css("h2, h3")))) if body else (),
        description=_attribute(tree, "meta[name=description i]"),
        language=_attribute(tree, "html", "lang") or _attribute(tree, "meta[http-equiv=content-language i]"),
        blocks=None if is_shell else blocks,
        links=links,
        canonical=_attribute(tree, "link[rel~=canonical i]", "href"),
        base=_attribute(tree, "base[href]", "href"),
        moved_to=refresh[1].strip() if refresh else None,
        noindex="noindex" in robots,
        nofollow="nofollow" in robots,
    )


def robots_rules(said: str) -> set[str]:
    """The rules of a robots tag or header. "max-image-preview: none" is not "none"."""
    rules = set(re.split(r"[,;\s]+", re.sub(r"\s*:\s*", ":", said.lower())))
    return rules | {"noindex", "nofollow"} if "none" in rules else rules


def _own_content(tree: LexborHTMLParser) -> LexborNode | None:
    """The part that the page marks as its own, or else its body, without what surrounds every page."""
    main = tree.css_first("main:not([hidden]), [role=main]")
    body = main if main and _words(main) else tree.body
    if body is None:
        return None
    banners = "" if body is main else ", header:not(article header, section header), #header"
    # Innermost first, so that no node is touched after its parent is gone. A wrapper may hold the whole page.
    for node in reversed(body.css(_AROUND + banners)):
        if node.mem_id != body.mem_id and (node.tag in ("nav", "footer") or node.css_first("h1") is None):
            node.decompose()
    return body


def _heading(tree: LexborHTMLParser) -> str | None:
    """Some themes make the logo a first heading too."""
    found = (*tree.css("main h1, [role=main] h1, article h1"), *tree.css("h1"))
    return next(filter(None, map(_words, found)), None)


def _links(tree: LexborHTMLParser) -> tuple[tuple[str, str | None], ...]:
    found = ((node.attrs.sget("href").partition("#")[0].strip(), node) for node in tree.css("a[href], area[href]"))
    return tuple(dict.fromkeys((href, _anchor(node)) for href, node in found if 0 < len(href) <= _LONGEST_ADDRESS))


def _anchor(link: LexborNode) -> str | None:
    """An image's alternative text serves as its anchor."""
    return _words(link) or _spaced((link.css_first("img[alt]") or link).attrs.sget("alt")) or None


def _attribute(tree: LexborHTMLParser, selector: str, name: str = "content") -> str | None:
    node = tree.css_first(selector)
    return _spaced(node.attrs.sget(name))[:_LONGEST_ADDRESS] or None if node else None


def _words(node: LexborNode | None) -> str | None:
    return _spaced(node.text())[:_LONGEST_LABEL] or None if node else None


def _spaced(text: str) -> str:
    return " ".join(text.split())

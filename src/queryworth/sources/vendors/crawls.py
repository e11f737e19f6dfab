"""Crawls of the site: Screaming Frog's in English (see `crawl_shapes`), and the files that `pull_site` writes."""

import polars as pl

from queryworth.sources.fields import header_key
from queryworth.sources.formats import Format
from queryworth.sources.formulas import unguarded
from queryworth.sources.part import Part
from queryworth.sources.vendors.quirks import links_within_site
from queryworth.sources.vocabulary import renamed

# The column that tells a pull's files from hand-typed ones.
FETCHED = "fetched_on"
_PAGE = ("url", "title", "heading", "subheadings", "description", "text", "language")
_LINK = ("source", "target", "anchor")
_SOURCE, _TARGET, _ANCHOR = "Source|From", "Destination|To", "Anchor|Anchor Text"
# Older versions say AHREF or HREF.
_HYPERLINK = ["hyperlink", "ahref", "href"]


def index_stem(header: str) -> str:
    """What the words for indexability, indexable and not indexable share, in any language."""
    return key[:4] if len(key := header_key(header)) > 4 else ""


def _indexable_only(part: Part) -> None:
    if part.has("status_code"):
        # With no code it was not fetched, unless it has a title.
        unfetched = pl.col("title").is_null() if part.has("title") else pl.lit(True)
        part.drop("a redirect or an error", (pl.col("status_code") != 200).fill_null(unfetched))
    if part.has("unindexed_for"):
        part.drop("not indexable", pl.col("unindexed_for").str.strip_chars() != "")
    if part.has("indexability"):
        said = pl.lit(renamed(part.rows["indexability"], header_key))
        is_negated = said.str.find(index_stem(part.headers["indexability"]), literal=True) > 0
        part.drop("not indexable", is_negated | (said == "no"))
    if part.has("content"):
        part.drop("not a web page", pl.col("content").str.contains(r"(?i)image/|css|script|font|json|video/|audio/"))


def _tagged_pages(part: Part) -> None:
    """With no canonical link, an address with campaign tags is indexed as a page of its own. Such rows go last."""
    is_tagged = pl.col("url").str.contains("[?&]utm_")
    if part.has("indexability") and (tagged := part.rows.filter(is_tagged)["url"].unique().to_list()):
        part.tagged_pages = tagged
        part.rows = part.rows.sort(is_tagged, maintain_order=True)
        part.note(
            f"{len(tagged):,} addresses with utm_ tags are indexable as separate pages. Give them canonical links."
        )


def _joined_subheadings(part: Part) -> None:
    """The export has a page's first two."""
    if part.has("subheadings", "next_subheading"):
        both = pl.concat_str("subheadings", "next_subheading", separator="\n", ignore_nulls=True)
        part.set(subheadings=both.replace("", None))


def _hyperlinks_only(part: Part) -> None:
    """In any language, theirs is the kind of link that has anchors."""
    part.rows = part.rows.with_columns(renamed(part.rows["kind"].fill_null(""), header_key))
    anchored = part.rows.drop_nulls("anchor")["kind"].mode().to_list() if part.told_by_values else []
    part.drop("not a hyperlink", ~pl.col("kind").is_in([*_HYPERLINK, *anchored]))
    if part.has("status_code"):
        part.drop("a broken link", pl.col("status_code").is_in([404.0, 410.0]))
    if part.has("alt_text"):
        part.set(anchor=pl.coalesce("anchor", "alt_text"))


def _as_fetched(part: Part) -> None:
    """Without the apostrophes that keep a spreadsheet from running text."""
    part.set(**{name: unguarded(pl.col(name)) for name in (*_PAGE, *_LINK) if part.has(name)})


FORMATS = (
    Format(
        "Screaming Frog crawl",
        tables=("pages",),
        signature=("Address", "Title 1|Indexability|Status Code"),
        columns={
            "url": "Address",
            "title": "Title 1",
            "status_code": "Status Code",
            "indexability": "Indexability",
            "unindexed_for": "Indexability Status",
            "content": "Content Type|Content",
            "heading": "H1-1",
            "subheadings": "H2-1",
            "next_subheading": "H2-2",
            "description": "Meta Description 1",
            "language": "Language",
        },
        quirks=(_indexable_only, _tagged_pages, _joined_subheadings),
    ),
    Format(
        "Screaming Frog inlinks",
        tables=("links",),
        signature=("Type", _SOURCE, _TARGET, _ANCHOR),
        never_with="keyword",
        columns={
            "source": _SOURCE,
            "target": _TARGET,
            "anchor": _ANCHOR,
            "alt_text": "Alt Text",
            "kind": "Type",
            "status_code": "Status Code",
        },
        quirks=(_hyperlinks_only, links_within_site),
    ),
    Format(
        "pulled pages",
        tables=("pages",),
        signature=(FETCHED, "url", "text"),
        columns={name: name for name in _PAGE} | {"updated": FETCHED},
        quirks=(_as_fetched,),
    ),
    Format(
        "pulled links",
        tables=("links",),
        signature=(FETCHED, "source", "target"),
        columns={name: name for name in _LINK},
        quirks=(_as_fetched,),
    ),
)

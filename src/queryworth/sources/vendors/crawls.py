"""Crawls of the site: Screaming Frog's, and the files that `pull_site` writes."""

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
_STATUS = "Status Code|Código de respuesta|Code HTTP|Status-Code"
_KIND, _SOURCE, _TARGET = "Type|Tipo|Typ", "Source|From|Fuente|Origen|Desde|Quelle", "Destination|To|Destino|Hasta|Ziel"
_ANCHOR = "Anchor|Anchor Text|Ancla|Texto ancla|Anker|Ankertext|Ancrage|Ancre"
# Older versions say AHREF or HREF.
_HYPERLINK = ["hyperlink", "ahref", "href", "hipervinculo", "hiperenlace", "hyperlien", "lienhypertexte"]


def _indexable_only(part: Part) -> None:
    if part.has("status_code"):
        part.drop("a redirect or an error", pl.col("status_code").fill_null(0) != 200)
    if part.has("indexability"):
        part.drop("not indexable", pl.col("indexability").str.contains(r"(?i)^\s*(?:no|nicht)"))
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
    part.drop("not a hyperlink", ~pl.lit(renamed(part.rows["kind"].fill_null(""), header_key)).is_in(_HYPERLINK))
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
        signature=("Address|Dirección|Adresse", "Title 1|Título 1|Titel 1|Indexability|Indexabilidad|Status Code"),
        columns={
            "url": "Address|Dirección|Adresse",
            "title": "Title 1|Título 1|Titel 1",
            "status_code": _STATUS,
            "indexability": "Indexability|Indexabilidad|Indexierbarkeit|Indexabilité",
            "content": "Content Type|Content|Tipo de contenido",
            "heading": "H1-1",
            "subheadings": "H2-1",
            "next_subheading": "H2-2",
            "description": "Meta Description 1|Meta descripción 1|Meta-Beschreibung 1",
            "language": "Language|Idioma|Sprache|Langue",
        },
        quirks=(_indexable_only, _tagged_pages, _joined_subheadings),
    ),
    Format(
        "Screaming Frog inlinks",
        tables=("links",),
        signature=(_KIND, _SOURCE, _TARGET, _ANCHOR),
        never_with="keyword",
        columns={
            "source": _SOURCE,
            "target": _TARGET,
            "anchor": _ANCHOR,
            "alt_text": "Alt Text|Texto alt|Texto alternativo|Texte alt",
            "kind": _KIND,
            "status_code": _STATUS,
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

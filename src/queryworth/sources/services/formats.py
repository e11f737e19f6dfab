"""How `read` knows the files that a pull writes: plain tables, with a column that says where they came from."""

from dataclasses import replace

import polars as pl

from queryworth.prose import shown
from queryworth.sources.formats import Format
from queryworth.sources.formulas import unguarded
from queryworth.sources.part import Part
from queryworth.sources.vendors.plain import PLAIN

ORIGIN = "pulled_from"
_PULLED = replace(PLAIN, name="pulled table", signature=(ORIGIN,), quirks=(), authority_vendor="DataForSEO")


def _count_unknown(part: Part) -> None:
    for missing, rows in part.rows.group_by("missing", maintain_order=True).len().head(10).rows():
        part.note(f"The pull left {rows:,} unknown: {shown(missing)}. The file gives each reason.")
    part.drop("unknown", pl.lit(True))


def _titles_as_found(part: Part) -> None:
    """Only here is a leading apostrophe surely ours: another tool's title may well be "'@' and its history"."""
    if part.has("title"):
        part.set(title=unguarded(pl.col("title")))


FORMATS = (
    Format(
        "what a pull left unknown",
        signature=("missing", "about", "reason"),
        only_with=("missing|about|reason",),
        columns={"missing": "missing"},
        quirks=(_count_unknown,),
    ),
    # Results pages even where they all show one site, which in a plain table would be that site's rankings.
    replace(
        _PULLED,
        tables=("results",),
        signature=(ORIGIN, "keyword", "position", "url"),
        never_with="clicks",
        quirks=(_titles_as_found,),
    ),
    _PULLED,
)

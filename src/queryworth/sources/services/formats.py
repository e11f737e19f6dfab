"""How `read` knows the files that a pull writes: plain tables, with a column that says where they came from."""

from dataclasses import replace

import polars as pl

from queryworth.sources.fields import shown
from queryworth.sources.formats import Format
from queryworth.sources.part import Part
from queryworth.sources.vendors.plain import PLAIN

ORIGIN = "pulled_from"


def _count_unknown(part: Part) -> None:
    for missing, rows in part.rows.group_by("missing", maintain_order=True).len().head(10).rows():
        part.note(f"The pull left {rows:,} unknown: {shown(missing)}. The file gives each reason.")
    part.drop("unknown", pl.lit(True))


FORMATS = (
    Format(
        "what a pull left unknown",
        signature=("missing", "about", "reason"),
        only_with=("missing|about|reason",),
        columns={"missing": "missing"},
        quirks=(_count_unknown,),
    ),
    replace(PLAIN, name="pulled table", signature=(ORIGIN,), quirks=(), authority_vendor="DataForSEO"),
)

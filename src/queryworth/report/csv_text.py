"""CSV that a spreadsheet opens as it was written."""

import polars as pl
import polars.selectors as cs

from queryworth.sources.formulas import guarded


def csv_bytes(table: pl.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets a leading apostrophe."""
    safe = table.with_columns(guarded(cs.string()))
    return safe.write_csv().encode("utf-8-sig")

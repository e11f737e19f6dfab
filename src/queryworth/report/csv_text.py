"""CSV that a spreadsheet opens as it was written."""

import polars as pl
import polars.selectors as cs


def csv_bytes(table: pl.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets a leading apostrophe."""
    safe = table.with_columns(cs.string().str.replace(r"^([=+\-@\t\r])", "'$1"))
    return safe.write_csv().encode("utf-8-sig")

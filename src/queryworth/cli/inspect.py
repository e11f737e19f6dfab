"""`queryworth inspect`."""

import codecs
import sys

from queryworth.cli.reading import Reading
from queryworth.cli.working import working


def inspect(reading: Reading, *, table: str | None = None) -> None:
    """Show what was read from each file, what was left out, and what is still missing.

    Parameters
    ----------
    table
        Print this table as CSV instead: keywords, results, rankings, other_rankings, traffic, ads, page_traffic,
        pages, links, domains, totals or seasons.
    """
    from queryworth.data.tables import require_table
    from queryworth.report.csv_text import csv_bytes
    from queryworth.report.inspection import show_inspection

    if table is not None:
        require_table(table)
    with working() as progress:
        data = reading.read(progress)
    if table is None:
        show_inspection(data)
    else:
        sys.stdout.buffer.write(csv_bytes(data.table(table)).removeprefix(codecs.BOM_UTF8))
        sys.stdout.flush()

"""How much input is read before refusing. Each limit is far above what a real export needs."""

from queryworth.errors import InputError

MEGABYTE = 2**20
FILE_BYTES = 1024 * MEGABYTE
JSON_BYTES = 256 * MEGABYTE
UNPACKED_BYTES = 1024 * MEGABYTE
FILES = 50_000
ARCHIVE_DEPTH = 3
JSON_VALUES = 20_000_000
JSON_DEPTH = 64
ROWS = 20_000_000
COLUMNS = 2_000
TABLE_CELLS = 100_000_000
SHEET_CELLS = 20_000_000
LINE_BYTES = 8 * MEGABYTE
CELL_BYTES = 32_768
PAGE_BYTES = 5 * MEGABYTE
PAGE_TAGS = 100_000
PAGE_DEPTH = 256
# A page's text is cut here. As a cell it may take four bytes for each letter.
TEXT_LETTERS = 250_000
DISTINCT_DATES = 50_000
TITLE_ROWS = 50


def require_within(name: str, found: int, limit: int, what: str) -> None:
    """Refuse `name` if it has more of `what` (a plural, or "bytes ...") than the limit."""
    if found <= limit:
        return
    in_megabytes = what.startswith("bytes") and limit >= MEGABYTE
    allowed = f"{limit // MEGABYTE:,} MB{what.removeprefix('bytes')}" if in_megabytes else f"{limit:,} {what}"
    raise InputError(f"{name} is past the limit of {allowed}. Check that it is the right file, or export less at once.")

"""A header with the first rows below it, and what kind of cells each column holds."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from queryworth.sources.cells import TOTAL
from queryworth.sources.dates import parse_date
from queryworth.sources.numbers import NOT_SET, SPREADSHEET_ERROR, UNKNOWN
from queryworth.sources.parameters import MOST_CELLS

_THOUSANDS = r"[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*"
_NUMBER = r"[#<>+−-]?\d*(?:[.,]\d+)*(?:e[+-]?\d+)?[km+]?"
_NOISE = r"[\s'’%$€£¥₹\u200e\u200f]"
_ADDRESS = r"(?i)https?://|/|www\.|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:/|$)"


def is_number(cell: str) -> bool:
    """However it is written, and a range too."""
    ends = re.split(r"(?<=[\dkm])[-–]", re.sub(_NOISE, "", cell).lower(), maxsplit=1)
    return all(re.search(r"\d", end) and re.fullmatch(_NUMBER, end) for end in ends)


def is_address(cell: str) -> bool:
    return bool(re.match(_ADDRESS, cell))


def is_url(cell: str) -> bool:
    return cell.lower().startswith(("http://", "https://"))


def is_date(cell: str) -> bool:
    day = re.sub(r"(?i)[T\s,]+\d\d?:\d\d.*", "", cell)
    is_whole = re.fullmatch(r"\d{1,4}(\W{1,2})\d\d?\1\d{1,4}\.?|20\d{6}|\d{4}年\d\d?月\d\d?日", day)
    return bool(is_whole and (parse_date(day, True) or parse_date(day, False)))


def is_words(cell: str) -> bool:
    return not (is_number(cell) or is_address(cell) or is_date(cell))


def as_decimal(cell: str) -> float | None:
    """A number below a thousand, so with either mark for decimals. A percentage becomes a share."""
    bare = re.sub(_NOISE, "", cell).replace(",", ".")
    return float(bare) / (100 if "%" in cell else 1) if re.fullmatch(r"\d*\.?\d+(?:[eE][+-]?\d\d?)?", bare) else None


def as_count(cell: str) -> int | None:
    """A whole number, so with either mark for thousands."""
    bare = re.sub(_NOISE, "", cell)
    number = as_decimal(re.sub("[.,]", "", bare) if re.fullmatch(_THOUSANDS, bare) else bare)
    return int(number) if number is not None and number.is_integer() and "%" not in cell else None


def mostly(holds: Sequence[object], share: float = MOST_CELLS) -> bool:
    return bool(holds) and sum(map(bool, holds)) >= share * len(holds)


@dataclass(frozen=True)
class Sample:
    """`known` has the field of each column, by its number, that its header or the user names."""

    header: Sequence[str]
    below: Callable[[], list[list[str]]]
    known: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def rows(self) -> list[list[str]]:
        """As wide as the header, without empty rows, totals or the header again. What is unknown is empty."""
        width, header = len(self.header), [_tidy(cell) for cell in self.header]
        rows = ([_tidy(cell) for cell in row[:width]] + [""] * (width - len(row)) for row in self.below())
        return [row for row in rows if any(row) and row != header and not re.match(TOTAL, row[0])]

    @property
    def named(self) -> list[int]:
        """The columns that have a header."""
        return [number for number, cell in enumerate(self.header) if cell.strip()]

    def cells(self, column: int) -> list[str]:
        """Those that hold something."""
        return [row[column] for row in self.rows if row[column]]

    def holds(self, column: int, kind: Callable[[str], object]) -> bool:
        return mostly([kind(cell) for cell in self.cells(column)])

    def counts(self, column: int) -> list[int]:
        """Its whole numbers, if that is what it holds."""
        counts = [as_count(cell) for cell in self.cells(column)]
        return [count for count in counts if count is not None] if mostly([n is not None for n in counts]) else []

    def numbers_the_rows(self, column: int) -> bool:
        counts = self.counts(column)
        return len(counts) > 1 and counts == list(range(counts[0], counts[0] + len(counts)))


def _tidy(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell[:300]).strip()
    return "" if cell.lower() in (*UNKNOWN, *NOT_SET) or re.match(SPREADSHEET_ERROR, cell) else cell

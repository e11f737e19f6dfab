"""The size of an .ods workbook, in which a few bytes can repeat a row, a cell or a space any number of times."""

import zipfile
from dataclasses import dataclass
from xml.parsers import expat

from queryworth.errors import InputError
from queryworth.sources import limits
from queryworth.sources.files import damaged

_CELLS = ("table:table-cell", "table:covered-table-cell")
_VALUES = {"office:value-type", "office:value", "office:string-value", "office:date-value", "office:time-value"}
_VALUES.add("office:boolean-value")


def require_small_open_sheets(name: str, archive: zipfile.ZipFile) -> None:
    """All its sheets are loaded at once, each as a full rectangle. Empty cells after the last value cost nothing."""
    if {"content.xml", "META-INF/manifest.xml"} - set(archive.namelist()):
        raise damaged(name)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(f"{name} has a password. Save it without one.")
    parser, extent = expat.ParserCreate(), _Extent(name)
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = extent.start, extent.text
    try:
        with archive.open("content.xml") as stream:
            parser.ParseFile(stream)
    except (expat.ExpatError, ValueError) as error:
        raise error if isinstance(error, InputError) else damaged(name) from None


@dataclass
class _Extent:
    """`row` and `column` are how far the sheet has come, and `height` and `width` how far its values reach."""

    name: str
    earlier_cells: int = 0
    letters: int = 0
    row: int = 0
    column: int = 0
    height: int = 0
    width: int = 0
    rows_alike: int = 1
    copies: int = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _CELLS:
            alike = _repeats(attributes, "table:number-columns-repeated")
            self.column, self.copies = self.column + alike, alike * self.rows_alike
            if not _VALUES.isdisjoint(attributes):
                self._reach()
                self.text(attributes.get("office:string-value", ""))
        elif tag == "table:table-row":
            self.rows_alike = _repeats(attributes, "table:number-rows-repeated")
            self.row, self.column = self.row + self.rows_alike, 0
        elif tag == "table:table":
            self.earlier_cells += self.height * self.width
            self.row = self.height = self.width = 0
        elif tag == "text:s":
            self._write(_repeats(attributes, "text:c"))

    def text(self, text: str) -> None:
        if text.strip():
            self._write(len(text))

    def _reach(self) -> None:
        if self.row > self.height or self.column > self.width:
            self.height, self.width = self.row, max(self.width, self.column)
            cells = self.earlier_cells + self.height * self.width
            limits.require_within(self.name, cells, limits.SHEET_CELLS, "cells in its sheets")

    def _write(self, letters: int) -> None:
        self.letters += letters * self.copies
        limits.require_within(self.name, self.letters, limits.UNPACKED_BYTES, "bytes unpacked")


def _repeats(attributes: dict[str, str], name: str) -> int:
    return max(int(attributes.get(name, 1)), 1)

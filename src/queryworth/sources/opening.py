"""From one file's bytes to its unparsed rows, whatever kind of file it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from queryworth.data import tables
from queryworth.prose import shown
from queryworth.remedies import Remedy
from queryworth.sources.decoding import GIVE_ENCODING, decode
from queryworth.sources.delimited import text_grids
from queryworth.sources.files import File, UnusableError, of_other_kind
from queryworth.sources.formats import Format
from queryworth.sources.grids import PARQUET, NamedGrid, parquet_grid, sheet_grids
from queryworth.sources.json_text import (
    Record,
    at,
    documents,
    flat_lines,
    frame_of,
    indexed_records,
    is_json,
    records_at,
    records_in,
    require_within_limits,
)
from queryworth.sources.kinds import kind_named
from queryworth.sources.markup import Page, parse_page
from queryworth.sources.meanings import Meanings
from queryworth.sources.own_output import is_brief, is_marked, is_own_workbook
from queryworth.sources.part import Part
from queryworth.sources.recognition import recognise
from queryworth.sources.responses import Flattened, Response, flatten
from queryworth.sources.vendors.apis import RESPONSES, unwrapped
from queryworth.sources.vendors.search_analytics import search_analytics
from queryworth.sources.vendors.unread import OWN_OUTPUT, USE_REVIEW

NOT_READ = Format(tables.NOT_READ)
_SKIPPED = "It was skipped."


@dataclass(frozen=True)
class Opener:
    meanings: Meanings
    encoding: str | None

    def open(self, file: File) -> Iterator[Part | Flattened | Page]:
        """One for each sheet of a workbook. What is of another kind comes as a part that says why it was not read."""
        has_mark = file.content and not file.is_workbook and is_marked(file.content, file.is_page)
        if file.is_output or has_mark or is_brief(file.name):
            yield Part(file.name, OWN_OUTPUT, notes={_SKIPPED: ()})
            return
        if file.content is not None and file.is_workbook:
            yield from self._sheets(file, file.content)
            return
        try:
            if file.is_page and file.content is not None:
                yield parse_page(file.name, file.content, self.encoding)
                return
            for opened in self._contents(file.name, file.content):
                opened.folder = file.folder
                yield opened
        except UnusableError as error:
            yield unread(file.name, error.problem, *error.remedies)

    def _sheets(self, file: File, content: bytes) -> Iterator[Part]:
        sheets = [(title, grid) for title, grid in sheet_grids(file.name, content) if not grid.cells.is_empty()]
        if not sheets:
            yield unread(file.name, f"{file.name} is empty. Export it again.")
        if is_own_workbook(grid.top for _, grid in sheets):
            yield Part(file.name, OWN_OUTPUT, notes={f"{_SKIPPED} Save any sheet of your own as another file.": ()})
            return
        for title, grid in sheets:
            name = f"{file.name} [{shown(title)}]" if len(sheets) > 1 else file.name
            try:
                part = recognise(name, [grid], self.meanings)
            except UnusableError as error:
                part = unread(name, error.problem, *error.remedies)
            part.folder = file.name if len(sheets) > 1 else file.folder
            yield part

    def _contents(self, name: str, content: bytes | None) -> Iterator[Part | Flattened]:
        if content is None:
            if kind := kind_named(name):
                raise of_other_kind(name, kind)
            raise UnusableError(f"{name} is not a CSV, xlsx, ods, Parquet, JSON or HTML file.")
        if content.startswith(PARQUET):
            yield recognise(name, [parquet_grid(name, content)], self.meanings)
            return
        text, encoding = decode(name, content, self.encoding)
        if is_json(text := _unfenced(text)):
            require_within_limits(name, text)
            if (table := flat_lines(name, text)) is None:
                yield from self._json(name, documents(name, text))
            else:
                yield recognise(name, [NamedGrid(name, table.lazy())], self.meanings)
        else:
            part = recognise(name, text_grids(name, text), self.meanings)
            if encoding == "cp1252" and not self.encoding:
                part.note("It was read as Windows-1252, so its letters may look wrong.", GIVE_ENCODING)
            yield part

    def _json(self, name: str, found: list[Record]) -> Iterator[Part | Flattened]:
        if any(_kind(response) for document in found[:100] for response in unwrapped(document)):
            yield from _responses(name, found)
            return
        if any("responseAggregationType" in document or "rows" in document for document in found[:100]):
            records = [row for document in found for row in records_at(document, "rows")]
        elif len(found) == 1 and not found[0] and not self.meanings:
            records = []
        else:
            records = indexed_records(found) or (len(found) == 1 and _longest_list(found[0])) or found
        if found and (not records or "keys" in records[0]):
            yield search_analytics(name, records)
        elif len(found) == 1 and records is found and found[0].keys() & {"error", "status_code", "statusCode"}:
            raise UnusableError(f"{name} is an error from a service, and holds no data. Make the request again.")
        else:
            yield recognise(name, [NamedGrid(name, frame_of(name, records).lazy())], self.meanings)


def unread(name: str, reason: str, *remedies: Remedy) -> Part:
    if USE_REVIEW in remedies:
        return Part(name, OWN_OUTPUT, notes={_SKIPPED: ()})
    return Part(name, NOT_READ, notes={reason: remedies})


def was_read(part: Part) -> bool:
    return part.format not in (NOT_READ, OWN_OUTPUT)


def _unfenced(text: bytes) -> bytes:
    """Without the code fence of a table copied from a chat or a README. Its lines keep their numbers."""
    if not text.startswith(b"```"):
        return text
    return re.sub(rb"^[^\r\n]*", b"", text, count=1).rstrip().removesuffix(b"```")


def _kind(response: Record) -> Response | None:
    return next((kind for kind in RESPONSES if at(response, kind.marker) is not None), None)


def _responses(name: str, found: list[Record]) -> Iterator[Part | Flattened]:
    kinds: dict[Response | None, list[Record]] = {}
    for response in (response for document in found for response in unwrapped(document)):
        kinds.setdefault(_kind(response), []).append(response)
    yield from (flatten(name, kind, responses) for kind, responses in kinds.items() if kind)
    if strangers := len(kinds.get(None, ())):
        yield unread(name, f"{strangers:,} responses in {name} are errors, or of another kind.")


def _longest_list(document: Record, depth: int = 3) -> list[Record]:
    """Rows that their owner saved under a key of their own."""
    lists = [records_in(value) for value in document.values()]
    if depth:
        lists += [_longest_list(value, depth - 1) for value in document.values() if isinstance(value, dict)]
    return max(lists, key=len, default=[])

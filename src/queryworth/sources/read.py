"""`read`: files, folders and zips in, `Data` out."""

import os
from collections.abc import Iterable, Iterator, Mapping

from queryworth.errors import InputError
from queryworth.progress import Progress, silent
from queryworth.sources.cells import parse_cells
from queryworth.sources.companions import apply_companions, date_traffic
from queryworth.sources.decoding import to_utf8
from queryworth.sources.delimited import text_grids
from queryworth.sources.fields import MEANINGS, header_key, shown
from queryworth.sources.files import File, UnusableError, find_files, open_file
from queryworth.sources.formats import Format
from queryworth.sources.grids import Grid, parquet_grid, sheet_grids
from queryworth.sources.layout import lay_out
from queryworth.sources.merging import merge
from queryworth.sources.part import Part
from queryworth.sources.recognition import recognise
from queryworth.sources.spelling import unify_urls
from queryworth.sources.units import keep_one_authority_vendor, keep_one_currency, keep_one_market
from queryworth.tables import Data

NOT_READ = Format("not read")


def read(
    *paths: str | os.PathLike[str],
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    market: str | None = None,
    progress: Progress = silent,
) -> Data:
    """Read exports and plain tables, each recognised by its headers.

    `columns` says what headers of your own mean, as in {"Term": "keyword"}. `encoding` is for text that is not
    UTF-8, UTF-16 or Windows-1252. `market` is the country to keep where the files cover several.
    `data.sources` tells what each file gave, and counts every row that was left out.
    """
    meanings = _meanings(columns or {})
    found = find_files(paths)
    parts: list[Part] = []
    for number, (path, named) in enumerate(found):
        progress(f"Reading {shown(path.name)}", 0.8 * number / len(found))
        inside = [part for file in open_file(path, named) for part in _parts(file, meanings, encoding)]
        if named:
            _require_something(str(path), inside)
        parts += inside
    _require_something(", ".join(map(os.fspath, paths[:3])), parts)
    _require_headers_seen(columns or {}, parts)

    progress("Joining the files", 0.8)
    apply_companions(parts)
    keep_one_market(parts, market)
    for part in parts:
        lay_out(part)
        date_traffic(part)
    keep_one_currency(parts)
    keep_one_authority_vendor(parts)
    unify_urls(parts)
    tables = merge(parts)
    progress("Joining the files", 1.0)
    return Data._from_conforming(tables, tuple(part.source() for part in parts))


def _parts(file: File, meanings: Mapping[str, str], encoding: str | None) -> Iterator[Part]:
    """The file's tables, parsed: one for each sheet of a workbook."""
    if file.content is None:
        yield _not_read(file.name, f"{file.name} is not a table.")
    elif file.is_workbook:
        sheets = list(sheet_grids(file.name, file.content))
        for title, grid in sheets:
            name = f"{file.name} [{shown(title)}]" if len(sheets) > 1 else file.name
            folder = file.name if len(sheets) > 1 else file.folder
            yield from _parsed(name, folder, _recognised(name, [grid], meanings))
    else:
        yield from _parsed(file.name, file.folder, _unparsed(file.name, file.content, meanings, encoding))


def _unparsed(name: str, content: bytes, meanings: Mapping[str, str], encoding: str | None) -> Iterator[Part]:
    if content.startswith(b"PAR1"):
        yield recognise(name, [parquet_grid(name, content)], meanings)
    elif content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnusableError(f"{name} is an old Excel file, or has a password. Save it as xlsx or CSV, without one.")
    else:
        text = to_utf8(name, content, encoding)
        yield recognise(name, text_grids(name, text), meanings)


def _recognised(name: str, grids: Iterable[Grid], meanings: Mapping[str, str]) -> Iterator[Part]:
    yield recognise(name, grids, meanings)


def _parsed(name: str, folder: str, parts: Iterator[Part]) -> Iterator[Part]:
    try:
        for part in parts:
            part.folder = folder
            parse_cells(part)
            yield part
    except UnusableError as error:
        yield _not_read(name, str(error))


def _not_read(name: str, reason: str) -> Part:
    return Part(name, NOT_READ, notes=[reason])


def _meanings(columns: Mapping[str, str]) -> dict[str, str]:
    known = {header_key(meaning): meaning for meaning in MEANINGS}
    for meaning in columns.values():
        if header_key(meaning) not in known:
            raise InputError(f"A column cannot mean '{shown(meaning)}'. It can mean: {', '.join(MEANINGS)}.")
    return {header_key(header): known[header_key(meaning)] for header, meaning in columns.items()}


def _require_something(name: str, parts: list[Part]) -> None:
    if any(part.format is not NOT_READ for part in parts):
        return
    reasons = [part.notes[0] for part in parts]
    if len(reasons) == 1:
        raise InputError(reasons[0])
    raise InputError("\n  ".join([f"Nothing in {name} can be read.", *reasons[:5]]))


def _require_headers_seen(columns: Mapping[str, str], parts: list[Part]) -> None:
    seen = {header_key(header) for part in parts for header in part.headers.values()}
    for header in columns:
        if header_key(header) not in seen:
            raise InputError(f"No file has a column named '{shown(header)}'. Check its spelling in --column.")

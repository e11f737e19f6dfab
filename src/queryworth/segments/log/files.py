"""From paths and frames to tables that DuckDB can stream.

Parquet, JSON and large UTF-8 text are read where they lie. Small text files, other encodings, workbooks and zips are
what people save by hand: they go through the tolerant readers of `sources`, one at a time.
"""

import filecmp
import glob
import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from queryworth.errors import InputError
from queryworth.frames import as_frame
from queryworth.segments.log.damage import Text, broken_records, ragged_rows, whole_records
from queryworth.segments.log.database import Database, identifier, literal, scan_of
from queryworth.segments.log.headers import Wanted, find_header
from queryworth.sources.decoding import GIVE_ENCODING, decode
from queryworth.sources.delimited import TextGrid, text_grids
from queryworth.sources.files import ZIP, File, UnusableError, damaged, find_files, open_file
from queryworth.sources.grids import PARQUET, Grid, sheet_grids
from queryworth.sources.json_text import is_json, unwrapped_hits
from queryworth.sources.own_output import looks_like_output

SMALL_BYTES = 8 * 2**20
_TOP_BYTES, _TOP_LINES, _STRAY_LINES = 100_000, 60, 2
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5": "zstd"}
_NOT_ASCII = bytes(range(128, 256))


@dataclass(frozen=True)
class Table:
    """One file or frame. `fields` gives the SQL of each field found, and `types` its DuckDB type.

    A Spark frame has no `path`, and its `reader` is a view. `damaged` are the numbers of rows that the scan leaves out.
    `text` is the file, where the scan also passes over its blank lines.
    """

    name: str
    path: Path | None
    reader: str
    options: str
    header: tuple[str, ...]
    headers: dict[str, str]  # of each field
    fields: dict[str, str]
    types: dict[str, str]
    first_row: int = 1
    damaged: tuple[int, ...] = ()
    text: Text | None = None
    # Of each field inside a column, such as _source.timestamp.
    paths: Mapping[str, str] = field(default_factory=dict)

    def scan(self, others: Iterable["Table"] = ()) -> str:
        """The FROM clause for this table, with any `others` that are laid out like it."""
        paths = [table.path for table in (self, *others) if table.path]
        return scan_of(self.reader, paths, self.options) if paths else self.reader


def open_tables(source: Any, wanted: Wanted, encoding: str | None, database: Database) -> tuple[list[Table], int]:
    """The tables in a frame, or in paths, folders and patterns; and how many files were copies of an earlier one."""
    opener = _Opener(wanted, encoding, database)
    if not is_paths(source):
        return [opener.frame(source)], 0
    given = source if isinstance(source, list | tuple) else [source]
    found = find_files([match for path in given for match in _matches(path)])
    # Spark and Hadoop leave markers such as _SUCCESS beside their output.
    paths = [
        path for path, under in found if path == under or not (path.name.startswith("_") or looks_like_output(path))
    ]
    originals = _without_copies(paths)
    return [table for path in originals for table in opener.path(path)], len(paths) - len(originals)


def is_paths(source: object) -> bool:
    return isinstance(source, str | os.PathLike | list | tuple)


def _matches(path: Any) -> list[Any]:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected paths, not a {type(path).__name__}. Give several frames as one.")
    return [path] if os.path.lexists(path) else sorted(glob.glob(os.fspath(path), recursive=True)) or [path]  # noqa: PTH207


def _without_copies(paths: list[Path]) -> list[Path]:
    by_size: dict[int, list[Path]] = {}
    originals = []
    for path in paths:
        alike = by_size.setdefault(path.stat().st_size, []) if path.is_file() else []
        if not any(filecmp.cmp(path, other, shallow=False) for other in alike):
            alike.append(path)
            originals.append(path)
    return originals


def name_of(tables: list[Table]) -> str:
    return tables[0].name if len(tables) == 1 else f"The log ({tables[0].name} and {len(tables) - 1} more)"


def laid_out_alike(tables: list[Table], selected: list[str]) -> Iterator[tuple[str, str, list[int]]]:
    """Files that can be read in one scan: what is `selected` of each, the FROM clause, and their places in `tables`."""
    alike: dict[tuple[str, ...], list[int]] = {}
    for number, (table, sql) in enumerate(zip(tables, selected, strict=True)):
        alike.setdefault((sql, table.reader, table.options, *table.types.values()), []).append(number)
    for (sql, *_), numbers in alike.items():
        yield sql, tables[numbers[0]].scan(tables[number] for number in numbers[1:]), numbers


def without_ragged_rows(table: Table, database: Database) -> Table:
    """A streamed CSV file is searched for them only once a count has stumbled."""
    if table.reader != "read_csv" or not table.path or not (ragged := ragged_rows(table.path, table.options, database)):
        return table
    return replace(table, options=f"{table.options}, ignore_errors = true", damaged=tuple(ragged))


@contextmanager
def reading(*names: str) -> Iterator[None]:
    """Turn a failure to read a file into a message. DuckDB's own quotes the row, which may hold a user's id."""
    name = names[0] if len(names) == 1 else "A file of the log"
    try:
        yield
    except (duckdb.InvalidInputException, duckdb.IOException, duckdb.ConversionException) as error:
        name = max((known for known in names if known in str(error)), key=len, default=name)
        # Its count of lines is right only for CSV.
        line = re.search(r"CSV Error on Line: (\d+)", str(error))
        where = f"{name}, line {line[1]}," if line else name
        if "nvalid unicode" in str(error):
            raise InputError(f"{where} is not UTF-8.", GIVE_ENCODING) from None
        problem = "is damaged, cut short, or has more or fewer cells than the header. Correct it or save it again"
        if "invalid state" in str(error):
            problem = "mixes kinds of line ending, or has a stray quote. Save it again, or give its parts as they were"
        raise InputError(f"{where} {problem}.") from None
    except duckdb.OutOfMemoryException:
        raise InputError(
            f"{name} needs more memory or temporary disk space than there is. Count less at once."
        ) from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise damaged(name) from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None


@dataclass(frozen=True)
class _Opener:
    wanted: Wanted
    encoding: str | None
    database: Database

    def frame(self, source: Any) -> Table:
        rows = source if isinstance(source, pl.LazyFrame) else as_frame(source).lazy()
        names = rows.collect_schema().names()
        used = [names[column] for column in set(self.wanted.match(names).columns.values())]
        # Each time keeps the day that it had in its own zone.
        rows = rows.select(pl.selectors.by_name(used or names))
        rows = rows.with_columns(pl.selectors.datetime().dt.replace_time_zone(None))
        if not names:
            raise InputError("The frame is empty.")
        return replace(self._parquet("The frame", self.database.park(rows)), header=tuple(names))

    def path(self, path: Path) -> Iterator[Table]:
        name = str(path)
        with reading(name):
            compression, top = self._top(path) if path.is_file() else ("none", b"")
            if top.startswith(PARQUET) and compression == "none":
                yield self._parquet(name, path)
            elif (len(top) > SMALL_BYTES or compression == "zstd") and self._can_stream(name, top):
                options = f", compression = '{'uncompressed' if compression == 'none' else compression}'"
                is_lines = is_json(top, _STRAY_LINES)
                yield self._json(name, path, options) if is_lines else self._csv(name, path, top, options)
            else:
                yield from (self._loaded(file) for file in open_file(path, named=True) if file.may_be_table)

    def _can_stream(self, name: str, top: bytes) -> bool:
        """DuckDB reads UTF-8. `top` may end in half a letter."""
        with suppress(UnusableError):
            is_utf8 = decode(name, top.rstrip(_NOT_ASCII)).encoding == "utf_8"
            return is_utf8 and not self.encoding and not top.startswith(ZIP)
        return False

    def _top(self, path: Path) -> tuple[str, bytes]:
        with path.open("rb") as stream:
            compression = _COMPRESSIONS.get(stream.read(2), "none")
        if compression == "zstd":
            # Only DuckDB can unpack it.
            text = Text(path, ", compression = 'zstd'")
            lines = self.database.query(f"FROM {text.lines} LIMIT {_TOP_LINES}")["line"]
            return compression, lines.fill_null("").str.join("\n").item().encode()
        with gzip.open(path) if compression == "gzip" else path.open("rb") as unpacked:
            return compression, unpacked.read(SMALL_BYTES + 1)

    def _loaded(self, file: File) -> Table:
        content = file.content or b""
        if file.is_workbook:
            return self._grid(file.name, [grid for _, grid in sheet_grids(file.name, content)])
        path = self.database.scratch_file()
        if content.startswith(PARQUET):
            path.write_bytes(content)
            return self._parquet(file.name, path)
        text = decode(file.name, content, self.encoding).text
        if is_json(text, _STRAY_LINES):
            path.write_bytes(unwrapped_hits(file.name, text))
            return self._json(file.name, path, "")
        return self._grid(file.name, text_grids(file.name, text))

    def _grid(self, name: str, grids: Iterable[Grid]) -> Table:
        grid, row, match = find_header(name, grids, self.wanted)
        wanted, damaged = sorted({0, *match.columns.values()}), []
        if isinstance(grid, TextGrid):
            cells, is_long = grid.ragged_body(row, match, wanted)
            cells, damaged = cells.filter(~is_long), (is_long.arg_true() + row + 2).to_list()
        else:
            cells = grid.body(row, match, wanted)
        columns = {str(number): "VARCHAR" for number in range(len(match.header))}
        table = self._table(name, self.database.park(cells), "read_parquet", "", match.header, columns)
        return replace(table, first_row=row + 2, damaged=tuple(damaged))

    def _csv(self, name: str, path: Path, top: bytes, options: str) -> Table:
        grid, row, match = find_header(name, text_grids(name, top[:_TOP_BYTES]), self.wanted)
        assert isinstance(grid, TextGrid)
        columns = {str(number): "VARCHAR" for number in range(len(match.header))}
        text = Text(path, options, grid.separator)
        options += f", auto_detect = false, header = false, skip = {row + 1}, delim = {literal(grid.separator)}"
        options += f""", quote = '"', escape = '"', columns = {columns}"""
        return replace(
            self._table(name, path, "read_csv", options, match.header, columns), first_row=row + 2, text=text
        )

    def _json(self, name: str, path: Path, options: str) -> Table:
        text = Text(path, options)
        try:
            return replace(self._records(name, path, options), text=text)
        except duckdb.InvalidInputException:
            if not (broken := broken_records(text, self.database)):
                raise
        return replace(self._records(name, whole_records(text, self.database), ""), text=text, damaged=tuple(broken))

    def _records(self, name: str, path: Path, options: str) -> Table:
        # A key may first appear on any line, so all are looked at.
        survey = ", sample_size = -1, maximum_depth = 1, map_inference_threshold = -1, field_appearance_threshold = 0"
        columns = dict.fromkeys(self._describe(scan_of("read_json", [path], options + survey)), "VARCHAR")
        table = self._table(name, path, "read_json", options, tuple(columns), columns)
        used = ", ".join(f"{literal(header)}: 'VARCHAR'" for header in sorted(set(table.headers.values())))
        return replace(table, options=f"{options}, format = 'auto', columns = {{{used}}}")

    def _parquet(self, name: str, path: Path) -> Table:
        columns = self._describe(scan_of("read_parquet", [path], ""))
        return self._table(name, path, "read_parquet", "", tuple(columns), columns)

    def _describe(self, scan: str) -> dict[str, str]:
        return {name: kind for name, kind, *_ in self.database.connection.sql(f"DESCRIBE FROM {scan}").fetchall()}

    def _table(
        self, name: str, path: Path, reader: str, options: str, header: tuple[str, ...], columns: dict[str, str]
    ) -> Table:
        """`columns` are DuckDB's names and types for the columns under `header`."""
        headers, fields, types = {}, {}, {}
        for meant, number in self.wanted.match(header).columns.items():
            column, kind = list(columns.items())[number]
            headers[meant], fields[meant], types[meant] = header[number], identifier(column), kind
            if keys := self.wanted.path_within(meant, header[number]):
                pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
                fields[meant] = f"json_extract_string(TRY_CAST({fields[meant]} AS JSON), {literal(pointer)})"
                types[meant] = "VARCHAR"
        return Table(name, path, reader, options, header, headers, fields, types, paths=self.wanted.paths(headers))

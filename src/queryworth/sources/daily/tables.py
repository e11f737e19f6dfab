"""Finds the tables of daily rows among the files, by their first rows, and gives them to an engine."""

import csv
import io
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from queryworth.errors import InputError
from queryworth.parallel import each
from queryworth.sources.cells import parse_cells
from queryworth.sources.daily import parameters
from queryworth.sources.daily.queries import NUMBERS, TEXTS, daily_view
from queryworth.sources.daily.text import Layout, parse_blocks
from queryworth.sources.engines.engine import INSTALL_SPARK
from queryworth.sources.files import GZIP, File
from queryworth.sources.grids import PARQUET, NamedGrid
from queryworth.sources.opening import Opener
from queryworth.sources.part import Part
from queryworth.sources.recognition import recognise
from queryworth.sources.vendors.search_console import BULK

if TYPE_CHECKING:
    from queryworth.sources.engines.database import DuckDB
    from queryworth.sources.engines.spark import SparkSQL

SPARK_FRAME = "The Spark frame"
_SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".parquet", ""}
_NEEDED = {"keyword", "date", "clicks", "impressions"}
_SUMMABLE = {*TEXTS, *NUMBERS, "date", "market", "row"}
_TOP_BYTES, _TOP_ROWS = 2**16, 60
_UNREADABLE = (OSError, EOFError, zlib.error, csv.Error, pl.exceptions.PolarsError, pl.exceptions.PanicException)


@dataclass(frozen=True, eq=False)
class Shard:
    """A file, with about so many `rows`. `top` is the first rows of this or a like file, as they would be read."""

    path: Path
    layout: Layout
    rows: float
    top: Part


@dataclass(frozen=True, eq=False)
class Table:
    """Rows that add up: the shards of one export, or a Spark frame. `view` defines them as `daily`.

    `top` has the first rows, and the account of any that were left out of the view.
    """

    top: Part
    view: str
    shards: Sequence[Shard] = ()

    @property
    def is_bulk(self) -> bool:
        return self.top.format is BULK


def find_shards(paths: Iterable[Path], opener: Opener) -> list[list[Shard]]:
    """The files of each table, if they have too many rows together to be read whole."""
    sizes = {path: path.stat().st_size for path in paths if path.suffix.lower() in _SUFFIXES and _is_file(path)}
    if sum(sizes.values()) < parameters.WHOLE_ROWS * parameters.LEAST_ROW_BYTES:
        return []
    tables: dict[object, list[Shard]] = {}
    tops: dict[object, Part | None] = {}
    for path, size in sizes.items():
        # What cannot be read here is read whole, which says what is wrong with it.
        with suppress(InputError, *_UNREADABLE):
            if not (start := _start(path, size)):
                continue
            kind = (start.layout, *opener.meanings.of(str(path), is_export=False).items())
            if kind not in tops:
                tops[kind] = _understood(path, start.content, opener)
            if (top := tops[kind]) and set(top.headers.values()) <= set(start.layout.header):
                # As in a whole read, the bulk export's shards are one export wherever they lie.
                company = tuple(top.rows.columns) if top.format is BULK else (kind, path.parent)
                shard = Shard(path, start.layout, start.rows, top)
                tables.setdefault((company, _site(top, start)), []).append(shard)
    is_large = sum(shard.rows for shards in tables.values() for shard in shards) > parameters.WHOLE_ROWS
    return list(tables.values()) if is_large else []


def _is_file(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file()
    return False


class _Start(NamedTuple):
    layout: Layout
    rows: float
    first: Sequence[object]
    content: bytes | pl.DataFrame


def _start(path: Path, size: int) -> _Start | None:
    with path.open("rb") as stream:
        stored = stream.read(_TOP_BYTES)
    if stored.startswith(PARQUET):
        rows = pl.scan_parquet(path, glob=False)
        head = rows.head(_TOP_ROWS).collect()
        count = rows.select(pl.len()).collect().item()
        return _Start(Layout(tuple(head.columns)), count, head.row(0), head) if count else None
    is_packed = stored.startswith(GZIP)
    text = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(stored, 64 * _TOP_BYTES) if is_packed else stored
    count = text.count(b"\n") * size / max(len(stored), 1)
    content = text[:_TOP_BYTES].rpartition(b"\n")[0]
    lines = content.decode("utf-8-sig", errors="ignore")
    separator = max("\t,;|", key=lines.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(lines), delimiter=separator)
    header, first = next(reader, []), next(reader, [])
    is_table = len(header) == len(first) >= len(_NEEDED) and len(set(header)) == len(header)
    return _Start(Layout(tuple(header), separator, is_packed), count, first, content) if is_table else None


def _understood(path: Path, content: bytes | pl.DataFrame, opener: Opener) -> Part | None:
    if isinstance(content, pl.DataFrame):
        return _if_daily(recognise(str(path), [NamedGrid(str(path), content.lazy())], opener.meanings))
    part = next(opener.open(File(str(path), "", content, named=True)), None)
    return _if_daily(part) if isinstance(part, Part) and part.rows.width else None


def _if_daily(part: Part) -> Part | None:
    if not part.has(*_NEEDED) or part.format.tables not in (None, ("traffic",)):
        return None
    parse_cells(part)
    part.dropped.clear()
    fields = set(part.rows.columns)
    return part if fields <= _SUMMABLE and not fields >= {"market", "country"} else None


def _site(top: Part, start: _Start) -> str:
    """What the first row says of it."""
    cells = dict(zip(start.layout.header, map(str, start.first), strict=True))
    if top.has("site"):
        return cells[top.headers["site"]]
    return "".join(cells[top.headers["url"]].split("/")[2:3]) if top.has("url") else ""


def _fields(top: Part) -> dict[str, str]:
    """For each column that the queries read, the field that its header was taken for."""
    return {"country" if name == "market" else name: name for name in top.headers if top.has(name) or name == "market"}


def table_of(shards: Sequence[Shard], database: "DuckDB", encoding: str | None) -> Table:
    """Text is parsed once, into scratch files, since the queries pass over it several times."""
    from queryworth.sources.engines.database import identifier, scan_of

    first, more = shards[0], f" and {len(shards) - 1:,} more" * (len(shards) > 1)
    top = replace(first.top, name=f"{first.path}{more}", folder=str(first.path.absolute().parent))
    fields, parsed = _fields(top), list[Path]()

    def parse(number: int) -> Part:
        def keep(rows: pl.DataFrame) -> None:
            parsed.append(path := database.scratch_file())
            rows.select(**fields, file=pl.lit(number)).write_parquet(path, compression="lz4", statistics=False)

        return parse_blocks(shards[number].path, shards[number].layout, shards[number].top, encoding, keep)

    shards = sorted(shards, key=lambda shard: not shard.layout.separator)
    accounts = each(parse, [number for number, shard in enumerate(shards) if shard.layout.separator])
    top.dropped = sum((account.dropped for account in accounts), Counter())
    top.notes = top.notes | {note: remedies for account in accounts for note, remedies in account.notes.items()}
    names = [identifier(name) for name in (*fields, "file")]
    sources = [f"SELECT {', '.join(names)} FROM {scan_of('read_parquet', parsed, '')}"] if parsed else []
    for _, alike in groupby(list(enumerate(shards))[len(accounts) :], lambda numbered: numbered[1].top):
        numbers, own = zip(*alike, strict=True)
        cells = [*(identifier(own[0].top.headers[field]) for field in fields.values()), f"file_index + {numbers[0]}"]
        scan = scan_of("read_parquet", [shard.path for shard in own], ", union_by_name = true")
        sources.append(f"SELECT {', '.join(map(' AS '.join, zip(cells, names, strict=True)))} FROM {scan}")
    columns = {name: identifier(name) for name in fields} | {"file": "CAST(file AS INTEGER)"}
    return Table(top, daily_view(f"({' UNION ALL '.join(sources)}) AS files", columns), shards)


def table_on_spark(frame: Any, spark: "SparkSQL", opener: Opener) -> Table:
    """No header of the user's is part of the SQL."""
    if not hasattr(type(frame), "toArrow"):
        raise InputError(INSTALL_SPARK)
    if frame.isStreaming:
        raise InputError(f"{SPARK_FRAME} is a stream, which has no end. Read the rows with spark.read.")
    head = pl.DataFrame(frame.limit(_TOP_ROWS).toArrow())
    if not (top := _if_daily(recognise(SPARK_FRAME, [NamedGrid(SPARK_FRAME, head.lazy())], opener.meanings))):
        raise InputError(
            f"{SPARK_FRAME} is not traffic by query and day. It needs a query, date, clicks and impressions, and may "
            "have a page, position, country and device. Select those, or save it as a file."
        )
    # By position, since headers may hold dots or differ only in case.
    numbered = frame.toDF(*(f"c{number}" for number in range(head.width)))
    columns = {name: f"c{head.columns.index(top.headers[field])}" for name, field in _fields(top).items()}
    numbered = numbered.selectExpr("*", f"{'input_file_name()' if frame.inputFiles() else '0'} AS shard")
    return Table(top, daily_view(spark.view(numbered), columns | {"file": "shard"}))

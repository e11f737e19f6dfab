"""From paths that a cluster can read to one Spark frame. Values stay as the files wrote them, as on DuckDB."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from queryworth.errors import InputError
from queryworth.sources.delimited import text_grids

_FORMATS = {".parquet": "parquet", ".pq": "parquet", ".orc": "orc"}
_FORMATS |= dict.fromkeys((".csv", ".tsv", ".txt"), "csv") | dict.fromkeys((".json", ".jsonl", ".ndjson"), "json")
_OPTIONS: dict[str, dict[str, object]] = {
    "parquet": {"mergeSchema": True},
    "orc": {"mergeSchema": True},
    "json": {"mode": "FAILFAST", "primitivesAsString": True},
    "csv": {"mode": "FAILFAST", "header": True, "enforceSchema": False, "escape": '"'},
}
# Spark holds a whole file in memory to compare it.
_MOST_COMPARED_BYTES = 128 * 2**20


def read_log(session: Any, paths: Sequence[str], encoding: str | None) -> Any:
    """The files, folders and patterns in `paths`, which must be of one format."""
    places = [path if re.match(r"\w{2,}:/", path) else _local(path) for path in paths]
    listed = session.read.load(places, "binaryFile", recursiveFileLookup=True).select("path", "length")
    lengths = dict(listed.where("length > 0").collect())
    if not lengths:
        raise InputError("There is no log among the files given.")
    kind = _format(sorted(lengths))
    _refuse_copies(session, lengths)
    files = [_escaped(file) for file in sorted(lengths)]
    options = {**_OPTIONS[kind], "recursiveFileLookup": True}
    if encoding and kind in ("csv", "json"):
        options["encoding"] = encoding
    if kind == "csv":
        line = session.read.text(files[0]).first()
        grids = text_grids(min(lengths), line[0].encode() if line else b"")
        options["sep"] = max(((len(row), grid.separator) for grid in grids for row in grid.top), default=(0, ","))[1]
    return session.read.load(files, kind, **options)


def _local(path: str) -> str:
    """A path with no scheme is this machine's if it exists here, and otherwise the cluster's to look for."""
    return "file:" + _escaped(os.path.abspath(path)) if os.path.exists(path) else path  # noqa: PTH100, PTH110


def _escaped(path: str) -> str:
    return re.sub(r"[][{}*?]", r"\\\g<0>", path)


def _format(files: list[str]) -> str:
    kinds = {}
    for file in files:
        known = [_FORMATS[suffix] for suffix in PurePosixPath(file.lower()).suffixes if suffix in _FORMATS]
        if not known:
            raise InputError(f"On Spark, a file's name must say its format ({', '.join(_FORMATS)}): {file}.")
        kinds[known[-1]] = file
    if len(kinds) > 1:
        raise InputError(f"On Spark, the files must be of one format, unlike {' and '.join(kinds.values())}.")
    return next(iter(kinds))


def _refuse_copies(session: Any, lengths: dict[str, int]) -> None:
    """Only files of one length are read for this, and the cluster reads them."""
    files_of = Counter(lengths.values())
    alike = [file for file, length in lengths.items() if files_of[length] > 1 and length <= _MOST_COMPARED_BYTES]
    if not alike:
        return
    contents = session.read.load([_escaped(file) for file in alike], "binaryFile", recursiveFileLookup=True)
    first: dict[str, str] = {}
    for file, digest in sorted(contents.selectExpr("path", "md5(content)").collect()):
        if first.setdefault(digest, file) != file:
            raise InputError(f"{file} is a copy of {first[digest]}, and would be counted twice. Leave one out.")

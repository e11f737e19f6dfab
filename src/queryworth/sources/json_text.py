"""JSON and JSON Lines. No message quotes the text, which may hold an API key."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from queryworth.errors import InputError
from queryworth.sources import limits

Record = dict[str, Any]

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_FEW_LINES = 100
_TOP_BYTES = 4096
_GAP = re.compile(r"\s*")


def is_json(text: bytes, stray_lines: int = 0) -> bool:
    """With `stray_lines`, also JSON Lines below that many others, so that those can be reported."""
    return re.match(rb'\s*(?:\{|\[\s*[\[\]{"]|/[/*] )|(?:.*\n){0,%d}\s*\{\s*"' % stray_lines, text) is not None


def require_within_limits(name: str, text: bytes) -> None:
    """Before any parser sees the text."""
    limits.require_within(name, len(text), limits.JSON_BYTES, "bytes of JSON")
    limits.require_within(name, sum(map(text.count, b",[{")), limits.JSON_VALUES, "JSON values")
    limits.require_within(name, _depth(text), limits.JSON_DEPTH, "levels of nesting")


def flat_lines(name: str, text: bytes) -> pl.DataFrame | None:
    """A long table as JSON Lines, read without a loop. None for any other JSON."""
    lines = text.count(b"\n")
    if lines < _FEW_LINES or not re.match(rb"\{[^\[{\n]+\}\s*\n", text):
        return None
    try:
        keys = pl.scan_ndjson(text, infer_schema_length=None).collect_schema()
        require_small_table(name, len(keys), lines)
        return None if any(kind.is_nested() for kind in keys.dtypes()) else pl.read_ndjson(text, schema=keys)
    except pl.exceptions.PolarsError:
        return None


def documents(name: str, text: bytes) -> list[Record]:
    """The objects of a file that holds one, a list of them, or one after another."""
    source, decoder, found, place = text.decode().rstrip(), json.JSONDecoder(strict=False), [], 0
    try:
        while gap := place < len(source) and _GAP.match(source, place):
            value, place = decoder.raw_decode(source, gap.end())
            found += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{name} is not valid JSON at {where}. Correct it there, or save it again.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{name} is not valid JSON. Save it again.") from None
    return [
        value if isinstance(value, dict) else {"keyword": value} for value in found if isinstance(value, dict | str)
    ]


def indexed_records(found: Sequence[Record]) -> list[Record]:
    """Those in OpenSearch's or Elasticsearch's hits, saved singly or as whole responses. None, for other JSON."""
    if not any("_source" in document or "hits" in document for document in found[:100]):
        return []
    hits = (hit for document in found for hit in records_at(document, "hits.hits") or [document])
    return records_in([hit.get("_source") for hit in hits])


def unwrapped_hits(name: str, text: bytes) -> bytes:
    """Whole search responses as JSON Lines of their records. Any other JSON as it is."""
    if not re.search(rb'"hits"\s*:\s*\{.*?"hits"\s*:\s*\[', text[:_TOP_BYTES], re.DOTALL):
        return text
    require_within_limits(name, text)
    return "\n".join(map(json.dumps, indexed_records(documents(name, text)))).encode() or text


def all_at(records: Sequence[Any], paths: str) -> list[Any]:
    """Each record's value at a dotted path, or at the first of several ("a.b|c") that has one. Else None."""
    path, _, others = paths.partition("|")
    values = list(records)
    for step in path.split("."):
        values = [value.get(step) if isinstance(value, dict) else None for value in values]
    if others:
        return [other if value is None else value for value, other in zip(values, all_at(records, others), strict=True)]
    return values


def at(record: Any, paths: str) -> Any:
    return all_at([record], paths)[0]


def records_at(record: Any, paths: str) -> list[Record]:
    return records_in(at(record, paths))


def records_in(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def frame_of(name: str, records: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    """A column for every key: numbers where all its values are, else text."""
    keys = dict.fromkeys(chain.from_iterable(records))
    require_small_table(name, len(keys), len(records))
    return pl.DataFrame({str(_text(key)): column_of([record.get(key) for record in records]) for key in keys})


def column_of(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds <= {str} or kinds <= {int, float}:
            return pl.Series(values, dtype=pl.String if kinds <= {str} else pl.Float64 if float in kinds else pl.Int64)
    except (TypeError, ValueError, OverflowError):
        pass  # An enormous number, or half an emoji.
    return pl.Series(map(_text, values), dtype=pl.String)


def require_small_table(name: str, columns: int, rows: int) -> None:
    limits.require_within(name, columns, limits.COLUMNS, "columns")
    limits.require_within(name, columns * rows, limits.TABLE_CELLS, "cells")


def _text(value: Any) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, list):
        return ",".join(filter(None, map(_text, value)))
    return "{…}" if isinstance(value, dict) else str(value).encode(errors="replace").decode()


def _depth(text: bytes) -> int:
    """How deeply brackets nest outside strings, found before any parser recurses."""
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    letters = np.frombuffer(marks, np.uint8)
    is_quote = letters == ord('"')
    brackets = letters[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    return int(np.cumsum(steps[: 2 * limits.JSON_VALUES], dtype=np.int32).max(initial=0))

"""Results as versioned JSON: frozen dataclasses of plain values, Polars frames and NumPy arrays. Never pickle."""

import base64
import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, get_origin

import msgspec
import numpy as np
import polars as pl

from queryworth.errors import InputError

Result = TypeVar("Result")

_SCALARS = [pl.String, pl.Float64, pl.Float32, pl.Boolean, pl.Date, pl.Null, pl.Int64, pl.Int32, pl.Int16, pl.Int8]
_SCALARS += [pl.UInt64, pl.UInt32, pl.UInt16, pl.UInt8]
_TYPES: dict[str, pl.DataType] = {str(kind): kind for scalar in _SCALARS for kind in (scalar(), pl.List(scalar))}


@dataclass(frozen=True)
class Output(Generic[Result]):
    """One kind of output folder. The result itself is stored in `<kind>.json`, beside `files(result)`."""

    kind: str
    version: int
    result: type[Result]
    files: Callable[[Result], Mapping[str, bytes]]

    def encode(self, result: Result) -> bytes:
        stored = {"format": f"queryworth {self.kind}", "version": self.version, "content": result}
        return msgspec.json.encode(stored, enc_hook=_plain)

    def decode(self, file: Path) -> Result:
        try:
            stored = msgspec.json.decode(file.read_bytes(), type=_Stored)
            if stored.version > self.version:
                raise InputError(
                    f"{file} was written by a newer queryworth (format {stored.version}). Upgrade to open it."
                )
            return msgspec.json.decode(stored.content, type=self.result, dec_hook=_rich)
        except (msgspec.DecodeError, KeyError, pl.exceptions.PolarsError) as error:
            raise InputError(f"{file} is not a whole saved {self.kind}: {error}. Run it again.") from error


class _Stored(msgspec.Struct):
    format: str
    version: int
    content: msgspec.Raw


def _plain(value: object) -> object:
    if isinstance(value, pl.DataFrame):
        types = {name: str(_TYPES[str(kind)]) for name, kind in value.schema.items()}
        return {"types": types, "columns": value.to_dict(as_series=False)}
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        return {"npy": buffer.getvalue()}
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"{type(value).__name__} cannot be saved")


def _rich(kind: Any, value: Any) -> object:
    if kind is pl.DataFrame:
        return pl.DataFrame(
            [_column(name, _TYPES[text], value["columns"][name]) for name, text in value["types"].items()]
        )
    if (get_origin(kind) or kind) is np.ndarray:
        return np.load(io.BytesIO(base64.b64decode(value["npy"])), allow_pickle=False)
    raise NotImplementedError(f"{kind} cannot be loaded")


def _column(name: str, kind: pl.DataType, values: list[Any]) -> pl.Series:
    if kind == pl.Date:
        return pl.Series(name, values, pl.String).str.to_date("%Y-%m-%d")
    return pl.Series(name, values, kind)

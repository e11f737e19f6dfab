"""Exports write every letter outside ASCII in an address as escapes, such as %C3%BC for ü."""

from binascii import a2b_qp
from string import hexdigits

import polars as pl

# That encoding differs only in its sign, and is decoded many times faster than `unquote` works.
_AS_QUOTED_PRINTABLE = {"=": "=3D"} | {f"%{high}{low}": f"={high}{low}" for high in hexdigits for low in hexdigits}


def unescaped(texts: pl.Series) -> pl.Series:
    """The texts with their escapes as letters."""
    if (escaped := texts.filter(texts.str.contains("%", literal=True)).unique()).is_empty():
        return texts
    quoted = escaped.str.replace_many(_AS_QUOTED_PRINTABLE).cast(pl.Binary)
    return texts.replace(escaped, pl.Series([a2b_qp(text).decode(errors="replace") for text in quoted]))

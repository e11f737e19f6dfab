"""Exports write every letter outside ASCII in an address as escapes, such as %C3%BC for ü."""

from binascii import a2b_qp

import polars as pl


def unescaped(texts: pl.Series) -> pl.Series:
    """The texts with their escapes as letters, to be read as words."""
    escaped = texts.filter(texts.str.contains("%", literal=True)).unique()
    # As quoted-printable, which differs only in its sign, and is decoded many times faster than `unquote` does.
    quoted = escaped.str.replace_many({"=": "=3D", "%": "="}).cast(pl.Binary)
    letters = [a2b_qp(text).decode(errors="replace") for text in quoted]
    return texts.replace(escaped, pl.Series(letters, dtype=pl.String))

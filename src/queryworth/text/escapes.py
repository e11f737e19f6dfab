"""Exports write every letter outside ASCII in an address as escapes, such as %C3%BC for ü."""

from urllib.parse import unquote

import polars as pl


def unescaped(texts: pl.Series) -> pl.Series:
    """The texts with their escapes as letters."""
    escaped = texts.filter(texts.str.contains("%", literal=True)).unique()
    return texts.replace(escaped, pl.Series(map(unquote, escaped), dtype=pl.String)) if len(escaped) else texts

"""What is known of a keyword without the log: its length, whether it names a brand or a retailer, and the like."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from queryworth.data.tables import Data, normal_keywords
from queryworth.errors import InputError
from queryworth.frames import as_frame
from queryworth.prose import shown
from queryworth.segments.log.headers import Wanted, missing_column
from queryworth.segments.log.values import understood
from queryworth.sources.fields import FLAGS
from queryworth.text.tokens import UNSPACED, specificity, words

_UNSPACED = f"[{UNSPACED}]"


def keyword_frame(given: Any) -> pl.DataFrame:
    """A table of keywords, from one or from the keywords alone."""
    if isinstance(given, str | list | tuple | pl.Series):
        given = {"keyword": pl.Series([given] if isinstance(given, str) else given, dtype=pl.String, strict=False)}
    return given.keywords if isinstance(given, Data) else as_frame(given)


def keyword_rows(
    frame: pl.DataFrame, columns: Iterable[str], wanted: Wanted, name: str = "The keyword table", first_row: int = 1
) -> pl.DataFrame:
    """Keywords in their one spelling, and `columns` as numbers or flags: null where unknown or absent."""
    found = {field: frame[:, number] for field, number in wanted.match(frame.columns).columns.items()}
    if "keyword" not in found:
        raise missing_column(name, frame.columns, "keyword")

    read = [normal_keywords(found["keyword"].cast(pl.String)).replace("", None).alias("keyword")]
    for column in columns:
        values = found.get(column, pl.repeat(None, frame.height, dtype=pl.String, eager=True))
        known, faults = understood(values, "flag" if column in FLAGS else "number", required=False)
        for fault in faults:
            row = fault.among(values).arg_true()[0]
            place = f"{name}, row {row + first_row}, column '{shown(values.name)}'"
            raise InputError(f"{place}: '{shown(values[row])}' {fault.what}. {fault.advice or 'Correct it.'}")
        read.append(known.cast(pl.Boolean if column in FLAGS else pl.Float64).alias(column))
    return pl.DataFrame(read)


def characterise(keywords: pl.DataFrame, brands: tuple[str, ...], retailers: tuple[str, ...]) -> pl.DataFrame:
    """Add `length` in words, and flag the keywords that hold a listed name, unless they are flagged either way."""
    text = keywords["keyword"]
    length = text.str.count_matches(" ", literal=True).cast(pl.Int64) + 1
    if (unspaced := text.str.contains(_UNSPACED).arg_true()).len():
        length = length.scatter(unspaced, specificity(text.gather(unspaced), "english"))
    found: Mapping[str, pl.Series] = {"length": length} | {
        flag: _holds_a_name(text, names) for flag, names in {"brand": brands, "retailer": retailers}.items() if names
    }
    return keywords.with_columns(
        (keywords[name].fill_null(values) if name in keywords.columns else values).alias(name)
        for name, values in found.items()
    )


def _holds_a_name(keywords: pl.Series, names: tuple[str, ...]) -> pl.Series:
    """As whole words, in scripts that have spaces."""
    spelt = words(pl.Series(names, dtype=pl.String)).list.join(" ")
    spelt = spelt.filter(spelt != "")
    patterns = spelt.zip_with(spelt.str.contains(_UNSPACED), " " + spelt + " ")
    return (" " + words(keywords).list.join(" ") + " ").str.contains_any(patterns.to_list())

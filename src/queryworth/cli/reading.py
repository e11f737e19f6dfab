"""The arguments of every command that reads exports."""

import re
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import queryworth as qw
from queryworth.errors import InputError
from queryworth.progress import Progress, silent


@Parameter(name="*")
@dataclass(frozen=True)
class Reading:
    """Files, and how to read them.

    Parameters
    ----------
    files
        Exports or plain tables: files, folders or zips.
    column
        What a header of yours means, as "Their header=keyword", or in one file as "a.csv:Their header=keyword".
    encoding
        The text encoding, such as shift_jis, of files that are not UTF-8, UTF-16 or Windows-1252.
    market
        The country to keep, such as gb, where the files cover several.
    whole
        Keep every day of every query. Otherwise, past about a million such rows, days are summed.
    """

    files: Annotated[list[Path], Parameter(name="FILE")]
    _: KW_ONLY
    column: list[str] = field(default_factory=list)
    encoding: str | None = None
    market: str | None = None
    whole: bool = False

    def read(self, progress: Progress = silent) -> "qw.Data":
        """The tables that the files hold."""
        columns = _by_file(column_meanings(self.column))
        return qw.read(
            *self.files,
            columns=columns,
            encoding=self.encoding,
            market=self.market,
            whole=self.whole,
            progress=progress,
        )


def column_meanings(options: list[str]) -> dict[str, str]:
    """Each `--column "Their header=keyword"`, as header -> meaning."""
    columns = {}
    for typed in options:
        header, _, meaning = typed.rpartition("=")
        if not header.strip():
            raise InputError(f'--column takes a header and its meaning, as "Their header=keyword", not "{typed}".')
        columns[header] = meaning
    return columns


def _by_file(meanings: dict[str, str]) -> dict[str, Any]:
    """A header may have a colon of its own, but not after what looks like a file's name."""
    columns: dict[str, Any] = {}
    for typed, meaning in meanings.items():
        if found := re.fullmatch(r"(.+?\.[A-Za-z]{2,7}):(.+)", typed):
            columns.setdefault(found[1], {})[found[2]] = meaning
        else:
            columns[typed] = meaning
    return columns

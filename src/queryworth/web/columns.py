"""A file's columns, for the user to name: what each holds, what it can mean, and what it is taken for."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from queryworth.errors import InputError
from queryworth.segments.log.headers import KEYWORD_TABLE, LOG, MEANINGS as LOG_MEANINGS, Wanted
from queryworth.sources.fields import IGNORE, MEANINGS, field_of
from queryworth.sources.files import open_file
from queryworth.sources.formats import Format
from queryworth.sources.meanings import Meanings
from queryworth.sources.opening import Opener
from queryworth.sources.part import Part
from queryworth.sources.preview import preview
from queryworth.web.projects import Shelf

_COMMONEST = ("keyword", "volume", "position", "clicks", "impressions", "url", "title", "cpc", "difficulty")
# A file among the logs may be the keyword table.
_LOGS = Format(LOG.name, columns={**KEYWORD_TABLE.columns, **LOG.columns})


@dataclass(frozen=True)
class Column:
    """`detected` is what it is read as. It is None where the user has said, or the file cannot be read."""

    examples: list[str]
    detected: str | None


def meanings_on(shelf: Shelf) -> list[str]:
    if shelf == "logs":
        return list(LOG_MEANINGS)
    return [*_COMMONEST, *sorted(set(MEANINGS) - set(_COMMONEST)), IGNORE]


def columns_of(file: Path, shelf: Shelf, chosen: Mapping[str, str], encoding: str | None) -> dict[str, Column]:
    """By header. One that several sheets have is shown once, as the first sheet that uses it has it."""
    examples, taken = preview(file, encoding), None
    with suppress(InputError):
        taken = _in_a_log(list(examples), chosen) if shelf == "logs" else _in_an_export(file, chosen, encoding)
    return {
        header: Column(cells, None if taken is None or header in chosen else taken.get(header, "not used"))
        for header, cells in examples.items()
    }


def _in_an_export(path: Path, chosen: Mapping[str, str], encoding: str | None) -> dict[str, str]:
    """By the reader itself, which goes by more than headers."""
    opener = Opener(Meanings({path.name: chosen}), encoding)
    parts = (part for file in open_file(path, True) for part in opener.open(file) if isinstance(part, Part))
    found = [(header.strip(), field_of(column)) for part in parts for column, header in part.headers.items()]
    return dict(reversed(found))


def _in_a_log(headers: list[str], chosen: Mapping[str, str]) -> dict[str, str]:
    return {headers[at]: field for field, at in reversed(Wanted(_LOGS, chosen).match(headers).columns.items())}

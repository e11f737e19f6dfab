"""A file's columns, for the user to name: what each holds, what it can mean, and what it is taken for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from queryworth.segments.log.headers import KEYWORD_TABLE, LOG, MEANINGS as LOG_MEANINGS
from queryworth.sources.fields import IGNORE, MEANINGS, field_of, header_key
from queryworth.sources.formats import Format, match_header
from queryworth.sources.preview import previews
from queryworth.sources.recognition import FORMATS
from queryworth.web.projects import Shelf

_COMMONEST = ("keyword", "volume", "position", "clicks", "impressions", "url", "title", "cpc", "difficulty")
# A file among the logs may be the keyword table.
_LOGS = Format(LOG.name, columns={**KEYWORD_TABLE.columns, **LOG.columns})


@dataclass(frozen=True)
class Column:
    """`detected` is its meaning if the user gives it none."""

    examples: list[str]
    detected: str | None


def meanings_on(shelf: Shelf) -> list[str]:
    if shelf == "logs":
        return list(LOG_MEANINGS)
    return [*_COMMONEST, *sorted(set(MEANINGS) - set(_COMMONEST)), IGNORE]


def columns_of(file: Path, shelf: Shelf, chosen: Mapping[str, str], encoding: str | None) -> dict[str, Column]:
    """By header. One that several sheets have is shown once, as the first sheet that uses it has it."""
    formats, columns = [_LOGS] if shelf == "logs" else FORMATS, dict[str, Column]()
    for table in previews(file, encoding):
        headers = [header for header, _ in table]
        detected = _detected(headers, formats, chosen)
        for header, examples in table:
            others = {other: meaning for other, meaning in chosen.items() if other != header}
            meaning = (_detected(headers, formats, others) if header in chosen else detected).get(header)
            if header and (header not in columns or (meaning and not columns[header].detected)):
                columns[header] = Column(examples, meaning)
    return columns


def _detected(headers: list[str], formats: Sequence[Format], chosen: Mapping[str, str]) -> dict[str, str]:
    match = match_header(headers, formats, {header_key(header): meaning for header, meaning in chosen.items()})
    if match is None or match.format.refusal:
        return {}
    return {headers[number]: field_of(column) for column, number in reversed(match.columns.items())}

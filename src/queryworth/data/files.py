"""The files that a result was made from."""

from collections.abc import Collection, Iterable

from queryworth.data.tables import SCHEMAS, Source
from queryworth.prose import short_names


def file_names(sources: Iterable[Source], tables: Collection[str] = SCHEMAS) -> tuple[str, ...]:
    """Those that filled any of the `tables`. A report is sent to others, so it names no folder of the user's."""
    files = dict.fromkeys(source.file for source in sources if any(table in tables for table in source.tables))
    return tuple(dict.fromkeys(map(short_names(files).__getitem__, files)))

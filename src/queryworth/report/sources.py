"""The files behind a result, and what each was used for, in words."""

import re
from collections.abc import Iterable

from queryworth.data.tables import GOOGLE, Source
from queryworth.prose import shown

_USES = {
    "keywords": "keywords",
    "results": "results pages",
    "rankings": "rankings",
    "traffic": "clicks by query",
    "page_traffic": "pages' history",
    "pages": "pages",
    "links": "internal links",
    "domains": "domains' authority",
    "totals": "daily totals",
    "seasons": "seasons",
}


def as_given(files: Iterable[str]) -> list[str]:
    """A zip is named once, for all that is in it."""
    return list(dict.fromkeys(re.sub(r"(?is)(?<=\.zip)/.*", "", name) for name in files))


def used_for(source: Source) -> str | None:
    """Such as "clicks by query (Bing; 2026-01-01 to 2026-03-31; device Mobile)"."""
    if not source.tables:
        return "its export's filters" if source.format.endswith("filters") else None
    dates = " to ".join(dict.fromkeys(str(day) for day in (source.start, source.end) if day))
    filters = (f"{kind} {shown(value, 80)}" for kind, value in source.filters.items())
    scope = "; ".join(filter(None, [None if source.engine == GOOGLE else source.engine, dates, *filters]))
    return ", ".join(_USES.get(table, table) for table in source.tables) + f" ({scope})" * bool(scope)

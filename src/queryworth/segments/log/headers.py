"""Which column of a log is which."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.sources.fields import FLAGS, IGNORE, header_key
from queryworth.sources.formats import Format, Match, match_header
from queryworth.sources.grids import Grid

# Beside `user_query`, OpenSearch's `query` is the request that was made of it.
_KEYWORD = "keyword|user_query|query|search_term|search_query"
# An export of an index has each record inside `_source`. These are its fields in User Behavior Insights.
SOURCE = "_source"
_IN_SOURCE = {
    "user_query": "keyword",
    "query_id": "query_id",
    "client_id": "user",
    "timestamp": "time",
    "action_name": "action",
    "event_attributes": "event",
}
LOG = Format(
    "a search log",
    columns={
        "keyword": _KEYWORD,
        "organic_clicks": "organic_clicks",
        "sponsored_clicks": "sponsored_clicks|paid_clicks|ad_clicks",
        "sponsored_shown": "sponsored_shown|ads_shown",
        "weekend": "weekend|is_weekend",
        "time": "time|timestamp|datetime|date|day",
        "date": "date",  # beside a time, which may then be only the hour
        "user": "user|user_id|client_id|ip",
        "search_id": "search_id",
        "query_id": "query_id",  # of a search in a log of events, but elsewhere often of a keyword
        "searches": "searches",
        "action": "action_name|action",
        "event": "event_attributes",
    },
)
_FLAG = "{0}|is_{0}|has_{0}|contains_{0}|{0}_flag|is_{0}_keyword|is_{0}_term|is_{0}_query"
KEYWORD_TABLE = Format(
    "a keyword table",
    columns={
        "keyword": _KEYWORD,
        "brand": _FLAG.format("brand") + "|branded|is_branded",
        "retailer": _FLAG.format("retailer"),
    },
)
# What `columns=` may map a header to.
MEANINGS = (*LOG.columns, *FLAGS, IGNORE)


@dataclass(frozen=True)
class Wanted:
    """The columns to look for. `meanings` maps a header of the user's to a field, and overrules the format."""

    format: Format
    meanings: Mapping[str, str]

    def match(self, header: Sequence[str]) -> Match:
        """A meaning given for a path such as `event_attributes.ad` matches the column that holds it."""
        meanings = {header_key(given): field for given, field in self.meanings.items()}
        # Flattened to a table, a record's fields keep their path.
        flat = {header_key(f"{SOURCE}.{key}"): field for key, field in _IN_SOURCE.items() if self.format is LOG}
        meanings = {key: field for key, field in flat.items() if field not in meanings.values()} | meanings
        found = match_header(header, [self.format], meanings)
        columns = dict(found.columns) if found else {}
        for given, field in self.meanings.items():
            if field not in (*columns, IGNORE) and (holder := given.partition(".")[0]) in header:
                columns[field] = header.index(holder)
        if SOURCE in header and self.format is LOG and "organic_clicks" not in {*columns, *self.meanings.values()}:
            ignored = {key.removeprefix(f"{SOURCE}.") for key, field in self.meanings.items() if field == IGNORE}
            inside = {key: field for key, field in (_IN_SOURCE | dict(self.meanings)).items() if key not in ignored}
            fields = [field for field in inside.values() if field != IGNORE]
            columns = dict.fromkeys(fields, header.index(SOURCE)) | columns
        return Match(self.format, tuple(header), columns)

    def path_within(self, field: str, header: str) -> list[str]:
        """The keys that lead from a matched column to the field's value, if it is nested."""
        paths = [given.split(".") for given, meant in self.meanings.items() if meant == field]
        if header == SOURCE:
            usual = [[key] for key, meant in _IN_SOURCE.items() if meant == field]
            paths = [path if path[0] == SOURCE else [SOURCE, *path] for path in paths or usual]
        return next((path[1:] for path in paths if path[0] == header), [])

    def paths(self, headers: Mapping[str, str]) -> dict[str, str]:
        """Of the fields under these headers, the dotted path of each that is nested."""
        nested = {field: keys for field, header in headers.items() if (keys := self.path_within(field, header))}
        return {field: ".".join([headers[field], *keys]) for field, keys in nested.items()}


def find_header(name: str, grids: Iterable[Grid], wanted: Wanted) -> tuple[Grid, int, Match]:
    """The grid, and the row in it, that names the most wanted columns. The grids are ways to split one file."""
    rows = [(grid, number, wanted.match(row)) for grid in grids for number, row in enumerate(grid.top) if any(row)]
    if not rows:
        raise InputError(f"{name} is empty. Export it again.")
    grid, number, match = max(rows, key=lambda row: (len(row[2].columns), len(row[2].header) > 1, -row[1]))
    keys = [header_key(header) for header in match.header]
    for column in match.columns.values():
        if keys.count(keys[column]) > 1:
            raise InputError(f"{name} has two columns named '{shown(match.header[column])}'. Remove or rename one.")
    return grid, number, match


def missing_column(name: str, header: Sequence[str], field: str) -> InputError:
    field = field.replace("user_id", "user")
    cells = [cell for cell in header if cell.strip()]
    return InputError(
        f"{name} has no column for {field}. Its headers seem to be: {listed(cells)}.",
        Remedy("if one of them holds it, say which", "columns", {"Their header": field}),
    )

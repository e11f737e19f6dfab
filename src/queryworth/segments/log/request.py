"""The columns that a user asks for by name."""

from collections.abc import Mapping
from dataclasses import dataclass

from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.segments.log.files import Table
from queryworth.segments.log.headers import KEYWORD_TABLE, LOG, MEANINGS, SOURCE, Wanted
from queryworth.segments.log.searches import is_events
from queryworth.sources.fields import FLAGS, IGNORE, header_key

# The names of columns and terms in the results.
_TAKEN = {"keyword", "searches", "logged_searches", "organic_clicks", "sponsored_clicks", "logged", "kept", "volume"}
_TAKEN |= {"popularity", "popularity_rank", "mean", "variance", "zero_factor", "leans", "p_ads", "clicks", "in_log"}
_TAKEN |= {"retailer", "brand", "length", "sponsored_shown", "weekend"}
_TAKEN_STARTS = ("segment_", "clicks_per_search", "sponsored_share", "__", "^")


@dataclass(frozen=True)
class Request:
    columns: Mapping[str, str]
    keyword_covariates: tuple[str, ...]
    search_covariates: tuple[str, ...]
    one_per: str | None
    sponsored_when: str | None

    def __post_init__(self) -> None:
        for meaning in self.columns.values():
            if meaning not in MEANINGS:
                raise InputError(f"A log's column cannot mean '{shown(meaning)}'. It can mean: {', '.join(MEANINGS)}.")
        own = [*self.keyword_covariates, *self.search_covariates]
        for name in own:
            if name in _TAKEN or name.startswith(_TAKEN_STARTS) or own.count(name) > 1:
                raise InputError(
                    f"'{shown(name)}' cannot be named as a covariate: it is already one, or names a result. "
                    "Leave it out, or rename the column."
                )

    @property
    def own_fields(self) -> dict[str, str]:
        """The name in SQL of each of the user's search covariates, so that no text of theirs is part of the count."""
        return {f"covariate_{number}": name for number, name in enumerate(self.search_covariates)}

    @property
    def sponsored_as(self) -> str | None:
        """The value that marks a sponsored event: empty for any that is true."""
        return None if self.sponsored_when is None else self.sponsored_when.partition("=")[2].strip()

    def wanted_of_keywords(self) -> Wanted:
        meanings = {header: field for header, field in self.columns.items() if field in ("keyword", *FLAGS, IGNORE)}
        return Wanted(KEYWORD_TABLE, meanings | {name: name for name in self.keyword_covariates})

    def wanted(self) -> Wanted:
        meanings = {header: field for header, field in self.columns.items() if field not in FLAGS}
        meanings |= {name: field for field, name in self.own_fields.items()}
        if self.one_per and self.one_per != "user":
            meanings[self.one_per] = "user"
        if self.sponsored_when is not None:
            meanings[self.sponsored_when.partition("=")[0].strip()] = "mark"
        return Wanted(LOG, meanings)


def require_columns_seen(request: Request, tables: list[Table], keyword_header: tuple[str, ...]) -> None:
    if not tables:
        raise InputError("There is no log among the files given.")
    if request.sponsored_when is not None and not is_events(tables[0]):
        raise InputError(f"{tables[0].name} is not a log of events. Name no attribute to mark its sponsored clicks.")
    seen = {header_key(header) for table in tables for header in table.header}
    of_keywords = {header_key(header) for header in keyword_header}
    for header, field in request.columns.items():
        if field in FLAGS and header_key(header) not in of_keywords:
            problem = f"The keyword table has no column named '{shown(header)}'."
            problem = problem if keyword_header else f"Only a keyword table's column can mean {field}."
            raise InputError(problem, Remedy(f"give a keyword table with the column '{shown(header)}'", "keywords"))
    # What is inside `_source` is not known until it is read.
    for header, field in () if SOURCE in tables[0].header else request.wanted().meanings.items():
        if field in ("keyword", IGNORE) and header_key(header) in of_keywords:
            continue
        if not seen.intersection([header_key(header), header_key(header.partition(".")[0])]):
            headers = listed(tables[0].header)
            raise InputError(f"The log has no column named '{shown(header)}'. Its headers seem to be: {headers}.")

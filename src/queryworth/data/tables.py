"""`Data`: the tables that every model reads. Unknown is null, never 0."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from inspect import Parameter, Signature
from typing import Any, cast

import polars as pl

from queryworth.errors import InputError
from queryworth.frames import as_frame, mended
from queryworth.remedies import Remedy, Wording, in_python, worded

_TEXT, _NUMBER, _WHOLE, _FLAG, _DATE = pl.String(), pl.Float64(), pl.Int64(), pl.Boolean(), pl.Date()
AUTHORITIES = ("page_authority", "domain_authority")
_AUTHORITY = dict.fromkeys(AUTHORITIES, _NUMBER)
_SEEN = {"clicks": _NUMBER, "impressions": _NUMBER}
_MEASURED = {"start": _DATE, "end": _DATE, **_SEEN, "position": _NUMBER, "site": _TEXT}
TRAFFIC_TABLES = ("traffic", "page_traffic", "totals")

SCHEMAS: dict[str, dict[str, pl.DataType]] = {
    "keywords": {
        "keyword": _TEXT,
        **dict.fromkeys(["volume", "volume_low", "volume_high", "cpc", "difficulty"], _NUMBER),
        "intent": _TEXT,
        "features": _TEXT,
        "brand": _FLAG,
        "retailer": _FLAG,
        "topic": _TEXT,
    },
    "results": {"keyword": _TEXT, "position": _WHOLE, "url": _TEXT, "title": _TEXT, **_AUTHORITY},
    "rankings": {
        "site": _TEXT,
        "keyword": _TEXT,
        "position": _NUMBER,
        "depth": _WHOLE,
        "url": _TEXT,
        "title": _TEXT,
        **_AUTHORITY,
        "rival_page_authority": _NUMBER,
        "rival_domain_authority": _NUMBER,
        "previous_position": _NUMBER,
        "held_features": _TEXT,
        "vendor_clicks": _NUMBER,
    },
    "other_rankings": {"site": _TEXT, "keyword": _TEXT, "position": _NUMBER, "url": _TEXT},
    "traffic": {"keyword": _TEXT, "url": _TEXT, "period": _TEXT, **_MEASURED, "top_impressions": _NUMBER},
    "ads": {
        **{"keyword": _TEXT, **_SEEN, "cost": _NUMBER, "conversions": _NUMBER},
        **{"start": _DATE, "end": _DATE, "campaign": _TEXT, "excluded": _FLAG},
    },
    "page_traffic": {"url": _TEXT, **_MEASURED},
    "pages": {
        **{"url": _TEXT, "title": _TEXT, "page_authority": _NUMBER, **_SEEN, "position": _NUMBER},
        **dict.fromkeys(["heading", "subheadings", "description", "text", "language"], _TEXT),
        **dict.fromkeys(["sessions", "conversions", "revenue"], _NUMBER),
    },
    "links": {"source": _TEXT, "target": _TEXT, "anchor": _TEXT},
    "domains": {"domain": _TEXT, "domain_authority": _NUMBER},
    "totals": {"date": _DATE, **_SEEN, "site": _TEXT},
    "seasons": {"keyword": _TEXT, "month": _DATE, "volume": _NUMBER},
}

_KINDS = {_TEXT: "text", _NUMBER: "a number", _WHOLE: "a whole number", _FLAG: "true or false", _DATE: "a date"}
# Lower-case letters with no other Unicode spelling: Latin, Cyrillic, Hebrew, Arabic, kana, Chinese and Korean.
PLAIN_LETTERS = "ß-ÿа-џא-תء-يぁ-ゖァ-ー一-鿕가-힣"
_PLAIN_WORD = rf"[!-&(-<>-@\[-~{PLAIN_LETTERS}]+"
# Surely in its normal spelling already, and without the = or ' with which spreadsheets mark text.
PLAIN_KEYWORD = f"^{_PLAIN_WORD}(?: {_PLAIN_WORD})*$"
GOOGLE = "Google"
# The format whose ads are keywords that were bid on, and not searches.
BID_KEYWORDS = "Google Ads keywords"
# The formats of the sources that were passed over.
NOT_READ, OWN_OUTPUT = "not read", "queryworth's own output"
_HUGE = 1e15
_RANGES: dict[str, tuple[int, float]] = {
    **dict.fromkeys(["volume", "volume_low", "volume_high", "cpc", "cost", "conversions", *_SEEN], (0, _HUGE)),
    **dict.fromkeys(["vendor_clicks", "sessions"], (0, _HUGE)),
    **dict.fromkeys(["position", "previous_position"], (1, 100_000)),
    "depth": (0, 100_000),
    "difficulty": (0, 100),
}


def tidy_text(text: pl.Expr) -> pl.Expr:
    """Composed accents and single spaces, without zero-width spaces, control characters or terminal colours."""
    visible = text.str.replace_all(r"[\u200b\ufeff]|\x1b\[[0-9;]*[mM]", "").str.normalize("NFC")
    return visible.str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()


def normal_keyword(keyword: pl.Expr) -> pl.Expr:
    """The one spelling by which a keyword is joined across tables."""
    return tidy_text(keyword.str.to_lowercase())


def normal_keywords(keywords: pl.Series) -> pl.Series:
    """`normal_keyword` for a column, quicker where most keywords are already plain."""
    return mended(keywords, PLAIN_KEYWORD, normal_keyword(pl.first()))


def out_of_range(column: pl.Series) -> tuple[pl.Series, str] | None:
    """If a column of that name holds impossible numbers: which rows do, and the rule that they break."""
    if column.name not in _RANGES or not column.dtype.is_numeric():
        return None
    low, high = _RANGES[column.name]
    if not column.count() or (low <= cast(float, column.min()) and cast(float, column.max()) <= high):
        return None
    wrong = (column < low) | (column > high)
    rule = f"from {low} to {high:,.0f}" if high < _HUGE else f"{low} or more, within reason"
    return (wrong, f"{column.name} must be {rule}")


def volume_middle() -> pl.Expr:
    """What a volume given as a range counts as: its middle on a log scale. Null for an exact volume."""
    return ((pl.col("volume_low") + 1) * (pl.col("volume_high") + 1)).sqrt() - 1


def conform(table: str, rows: Any) -> pl.DataFrame:
    """`rows`, in order, with exactly the columns and types of `table`."""
    schema = SCHEMAS[table]
    if rows is None:
        return pl.DataFrame(schema=schema)
    frame = as_frame(rows)
    key = "keyword" if "keyword" in schema else next(iter(schema))
    if frame.height and key not in frame.columns:
        raise InputError(f"The {table} table needs a column named '{key}'. It has: {', '.join(frame.columns)}.")
    unknown = pl.repeat(None, frame.height, eager=True)
    given = (frame.get_column(name, default=unknown.alias(name)) for name in schema)
    frame = pl.DataFrame([_conform_column(table, column) for column in given])
    return frame.with_columns(normal_keywords(frame["keyword"])) if "keyword" in schema else frame


def _conform_column(table: str, given: pl.Series) -> pl.Series:
    kind = SCHEMAS[table][given.name]
    where = f"The {table} table's column '{given.name}'"
    try:
        is_written_date = kind == _DATE and given.dtype == _TEXT
        column = (
            given.str.head(10).str.to_date("%F", strict=False) if is_written_date else given.cast(kind, strict=False)
        )
    except pl.exceptions.PolarsError:
        raise InputError(f"{where} is of type {given.dtype}, and must hold {_KINDS[kind]} in each row.") from None
    wrong, rule = column.is_null() & given.is_not_null(), f"it must be {_KINDS[kind]}"
    if kind == _WHOLE and given.dtype.is_float():
        wrong |= given != column
    if not wrong.any() and (found := out_of_range(column)):
        wrong, rule = found
    if wrong.any():
        row = wrong.arg_true()[0]
        raise InputError(f"{where} holds {given[row]!r} in row {row + 1}, but {rule}. Unknown is null.")
    return column


@dataclass(frozen=True)
class Source:
    """One file as it was read. `dropped` counts the rows left out, by reason.

    `merged` counts the rows joined to another row for the same thing. `days` is the length of the file's period.
    `engine`, `start`, `end` and `filters` are those of an export of search traffic. `remedies` has what can be done
    about some of the `notes`, by note.
    """

    file: str
    format: str
    tables: tuple[str, ...] = ()
    rows: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    market: str | None = None
    currency: str | None = None
    authority_vendor: str | None = None
    top_rows_only: bool = False
    notes: tuple[str, ...] = ()
    merged: int = 0
    site: str | None = None
    days: int | None = None
    remedies: dict[str, tuple[Remedy, ...]] = field(default_factory=dict)
    engine: str | None = None
    start: date | None = None
    end: date | None = None
    filters: dict[str, str] = field(default_factory=dict)

    @property
    def was_read(self) -> bool:
        return self.format not in (NOT_READ, OWN_OUTPUT)

    def worded_notes(self, wording: Wording = in_python) -> list[str]:
        """Each note, followed by its remedies in a front end's words."""
        return [f"{note} {worded(self.remedies.get(note, ()), wording)}".strip() for note in self.notes]


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Data:
    """A frozen set of Polars tables. Each is always there, with all its columns; unknown is null, never 0.

    Parameters
    ----------
    keywords, results, rankings, other_rankings, traffic, ads, page_traffic, pages, links, domains, totals, seasons
        Each a Polars or pandas frame, or a mapping of columns, as in the manual's reference of input tables. Rows are
        kept in order and never joined. Missing columns become null, and others are left out.
    sources
        The files that the rows came from. `read` fills it.

    Examples
    --------
    >>> data = qw.Data(keywords={"keyword": ["Wool Socks"], "volume": [2400]})
    >>> data.keywords.select("keyword", "volume", "cpc").row(0)
    ('wool socks', 2400.0, None)
    >>> data.replace(domains={"domain": ["example.com"]})
    Data(keywords: 1 rows, domains: 1 rows)
    """

    keywords: pl.DataFrame
    results: pl.DataFrame
    rankings: pl.DataFrame
    other_rankings: pl.DataFrame
    traffic: pl.DataFrame
    ads: pl.DataFrame
    page_traffic: pl.DataFrame
    pages: pl.DataFrame
    links: pl.DataFrame
    domains: pl.DataFrame
    totals: pl.DataFrame
    seasons: pl.DataFrame
    sources: tuple[Source, ...]

    def __init__(self, *, sources: tuple[Source, ...] = (), **tables: Any) -> None:
        object.__setattr__(self, "sources", tuple(sources))
        self._hold(dict.fromkeys(SCHEMAS) | tables)

    # What `help` and a notebook show. A misspelt table still gets our message, and not Python's.
    __signature__ = Signature(
        [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None if name in SCHEMAS else ())
            for name in [*SCHEMAS, "sources"]
        ]
    )

    def replace(self, **tables: Any) -> "Data":
        """A copy with some tables changed."""
        copy = object.__new__(Data)
        vars(copy).update(vars(self))
        copy._hold(tables)
        return copy

    @classmethod
    def from_conforming(cls, tables: Mapping[str, pl.DataFrame], sources: tuple[Source, ...]) -> "Data":
        """Without checking or copying: for tables that are all there, and already as `conform` would make them."""
        data = object.__new__(cls)
        vars(data).update(tables, sources=sources)
        return data

    @property
    def traffic_is_cut(self) -> bool:
        """Whether `traffic` came from an export that holds only the rows with the most clicks."""
        return self.is_cut("traffic")

    @property
    def cut_to(self) -> int:
        """How many rows such exports have."""
        return sum(source.rows for source in self.sources if source.top_rows_only and "traffic" in source.tables)

    def is_cut(self, table: str) -> bool:
        return any(source.top_rows_only and table in source.tables for source in self.sources)

    def table(self, name: str) -> pl.DataFrame:
        """The table of that name."""
        require_table(name)
        frame: pl.DataFrame = getattr(self, name)
        return frame

    def _hold(self, tables: Mapping[str, Any]) -> None:
        for name, rows in tables.items():
            require_table(name)
            object.__setattr__(self, name, conform(name, rows))

    def __repr__(self) -> str:
        sizes = [f"{name}: {rows:,} rows" for name in SCHEMAS if (rows := self.table(name).height)]
        return f"Data({', '.join(sizes)})"


def require_table(name: str) -> None:
    """Refuse a name that is no table's."""
    if name not in SCHEMAS:
        raise InputError(f"There is no table named '{name}'. The tables are: {', '.join(SCHEMAS)}.")


def require_data(given: object, call: str) -> None:
    """Refuse a frame or a path in place of a `Data`."""
    if not isinstance(given, Data):
        raise InputError(f"{call} takes a Data, from qw.read(...) or qw.Data(...), not {type(given).__name__}.")

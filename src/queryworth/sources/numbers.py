"""Numbers as people and vendors write them: 2.206, "3,505", 1 234,5, $0.40, 1K – 10K, <10, --.

Whether a lone mark before three digits separates thousands or decimals is settled by the column's other cells,
then by what the column holds, then by the file's other columns. Where none of them tells, the file is refused.
"""

import polars as pl

from queryworth.data.currencies import SYMBOLS
from queryworth.frames import mended
from queryworth.parallel import each
from queryworth.sources.fields import COUNTS, DECIMALS, field_of, header_key
from queryworth.sources.part import Part

UNKNOWN = ["", "-", "--", "—", "–", "n/a", "na", "#n/a", "nan", "null", "none", "nil", "?", "unknown", "\\n"]
# Google Analytics' rows for what it does not know, or has lumped together.
NOT_SET = ["(not set)", "(not provided)", "(other)"]
# What a spreadsheet shows for a formula that failed, in any language: #DIV/0!, #WERT!, #¿NOMBRE?, #N/A, Err:502.
SPREADSHEET_ERROR = r"^(?:#[¡¿]?[A-ZÀ-ÞА-Я/0_]{3,}[!?]|#N/?[ADVB]|#Н/Д|Err:5\d\d)$"

_NOISE = r"(?:us|ca?|au?|nz|r)\$|[\s\u200b\u200e\u200f'’\p{Sc}]|\b(?:usd|eur|gbp|chf|cad|aud|pln|sek)\b|zł|kr\b"
_CURRENCY = r"(?i)((?:us|ca?|au?|nz|r)?\p{Sc}|[a-z]{3}|zł)\s*\d|\d\s*(\p{Sc}|[a-z]{3}|zł)"
_EITHER_WAY = r"^[1-9]\d{0,2}[.,]\d{3}$"
_WRITTEN_WITH = {
    ".": r"^-?(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?(?:e[+-]?\d+)?$",
    ",": r"^-?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?(?:e[+-]?\d+)?$",
}
_OTHER = {".": ",", ",": "."}
_SCALES = {"k": 1e3, "m": 1e6}
_RANGE = r"^(?:<|([\d.,]+[km]?)(?:[-–—]|to))([\d.,]+[km]?)$"
_NOT_FOUND = r"^(?:>(\d+)|(\d+)\+|notintop(\d+)|notranked|notranking|notfound|lost)$"
_NOT_A_NUMBER = "is not a number. Correct it, or leave the cell empty."
_CELL = pl.col("cell")


def parse_numbers(part: Part) -> None:
    """Turn every numeric field of `part.rows` into floats."""
    names = [name for name in part.rows.columns if field_of(name) in COUNTS | DECIMALS]
    if not names:
        return
    quick = part.rows.lazy().select(_cast(pl.col(name), name, part.rows.schema[name]) for name in names).collect()
    inside: dict[str, pl.Series] = {}
    for values, *others in _parse_written(part, quick):
        quick = quick.with_columns(values)
        inside |= {other.name: other for other in others}
    for name in names:
        if not part.rows.schema[name].is_integer() and (endless := quick[name].is_infinite()).any():
            part.refuse(name, endless, _NOT_A_NUMBER)
    # What was found inside other cells gives way to the file's own columns.
    quick = quick.fill_nan(None).with_columns(quick[name].fill_null(inside[name]) for name in inside if name in names)
    part.rows = part.rows.with_columns(**inside | quick.to_dict()).drop("rate", strict=False)


def currency_code(said: str) -> str | None:
    """From a cell that names a currency, by its letters or its sign."""
    said = said.strip().upper()
    return (
        None
        if said.lower() in UNKNOWN
        else SYMBOLS.get(said, "".join(filter(str.isalpha, header_key(said).upper())) or None)
    )


def _cast(cells: pl.Expr, name: str, kind: pl.DataType) -> pl.Expr:
    """The usual case. A count must be bare digits here, since 2.206 may be thousands."""
    whole = kind == pl.String and field_of(name) in COUNTS
    return (cells.cast(pl.Int64, strict=False) if whole else cells).cast(pl.Float64, strict=False)


def _parse_written(part: Part, quick: pl.DataFrame) -> list[list[pl.Series]]:
    """`_parse` for each column that the usual case, in `quick`, failed on or may have misread."""
    written = [column.name for column in quick if column.null_count() > part.rows[column.name].null_count()]
    if not written:
        return []
    # A percentage is never used, but shows how the file writes decimals.
    texts = [name for name in [*quick.columns, "rate"] if part.rows.schema.get(name) == pl.String]
    texts = [name for name in texts if name in written or field_of(name) not in COUNTS]
    spellings = dict(zip(texts, each(_spellings, part.rows.select(texts)), strict=True))
    marks = {name: _decimal_marks(cells["bare"]) for name, cells in spellings.items()}
    in_file = set().union(*marks.values()) or _marks_from_counts(spellings)
    doubtful = [name for name in texts if name in written or ("," in in_file and name != "rate")]
    return each(lambda name: _parse(part, quick[name], spellings[name], marks[name], in_file), doubtful)


def _spellings(column: pl.Series) -> pl.DataFrame:
    """cell, bare: each distinct cell, and the same without currency, spaces and other noise."""
    bare = (
        pl.first()
        .str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all(_NOISE, "")
        .str.replace("−", "-")
        .str.replace(r"^[+#=]+(\d)", "$1")
    )
    cells = column.unique().drop_nulls()
    digits = mended(cells, "^[0-9.,%]+$", bare)
    is_share = field_of(column.name) in ("rate", "difficulty")
    return pl.DataFrame({"cell": cells, "bare": digits.str.strip_chars("%") if is_share else digits})


def _decimal_marks(bare: pl.Series) -> set[str]:
    """The marks that some cell can only be using for decimals."""
    fits = {mark: bare.str.contains(pattern) for mark, pattern in _WRITTEN_WITH.items()}
    return {mark for mark in fits if (fits[mark] & ~fits[_OTHER[mark]]).any()}


def _marks_from_counts(spellings: dict[str, pl.DataFrame]) -> set[str]:
    """A count has no decimals, so the mark that it does not use is the decimal one."""
    counts = [cells["bare"] for name, cells in spellings.items() if field_of(name) in COUNTS]
    return {_OTHER[mark] for mark in _OTHER for bare in counts if bare.str.contains(rf"^\d+[{mark}]\d{{3}}$").any()}


def _parse(
    part: Part, quick: pl.Series, cells: pl.DataFrame, in_column: set[str], in_file: set[str]
) -> list[pl.Series]:
    """The column as floats, then whatever else its cells say: ranges' bounds, a depth, a currency."""
    name, field, bare = quick.name, field_of(quick.name), pl.col("bare")
    mark = _decimal_mark(part, name, cells, in_column, in_file)
    if mark == ".":
        cells = cells.filter(_cast(_CELL, name, pl.String()).is_null())
    values, understood = {name: _value(bare, mark)}, bare.is_in(UNKNOWN)
    if name == "volume" and cells["bare"].str.contains(_RANGE).any():
        high = _value(bare.str.extract(_RANGE, 2), mark)
        low = pl.when(high.is_not_null()).then(_value(bare.str.extract(_RANGE, 1), mark).fill_null(0))
        values = {name: values[name].fill_null(volume_for_range(low, high)), "volume_low": low, "volume_high": high}
    if field in ("position", "previous_position"):
        understood |= bare.str.contains(_NOT_FOUND)
        if name == "position" and cells.select((bare.str.contains(_NOT_FOUND) & bare.str.contains(r"\d")).any()).item():
            values["depth"] = pl.when(bare.str.contains(_NOT_FOUND)).then(bare.str.extract(r"(\d+)").cast(pl.Float64))
    if field in ("cpc", "cost", "revenue") and not part.has("currency") and cells["cell"].str.contains(_CURRENCY).any():
        values["currency"] = (
            pl.coalesce(_CELL.str.extract(_CURRENCY, side) for side in (1, 2)).str.to_uppercase().replace(SYMBOLS)
        )
    cells = cells.with_columns(**values)
    wrong = cells.filter(pl.col(name).is_null() & ~understood)["cell"]
    if wrong.len():
        part.refuse(name, part.rows[name].is_in(wrong.to_list()), _NOT_A_NUMBER)
    place = part.rows[name].cast(pl.Enum(cells["cell"]), strict=False).to_physical()
    parsed, *others = (cells[column].gather(place) for column in values)
    return [parsed.zip_with(place.is_not_null(), quick), *others]


def _decimal_mark(part: Part, name: str, cells: pl.DataFrame, in_column: set[str], in_file: set[str]) -> str:
    """The mark by which to read the column. The file is refused if that is in doubt."""
    doubtful = cells.filter(pl.col("bare").str.contains(_EITHER_WAY))
    mark = _settle(field_of(name), doubtful["bare"], in_column, in_file) if doubtful.height else "."
    if mark and field_of(name) in COUNTS and (lost := _lost_thousands(cells, mark)).height:
        mark, doubtful = None, lost
    if mark is None:
        advice = "could have thousands or decimals. Write the column without thousands marks, with a decimal point."
        part.refuse(name, part.rows[name].is_in(doubtful["cell"].to_list()), advice)
    return mark


def _lost_thousands(cells: pl.DataFrame, mark: str) -> pl.DataFrame:
    """Counts whose only fractions have three digits, as 2.206 beside 7.0: thousands that were once read as decimals."""
    bare = pl.col("bare")
    fractions = cells.filter(_value(bare, mark) % 1 != 0)
    return fractions.filter(bare.str.contains(r"^[1-9]\d{0,2}[.,]\d{3}(?:e\+?0+)?$").all())


def volume_for_range(low: pl.Expr, high: pl.Expr) -> pl.Expr:
    """One figure for a range: half its top for a tenfold range, as Keyword Planner writes it, else its midpoint."""
    return pl.when(high == 10 * low).then(high / 2).otherwise((low + high) / 2)


def _settle(field: str, doubtful: pl.Series, in_column: set[str], in_file: set[str]) -> str | None:
    """The decimal mark by which to read cells like 2.206, if anything tells."""
    used: set[str] = set(doubtful.str.extract(r"([.,])"))
    if in_column:
        return next(iter(in_column)) if len(in_column) == 1 else None
    if len(used) > 1:
        return next(iter(in_file)) if len(in_file) == 1 else None
    (mark,) = used
    if field in COUNTS:
        if in_file != {mark}:
            return _OTHER[mark]
        return mark if doubtful.str.ends_with("000").all() else None
    if field not in ("cost", "cpc", "conversions", "revenue", "bid_low", "bid_high"):
        return mark  # Positions and scores never reach a thousand.
    if len(in_file) == 1:
        return next(iter(in_file))
    return "." if mark == "." and not in_file else None


def _value(bare: pl.Expr, mark: str) -> pl.Expr:
    """By `mark` where the cell fits it, else by the other mark. Null where it fits neither."""
    scale = bare.str.extract(r"\d([km])$").replace_strict(_SCALES, default=1.0, return_dtype=pl.Float64)
    digits = bare.str.replace(r"(\d)[km]$", "$1")
    readings = [
        pl.when(digits.str.contains(_WRITTEN_WITH[decimal])).then(
            digits.str.replace_all(_OTHER[decimal], "", literal=True).str.replace(",", ".", literal=True)
        )
        for decimal in (mark, _OTHER[mark])
    ]
    return pl.coalesce(readings).cast(pl.Float64, strict=False) * scale

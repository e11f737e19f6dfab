"""Join the files' tables. Rows within a file add up; the same thing in two files counts once."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import pairwise

import polars as pl

from queryworth.sources.part import Part
from queryworth.sources.periods import added_up, describe_periods, known_sum, number_periods
from queryworth.sources.vocabulary import feature_names, renamed
from queryworth.tables import SCHEMAS

# Columns that tell apart rows which are to be added, even across files.
_SLICES = {"country": pl.String(), "device": pl.String(), "shard": pl.UInt64()}
_EXTRA: dict[str, dict[str, pl.DataType]] = {
    "keywords": {"held_features": pl.String()},
    "results": {"look": pl.UInt32()},
    "traffic": _SLICES,
    "totals": _SLICES,
    "page_scores": {"url": pl.String(), "page_authority": pl.Float64()},
}
_FILE = pl.col("file")
_ELSEWHERE = "also in another file"


def merge(parts: Sequence[Part]) -> dict[str, pl.DataFrame]:
    """Every table of `Data`. What is merged or left out is counted on its part."""
    tables = {name: join(_Stack(name, parts)) for name, join in _JOINS.items()}
    tables["rankings"], tables["other_rankings"] = _rankings(_Stack("rankings", parts))
    scores = _Stack("page_scores", parts).rows.drop_nulls("page_authority").unique("url", keep="first")
    if scores.height:
        scored = pl.col("url").replace_strict(scores["url"], scores["page_authority"], default=None)
        for name in ("results", "rankings", "pages"):
            tables[name] = tables[name].with_columns(pl.col("page_authority").fill_null(scored))
    return {name: tables[name].select(*schema) for name, schema in SCHEMAS.items()}


class _Stack:
    """One table's rows from all parts, with `file`: the part's number, from 0 for the one most recently updated."""

    def __init__(self, name: str, parts: Sequence[Part]) -> None:
        self.name = name
        holding = [part for part in parts if name in part.tables and part.tables[name].height]
        self.parts = [part for part in holding if name not in part.format.stands_in] or holding
        for part in holding:
            if part not in self.parts:
                part.note(f"Its {name} figures were not used, as another file has better ones.")
                part.count("another file has better figures", self._counted(part, part.tables[name]))
                part.tables[name] = part.tables[name].clear()
        self.parts.sort(key=lambda part: part.updated or date.min, reverse=True)
        schema = {**SCHEMAS.get(name, {}), **_EXTRA.get(name, {}), "row": pl.UInt32(), "file": pl.UInt32()}
        frames = [_shaped(part.tables[name], schema, number) for number, part in enumerate(self.parts)]
        self.rows = pl.concat(frames) if frames else pl.DataFrame(schema=schema)

    def drop(self, reason: str, unwanted: pl.Expr) -> None:
        marked = self.rows.with_columns(unwanted=unwanted.fill_null(False))
        for (number,), rows in marked.filter("unwanted").group_by("file"):
            self.parts[number].count(reason, self._counted(self.parts[number], rows))
        self.rows = marked.filter(~pl.col("unwanted")).drop("unwanted")

    def keep_one_file(self, key: Sequence[str], merit: pl.Expr) -> None:
        """For each key, keep the rows of the file where the aggregate `merit` is highest, or else the latest."""
        if len(self.parts) > 1:
            self.rows = self.rows.with_columns(merit=merit.over(*key, "file").fill_null(-1))
            best = pl.when(pl.col("merit") == pl.col("merit").max().over(key)).then(_FILE)
            self.rows = self.rows.with_columns(best=best)
            self.drop(_ELSEWHERE, _FILE.ne(pl.col("best").min().over(key)))
            self.rows = self.rows.drop("merit", "best")

    def collapse(self, key: Sequence[str], aggregates: Sequence[pl.Expr] = ()) -> pl.DataFrame:
        """One row per key, in order. A column without an aggregate takes its first known value."""
        rows = self.rows
        key = [name for name in key if rows[name].count()] or key[:1]
        shared = repeated(rows, key)
        if not shared.any():
            return rows
        rows = rows.with_row_index()
        repeats = rows.filter(shared)
        self.count_merged(repeats.filter(~pl.struct(key).is_first_distinct()))
        named = [*key, *(aggregate.meta.output_name() for aggregate in aggregates)]
        joined = repeats.group_by(key).agg(*aggregates, pl.exclude(named).first(ignore_nulls=True))
        return pl.concat([rows.filter(~shared), joined.select(rows.columns)]).sort("index").drop("index")

    def count_merged(self, rows: pl.DataFrame) -> None:
        for (number,), merged in rows.select("file", "row").group_by("file"):
            self.parts[number].merged += self._counted(self.parts[number], merged)

    def _counted(self, part: Part, rows: pl.DataFrame) -> int:
        """A row that fills several tables is accounted for in the first."""
        return rows["row"].n_unique() if next(iter(part.tables)) == self.name else 0


def repeated(rows: pl.DataFrame, key: Sequence[str]) -> pl.Series:
    """Marks every row that shares its key. Hashes are quicker than text, and a rare false mark does no harm."""
    hashes = rows[key[0]].hash() if len(key) == 1 else rows.select(key).hash_rows()
    ordered = hashes.sort()
    twice = ordered.filter(ordered == ordered.shift())
    return hashes.is_in(twice.unique().implode())


def _shaped(rows: pl.DataFrame, schema: dict[str, pl.DataType], number: int) -> pl.DataFrame:
    missing = {name: pl.lit(None, kind) for name, kind in schema.items() if name not in rows.columns}
    filled = rows.with_columns(**missing | {"file": pl.lit(number)})
    return filled.select(pl.col(name).cast(kind) for name, kind in schema.items())


def _united(name: str) -> pl.Expr:
    return pl.col(name).drop_nulls().unique().str.join(", ")


def _keywords(stack: _Stack) -> pl.DataFrame:
    held = stack.rows["held_features"].count()
    if held:
        stack.rows = stack.rows.with_columns(
            features=pl.concat_str("features", "held_features", separator=", ", ignore_nulls=True)
        )
    # An exact volume is better than a range, and a range's bounds go with its volume.
    merit = pl.col("volume").is_not_null().cast(pl.Int8) * (1 + pl.col("volume_high").is_null().cast(pl.Int8))
    volumes = ("volume", "volume_low", "volume_high") if stack.rows["volume_high"].count() else ()
    aggregates = [pl.col(name).get(merit.arg_max()) for name in volumes]
    rows = stack.collapse(["keyword"], [*aggregates, _united("features")])
    if held or rows.height < stack.rows.height:
        rows = rows.with_columns(renamed(rows["features"], feature_names))
    return rows


def _results(stack: _Stack) -> pl.DataFrame:
    """Two looks at one results page are not mixed, but its first and second pages may come in two files."""
    look = pl.col("look")
    if len(stack.parts) > 1 or stack.rows["look"].n_unique() > 1:
        stack.rows = stack.rows.with_columns(page=(pl.col("position").min().over("keyword", "file", look) + 1) // 10)
        stack.keep_one_file(["keyword", "page"], pl.lit(0))
        stack.drop("a later response has the keyword", look < look.max().over("keyword", "page"))
    if repeated(stack.rows, ["keyword", "position"]).any():
        stack.drop("its place is already taken", ~pl.struct("keyword", "position").is_first_distinct())
    return stack.rows


def _rankings(stack: _Stack) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The best organic place of each site and keyword, and the places of its other pages."""
    key = ["site", "keyword"]
    shared = repeated(stack.rows, key)
    if not shared.any():
        return stack.rows, stack.rows.clear()
    rows = stack.rows.with_row_index()
    facts = [name for name in SCHEMAS["rankings"] if name == "title" or "authority" in name]
    facts = [name for name in facts if rows[name].count()]
    stack.rows = rows.filter(shared).with_columns(
        *(pl.col(name).fill_null(pl.col(name).first(ignore_nulls=True).over(*key, "url")) for name in facts)
    )
    held = stack.rows.drop_nulls("held_features").group_by(key).agg(_united("held_features"))
    stack.keep_one_file(key, pl.col("position").count().clip(0, 1))
    ordered = stack.rows.sort("position", "index", nulls_last=True)
    is_best = ordered.select(pl.struct(key).is_first_distinct()).to_series()
    stack.count_merged(ordered.filter(~is_best))
    held = held.with_columns(renamed(held["held_features"], feature_names))
    best = ordered.filter(is_best).drop("held_features").join(held, on=key, how="left", nulls_equal=True)
    others = ordered.filter(~is_best & pl.struct(*key, "url").is_first_distinct()).drop_nulls(["position", "url"])
    return pl.concat([rows.filter(~shared), best.select(rows.columns)]).sort("index"), others.sort("index")


def _traffic(stack: _Stack) -> pl.DataFrame:
    if len(stack.parts) > 1:
        label = pl.when(pl.col("end").is_null()).then("period")
        stack.rows = stack.rows.with_columns(label=label)
        _keep_one_file_by_slice(stack, ["keyword", "url", "label", "start", "end"])
        is_dated = pl.col("end").is_not_null() | pl.col("label").is_not_null()
        stack.drop("may overlap a file that states its period", ~is_dated & is_dated.any().over("keyword", "url"))
        for part in stack.parts:
            if part.dropped[_ELSEWHERE] and not (part.span or part.period or part.has("start") or part.has("period")):
                part.note("It states no period and may overlap another file, so each keyword's larger figures count.")
    if stack.rows["end"].count():
        _drop_overlaps(stack)
    return stack.collapse(["keyword", "url", "period", "start", "end"], added_up())


def _keep_one_file_by_slice(stack: _Stack, key: list[str]) -> None:
    """Files add up by country or device only if all of them are split that way."""
    slices = [name for name in _SLICES if not stack.rows[name].has_nulls()]
    stack.keep_one_file([*key, *slices], pl.col("impressions").sum())


def _drop_overlaps(stack: _Stack) -> None:
    """Where periods overlap, a keyword keeps the one that ends later."""
    stack.rows = number_periods(stack.rows)
    periods = describe_periods(stack.rows).drop_nulls(["start", "end"])
    pairs = periods.join_where(
        periods, pl.col("number") > pl.col("number_right"), pl.col("end") >= pl.col("start_right")
    )
    for number, later in pairs.group_by("number").agg("number_right").sort("number").iter_rows():
        counted = stack.rows.filter(pl.col("number").is_in(later))["keyword"].implode()
        stack.drop("overlaps a later period", (pl.col("number") == number) & pl.col("keyword").is_in(counted))


def _ads(stack: _Stack) -> pl.DataFrame:
    """Reports for periods that do not meet add up. `start` and `end` are set if they make one unbroken period."""
    spans = sorted(part.span for part in stack.parts if part.span)
    periods: list[tuple[date, date]] = []
    for start, end in spans if len(spans) == len(stack.parts) else ():
        if periods and start <= periods[-1][1]:
            periods[-1] = max(periods[-1], (start, end), key=lambda span: span[1] - span[0])
        else:
            periods.append((start, end))
    groups = [sum(end < part.span[0] for _, end in periods) if part.span else 0 for part in stack.parts]
    stack.rows = stack.rows.with_columns(group=pl.Series(groups, dtype=pl.Int64).gather(stack.rows["file"]))
    stack.keep_one_file(["keyword", "group"], pl.sum_horizontal("clicks", "impressions").sum())
    rows = stack.collapse(["keyword"], [known_sum(name) for name in ("clicks", "impressions", "cost", "conversions")])
    unbroken = periods and all((later[0] - earlier[1]).days == 1 for earlier, later in pairwise(periods))
    first, last = (periods[0][0], periods[-1][1]) if unbroken else (None, None)
    return rows.with_columns(start=pl.lit(first, pl.Date), end=pl.lit(last, pl.Date))


def _pages(stack: _Stack) -> pl.DataFrame:
    if len(stack.parts) > 1:
        described = pl.col("title", "page_authority")
        stack.rows = stack.rows.with_columns(described.first(ignore_nulls=True).over("url"))
        measured = [part for part in stack.parts if part.has("clicks")]
        if len(measured) > 1:
            stack.keep_one_file(["url"], pl.col("clicks").sum() + pl.col("impressions").sum())
    return stack.collapse(["url"], added_up())


def _totals(stack: _Stack) -> pl.DataFrame:
    _keep_one_file_by_slice(stack, ["date"])
    return stack.collapse(["date"], [known_sum("clicks"), known_sum("impressions")]).drop_nulls("date").sort("date")


_JOINS: dict[str, Callable[[_Stack], pl.DataFrame]] = {
    "keywords": _keywords,
    "results": _results,
    "traffic": _traffic,
    "ads": _ads,
    "pages": _pages,
    "domains": lambda stack: stack.collapse(["domain"]).drop_nulls("domain"),
    "totals": _totals,
    "seasons": lambda stack: stack.collapse(["keyword", "month"]),
}

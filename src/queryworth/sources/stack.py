"""One table's rows from all files, and the ways in which repeated rows become one."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from queryworth.arrays import Flags, Indices
from queryworth.data.tables import SCHEMAS, TRAFFIC_TABLES
from queryworth.sources.part import Part
from queryworth.sources.vocabulary import feature_names, renamed

ELSEWHERE = "also in another file"
# Columns that tell apart rows which are to be added, even across files.
SLICES: dict[str, pl.DataType] = {"country": pl.String(), "device": pl.String()}
_OF_TRAFFIC: dict[str, pl.DataType] = SLICES | {
    "date": pl.Date(),
    "period": pl.String(),
    "scope": pl.String(),
    "export": pl.Int32(),
}
_EXTRA: dict[str, dict[str, pl.DataType]] = {
    **dict.fromkeys(TRAFFIC_TABLES, _OF_TRAFFIC),
    "keywords": {"held_features": pl.String()},
    "results": {"response": pl.UInt32()},
    "page_scores": {"url": pl.String(), "page_authority": pl.Float64()},
}


class Stack:
    """`rows` has the table's columns, `row`, and `file`: a number in `parts`, from 0 for the latest updated."""

    def __init__(self, name: str, parts: Sequence[Part]) -> None:
        self.name = name
        holding = [part for part in parts if part.gives(name)]
        # Which traffic gives way is settled site by site.
        better = holding if name in TRAFFIC_TABLES else [part for part in holding if name not in part.format.stands_in]
        self.parts = better or holding
        for part in set(holding).difference(self.parts):
            note = f"Its {name} figures were not used, as another file has better ones."
            part.leave_out(name, "another file has better figures", note)
        self.parts.sort(key=lambda part: part.updated or date.min, reverse=True)
        schema = {**SCHEMAS.get(name, {}), **_EXTRA.get(name, {}), "row": pl.UInt32(), "file": pl.UInt32()}
        frames = [_shaped(part, name, schema, number) for number, part in enumerate(self.parts)]
        self.rows = pl.concat(frames) if frames else pl.DataFrame(schema=schema)
        # Rows that do not count, but may still name a keyword's page.
        self.lenders = [
            _shaped(replace(part, tables={name: part.left_out}), name, schema, 0)
            for part in parts
            if name == "traffic" and part.left_out is not None
        ]

    @property
    def slices(self) -> list[str]:
        """Files add up by country or device only if all of them are split that way."""
        return [name for name in SLICES if not self.rows[name].has_nulls()]

    @property
    def summed_files(self) -> list[int]:
        return [number for number, part in enumerate(self.parts) if part.is_summed]

    def give_way(self, reason: str, unwanted: pl.Expr) -> None:
        """`drop`, for rows of a period that does not count. `reason` is said of the period."""
        if (rows := self.rows.filter(unwanted)).height:
            self.lenders.append(rows)
            self.drop(f"in a period that {reason}", unwanted)
            for file in set(rows["file"]).difference(self.rows["file"].unique()):
                self.parts[file].note(f"Its figures are not used: their period {reason}.")
                self.parts[file].tables[self.name] = self.parts[file].tables[self.name].clear()

    def drop(self, reason: str, unwanted: pl.Expr | pl.Series) -> None:
        """Leave rows out, and count them on their parts."""
        mask = self.rows.with_columns(unwanted=unwanted)["unwanted"].fill_null(False)
        for part, rows in self._count_by_part(mask):
            part.count(reason, rows)
        self.rows = self.rows.filter(~mask)

    def keep_one_file(self, key: Sequence[str], priority: pl.Expr, by: str = "file") -> None:
        """For each key, keep the file or export whose aggregate `priority` is highest, or else the latest."""
        if len(self.parts) < 2:
            return
        file = pl.col(by)
        rows = self.rows.with_columns(group=first_with_key(self.rows, key))
        rows = rows.select("group", file, priority=priority.over("group", file).fill_null(-1))
        rows = rows.with_columns(best=pl.when(pl.col("priority") == pl.col("priority").max().over("group")).then(file))
        self.drop(ELSEWHERE, rows.select(file != pl.col("best").min().over("group")).to_series())

    def collapse(self, key: Sequence[str], aggregates: Sequence[pl.Expr] = (), united: str = "") -> pl.DataFrame:
        """One row per key, in order. A column takes its aggregate, or else its first known value.

        The column named `united` is a list of features, and takes all that any row names.
        """
        rows, first = self.rows, first_with_key(self.rows, key)
        is_repeat = first != np.arange(rows.height)
        if not is_repeat.any():
            return rows
        self.count_merged(is_repeat)
        joined = []
        if aggregates:
            groups = rows.lazy().with_columns(group=first).filter(sharing(first)).group_by("group")
            totals = groups.agg(aggregates).sort("group").collect()
            joined = [rows[name].clone().scatter(totals["group"], totals[name]) for name in totals.columns[1:]]
        if united:
            joined.append(united_features(rows[united], first))
        others = (set(rows.columns) & set(SCHEMAS[self.name])) - {*key, *(column.name for column in joined)}
        filled = [first_known(rows[name], first) for name in others]
        return rows.with_columns(*joined, *filled).filter(~is_repeat)

    def count_merged(self, mask: Flags) -> None:
        for part, rows in self._count_by_part(pl.Series(mask)):
            part.merged += rows

    def _count_by_part(self, mask: pl.Series) -> list[tuple[Part, int]]:
        if not any(map(self._accounts_for, self.parts)):
            return []
        counts = self.rows.select("file", "row").filter(mask).group_by("file").n_unique()
        return [(self.parts[number], rows) for number, rows in counts.rows() if self._accounts_for(self.parts[number])]

    def _accounts_for(self, part: Part) -> bool:
        """A row that fills several tables is accounted for in the first."""
        return next(iter(part.tables)) == self.name


def first_with_key(rows: pl.DataFrame, key: Sequence[str]) -> Indices:
    """For each row, the number of the first row with its key. Keys are compared by a 64-bit hash.

    Sorting hashes with the row's number packed into their low bits is several times quicker than grouping text.
    """
    hashes = rows.select([name for name in key if rows[name].count()] or key[:1]).hash_rows().to_numpy()
    first, bits = np.arange(len(hashes)), np.uint64(len(hashes).bit_length())
    low = (np.uint64(1) << bits) - np.uint64(1)
    packed = hashes & ~low
    packed |= first.view(np.uint64)
    packed.sort()
    follows = np.flatnonzero((packed[1:] ^ packed[:-1]) <= low) + 1
    run_start = np.maximum.accumulate(np.where(np.diff(follows, prepend=-1) > 1, follows - 1, 0))
    repeats, heads = (packed[follows] & low).view(np.int64), (packed[run_start] & low).view(np.int64)
    first[repeats] = heads
    # The few whose hashes differ only in the low bits.
    strays = repeats[hashes[repeats] != hashes[heads]]
    _, earliest, group = np.unique(hashes[strays], return_index=True, return_inverse=True)
    first[strays] = strays[earliest][group]
    return first


def sharing(first: Indices) -> Flags:
    """Marks the rows whose key another row has."""
    shared: Flags = first != np.arange(len(first))
    shared[first[shared]] = True
    return shared


def first_known(column: pl.Series, first: Indices) -> pl.Series:
    """The column, with each group's first row filled from the earliest row that has a value."""
    if not 0 < column.count() < column.len():
        return column
    known = column.is_not_null().to_numpy()
    givers = np.flatnonzero(known & ~known[first])
    heads, earliest = np.unique(first[givers], return_index=True)
    return column.clone().scatter(heads, column.gather(givers[earliest])) if heads.size else column


def united_features(features: pl.Series, head: Indices) -> pl.Series:
    """The column, with each group's `head` row naming the features of all its rows."""
    others = np.flatnonzero((head != np.arange(len(head))) & features.is_not_null().to_numpy())
    pairs = pl.DataFrame({"head": head[others], "own": features.gather(head[others]), "more": features.gather(others)})
    pairs = pairs.filter(pl.col("own").ne_missing(pl.col("more")))
    if not pairs.height:
        return features
    lists = pairs.group_by("head").agg(pl.col("own").first(), "more").sort("head")
    names = lists.select(pl.concat_str("own", pl.col("more").list.join(","), separator=",", ignore_nulls=True))
    return features.clone().scatter(lists["head"], renamed(names.to_series(), feature_names))


def _shaped(part: Part, table: str, schema: dict[str, pl.DataType], number: int) -> pl.DataFrame:
    rows = part.tables[table]
    if table in TRAFFIC_TABLES:
        rows = rows.with_columns(site=pl.lit(part.site), export=part.export, scope=pl.lit(part.scope))
    missing = {name: pl.lit(None, kind) for name, kind in schema.items() if name not in rows.columns}
    filled = rows.with_columns(**missing | {"file": pl.lit(number)})
    return filled.select(pl.col(name).cast(kind) for name, kind in schema.items())

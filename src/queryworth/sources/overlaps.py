"""Which of the exports' periods count, so that no day counts twice and the parts of a whole cover the same days."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import combinations
from typing import NamedTuple, NoReturn

import polars as pl

from queryworth.data.parameters import LEAST_DAYS, MOST_DAYS
from queryworth.data.spans import EARLIER, days_in, days_named
from queryworth.errors import InputError
from queryworth.prose import listed
from queryworth.remedies import Remedy
from queryworth.sources.pairing import KEEP_APART
from queryworth.sources.stack import Stack, first_with_key, sharing

# Judged: exports made on different days are of one period if their ends differ by at most this share of its length.
_SHIFT = 0.15
# Judged: two files are of different traffic if they differ by this share of the smaller: undated, and dated.
_DIFFERENT, _REVISED = 0.02, 0.1
# Judged: days with under this share of a period's clicks a day are of only some of its queries.
_SOME_QUERIES = 1 / 3
_LEAVE_OUT = Remedy("leave one out")
_NAME_PERIODS = Remedy("if they are of different periods, name them so, as in Queries-2026-03.csv")


class Span(NamedTuple):
    start: date
    end: date

    @property
    def days(self) -> int:
        return days_in(*self)

    def holds(self) -> pl.Expr:
        return (pl.col("start") == self.start) & (pl.col("end") == self.end)

    def touches(self) -> pl.Expr:
        return (pl.col("start") <= self.end) & (pl.col("end") >= self.start)

    def meets(self, other: "Span") -> bool:
        return self.start <= other.end and other.start <= self.end

    def is_near(self, other: "Span") -> bool:
        return all(abs((one - two).days) <= _SHIFT * self.days for one, two in zip(self, other, strict=True))


def settle_periods(stack: Stack, key: Sequence[str]) -> None:
    """`key` names what the rows are about. Rows that give way may still say which page a keyword has."""
    slots = stack.rows.select("site", "scope", "export", "file", "period", "start", "end").unique(maintain_order=True)
    slots = slots.with_columns(by_day=_by_day(stack))
    if slots["export"].n_unique() == 1 and not (stack.summed_files or (slots["start"] < slots["end"]).any()):
        return
    for (site, scope), own in slots.group_by("site", "scope", maintain_order=True):
        here = pl.col("site").eq_missing(pl.lit(site, pl.String)) & (pl.col("scope") == scope)
        if own["end"].count():
            stack.give_way("is not stated, where another export's is", here & pl.col("end").is_null())
            _drop_days_also_summed(stack, here, own)
            _drop_overlaps(stack, here, own.drop_nulls("end"))
        else:
            _drop_other_undated(stack, here, own)
    if slots["scope"].n_unique() > 1:
        _align_parts(stack)
    if slots["export"].n_unique() > 1:
        _require_agreement(stack, key)
        if key:
            _require_one_to_lead(stack, key)


def _by_day(stack: Stack) -> pl.Expr:
    """Whether a row is a day's. Days that were summed as they were read still vie as days."""
    return (pl.col("start") == pl.col("end")) | pl.col("file").is_in(stack.summed_files)


def _drop_days_also_summed(stack: Stack, here: pl.Expr, slots: pl.DataFrame) -> None:
    """A single day cannot be set beside a sum of days, to see what it adds."""
    is_summed = pl.col("file").is_in(stack.summed_files)
    summed = slots.filter(is_summed, pl.col("start") < pl.col("end"))
    covered = pl.col("start").is_in(_days_of(summed).implode()) & _by_day(stack) & ~is_summed
    shards = slots.filter(covered, pl.col("export").is_in(summed["export"].implode()))
    for file in shards["file"].head(1):
        problem = f"{stack.parts[file].label} has days of a large export, and cannot be summed with its other files."
        raise InputError(problem, Remedy("unpack it, or save it as CSV or Parquet"), _LEAVE_OUT)
    if slots.filter(covered).height:
        stack.give_way("a larger export has too", here & covered)


def _days_of(slots: pl.DataFrame) -> pl.Series:
    return slots.select(day=pl.date_ranges("start", "end"))["day"].explode().drop_nulls().unique()


def _drop_overlaps(stack: Stack, here: pl.Expr, slots: pl.DataFrame) -> None:
    """The latest period of one to three months is best; then the latest. The last days vie as one period."""
    spans = {Span(*span) for span in slots.filter(~pl.col("by_day"))["start", "end"].rows()}
    days, last = set(_days_of(slots.filter("by_day"))), max(slots["end"])
    by_day, whole_period = here & _by_day(stack), here & ~_by_day(stack)

    def preference(span: Span) -> tuple[object, ...]:
        recent = (last - span.end).days <= LEAST_DAYS
        return recent and span.days >= LEAST_DAYS, recent and span.days <= MOST_DAYS, span.end, span.days

    last_day = max(days, default=last)
    lately = [day for day in days if (last_day - day).days < MOST_DAYS]
    run = Span(min(lately), max(lately)) if len(lately) >= LEAST_DAYS else None

    def yields_to_days(span: Span, covered: int) -> bool:
        is_covered = span.days >= LEAST_DAYS and covered >= (1 - _SHIFT / 2) * span.days
        if not (is_covered or (covered and run and run.meets(span) and preference(run) > preference(span))):
            return False
        parts = by_day & span.touches(), whole_period & span.holds()
        daily, whole = (stack.rows.filter(rows)["clicks"].sum() for rows in parts)
        return float(daily) / covered >= _SOME_QUERIES * float(whole) / span.days

    kept: list[Span] = []
    for span in sorted(spans, key=preference, reverse=True):
        covered = sum(span.start <= day <= span.end for day in days)
        if any(map(span.meets, kept)) or yields_to_days(span, covered):
            stack.give_way("overlaps another", whole_period & span.holds())
        else:
            kept.append(span)
            if covered:
                stack.give_way("is also given whole", by_day & span.touches())


def _drop_other_undated(stack: Stack, here: pl.Expr, slots: pl.DataFrame) -> None:
    """Of "Last 28 days" and "Last 3 months" one counts, and so does the latest of files that name their download."""

    def preference(file: int) -> tuple[object, ...]:
        labels = slots.filter(file=file)["period"].drop_nulls()
        days = next((days_named(label) for label in labels if not re.search(EARLIER, label)), None) or 0
        return len(labels) > 0, days >= LEAST_DAYS, 0 < days <= MOST_DAYS, days, stack.parts[file].updated or date.min

    ranks = {file: preference(file) for file in slots["file"].unique()}
    best = max(ranks.values())
    worse = [file for file, rank in ranks.items() if rank < best]
    stack.give_way("may overlap one that is better known", here & pl.col("file").is_in(worse))


def _align_parts(stack: Stack) -> None:
    """Desktop's export of Monday and mobile's of Tuesday add up, but not May's and June's."""
    slots = stack.rows.select("site", "scope", "file", "period", "start", "end").unique()
    for own in slots.filter(pl.col("scope") != "").partition_by("site"):
        ends = own.group_by("scope").agg(pl.col("start").min(), pl.col("end").max(), pl.col("period", "file").min())
        spans = [Span(*span) for span in ends.drop_nulls("end")["start", "end"].rows()]
        same = ends["period"].n_unique() == 1 if not spans else len(spans) == ends.height
        if not same or not all(one.is_near(other) for one, other in combinations(spans, 2)):
            names = listed(sorted(stack.parts[file].label for file in ends["file"]), 200)
            problem = f"These exports are different parts of the site's traffic, and not of one period: {names}."
            raise InputError(problem, Remedy("export each for the same days"), Remedy("give one export with no filter"))
        periods = sorted({Span(*span) for span in own.filter(pl.col("start") < pl.col("end"))["start", "end"].rows()})
        for span in periods:
            if (latest := max(filter(span.is_near, periods))) != span:
                moved = span.holds() & pl.col("file").is_in(own["file"].implode())
                dates = {name: pl.when(moved).then(day).otherwise(name) for name, day in latest._asdict().items()}
                stack.rows = stack.rows.with_columns(**dates)


def _require_agreement(stack: Stack, key: Sequence[str]) -> None:
    """Two files of one period and filter give a row the same figures. If not, what sets them apart is not known."""
    rows = stack.rows.filter(pl.col("start").ne_missing(pl.col("end")) | pl.col("end").is_null())
    shared = _shared_rows(stack, rows, key).group_by("same")
    gaps = shared.agg(pl.col("file").sort(), pl.col("whole", "allowed").min(), gap=pl.col("short").max())
    for files in gaps.filter(pl.col("gap").sum().over("file") > pl.col("allowed") * pl.col("whole"))["file"].head(1):
        _ask(stack, files, *[_NAME_PERIODS] * (not rows["end"].count()))


def _require_one_to_lead(stack: Stack, key: Sequence[str]) -> None:
    """Of two figures for a day the greater counts, being whole or final. If each file often has it, neither is."""
    shared = _shared_rows(stack, stack.rows.filter(pl.col("start") == pl.col("end")), key)
    shared = shared.with_columns(files=pl.col("file").sort().over("same", mapping_strategy="join"))
    own = shared.group_by("files", "file").agg(lags=pl.col("short").sum() > _DIFFERENT * pl.col("whole").first())
    for files in own.filter(pl.col("lags").all().over("files"))["files"].head(1):
        _ask(stack, files)


def _shared_rows(stack: Stack, rows: pl.DataFrame, key: Sequence[str]) -> pl.DataFrame:
    """Each export's figure for a row that another has too: by how much it is `short`, and the export's `whole`."""
    undated, shown = pl.col("end").is_null(), pl.col("shown")
    names = ["site", "scope", *key, "period", "start", "end", *stack.slices]
    same = first_with_key(rows.with_columns(pl.when(undated).then("period")), names)
    rows = rows.select(
        "export",
        "file",
        same=same,
        shown=pl.coalesce("impressions", "clicks"),
        allowed=pl.when(undated).then(_DIFFERENT).otherwise(_REVISED),
    )
    rows = rows.with_columns(whole=shown.sum().over("export")).filter(sharing(same))
    sums = rows.group_by("export", "same").agg(pl.col("file", "whole", "allowed").first(), shown.sum())
    return sums.filter(pl.len().over("same") > 1).with_columns(short=shown.max().over("same") - shown)


def _ask(stack: Stack, files: Sequence[int], *remedies: Remedy) -> NoReturn:
    names = listed(sorted(stack.parts[file].label for file in files), 200)
    problem = f"These files have different figures for the same rows, and nothing says how they differ: {names}."
    raise InputError(problem, _LEAVE_OUT, KEEP_APART, *remedies)

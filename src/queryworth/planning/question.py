"""One question for the user."""

from dataclasses import dataclass

import polars as pl

from queryworth.answers import Answer
from queryworth.frames import known_sum
from queryworth.planning.parameters import Asking

BRAND, COMPANY, TOPIC, SAME_PAGE, ADDRESS = "brand", "company", "topic", "same page", "address"


@dataclass(frozen=True)
class Question:
    """No two that are asked share anything that they are `about`. The `gain` is `in_plan`, or else could join it."""

    kind: str
    subject: str
    text: str
    answers: dict[str, Answer]
    about: frozenset[str]
    examples: list[str]
    keywords: int
    gain: float | None
    in_plan: bool


def question(
    kind: str, subject: str, text: str, answers: dict[str, Answer], rows: pl.DataFrame, in_plan: bool = False
) -> Question:
    """About these keywords, which have their `stake` and `searches`."""
    keywords = largest_first(rows)["keyword"]
    examples, gain = keywords.head(Asking.EXAMPLES).to_list(), rows.select(known_sum("stake")).item()
    return Question(kind, subject, text, answers, frozenset(keywords), examples, rows.height, gain, in_plan)


def largest_first(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort("searches", "stake", "keyword", descending=[True, True, False], nulls_last=True)


def weightiest(rows: pl.DataFrame, by: str) -> list[pl.DataFrame]:
    """The rows of each of the few values of `by` that have most at stake."""
    sums = rows.group_by(by).agg(pl.col("stake").sum().round(9), pl.len())
    kept = sums.sort("stake", "len", by, descending=[True, True, False]).head(Asking.TRIED)
    return kept.select(by).join(rows, on=by, maintain_order="left_right").partition_by(by, maintain_order=True)

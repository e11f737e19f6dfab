"""Is it off topic?"""

from collections.abc import Iterator

import polars as pl

from queryworth.answers import Answer
from queryworth.columns import takes
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import EXCLUDED, OFF_TOPIC, eligibility
from queryworth.keywords.names import naming_others
from queryworth.keywords.needs import group_needs
from queryworth.keywords.topics import topics
from queryworth.keywords.wording import literal
from queryworth.planning.parameters import Asking
from queryworth.planning.question import TOPIC, Question, largest_first, question, weightiest
from queryworth.planning.questions_stakes import stakes


@takes(topics["off_topic"], naming_others["other_name"], demand["searches"], eligibility["set_aside"], stakes["stake"])
def topic_questions(rows: pl.DataFrame, language: str) -> Iterator[Question]:
    """About each need that was set aside, unless the user has already kept or left out a keyword of it."""
    reason = pl.col("set_aside")
    # What is foreign to the site and holds a name besides is doubly unlikely to be wanted.
    rows = rows.filter(
        "off_topic", pl.col("other_name").is_null(), reason.is_null() | reason.is_in([OFF_TOPIC, EXCLUDED])
    )
    rows = largest_first(rows).head(Asking.GROUPED)
    rows = rows.with_columns(need=group_needs(rows["keyword"], language=language))
    for need in weightiest(rows.filter(reason.eq_missing(OFF_TOPIC).all().over("need")), "need"):
        need = need.head(Asking.LISTED)
        subject, keywords = need["keyword"][0], tuple(map(literal, need["keyword"]))
        answers = {"Yes, leave it out": Answer(exclude=keywords), "No, plan it": Answer(include=keywords)}
        yield question(TOPIC, subject, f"Is “{subject}” off topic for the site?", answers, need)

"""The few things that the user could settle from memory, by the gain at stake."""

from collections import Counter
from collections.abc import Iterable

import polars as pl

from queryworth.answers import answer_line
from queryworth.planning.parameters import Asking
from queryworth.planning.question import Question
from queryworth.planning.questions_names import brand_questions, name_questions, planned_name_questions
from queryworth.planning.questions_pages import address_questions, same_page_questions
from queryworth.planning.questions_topics import topic_questions
from queryworth.planning.result import QUESTIONS
from queryworth.preparation import Preparation


def questions(rows: pl.DataFrame, pages: pl.DataFrame, prepared: Preparation) -> pl.DataFrame:
    """`rows` have each keyword's `stake`, and `pages` is the plan's table."""
    chosen, settings = pages.filter("chosen"), prepared.settings
    found = [
        *brand_questions(rows, prepared.brand_terms, prepared.site, prepared.language),
        *planned_name_questions(rows, chosen, settings),
        *name_questions(rows),
        *topic_questions(rows, prepared.language),
        *address_questions(rows, chosen, prepared.site),
        *same_page_questions(rows, pages, prepared.site, prepared.language, settings),
    ]
    table = [
        (
            *(each.kind, each.subject, each.text, each.examples, each.keywords, each.gain, each.in_plan),
            list(each.answers),
            [answer_line(f"{each.kind} {each.subject}", answer) for answer in each.answers.values()],
        )
        for each in most_worth_asking(found, float(chosen["gain"].sum()))
    ]
    return pl.DataFrame(table, QUESTIONS, orient="row")


def most_worth_asking(found: Iterable[Question], planned_gain: float) -> list[Question]:
    """The greatest gain first. Each kind has its first few before any kind has more."""
    least = max(Asking.LEAST_CLICKS, Asking.TRIFLE * planned_gain)

    def matters(each: Question) -> bool:
        if each.gain is None:
            return each.in_plan or each.keywords >= Asking.LEAST_KEYWORDS
        return each.gain >= least

    def weight(each: Question) -> tuple[bool, float, bool, int]:
        return each.gain is None, -(each.gain or 0), not each.in_plan, -each.keywords

    first, further, asked, kinds = list[Question](), list[Question](), set[str](), Counter[tuple[str, bool]]()
    for each in sorted(filter(matters, found), key=weight):
        if asked.isdisjoint(each.about):
            asked.update(each.about)
            # Names that are set aside can be many and large. They must not hide one that is in the plan.
            kinds[each.kind, each.in_plan] += 1
            (first if kinds[each.kind, each.in_plan] <= Asking.OF_A_KIND else further).append(each)
    return sorted([*first, *further][: Asking.MOST], key=weight)

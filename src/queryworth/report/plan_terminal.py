"""A plan's answer and best pages, in the terminal."""

import polars as pl

from queryworth.planning.actions import CHECK
from queryworth.planning.result import Plan
from queryworth.report import plan_summary
from queryworth.report.figures import spelled
from queryworth.report.plan_questions import HOW_TO_ANSWER, worded_questions
from queryworth.report.plan_tables import readable, spellings, with_range
from queryworth.report.terminal import say, say_to_copy, show_checks, show_table

_PAGES_SHOWN = 10


def show_plan(plan: Plan) -> None:
    first, *rest = plan_summary.answer(plan)
    say(plan_summary.title(plan), "bold")
    say(plan_summary.scope(plan), "dim")
    say(f"\n{first}", "bold")
    say(" ".join(rest))
    best = with_range(readable(plan.site, plan.pages.filter("chosen").head(_PAGES_SHOWN)))
    if best.height:
        outcome = ["gain", "range"] if best["gain"].count() else ["p_top10"]
        hidden = ["hidden_gain"] * bool(best["hidden_gain"].count())
        likeliest = pl.format("{} (perhaps {})", "page", "likely_url")
        best = best.with_columns(page=pl.coalesce(pl.when(pl.col("action") == CHECK).then(likeliest), "page"))
        show_table(spelled(best, spellings(["page", "action", *outcome, *hidden, "basis"])), "Best pages")
    say()
    if plan.brand_terms.height:
        say(
            "Brand terms: "
            + ", ".join(f"{term} ({origin})" for term, origin in plan.brand_terms["term", "origin"].rows())
        )
    show_checks(plan.checks)
    if plan.next_file:
        say(f"What would help most: {plan.next_file}")
    _show_questions(plan)


def _show_questions(plan: Plan) -> None:
    if plan.questions.height:
        say("\nQuestions", "bold")
        say(HOW_TO_ANSWER, "dim")
    for number, each in enumerate(worded_questions(plan), 1):
        say(f"\n{number}. {each['question']}", "bold")
        say(f"{each['stake']} Searched as {each['searched']}.")
        for answer, line in each["choices"]:
            # The answer is a comment, so the whole line can be copied.
            say_to_copy(f"  {line}  # {answer}")

"""A plan's questions, in the words that every output uses."""

from typing import Any

from queryworth.planning.result import Plan
from queryworth.prose import counted
from queryworth.report.figures import roughly

HOW_TO_ANSWER = "Paste the line of each answer anywhere in the settings file, queryworth.toml, and plan again."


def worded_questions(plan: Plan) -> list[dict[str, Any]]:
    """Each row of `plan.questions`, with its `stake` and `searched` as phrases, and `choices` of (answer, line)."""
    return [
        row | {"stake": _stake(plan, row), "searched": _searched(row)} | {"choices": _choices(row)}
        for row in plan.questions.iter_rows(named=True)
    ]


def _choices(row: dict[str, Any]) -> list[tuple[str, str]]:
    return list(zip(row["answers"], row["lines"], strict=True))


def _stake(plan: Plan, row: dict[str, Any]) -> str:
    if row["gain"] is None:
        return f"{'In the plan' if row['in_plan'] else 'Left out for now'}; the gain is unknown."
    rough = roughly(row["gain"])
    clicks = f"{rough} {'click' if rough == '1' else 'clicks'} {plan.unit.per}"
    return f"In the plan, for about {clicks}." if row["in_plan"] else f"Left out for now; could gain about {clicks}."


def _searched(row: dict[str, Any]) -> str:
    more = row["keywords"] - len(row["examples"])
    return ", ".join(f"“{keyword}”" for keyword in row["examples"]) + (f" and {counted(more, 'other')}" if more else "")

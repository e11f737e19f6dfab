"""A plan in words for someone who knows the business and not the method."""

from queryworth.planning.actions import CHECK, CREATE, IMPROVE, MERGE, RETITLE
from queryworth.planning.result import Plan
from queryworth.prose import counted
from queryworth.report.figures import about
from queryworth.report.plan_summary import hours, period, will

# Each action's name, and what it means.
WORK = {
    IMPROVE: ("Improve", "Fuller content, a better title, and links from other pages."),
    RETITLE: ("Retitle", "A better title for the search results does most of the good."),
    MERGE: ("Merge", "Two pages compete. One takes over the other, and is improved."),
    CHECK: ("Find and improve", "First see which page serves the search, then improve it."),
    CREATE: ("Create", "No page that we know of answers the search."),
}


def per(plan: Plan) -> str:
    """As `Unit.per`, for a reader who knows of no export. `scope` says what a period is."""
    return "a month" if plan.unit.name == "month" else "per period"


def scope(plan: Plan) -> str:
    unit = "" if plan.unit.name == "month" else "Figures are per period: the time that the search data covers"
    return " · ".join(filter(None, [f"{counted(plan.keywords.height, 'keyword')} studied", period(plan), unit]))


def range_ends(plan: Plan) -> list[str]:
    return [about(round(end or 0)) for end in (plan.total.gain_low, plan.total.gain_high)]


def clicks(value: float, kind: str = "") -> str:
    """`1 click`, `1,600 more clicks`."""
    return counted(float(f"{round(value):.2g}"), f"{kind} click".strip())


def headline(plan: Plan) -> str:
    total, pages = plan.total, counted(plan.total.pages, "page")
    if not total.pages:
        if plan.everything.pages and plan.settings.budget_hours is not None:
            return "No page's work fits the hours available."
        return "The data shows no page where work would bring enough clicks to be worth it."
    if _only_hidden(plan):
        return f"Work on {pages} could bring roughly {clicks(total.hidden_gain or 0, 'more')} {per(plan)}."
    if total.gain is None:
        return f"The best chances of ranking higher are on {pages}."
    return f"Work on {pages} {will(plan)} bring about {clicks(total.gain, 'more')} {per(plan)}."


def opening(plan: Plan) -> list[str]:
    """What follows the headline."""
    total, said = plan.total, ["A click is a visit from an unpaid search result."]
    if not total.pages:
        return []
    if _only_hidden(plan):
        return [*said, "The figure is rough, as the data does not say which searches bring these pages most visits."]
    if total.gain is None:
        return ["The data does not say how often these searches are made, so we cannot put a number on the visits."]
    if (total.hidden_gain or 0) >= 1:
        said.insert(0, f"Searches that Google does not list could add roughly {about(total.hidden_gain)} more.")
    if total.clicks_now and total.clicks_now >= 1:
        now = f"{'about' if total.clicks_basis == 'measured' else 'an estimated'} {clicks(total.clicks_now)}"
        said.append(f"The searches that we aim at bring {now} {per(plan)} today.")
    elif total.clicks_now is not None and total.clicks_basis == "measured":
        said.append("The searches that we aim at bring almost none today.")
    return said


def tiles(plan: Plan) -> list[tuple[str, str]]:
    total, shown = plan.total, []
    if _only_hidden(plan):
        shown.append((f"+{about(total.hidden_gain)}", f"clicks {per(plan)}, roughly"))
    elif total.gain is not None:
        shown.append((f"+{about(total.gain)}", f"clicks {per(plan)}, once the work has taken effect"))
        shown.append((" to ".join(range_ends(plan)), "is the likely range"))
    months = counted(plan.pages.select("start_month").max().item(), "month")
    return [*shown, (counted(hours(plan), "hour"), f"of work, over {months}")]


def caution(plan: Plan) -> str:
    """The one line on sureness that a reader of the summary alone must see."""
    assumed = "How far pages will climb is our assumption, not a measurement. " * (plan.total.basis != "fitted")
    loss = "Work can lose clicks too. " * ((plan.total.gain_low or 0) <= -0.5)
    return f"This is a forecast, not a promise. {assumed}{loss}The last section says how sure the figures are."


def work(plan: Plan) -> list[tuple[str, str]]:
    """Each kind of work with its number of pages, and what it means."""
    counts = dict(plan.pages.filter("chosen")["action"].value_counts().rows())
    return [
        (f"{name} {counted(counts[action], 'page')}", meaning)
        for action, (name, meaning) in WORK.items()
        if action in counts
    ]


def beyond(plan: Plan) -> str | None:
    """What the pages outside the plan hold."""
    more, gain = plan.everything.pages - plan.total.pages, (plan.everything.gain or 0) - (plan.total.gain or 0)
    if not more or gain < 1:
        return None
    effort = counted(round(plan.everything.hours - plan.total.hours), "hour")
    further = f"{counted(more, 'further page')} could add about {clicks(gain)} {per(plan)}"
    hidden = (plan.everything.hidden_gain or 0) - (plan.total.hidden_gain or 0)
    unlisted = f", and roughly {about(hidden)} from unlisted searches" * (hidden >= 1)
    return f"Beyond this plan, {further}{unlisted}, for {effort} of work."


def _only_hidden(plan: Plan) -> bool:
    return bool(plan.total.hidden_gain) and (plan.total.gain or 0) < 0.5

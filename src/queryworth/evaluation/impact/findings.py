"""What to know before relying on a verdict."""

from collections.abc import Iterator, Sequence

import polars as pl

from queryworth.checks import Check
from queryworth.evaluation.impact import groups
from queryworth.evaluation.impact.groups import Measured
from queryworth.evaluation.impact.naming import Named
from queryworth.prose import counted, listed

_LEFT_OUT = {
    groups.NO_AFTER: ("Too early", "have no whole period after their change", "Add a later export."),
    groups.NO_BEFORE: ("Nothing before", "have no whole period before their change", "Add an earlier export."),
    groups.UNDER_CUT: ("Under the cut", "were below a cut export's last row before their change", "Export every row."),
}


def data_checks(named: Sequence[Named]) -> Iterator[Check]:
    unknown = pl.concat(each.unknown for each in named).select(pl.coalesce("url", "folder", "keyword")).to_series()
    if len(unknown := unknown.unique(maintain_order=True)):
        finding = f"The files have no row for these, so they are left out: {listed(unknown, 80)}."
        yield Check("Not found", "review", finding, "Check the spelling. A page that was never shown has no row.")
    if any((each.panel.kind, each.panel.table) == ("page", "traffic") for each in named):
        finding = "Each page's clicks are the sum of its queries', without those that Google hides or the export cut."
        yield Check("Hidden queries", "review", finding, "Add Search Console's pages for the same days.")


def verdict_checks(named: Sequence[Named], measured: Sequence[Measured], rows: pl.DataFrame) -> Iterator[Check]:
    if unfit := [each.figures["group"] for each in measured if not each.fit]:
        finding = (
            f"Too few untouched rows are like those of {listed(unfit)}, so the work cannot be told from the season."
        )
        yield Check("Controls", "fail", finding, "Export the whole site, and next time leave some similar pages alone.")
    elif any(each.figures["controls"] for each in measured):
        yield Check("Controls", "pass", "Each lift is measured against untouched rows like the changed ones.")
    if not all(each.panel.is_dated for each in named):
        finding = "The periods have no dates, so every change is taken to lie between the last two."
        yield Check("Dates", "review", finding, "Add the export's dates file.")
    for status, (name, reason, advice) in _LEFT_OUT.items():
        if len(names := rows.filter(status=status)["name"].unique(maintain_order=True)):
            yield Check(name, "review", f"These {reason}, and are left out: {listed(names, 80)}.", advice)
    if fallen := rows.filter(pl.col("doubt") > 0).height:
        finding = f"The export is cut to its top rows, and lacks {counted(fallen, 'changed row')} after the change."
        advice = "Each is put halfway to the cut, and the intervals allow for anything below it."
        yield Check("Cut export", "review", finding, advice)
    if new := rows.filter(status=groups.NEW).height:
        finding = f"All the clicks of {counted(new, 'new row')} count as extra, though older pages may have lost some."
        yield Check("New pages", "review", finding, "They are no part of a lift. A group of their own gets a verdict.")
    if twice := rows.filter(pl.col("name").is_duplicated())["name"].unique(maintain_order=True).to_list():
        finding = f"These are in several groups, whose effects on them cannot be told apart: {listed(twice, 80)}."
        yield Check("Overlap", "review", finding, "Do not add up those groups' extra clicks.")
    figures = (each.figures for each in measured if each.figures["verdict"] != "inconclusive")
    if split := [each["group"] for each in figures if each.get("lift", 0) * (each["clicks"] - each["expected"]) < 0]:
        finding = f"In {listed(split)}, the largest rows went the other way from the rest."
        yield Check("Large rows", "review", finding, "The lift and the extra clicks disagree. Look at each row.")
    if alone := [f"{each.figures['group']} ({each.rests_on})" for each in measured if each.rests_on]:
        finding = f"These verdicts rest on one row, and the others together went the other way: {listed(alone, 160)}."
        yield Check("One row", "review", finding, "See whether something else happened to it.")
    if any(each.crosses_break for each in measured):
        finding = "Google changed how it counts impressions and positions in these days, so rows are matched on clicks."
        yield Check("Google's counting", "review", finding, "Rows picked for a low click rate may recover unaided.")

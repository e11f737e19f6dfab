"""`impact`: whether dated changes worked."""

from os import PathLike
from typing import Any

import polars as pl

from queryworth.data.files import file_names
from queryworth.data.owner import choose_site, own_part
from queryworth.data.tables import Data, require_data
from queryworth.errors import InputError, require_whole
from queryworth.evaluation.impact import parameters
from queryworth.evaluation.impact.findings import data_checks, verdict_checks
from queryworth.evaluation.impact.groups import GROUPS, measure
from queryworth.evaluation.impact.naming import Named, name_rows
from queryworth.evaluation.impact.result import Impact
from queryworth.progress import Progress, silent
from queryworth.prose import listed
from queryworth.sources.changes import CONTROL, as_changes


def impact(
    data: Data,
    changes: str | PathLike[str] | Any,
    *,
    days: int | None = None,
    site: str | None = None,
    progress: Progress = silent,
) -> Impact:
    """Measure what dated changes did to clicks, against untouched pages or keywords like the changed ones.

    Parameters
    ----------
    data
        The whole site's clicks by page or by query, from before and after: by day, or as two exports or more.
    changes
        A frame or a file with url, folder or keyword; date, the first day changed; and optionally group. The group
        "control" holds rows that were left alone on purpose.
    days
        How many days after each change to count. By default up to 92.
    site
        The site's domain, where the files name several.
    progress
        Called with each step's name and the share of the work that is done.

    Returns
    -------
    Impact
        Each group's lift with its 90% interval, its extra clicks, and a verdict of won, lost or inconclusive.

    Examples
    --------
    >>> pages = pl.DataFrame({"url": [f"https://example.com/{n}" for n in range(40)], "clicks": range(100, 140)})
    >>> march = pages.with_columns(start=pl.date(2024, 3, 1), end=pl.date(2024, 3, 31))
    >>> may = pages.with_columns(start=pl.date(2024, 5, 1), end=pl.date(2024, 5, 31))
    >>> may[[10, 20, 30], "clicks"] = [165, 180, 195]
    >>> changes = {"url": ["/10", "/20", "/30"], "date": ["2024-04-15"] * 3, "group": ["titles"] * 3}
    >>> result = qw.impact(qw.Data(page_traffic=pl.concat([march, may])), changes)
    >>> result.groups.select("group", pl.col("lift").round(1), "verdict").row(0)
    ('titles', 0.5, 'won')
    """
    require_data(data, "impact")
    days = parameters.DAYS_AFTER if days is None else days
    require_whole("days", days, 1)
    changes = as_changes(changes)
    if (changes["group"] == CONTROL).all():
        raise InputError(f"Every row of the changes is in the group '{CONTROL}'. Add those that were changed.")
    site = choose_site(data, site)
    named = name_rows(data := own_part(data, site), changes)
    for each in named:
        _require_periods(each)
    order = changes.filter(pl.col("group") != CONTROL)["group"].unique(maintain_order=True)
    measured = []
    for done, group in enumerate(order):
        progress("Comparing with untouched rows", done / len(order))
        measured += [measure(each, group, days) for each in named if group in each.changed["group"]]
    if not measured:
        raise InputError("The files have none of the changed rows, only the controls. Write each as the export does.")
    rows = pl.concat(each.rows for each in measured)
    return Impact(
        site=site,
        groups=pl.DataFrame([each.figures for each in measured], GROUPS),
        rows=rows.drop("doubt"),
        timeline=pl.concat(each.timeline for each in measured),
        files=file_names(data.sources, [each.panel.table for each in named]),
        checks=(*data_checks(named), *verdict_checks(named, measured, rows)),
    )


def _require_periods(named: Named) -> None:
    panel = named.panel
    if len(panel.slots) < 2:
        raise InputError(
            f"The files have clicks by {panel.kind} for one period only. Add an export from the other side of the "
            "change that does not overlap it, each with its dates file, or give the figures by day."
        )
    undated = named.changed.filter(pl.col("date").is_null(), pl.col("group") != CONTROL)["row"]
    if panel.is_dated and len(undated):
        names = listed(panel.names.gather(undated), 80)
        raise InputError(f"These changes have no date: {names}. Give the first day changed, as 2026-01-31.")

"""`design_test`: which candidates to change, which to leave, and what such a test could show."""

from datetime import timedelta
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from queryworth.arrays import Indices
from queryworth.checks import Check
from queryworth.data.files import file_names
from queryworth.data.owner import choose_site, own_part
from queryworth.data.tables import Data, require_data
from queryworth.errors import InputError, require_whole
from queryworth.evaluation.impact import parameters
from queryworth.evaluation.impact.comparison import Expectation, Past, compare, detectable
from queryworth.evaluation.impact.findings import data_checks
from queryworth.evaluation.impact.naming import name_rows
from queryworth.evaluation.impact.panel import Panel, Window
from queryworth.evaluation.impact.parameters import MONTH
from queryworth.evaluation.impact.result import Design
from queryworth.evaluation.impact.splitting import balanced_half
from queryworth.frames import known_sum
from queryworth.prose import counted
from queryworth.sources.changes import CONTROL, as_changes

_TEST, _LENGTHS = "test", (14, 28, 56, 84)


def design_test(
    data: Data, candidates: str | PathLike[str] | Any, *, days: int = 28, seed: int = 0, site: str | None = None
) -> Design:
    """Pick a balanced random half of some pages to change, and tell the smallest lift that the test could detect.

    Parameters
    ----------
    data
        The site's clicks by page or by query. With two periods or more, its own history says how far they stray.
    candidates
        A frame or a file with url, folder or keyword.
    days
        How long the test is to run.
    seed
        Another number gives another half.
    site
        The site's domain, where the files name several.

    Returns
    -------
    Design
        Its `changes`, with the dates filled in, are what `impact` takes afterwards.

    Examples
    --------
    >>> pages = pl.DataFrame({"url": [f"https://example.com/guides/{n}" for n in range(40)], "clicks": range(100, 140)})
    >>> march = pages.with_columns(start=pl.date(2024, 3, 1), end=pl.date(2024, 3, 31))
    >>> design = qw.design_test(qw.Data(page_traffic=march), {"folder": ["/guides/"]})
    >>> design.balance["rows"].to_list(), round(design.detectable, 1)
    ([20, 20], 0.2)
    """
    require_data(data, "design_test")
    require_whole("days", days, 1, 366)
    require_whole("seed", seed, 0)
    listed = as_changes(candidates).with_columns(group=pl.lit(_TEST))
    if 0 < listed["keyword"].count() < listed.height:
        raise InputError("The candidates are both pages and keywords. Give one kind.")
    site = choose_site(data, site)
    (named,) = name_rows(data := _with_undated_pages(own_part(data, site)), listed)
    panel, rows = named.panel, named.changed["row"].sort().to_numpy().astype(np.int64)
    if len(rows) < 2:
        raise InputError("A test needs at least two candidates that the files have, and is better with dozens.")
    past = panel.past(_present(panel))
    chosen = balanced_half(past.clicks[rows], past.traits()[rows], np.random.default_rng(seed))
    rehearsed = _rehearsal(panel, past, rows[chosen], rows[~chosen])
    monthly = rehearsed or _assumed(past, rows[chosen], rows[~chosen])
    lifts = {length: detectable(monthly.times(length / MONTH)) for length in sorted({days, *_LENGTHS})}
    lengths = pl.DataFrame({"days": list(lifts), "detectable": pl.Series(lifts.values()).replace(np.inf, None)})
    table = pl.DataFrame(
        {
            "url" if panel.kind == "page" else "keyword": panel.names.gather(rows),
            "date": pl.Series([None] * len(rows), dtype=pl.Date),
            "group": np.where(chosen, _TEST, CONTROL),
            **{name: getattr(past, name)[rows] for name in ("clicks", "impressions", "position")},
        }
    )
    table = table.fill_nan(None).sort("group", "clicks", descending=True, maintain_order=True)
    return Design(
        site=site,
        changes=table.drop("impressions", "position"),
        detectable=lengths.filter(days=days)["detectable"].item(),
        days=days,
        lengths=lengths,
        balance=table.group_by("group", maintain_order=True).agg(
            pl.len().cast(pl.Int64).alias("rows"),
            *map(known_sum, ("clicks", "impressions")),
            pl.col("position").median(),
        ),
        basis="measured" if rehearsed else "assumed",
        seed=seed,
        files=file_names(data.sources, [panel.table if panel.is_dated or panel.table == "traffic" else "pages"]),
        checks=(*data_checks([named]), *_checks(panel, int((~chosen).sum()), rehearsed is not None)),
    )


def _with_undated_pages(data: Data) -> Data:
    """A lone Pages.csv has no dates, and is enough to split."""
    return data if data.page_traffic.height else data.replace(page_traffic=data.pages.drop_nulls("clicks"))


def _present(panel: Panel) -> Window:
    if end := panel.is_dated and panel.slots[-1].end:
        return panel.window(end + timedelta(1), MONTH)
    last = np.arange(len(panel.slots)) == len(panel.slots) - 1
    return Window(last, np.zeros_like(last), np.zeros(len(last)))


def _rehearsal(panel: Panel, present: Past, test: Indices, held_out: Indices) -> Expectation | None:
    """The test half's next month, as uncertain as its last month would have been had the test run then."""
    last_month = _present(panel)
    window = panel.window(panel.span(last_month.before & (last_month.months_ago == 0))[0], 2 * MONTH)
    if not window.before.any():
        return None
    others = np.setdiff1d(np.flatnonzero(panel.seen(window.before)), test)
    controls = held_out if len(held_out) >= parameters.ENOUGH_CONTROLS else others
    found = compare(panel.past(window), panel.total(window.after.astype(np.float64)), test, controls, 1)
    then, now = found.expected, present.clicks[test] + 1e-9
    return Expectation(now, then.noise, then.drift, then.error * (now / then.clicks)[:, None]) if found.fit else None


def _assumed(present: Past, test: Indices, held_out: Indices) -> Expectation:
    """The other half strays too, and its error is the whole test half's."""
    own, others = (Expectation.assumed(present.clicks[rows] + 1e-9) for rows in (test, held_out))
    error = own.clicks[:, None] / np.sqrt(others.weights @ others.clicks)
    return Expectation(own.clicks, own.noise, own.drift, error)


def _checks(panel: Panel, held_out: int, rehearsed: bool) -> list[Check]:
    checks = []
    if not rehearsed:
        finding = (
            "The files cannot show how far this site's clicks stray by chance, so other sites' figures are assumed."
        )
        checks.append(Check("History", "review", finding, "Add the whole site's figures for the month before."))
    if not panel.slots[-1].days:
        finding = f"The export does not state its period, and is taken to cover {MONTH} days."
        checks.append(Check("Period", "review", finding, "Add the export's dates file."))
    if held_out < parameters.ENOUGH_CONTROLS:
        finding = (
            f"With only {counted(held_out, panel.kind)} held out, the rest of the site will serve as controls too."
        )
        advice = f"With {2 * parameters.ENOUGH_CONTROLS} candidates or more, the test rests on the random half alone."
        checks.append(Check("Controls", "review", finding, advice))
    return checks

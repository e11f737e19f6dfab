"""Accuracy of `forecast` on real history: python benchmarks/accuracy_forecast.py FOLDER [--refit]

FOLDER/history has a SITE-NAME.csv.gz for each history: keyword or url, start, end, clicks, impressions and position.
FOLDER/evidence/site-totals.csv.gz has site, date and clicks. From the end of every period, the next are forecast.
With --refit, the rows' constants are fitted again: to all sites, and without each site, which is then scored.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import xlogy

from queryworth import Data
from queryworth.clicks import parameters
from queryworth.clicks.ranges import likely_range, whole_range
from queryworth.clicks.shares import FITTED, Constants, levels, usual_clicks
from queryworth.clicks.trend import carry_forward
from queryworth.data.monthly import Monthly
from queryworth.data.tables import Source
from queryworth.forecasting.past import past_of, read_tables
from queryworth.forecasting.projection import project_rows, project_site
from queryworth.preparation import prepare

NO_BRAND = pl.Series([], dtype=pl.String)


def read_history(file: Path) -> Monthly:
    rows = pl.read_csv(file, try_parse_dates=True, infer_schema_length=None)
    table = "traffic" if "keyword" in rows.columns else "page_traffic"
    cut = (rows.group_by("start").len()["len"] == 1000).all()
    data = Data(**{table: rows}, sources=(Source(file.name, "history", (table,), top_rows_only=cut),))
    return next(iter(read_tables(prepare(data)).values()))


def origins(history: Monthly):
    """The past at each origin, the spans 1 and 3 periods later, and the rows' and the table's clicks in those."""
    for known in range(1, len(history.total)):
        later = [at for at in (known, known + 2) if at < len(history.total)]
        before = history.until(known)
        ahead = history.spans[later] - history.spans[known - 1, 1]
        yield before.only(before.seen), ahead, history.clicks[before.seen][:, later], history.total[later]


def deviance(actual: np.ndarray, said: np.ndarray, shared: bool = True) -> float:
    said = np.maximum(said, 1e-3)
    said = said * actual.sum(0) / said.sum(0) if shared else said
    return 2 * (xlogy(actual, actual / said) - actual + said).sum()


def score(history: Monthly, constants: Constants) -> str:
    ours, carried, held, new = 0.0, np.zeros(4), [], np.zeros(3)
    for before, ahead, actual, total in origins(history):
        past, months = past_of({"pages": before}), np.diff(ahead)[:, 0]
        rows = project_rows(past, "pages", ahead, project_site(past, ahead), NO_BRAND, constants=constants)
        last = before.clicks[:, -1:]
        now = (last[:, 0] > 0) | (before.impressions[:, -1] > 0)
        ours += deviance(actual[now], rows.clicks[now])
        carried += [deviance(actual[now], last[now] + pad + 0 * months) for pad in (0.02, 0.1, 0.2, 0.5)]
        low, high = rows.ranges(months)
        held += list(((low <= actual) & (actual <= high))[last[:, 0] >= 5].ravel())
        new += [(1 - rows.shares.shares.sum(0)) @ total, (total - actual.sum(0)).sum(), total.sum()]
    return (
        f"error {ours / carried.min():.2f}, ranges held {np.mean(held):.0%} of {len(held):,}, "
        f"new rows {new[0] / new[2]:.0%} said and {new[1] / new[2]:.0%} seen"
    )


def refit(histories: list[Monthly]) -> Constants:
    """The levels by deviance, given each later total. Then their drift, by the ranges' pinball loss."""
    cases = [
        [
            (before, ahead, usual_clicks(before, np.zeros(len(actual), bool)), actual, total)
            for before, ahead, actual, total in origins(history)
        ]
        for history in histories
    ]

    def of_levels(before, ahead, usual, actual, total, constants):
        return deviance(actual, levels(before, ahead, usual, constants).shares() * total, shared=False)

    def of_ranges(before, ahead, usual, actual, total, constants):
        busy = before.clicks[:, -1] >= parameters.BUSY_CLICKS
        said = levels(before.only(busy), ahead, usual[busy], constants)
        ends = likely_range(said.shares() * total, said.drift + said.error, 0)
        misses = [(actual[busy] - end) / (said.shares() * total + 1) for end in ends]
        return sum((miss * (share - (miss < 0))).sum() for miss, share in zip(misses, (0.1, 0.9), strict=True))

    constants = FITTED
    for loss, names in ((of_levels, Constants._fields[:6]), (of_ranges, Constants._fields[6:])):

        def changed(logs, names=names, constants=constants):
            return constants._replace(**dict(zip(names, np.exp(logs).tolist(), strict=True)))

        def mean_loss(logs, loss=loss, changed=changed):
            return np.mean([np.log(sum(loss(*case, changed(logs)) for case in site)) for site in cases])

        # From a start that owes nothing to any site.
        start = np.full(len(names), np.log(0.5))
        constants = changed(minimize(mean_loss, start, bounds=[(-5, 4)] * len(names), options={"maxiter": 25}).x)
    return constants


def site_errors(history: Monthly, drift: float) -> dict[int, np.ndarray]:
    """By periods ahead: each origin's log error, that of carrying forward, and whether its range held."""
    errors = {1: [], 3: [], 6: []}
    for known in range(1, len(history.total)):
        trend = carry_forward(history.total[:known], history.spans[:known], history.spans[known:], drift=drift)
        said, actual = trend.clicks * history.months[known:], history.total[known:]
        low, high = whole_range(said, 0, trend.drift)
        carried = history.total[known - 1] / history.months[known - 1] * history.months[known:]
        each = np.array([np.log(actual / said), np.log(actual / carried), (low <= actual) & (actual <= high)])
        for ahead in (ahead for ahead in errors if ahead <= len(actual)):
            errors[ahead].append(np.abs(each[:, ahead - 1]))
    return {ahead: np.mean(found, axis=0) for ahead, found in errors.items()}


def report_sites(totals: dict[str, Monthly]) -> None:
    """Each site's usual drift is that of the others."""
    own = {name: site_errors(each, parameters.SITE_DRIFT)[1][0] * np.sqrt(np.pi / 2) for name, each in totals.items()}
    print(f"A site's drift in a month: {np.mean(list(own.values())):.2f}")
    found = {name: site_errors(totals[name], np.mean([own[other] for other in own if other != name])) for name in own}
    for ahead in (1, 3, 6):
        ours, carried, held = np.array([errors[ahead] for errors in found.values()]).T
        print(
            f"{ahead} ahead: log error {ours.mean():.2f},",
            f"{np.exp(np.log(ours / carried).mean()):.2f} of carrying forward",
            np.round(ours / carried, 2),
            f"ranges held {held.mean():.0%}",
            np.round(held, 2),
        )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    histories = {file.name.partition(".")[0]: read_history(file) for file in sorted(folder.glob("history/*.csv.gz"))}
    for name, history in histories.items():
        print(f"{name}: {score(history, FITTED)}")
    days = pl.read_csv(folder / "evidence" / "site-totals.csv.gz", try_parse_dates=True).sort("site")
    totals = {
        site: read_tables(prepare(Data(totals=rows.drop("site"))))["totals"]
        for (site,), rows in days.group_by("site", maintain_order=True)
    }
    totals |= {site: each for name, each in histories.items() if (site := name.partition("-")[0]) not in totals}
    print(*totals)
    report_sites(totals)
    if "--refit" in sys.argv:
        print("All sites:", np.round(refit(list(histories.values())), 3))
        for site in dict.fromkeys(name.partition("-")[0] for name in histories):
            constants = refit([each for name, each in histories.items() if not name.startswith(site)])
            print(f"Without {site}:", np.round(constants, 3))
            for name in (name for name in histories if name.startswith(site)):
                print(f"  {name}: {score(histories[name], constants)}")

"""Fits the weights that match keywords to pages, and scores them on each site when fitted to the others.

    python benchmarks/fit_matching.py FOLDER [--write]

FOLDER has NAME-keywords.csv.gz (keyword, the url that Google shows, and Search Console's figures or a volume),
NAME-pages.csv.gz (url, and figures or a title) and perhaps NAME-site.zip (its HTML). --write stores the weights.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit

import queryworth as qw
from queryworth.arrays import Flags, Floats
from queryworth.data.listings import own_listings
from queryworth.keywords import matching_model as model
from queryworth.keywords.parameters import Naming
from queryworth.keywords.site_pages import site_pages
from queryworth.preparation import prepare

FIGURES = ("clicks", "impressions", "position")
# Judged: the pull of every weight towards its prior, against one site's mean log likelihood.
RIDGE = 0.004
# Judged: what few sites can teach is expected to count this much. Any other weight is expected to be 0.
PRIORS = {"other_language": -4.0, "other_folder": -1.5, "other_number": -1.0, "regional": -1.0, "in_text": 3.0}
PRIORS |= {"other_letters": -1.0, "in_subheadings": 2.0, "no_room_for_clicks": -3.0, "no_room_for_impressions": -3.0}
# Judged: Google may show a page of another kind, but a plan should not aim at it. This weight stays near its prior.
HELD = ("other_folder",)
# Judged: these can only tell against a page, the next either way, and the rest of a verdict's evidence only for it.
AGAINST = {"said_elsewhere", "other_number", "swapped", "other_language", "suits_another"}
AGAINST |= {"ahead_unmeasured", "ahead_unlike", "ahead_swapped"}
EITHER = {"constant", "home", "popular"}


@dataclass
class Case:
    """One site with some of its files. `true` marks the right pairs, and `scored` the keywords whose page is hidden."""

    site: str
    kind: str
    problem: model.Problem
    evidence: dict[str, Floats]
    true: Flags
    listed: Flags
    scored: Flags


def case(site: str, kind: str, keywords: pl.DataFrame, pages: pl.DataFrame, given: Flags | None = None) -> Case:
    measured = "clicks" in keywords.columns
    data = qw.Data(pages=pages, **{"traffic" if measured else "keywords": keywords.drop("url")})
    prepared = prepare(data, settings=qw.Settings(days=30))
    known = site_pages(data, prepared.traffic, prepared.site, own_listings(data, None), prepared.language)
    known = known.filter(~pl.col("alias"))
    numbers = {url.rstrip("/"): number for number, url in enumerate(known["url"])}
    truth = np.array([numbers.get(url.rstrip("/"), -1) for url in keywords["url"]])
    given = np.zeros(len(truth), bool) if given is None else given
    rows = keywords.select(
        "keyword",
        *(pl.col(name) if measured else pl.lit(None, pl.Float64).alias(name) for name in FIGURES),
        page=pl.when(pl.Series(given & (truth >= 0))).then(pl.Series(truth)),
    )
    problem = model.pose(rows, known, prepared.language)
    true = problem.pairs.page == truth[problem.pairs.keyword]
    return Case(site, kind, problem, dict(model.own_evidence(problem)), true, truth >= 0, ~given)


def cases(folder: Path) -> Iterator[Case]:
    """Each site as it is exported, as a list with a quarter of its pages hidden, and with some addresses given."""
    for file in sorted(folder.glob("*-keywords.csv.gz")):
        site, rng = file.name.removesuffix("-keywords.csv.gz"), np.random.default_rng(0)
        keywords = pl.read_csv(file, infer_schema_length=None, schema_overrides={"keyword": pl.String})
        pages = pl.read_csv(folder / f"{site}-pages.csv.gz", infer_schema_length=None)
        if "clicks" in keywords.columns:
            yield case(site, "console", keywords, pages)
            yield case(site, "console, some given", keywords, pages, rng.random(keywords.height) < 0.3)
        listing, crawl = keywords.select("keyword", "url"), pages.drop(FIGURES, strict=False)
        for _ in range(1 if "clicks" in keywords.columns else 4):
            kind = "console as a list" if "clicks" in keywords.columns else "list"
            yield case(site, kind, listing, crawl.filter(rng.random(pages.height) > 0.25))
        some = rng.random(keywords.height) < 0.3
        yield case(site, "list, some given", listing, crawl.filter(rng.random(pages.height) > 0.25), some)
        if (saved := folder / f"{site}-site.zip").exists():
            whole = qw.read(saved).pages.drop(FIGURES).join(pages, on="url", how="full", coalesce=True)
            yield case(site, "console with text", keywords, whole)
            yield case(site, "list with text", listing, whole.drop(FIGURES).filter(rng.random(whole.height) > 0.25))


def shares_of(some: list[Case]) -> list[float]:
    """Each site counts the same."""
    return [1 / sum(other.site == one.site for other in some) for one in some]


def fit_choice(some: list[Case], evidence: list[dict[str, Floats]]) -> dict[str, float]:
    """A conditional logit, by Newton's method."""
    names = list(evidence[0])
    prior, tables = (
        np.array([PRIORS.get(name, 0) for name in names]),
        [np.column_stack([*e.values()]) for e in evidence],
    )
    weights, pull = np.zeros(len(names)), np.array([1 if name in HELD else RIDGE for name in names])
    for _ in range(7):
        slope, curvature = pull * (weights - prior), np.diag(pull)
        for one, share, table in zip(some, shares_of(some), tables, strict=True):
            pairs = one.problem.pairs
            counts = one.scored & (pairs.sum(1.0 * one.true) > 0)
            weight, chances = counts * share / counts.sum(), pairs.softmax(table @ weights)
            means = np.add.reduceat(table * chances[:, None], pairs.starts[:-1])
            slope += (weight[pairs.keyword] * (chances - one.true)) @ table
            curvature += (table.T * (weight[pairs.keyword] * chances)) @ table - (means.T * weight) @ means
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1, np.sqrt(step @ curvature @ step / len({one.site for one in some})))
    return dict(zip(names, weights, strict=True))


def fit_verdict(
    some: list[Case], evidence: list[dict[str, Floats]], outcomes: list[Flags], *, good: bool
) -> dict[str, float]:
    """A logistic regression with the signs known, which keeps it from learning the habits of a few sites."""
    table, outcome = np.vstack([np.column_stack([*one.values()]) for one in evidence]), np.concatenate(outcomes)
    weight = np.concatenate([o.scored * s / o.scored.sum() for o, s in zip(some, shares_of(some), strict=True)])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = table @ weights
        value = weight @ (np.logaddexp(0, odds) - outcome * odds) + RIDGE * weights @ weights
        return value, (weight * (expit(odds) - outcome)) @ table + 2 * RIDGE * weights

    bounds = [
        (None, None) if name in EITHER else (None, 0) if (name in AGAINST) == good else (0, None)
        for name in evidence[0]
    ]
    return dict(zip(evidence[0], minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x, strict=True))


def chosen(one: Case, evidence: dict[str, Floats], weights: dict[str, float]) -> Floats:
    return one.problem.pairs.softmax(np.sum([weights[name] * values for name, values in evidence.items()], axis=0))


def is_right(one: Case, chances: Floats) -> Flags:
    pairs = one.problem.pairs
    return one.true[np.lexsort((-chances, pairs.keyword))[pairs.starts[:-1]]]


def fit(some: list[Case]) -> model.Weights:
    first = fit_choice(some, [one.evidence for one in some])
    more = [o.evidence | dict(model.shared_evidence(o.problem, chosen(o, o.evidence, first))) for o in some]
    second = fit_choice(some, more)
    chances = [chosen(one, evidence, second) for one, evidence in zip(some, more, strict=True)]
    verdicts = [
        model.verdict_evidence(one.problem, chance, {name: evidence[name] for name in model.JUDGED_BY})
        for one, chance, evidence in zip(some, chances, more, strict=True)
    ]
    right = fit_verdict(some, verdicts, [is_right(*both) for both in zip(some, chances, strict=True)], good=True)
    absent = fit_verdict(some, verdicts, [~one.listed for one in some], good=False)
    return {"first": first, "second": second, "right": right, "absent": absent}


def outcomes(one: Case, weights: model.Weights) -> pl.DataFrame:
    found = model.page_chances(one.problem, weights)
    chances, absent = found.pairs, found.absent
    pairs = one.problem.pairs
    rows = {"right": is_right(one, chances), "chance": pairs.most(chances), "absent": absent, "listed": one.listed}
    shortlisted = pairs.sum(1.0 * one.true) > 0
    return (
        pl.DataFrame(rows)
        .with_columns(site=pl.lit(one.site), kind=pl.lit(one.kind), shortlisted=shortlisted)
        .filter(one.scored)
    )


def show(title: str, rows: pl.DataFrame) -> None:
    likely, new, listed = pl.col("chance") >= Naming.LIKELY, pl.col("absent") >= Naming.NO_PAGE, pl.col("listed")
    sites = rows.group_by("kind", "site").agg(
        shortlisted=pl.col("shortlisted").filter(listed).mean(),
        first_guess=pl.col("right").filter(listed).mean(),
        overconfident=(pl.col("chance") - pl.col("right")).mean(),
        likely=likely.mean(),
        likely_right=pl.col("right").filter(likely).mean(),
        needless_new=new.filter(listed).mean(),
        needed_new=new.filter(~listed).mean(),
    )
    usual = pl.col("kind").is_in(["console", "list"])
    fifths = (
        rows.filter(usual)
        .group_by(pl.col("chance").rank("ordinal") * 5 // (pl.len() + 1))
        .agg(off=(pl.col("chance") - pl.col("right")).mean().abs())
    )
    with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=2, tbl_width_chars=160, tbl_hide_column_data_types=True):
        print(title, sites.filter(usual).sort("kind", "site"), sites.drop("site").group_by("kind").mean().sort("kind"))
    print(f"first guess {sites.filter(usual)['first_guess'].mean():.3f}; worst fifth off by {fifths['off'].max():.3f}")


def write(weights: model.Weights, sites: int) -> None:
    lines = [f"# Measured on {sites} sites' keywords and the pages that Google shows, by benchmarks/fit_matching.py."]
    for part, values in weights.items():
        lines += ["", f"[{part}]", *(f"{name} = {value:.3f}" for name, value in values.items())]
    Path(model.__file__).with_name("matching_weights.toml").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    every = list(cases(Path(sys.argv[1])))
    sites, fitted = sorted({one.site for one in every}), fit(every)
    show("Fitted to all sites", pl.concat(outcomes(one, fitted) for one in every))
    if "--write" in sys.argv:
        write(fitted, len(sites))
    without = {site: fit([one for one in every if one.site != site]) for site in sites}
    show("Fitted to the other sites", pl.concat(outcomes(one, without[one.site]) for one in every))

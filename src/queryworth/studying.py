"""`fit_study`: Nagpal and Petersen's joint model of competition, rank and share (Equations 5 to 8)."""

from collections.abc import Sequence
from typing import Literal, get_args

import polars as pl

from queryworth.data.files import file_names
from queryworth.data.tables import Data, require_data
from queryworth.errors import InputError, require_whole
from queryworth.preparation import prepare
from queryworth.progress import Progress, silent
from queryworth.settings import Settings
from queryworth.study import descriptions, effects
from queryworth.study.censored import CensoredFit, fit_censored
from queryworth.study.expectations import Parameters, expectations
from queryworth.study.findings import sample_checks, share_checks
from queryworth.study.instrument import instrument_strength
from queryworth.study.joint import fit_guarded
from queryworth.study.measures import authority_pool, learn_scaling, measure
from queryworth.study.observations import impressions_stand_in, observe, with_shares
from queryworth.study.result import Study
from queryworth.study.system import Specification, specify

Errors = Literal["auto", "ordinary", "robust", "clustered"]
_FACTS = ["site", "keyword", "url", "volume", "cpc", "specificity", "relevance", "authority", "position", "clicks"]


def fit_study(
    data: Data,
    sites: Sequence[str] | str | None = None,
    *,
    days: int | None = None,
    errors: Errors = "auto",
    guard: bool = True,
    broad: str | None = None,
    specific: str | None = None,
    strong: tuple[float, float] | None = None,
    weak: tuple[float, float] | None = None,
    language: str | None = None,
    seed: int = 0,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Study:
    """Fit the equations for which `data` has what they need, and work out the paper's tables and figures.

    Parameters
    ----------
    data
        Tables with rankings or results pages, and if possible titles, authority, volumes and traffic.
    sites
        By default the site that the files are about, else all in the rankings, else all on the results pages.
    days
        The length of the traffic's period, where the files do not say.
    errors
        The standard errors. By default clustered by keyword if sites share keywords, and else ordinary, as published.
    guard
        Hold at 0 a correlation of the errors that comes out degenerate.
    broad, specific
        The two keywords that the figures compare. By default they are picked.
    strong, weak
        The (page, domain) authority of the two sites that write for them.
    language
        The keywords' language. By default it is detected.
    seed
        For the draws behind the figures' intervals.
    settings
        As for `plan`, whose brand searches are left out. Its `site` and `days` stand in for those above.
    progress
        As for `plan`.

    Returns
    -------
    Study
        The joint `fit`, and the paper's tables.

    Examples
    --------
    >>> study = qw.fit_study(qw.read("exports/"))
    >>> [equation.outcome for equation in study.fit.equations]
    ['competition', 'rank', 'share']
    """
    _check_options(data, days, errors, seed)
    progress("Finding each site's pages", 0.0)
    named = [sites] if isinstance(sites, str) else list(sites or ())
    prepared = prepare(data, named[0] if len(named) == 1 else None, settings)
    named = named or list(filter(None, [prepared.settings.site]))
    seen = observe(data, named, days or prepared.settings.days, prepared.brand)
    progress("Scoring titles", 0.2)
    measured = measure(data, seen.rows, seen.listed, language=language)
    scaling = learn_scaling(measured)
    examples = effects.example_sites(authority_pool(measured), scaling, strong, weak)
    shared, share_changes = with_shares(measured.rows, seen.monthly)
    specification = specify(scaling.apply(shared), seen.sites[1:])
    progress("Fitting the equations", 0.7)
    instrument = instrument_strength(specification)
    fit, error_changes = _fit(specification, errors, guard)
    progress("Working out expectations", 0.85)
    rows = specification.rows.hstack(expectations(Parameters.of(fit), specification.rows))
    fitted = rows.filter("in_rank")
    candidates = _candidates(rows)
    pair = descriptions.choose_pair(candidates, measured.language, broad, specific)
    chosen = pl.DataFrame(list(pair.items()), dict.fromkeys(["breadth", "keyword"], pl.String), orient="row")
    compared = chosen.join(
        candidates.filter("usable").unique("keyword", keep="first"), on="keyword", maintain_order="left"
    )
    keywords = _ranked(rows)
    return Study(
        sites=seen.sites,
        fit=fit,
        results_pages=descriptions.results_pages(measured.listed, pair),
        summary=descriptions.summary(fitted),
        relevance_summary=descriptions.relevance_summary(measured, seen.sites),
        marginal_effects=effects.marginal_effects(fit, fitted),
        comparison=effects.comparison(fit, scaling, fitted, compared, examples, seed),
        claims=effects.claims(fit, fitted),
        keywords=keywords,
        rows=specification.sample.select("site", "keyword", *_variables(specification)),
        instrument=instrument,
        monthly=seen.monthly,
        left_out=specification.left_out,
        changes=(*seen.changes, *scaling.changes, *share_changes, *specification.changes, *error_changes),
        checks=(
            *sample_checks(specification, seen.dropped, data),
            *([instrument.check()] if instrument else []),
            *(check for check in fit.checks if check.name != "Rows left out"),
            *share_checks(keywords),
        ),
        by_impressions=impressions_stand_in(measured.rows),
        uncompared=None if pair else descriptions.why_no_pair(candidates, broad, specific),
        files=file_names(data.sources),
    )


def _check_options(data: Data, days: int | None, errors: str, seed: int) -> None:
    require_data(data, "fit_study")
    if days is not None and not days >= 1:
        raise InputError(f"The period must be at least 1 day, not {days}.")
    require_whole("seed", seed, 0)
    if errors not in get_args(Errors):
        raise InputError(f"There are no {errors!r} standard errors. Use one of: {', '.join(get_args(Errors))}.")


def _fit(specification: Specification, errors: Errors, guard: bool) -> tuple[CensoredFit, list[str]]:
    repeated = errors == "auto" and specification.rows.filter("in_rank")["keyword"].is_duplicated().any()
    robust, cluster = errors == "robust", "keyword" if repeated or errors == "clustered" else None
    changes = ["Sites share keywords, so standard errors are clustered by keyword."] if repeated else []
    if not guard:
        return fit_censored(specification.sample, specification.equations, robust=robust, cluster=cluster), changes
    fit, held = fit_guarded(specification, robust, cluster)
    return fit, held + changes


def _variables(specification: Specification) -> list[str]:
    return list(dict.fromkeys(name for equation in specification.equations for name in equation.columns))


def _candidates(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows, with the flags that `choose_pair` needs. The site's own topics, with a results page, are preferred."""
    ranking = pl.col("in_rank") & (pl.col("rank") < pl.col("rank_limit"))
    whole = ranking & pl.col("has_page")
    preferred = whole if rows.select(whole.any()).item() else ranking
    return rows.with_columns(usable=pl.col("expected_rank").is_not_null(), preferred=preferred.fill_null(False))


def _ranked(rows: pl.DataFrame) -> pl.DataFrame:
    """By expected clicks; without the share equation, by the searches for which the site is expected on page one."""
    # The share equation knows the level of only those sites whose clicks it saw.
    has_clicks = pl.col("in_share").any().over("site")
    shares = pl.when(has_clicks).then(pl.col("linear_share", "expected_share", "expected_clicks"))
    table = rows.select(
        *_FACTS,
        "expected_rank",
        "p_first_page",
        (pl.col("volume") * pl.col("p_first_page")).alias("first_page_searches"),
        shares,
    )
    order = ["expected_clicks", "first_page_searches", "p_first_page"]
    return table.sort(order, descending=True, nulls_last=True, maintain_order=True)

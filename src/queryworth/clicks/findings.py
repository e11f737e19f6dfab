"""The click curve's checks, in plain words."""

import numpy as np
import polars as pl

from queryworth.checks import Basis, Check
from queryworth.clicks.generic import generic_rate
from queryworth.clicks.parameters import BRAND_EFFECT, BRAND_POSITION, BRAND_SHARE
from queryworth.clicks.population import Population
from queryworth.prose import counted
from queryworth.remedies import Remedy


def basis(rests_on: Basis, population: Population, keywords: pl.DataFrame) -> Check:
    """What the curve was learned from."""
    name, clicks = "Click curve", float(keywords["clicks"].sum())
    evidence = f"{counted(keywords.height, 'keyword')} with {counted(clicks, 'click')}"
    if keywords.is_empty():
        finding = "There is no traffic outside the site's brand to learn from, so click rates are a generic curve's."
        return Check(name, "review", finding, "Add a Search Console queries export.")
    if rests_on == "assumed":
        finding = f"The traffic is thin ({evidence}), so click rates lean on a generic curve."
        return Check(name, "review", finding, "Export a longer period from Search Console.")
    rate = population.rate(3)
    comparison = f"a typical keyword's click rate is {rate:.1%}, against {generic_rate(3):.1%} on a generic curve"
    return Check(name, "pass", f"Fitted to {evidence}. At position 3 {comparison}.")


def cut_export(corrected: bool) -> list[Check]:
    """That the curve was corrected for an export's cut, if it was."""
    finding = "The export lists only the keywords with the most clicks. The curve allows for those it left out."
    remedy = Remedy("download every row", "pull_search_console")
    return [Check("Cut export", "review", finding, remedies=(remedy,))] if corrected else []


def brand(posteriors: pl.DataFrame) -> list[Check]:
    """How brand searches were kept apart, or that some keywords look like an unmarked brand."""
    total, marked = posteriors.select(pl.sum("clicks")).item(), posteriors.filter("brand")
    if not total:
        return []
    if marked.height:
        share = marked["clicks"].sum() / total
        finding = f"Kept out of the curve: {counted(marked.height, 'brand keyword')}, with {share:.0%} of the clicks."
        return [Check("Brand clicks", "pass", finding)]
    suspects = posteriors.filter(pl.col("position") <= BRAND_POSITION, pl.col("effect") > BRAND_EFFECT)
    if suspects["clicks"].sum() < BRAND_SHARE * total:
        return []
    finding = (
        f"No keyword is marked as the site's brand, yet some are clicked like one: {_largest(suspects, 'clicks')}."
    )
    return [Check("Brand clicks", "review", finding, remedies=(Remedy("mark any that name the site", "brand"),))]


def unclicked(posteriors: pl.DataFrame) -> list[Check]:
    """Keywords whose impressions bring next to no clicks."""
    rows = posteriors.filter("unclicked")
    if rows.is_empty():
        return []
    finding = (
        f"Clicked far less than the position explains, and forecast to stay so: {counted(rows.height, 'keyword')}, "
        f"led by {_largest(rows, 'impressions')}."
    )
    return [Check("Impressions without clicks", "pass", finding)]


def unusable(rows: int) -> list[Check]:
    """Traffic rows that could not be learned from."""
    finding = f"The click curve left out {counted(rows, 'traffic row')} without clicks, impressions or position."
    return [Check("Incomplete traffic", "review", finding, "Export all three columns.")] if rows else []


def line(population: Population, correction_asked: bool) -> tuple[Check, ...]:
    """The paper's equation as a forecast."""
    finding = "Click rates follow the paper's straight line, which ignores brands and each keyword's own record."
    if correction_asked:
        finding += " It is not corrected for the export's cut."
    if np.any(np.diff(population.curve) > 1e-6):
        finding += " It gives some worse positions more clicks."
    return (Check("Click curve", "review", finding, 'Use method="auto" for forecasts.'),)


def _largest(rows: pl.DataFrame, by: str) -> str:
    return ", ".join(f'"{keyword}"' for keyword in rows.sort(by, "keyword", descending=True)["keyword"].head(3))

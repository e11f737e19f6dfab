"""What a plan says about itself: its checks, its assumptions, and the file that would help it most."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import polars as pl

from queryworth.answers import keyword_of
from queryworth.checks import Check
from queryworth.columns import takes
from queryworth.data.tables import NOT_READ, Data, Source
from queryworth.data.unit import Unit
from queryworth.gains.parameters import Strength
from queryworth.gains.prospects import FEATURE_LOSSES, lifts, serving
from queryworth.gains.simulation import Prospects
from queryworth.keywords.brand import branding
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import advertised, best_rival, described, measured, standing
from queryworth.keywords.names import naming_others
from queryworth.keywords.wording import like_any
from queryworth.planning.actions import ACTIONS, CHECK, CREATE, IMPROVE, KEEP, work
from queryworth.planning.money import prices
from queryworth.planning.outcomes import outcomes
from queryworth.planning.parameters import Lists
from queryworth.preparation import Preparation
from queryworth.prose import counted, listed, short_names
from queryworth.ranks.model import RankModel
from queryworth.remedies import Remedy
from queryworth.settings import Settings, descriptions

if TYPE_CHECKING:
    from queryworth.segments.result import SegmentFit


@takes(
    measured["clicks_observed"] + standing["position_now"] + advertised["ad_impressions"] + best_rival["rival"],
    branding["brand"] + demand["searches searches_from"] + eligibility["set_aside"] + naming_others["other_name"],
)
def plan_checks(rows: pl.DataFrame, prepared: Preparation, segments: "SegmentFit | None") -> Iterator[Check]:
    traffic, unit, settings = prepared.traffic, prepared.unit, prepared.settings
    if traffic.coverage is not None:
        share = f"{traffic.coverage:.0%}" if traffic.coverage >= 0.01 or not traffic.coverage else "under 1%"
        yield Check(
            "Coverage",
            "pass" if traffic.coverage >= Lists.FAIR_COVERAGE else "review",
            f"The plan covers {share} of the site's clicks: its keywords have {rows['clicks_observed'].sum():,.0f} "
            f"of {traffic.site_clicks:,.0f}.",
            "Search Console hides rare queries, and its export stops at 1,000 rows.",
        )
    yield from _file_checks(prepared)
    if unit.name != "month":
        finding = "The files do not say how many days they cover, so figures are per export period, not per month."
        remedies = Remedy("give their length", "days"), Remedy("add the export's dates file")
        yield Check("Period", "review", finding, remedies=remedies)
    elif settings.days and unit.days and settings.days != unit.days:
        finding = f"The files cover {unit.days} days, which is used in place of the {settings.days} given."
        yield Check("Period", "review", finding, remedies=(Remedy("leave out the length given", "days"),))

    wanted = rows.filter(pl.col("set_aside").is_null())
    if wanted.is_empty():
        finding = "No keyword is an opportunity: each is the site's brand, excluded or otherwise set aside."
        yield Check("Opportunities", "fail", finding, "Check the brand terms and exclusions, or add a keyword list.")
    if unknown := wanted["searches"].null_count():
        finding = f"{unknown:,} of {wanted.height:,} keywords have no search volume, so their gain is unknown."
        undated = (
            wanted.filter(pl.col("ad_impressions") > 0)["searches"].has_nulls() and prepared.data.traffic.is_empty()
        )
        remedies = Remedy("add a keyword list with volumes"), Remedy("give the ads' period", "days")
        yield Check("Demand", "review", finding, remedies=remedies[: 1 + undated])
    if floors := wanted.filter(pl.col("searches_from").str.ends_with("(at least)")).height:
        finding = f"{floors:,} keywords are known only by impressions that miss most searches"
        advice = "Add their search volumes from Keyword Planner, Semrush or Ahrefs."
        yield Check("Impressions", "review", f"{finding}, so their gain may be larger.", advice)
    if not rows["brand"].any() and rows["position_now"].count():
        finding = "No keyword was taken as the site's own brand."
        name = Remedy("if people search for the site by name, give that name", "brand")
        yield Check("Brand", "review", finding, remedies=(name,))
    if not rows["position_now"].count() and not rows["rival"].count():
        finding = "A bare list does not show which keywords the site ranks for, or which are other sites' names."
        yield Check(
            "Keyword list", "review", finding, "Read the chosen pages, and exclude such keywords in the settings."
        )
    typed = list(chain(settings.exclude, settings.include, map(keyword_of, chain(*settings.groups.values()))))
    if unmatched := _unmatched(rows, typed):
        finding = f"The settings name keywords that the files do not hold: {', '.join(unmatched[:5])}."
        yield Check("Settings", "review", finding, "Check their spelling.")
    if segments is not None and not segments.converged:
        finding = "The segment fit has not converged, so advice on ads that rests on it is provisional."
        yield Check("Segments", "review", finding, "Fit the segments again with more sweeps.")


@takes(standing["vendor_clicks"], work["enters"], demand["searches"])
def gain_checks(rows: pl.DataFrame, prospects: Prospects, unit: Unit) -> Iterator[Check]:
    """What the site's own record did to the gains."""
    if estimated := rows["vendor_clicks"].count():
        finding = f"The clicks now of {counted(estimated, 'keyword')}, {rows['vendor_clicks'].sum():,.0f} in all, are"
        yield Check(
            "Vendor's traffic", "pass", f"{finding} the rankings file's own estimate, and their gains start there."
        )
    if climbers := prospects.response.climbers:
        finding = f"What a climb brings is learned in part from the {climbers:,} keywords that climbed in these files."
        yield Check("Past climbs", "pass", finding)
    if not (rows["enters"] & rows["searches"].is_not_null()).any():
        return
    if (usual := prospects.usual_page) is not None:
        finding = "Gains where the site does not rank yet are scaled to what its pages get. A usual new page would have"
        yield Check("New pages", "pass", f"{finding} about {counted(max(1, round(usual)), 'click')} per {unit.name}.")
    else:
        finding = "The files do not show what the site's pages get, so new ones are scaled to a good young site's"
        advice = "Add Search Console's export, or the site's rankings. An established site can get far more."
        yield Check("New pages", "review", f"{finding}: {Strength.UNKNOWN_SITE:.0f} clicks a month each.", advice)


def _file_checks(prepared: Preparation) -> Iterator[Check]:
    """What was made of the files and their history. Files that were not read are counted, and never named."""
    data, traffic = prepared.data, prepared.traffic
    if unread := sum(source.format == NOT_READ for source in data.sources):
        finding = f"{counted(unread, 'file')} of another kind {'was' if unread == 1 else 'were'} passed over."
        yield Check("Files", "review", finding, remedies=(Remedy("if an export is among them, see why", "read"),))
    filters = [source.filters for source in data.sources if "traffic" in source.tables]
    if filters and all(filters):
        kinds = " and ".join(sorted(set(chain(*filters))))
        finding = f"The traffic was filtered by {kinds}, so it may not be the whole site's."
        yield Check("Filters", "review", finding, "For the whole site, add an export with no filter.")
    if (last := traffic.unfinished).slots:
        days = f"{last.start} to {last.end}" if last.start != last.end else f"{last.end}"
        yield Check("Unfinished period", "pass", f"The figures for {days} look unfinished, and are left out.")
    if not traffic.comparable:
        finding = "Google changed how it counts impressions and positions between the two periods compared"
        advice = "Click rates are learned from the latest period."
        yield Check("Google's counting", "review", f"{finding}, so declines rest on clicks alone.", advice)
    if gone := len(traffic.retired):
        finding = f"The plan leaves out {counted(gone, 'address')} that Google used to show and no longer does."
        yield Check("Old addresses", "pass", finding)
    if (
        prepared.site is None
        and data.traffic.height
        and (others := data.rankings["site"].drop_nulls().unique().sort()).len()
    ):
        finding = f"The rankings of {listed(others)} do not match the queries' positions, and are taken as a rival's."
        yield Check("Site", "review", finding, remedies=(Remedy("name your site", "site"),))


def sources_used(data: Data) -> tuple[Source, ...]:
    """A plan is sent to others, so it names no folder of the user's, and has nothing from a file that was not read."""
    read = [source for source in data.sources if source.was_read]
    names = short_names({source.file for source in read})
    return tuple(replace(source, file=names[source.file]) for source in read)


def _unmatched(rows: pl.DataFrame, typed: list[str]) -> list[str]:
    held = {*rows["keyword"], *rows["other_name"]} if typed else set()
    doubtful = [keyword for keyword in typed if keyword not in held][:100]
    return [keyword for keyword in doubtful if not rows.select(like_any(pl.col("keyword"), (keyword,)).any()).item()]


@takes(standing["url"], demand["searches"], eligibility["set_aside"], serving["title"])
def next_file(rows: pl.DataFrame, data: Data, model: RankModel) -> str | None:
    """The one further file that would improve the plan most."""
    searches = rows.filter(pl.col("set_aside").is_null())["searches"]
    wishes = {
        "Search volumes (Keyword Planner, Semrush or Ahrefs) would turn these odds into clicks.": searches.null_count()
        > searches.count(),
        "Search Console's queries export would give the site's own positions and click rates.": data.traffic.is_empty(),
        "A rankings export (Semrush positions or Ahrefs organic keywords) would name the page behind each keyword, "
        "and add search volumes.": not rows["url"].count(),
        "The site's own pages (fetched, saved as HTML, or crawled) would show which titles hold pages back.": not rows[
            "title"
        ].count(),
        "Results pages for the best keywords would replace assumed movement with a fit to real rivals.": (
            data.results.is_empty() and len(model.learned) < 2
        ),
        "A Google Ads search terms report would base the advice on ads on real costs.": data.ads.is_empty(),
    }
    return next((advice for advice, lacking in wishes.items() if lacking), None)


@takes(
    described["features"] + measured["impressions"] + advertised["ad_cost"] + lifts["authority_lift"],
    work["worked enters reworked action lift"] + outcomes["afresh"] + prices["break_even_cpc"],
)
def assumptions(rows: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """The settings that this plan rests on: setting, value, meaning."""
    worked = rows.filter("worked")
    moved = worked.filter(~pl.col("enters"))
    actions = set(worked["action"])
    unrecorded = rows.filter(pl.col("impressions").is_null())["features"]
    assumed, priced = moved["lift"].has_nulls(), rows["break_even_cpc"].count() + rows["ad_cost"].count() > 0
    used = {
        **dict.fromkeys(["chance_of_no_movement", "position_factor", "position_factor_spread"], assumed),
        "fitted_effect_spread": moved["lift"].count() > 0,
        "informational_conversion": rows["break_even_cpc"].count() > 0,
        "added_page_authority": worked.filter("reworked")["authority_lift"].count() > 0,
        "chance_new_page_ranks": (worked["enters"] | (worked["afresh"] > 0)).any(),
        "gain_factor": settings.gain_factor != 1,
        "shared_error": True,
        "pages_per_month": True,
        "ramp_months_existing": bool(actions - {CREATE}),
        "ramp_months_new": CREATE in actions,
        **{f"hours_to_{action}": action in actions for action in ACTIONS if action != KEEP},
        "hours_to_improve": bool(actions & {IMPROVE, CHECK}),
        **{setting: unrecorded.str.contains(feature).any() for feature, setting in FEATURE_LOSSES.items()},
        **{name: getattr(settings, name) is not None for name in ("conversion_rate", "conversion_value")},
        **{name: getattr(settings, name) is not None for name in ("margin", "fee", "hourly_rate")},
        **{f"incrementality_at_{place}": priced for place in ("first", "2_to_4", "5_to_10")},
    }
    meanings = {name: meaning for name, meaning, _ in descriptions()}
    table = [(name, float(getattr(settings, name)), meanings[name]) for name, in_use in used.items() if in_use]
    return pl.DataFrame(table, {"setting": pl.String, "value": pl.Float64, "meaning": pl.String}, orient="row")

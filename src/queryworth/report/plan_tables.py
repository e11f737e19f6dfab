"""What a plan's columns are called and how they are spelled, in the report and in the workbook."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import polars as pl

from queryworth.planning.ads.result import TRY
from queryworth.planning.result import LIKELY, Plan
from queryworth.planning.shortlists import shortlist
from queryworth.prose import counted, short_names
from queryworth.report import figures
from queryworth.report.sources import used_for
from queryworth.report.wording import in_report
from queryworth.text.escapes import unescaped
from queryworth.text.urls import origin_pattern

Kind = Literal["text", "long text", "count", "position", "share", "chance", "money", "exact"]

Labels = Mapping[str, tuple[str, Kind]]

# Of a figure in the CSV files and the workbook. The saved plan has it exactly.
DECIMALS = 6
HOME = "/ (home page)"
COLUMNS: dict[str, tuple[str, Kind]] = {
    "action": ("Action", "text"),
    "ad_clicks": ("Ad clicks", "count"),
    "ad_conversions": ("Ad conversions", "count"),
    "ad_cost": ("Ad cost", "money"),
    "advice": ("Ads", "text"),
    "basis": ("Basis", "text"),
    "brand": ("Own name", "text"),
    "break_even_cpc": ("Break-even CPC", "money"),
    "cause": ("Likely cause", "text"),
    "channel": ("Channel", "text"),
    "channel_basis": ("Rests on", "text"),
    "chosen": ("In the plan", "text"),
    "clicks_at_stake": ("Clicks at stake", "count"),
    "clicks_basis": ("Clicks now are", "text"),
    "clicks_before": ("Clicks before", "count"),
    "clicks_expected": ("Usual clicks", "count"),
    "clicks_now": ("Clicks now", "count"),
    "clicks_observed": ("Clicks in the export", "count"),
    "cost_anyway": ("Paid for clicks that come anyway", "money"),
    "cpc": ("CPC", "money"),
    "difficulty": ("Difficulty", "count"),
    "examples": ("Examples", "long text"),
    "expected_clicks": ("Clicks with the work", "count"),
    "expected_position": ("Position with the work", "position"),
    "duplicates": ("Live copies", "long text"),
    "gain": ("Extra clicks", "count"),
    "gain_high": ("Extra clicks, high", "count"),
    "gain_low": ("Extra clicks, low", "count"),
    "hidden_gain": ("Extra, unlisted", "count"),
    "holds_back": ("Held back by", "text"),
    "hours": ("Hours", "count"),
    "impressions": ("Impressions", "count"),
    "incrementality": ("Ad clicks that are extra", "share"),
    "intent": ("Intent", "text"),
    "keyword": ("Keyword", "text"),
    "keyword_count": ("Keywords", "count"),
    "keywords": ("Main keywords", "long text"),
    "likeliest_pages": ("Likeliest pages", "long text"),
    "likely_url": ("Likeliest page", "text"),
    "name": ("Name", "text"),
    "other_position": ("Its position", "position"),
    "other_url": ("Also ranks", "text"),
    "p_top10": ("Chance of top 10", "chance"),
    "p_top3": ("Chance of top 3", "chance"),
    "p_waste": ("Chance of waste", "chance"),
    "page": ("Page", "text"),
    "page_basis": ("Address is", "text"),
    "page_clicks": ("Page's own clicks", "count"),
    "page_impressions": ("Page's own impressions", "count"),
    "page_position": ("Page's own position", "position"),
    "phrase": ("Word or search", "text"),
    "position_before": ("Position before", "position"),
    "position_now": ("Position now", "position"),
    "range": ("Likely range", "text"),
    "reason": ("Why", "long text"),
    "revenue": ("Extra revenue", "count"),
    "rival": ("Best rival", "text"),
    "rival_position": ("Rival's position", "count"),
    "searches": ("Searches", "count"),
    "searches_from": ("Searches from", "text"),
    "set_aside": ("Set aside as", "text"),
    "start_month": ("Do in month", "count"),
    "target": ("Target keyword", "text"),
    "terms": ("Search terms", "count"),
    "url": ("Page that ranks", "text"),
    "url_chance": ("Chance of that page", "chance"),
    "worth": ("Worth acting on", "text"),
    "usual_conversions": ("Usual for that cost", "count"),
}
# Spelled as the summary and the briefs spell them, so that no two seem to disagree.
_FORECASTS = ("gain", "hidden_gain")
_SPELLERS: dict[Kind, Callable[[Any], str]] = {
    "text": figures.text,
    "long text": figures.text,
    "count": figures.number,
    "position": figures.fixed(1),
    "share": figures.percent,
    "chance": figures.chance,
    "money": figures.fixed(2),
    "exact": figures.exact,
}


def spellings(columns: Iterable[str], labels: Labels = COLUMNS) -> dict[str, figures.Spelling]:
    return {
        name: (labels[name][0], figures.roughly if name in _FORECASTS else _SPELLERS[labels[name][1]])
        for name in columns
    }


def readable(site: str | None, rows: pl.DataFrame) -> pl.DataFrame:
    """Addresses in their own letters and without the site's name, guesses marked, and channels as they are written."""
    own = origin_pattern(site)
    addresses = rows.select(pl.selectors.by_name("page", "url", "other_url", "likely_url", require_all=False))
    # A copy's address may differ only in what is left out here.
    sentences = rows.select(pl.selectors.by_name("reason", require_all=False))
    rows = rows.with_columns(
        *(unescaped(column.str.replace(f"^{own}", "/")).replace("/", HOME) for column in addresses),
        *(
            unescaped(column.str.replace_all(rf"(Likeliest: |%\); |nearest is |Link to it from ){own}", "$1/"))
            for column in sentences
        ),
        pl.selectors.by_name("channel", require_all=False).replace("seo", "SEO"),
    )
    if "page_basis" not in rows.columns:
        return rows
    page = pl.col("page")
    return rows.with_columns(page=pl.when(pl.col("page_basis") == LIKELY).then(page + " (likely)").otherwise(page))


def with_range(rows: pl.DataFrame) -> pl.DataFrame:
    """The ends of the gain's range as one column."""
    ranges = [
        None if low is None else f"{figures.roughly(low)} to {figures.roughly(high)}"
        for low, high in rows["gain_low", "gain_high"].rows()
    ]
    return rows.with_columns(range=pl.Series(ranges, dtype=pl.String))


@dataclass(frozen=True)
class View:
    """A list with its heading. The report shows the `brief` columns, and the workbook all.

    Where only some rows are worth acting on, the column `worth` marks them and `rest` sums up the others.
    """

    name: str
    about: str
    rows: pl.DataFrame
    brief: tuple[str, ...]
    on_ads: bool = False
    rest: str = ""
    labels: Labels = field(default_factory=lambda: COLUMNS)

    @property
    def shown(self) -> pl.DataFrame:
        return self.rows.filter("worth") if "worth" in self.rows.columns else self.rows


def _cut(plan: Plan, view: View, stake: pl.Expr, noun: str, outcome: str, one_per: str | None = None) -> View:
    """`outcome` says what the clicks at `stake` are, with {} for their number."""
    short = shortlist(view.rows, stake, one_per)
    rows = view.rows.with_columns(short.worth)
    if "page" in rows.columns:
        rows = rows.with_columns(chosen=pl.col("page").is_in(plan.pages.filter("chosen")["page"].implode()))
    if not short.rest:
        return replace(view, rows=rows)
    clicks = "under one click" if short.rest_clicks < 1 else f"about {figures.roughly(short.rest_clicks)} clicks"
    if short.worth.any():
        rest = f"Not shown: {counted(short.rest, f'more {noun}')}"
    else:
        rest = f"None is worth acting on alone: {counted(short.rest, noun)}"
    if short.unknown == short.rest:
        return replace(view, rows=rows, rest=f"{rest}, whose clicks are unknown.")
    rest += f", {outcome.format(f'{clicks} {plan.unit.per}')}{' in all' * (short.rest > 1)}."
    return replace(
        view, rows=rows, rest=rest + f" That leaves out {short.unknown:,} with unknown clicks." * bool(short.unknown)
    )


def views(plan: Plan) -> list[View]:
    found, gain, now = plan.views, pl.col("gain"), pl.col("clicks_now")
    quick_wins = View(
        "Quick wins",
        "Keywords at positions 4 to 20, on pages that already exist: each page's best.",
        found.quick_wins,
        ("keyword", "page", "chosen", "searches", "position_now", "gain", "range", "basis"),
    )
    gaps = View(
        "Gaps",
        "A rival is on page one, and this site is not seen near it: the best keyword for each page.",
        found.gaps,
        ("keyword", "chosen", "searches", "position_now", "rival", "rival_position", "p_top10", "gain", "basis"),
    )
    underclicked = View(
        "Few clicks",
        "Pages that get under half of the clicks usual for their positions. Look at their titles and snippets.",
        found.underclicked,
        ("page", "keyword", "chosen", "position_now", "impressions", "clicks_now", "clicks_expected"),
    )
    competing = View(
        "Competing pages",
        "Two pages of the site rank for the same searches. Decide which should, and link to it from the other.",
        found.competing,
        ("url", "position_now", "other_url", "other_position", "keyword", "keywords", "searches", "clicks_at_stake"),
        labels={**COLUMNS, "keywords": ("Keywords shared", "text")},
    )
    declines = View(
        "Declines",
        "Keywords that clearly fell since the period before.",
        found.declines,
        ("keyword", "page", "clicks_before", "clicks_now", "position_before", "position_now", "cause"),
    )
    return [
        _cut(plan, quick_wins, gain, "keyword", "which would gain {}", one_per="page"),
        _cut(plan, gaps, gain, "keyword", "which would gain {}", one_per="page"),
        _cut(plan, underclicked, pl.col("clicks_expected") - now, "page", "short of the usual by {}"),
        _cut(plan, competing, pl.col("clicks_at_stake"), "pair", "with {} at stake"),
        _cut(plan, declines, pl.col("clicks_before") - now, "keyword", "which lost {}"),
        *_ad_views(plan),
    ]


def _ad_views(plan: Plan) -> list[View]:
    advice = [
        View(
            "Ads",
            "Searches for which no ad is known to show, by their number, how plainly they ask to buy, and their margin "
            "or price. Each is a starting point for a test.",
            plan.views.ads.filter(advice=TRY),
            ("keyword", "searches", "position_now", "cpc", "break_even_cpc", "channel_basis"),
            on_ads=True,
        ),
        View(
            "Ads that run",
            "Terms that cost more than they bring, the worst first, and then those that have proved themselves.",
            plan.views.ads.filter(pl.col("advice") != TRY),
            ("keyword", "advice", "ad_cost", "ad_conversions", "cpc", "break_even_cpc", "channel_basis"),
            on_ads=True,
        ),
    ]
    if (account := plan.ad_account) is None:
        return advice
    return [
        View(
            "Wasted ad spend",
            "Words and searches that very likely bring under a third of the usual conversions for their cost. Where a "
            "word is also in a search that converted or names the site, only its other terms are blocked.",
            account.waste,
            ("phrase", "advice", "ad_cost", "p_waste", "ad_conversions", "usual_conversions", "terms", "examples"),
            on_ads=True,
        ),
        View(
            "Ads where first",
            "Paid searches for which the site's own listing is first. An ad may still keep a rival's off the top.",
            account.already_first,
            ("keyword", "brand", "ad_clicks", "ad_cost", "ad_conversions", "cost_anyway"),
            on_ads=True,
        ),
        View(
            "Ads on other names",
            "Paid searches that seem to name another company, and recorded no conversion. They are not blocked.",
            account.other_names,
            ("name", "terms", "ad_clicks", "ad_cost", "examples"),
            on_ads=True,
        ),
        *advice,
    ]


def sources_table(plan: Plan) -> pl.DataFrame:
    """Each file, what it was used for, and what became of its rows. Earlier releases stored paths and unread files."""
    read = [source for source in plan.sources if source.was_read]
    names = short_names({source.file for source in read})
    rows = [
        (
            names[source.file],
            source.format,
            used_for(source),
            source.rows,
            "; ".join(f"{count:,} {reason}" for reason, count in source.dropped.items()) or None,
            " ".join(source.worded_notes(in_report)) or None,
        )
        for source in read
    ]
    schema = dict.fromkeys(["file", "format", "used_for", "rows", "left_out", "notes"], pl.String)
    return pl.DataFrame(rows, schema | {"rows": pl.Int64}, orient="row")

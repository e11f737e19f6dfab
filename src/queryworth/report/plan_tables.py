"""What a plan's columns are called and how they are spelled, in the report and in the workbook."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import polars as pl

from queryworth.planning.result import LIKELY, Plan
from queryworth.prose import short_names
from queryworth.report import figures
from queryworth.report.sources import used_for
from queryworth.report.wording import in_report
from queryworth.text.escapes import unescaped
from queryworth.text.urls import origin_pattern

Kind = Literal["text", "long text", "count", "position", "share", "chance", "money"]

# Of a figure in the CSV files and the workbook. The saved plan has it exactly.
DECIMALS = 6
COLUMNS: dict[str, tuple[str, Kind]] = {
    "action": ("Action", "text"),
    "ad_clicks": ("Ad clicks", "count"),
    "ad_conversions": ("Ad conversions", "count"),
    "ad_cost": ("Ad cost", "money"),
    "advice": ("Ads", "text"),
    "basis": ("Basis", "text"),
    "break_even_cpc": ("Break-even CPC", "money"),
    "cause": ("Likely cause", "text"),
    "channel": ("Channel", "text"),
    "channel_basis": ("Rests on", "text"),
    "chosen": ("In the plan", "text"),
    "clicks_basis": ("Clicks now are", "text"),
    "clicks_before": ("Clicks before", "count"),
    "clicks_expected": ("Usual clicks", "count"),
    "clicks_now": ("Clicks now", "count"),
    "clicks_observed": ("Clicks in the export", "count"),
    "cpc": ("CPC", "money"),
    "difficulty": ("Difficulty", "count"),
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
    "other_position": ("Its position", "position"),
    "other_url": ("Also ranks", "text"),
    "p_top10": ("Chance of top 10", "chance"),
    "p_top3": ("Chance of top 3", "chance"),
    "page": ("Page", "text"),
    "page_basis": ("Address is", "text"),
    "page_clicks": ("Page's own clicks", "count"),
    "page_impressions": ("Page's own impressions", "count"),
    "page_position": ("Page's own position", "position"),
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
    "url": ("Page that ranks", "text"),
    "url_chance": ("Chance of that page", "chance"),
}
_SPELLERS: dict[Kind, Callable[[Any], str]] = {
    "text": figures.text,
    "long text": figures.text,
    "count": figures.number,
    "position": figures.fixed(1),
    "share": figures.percent,
    "chance": figures.chance,
    "money": figures.fixed(2),
}


def spellings(columns: Iterable[str]) -> dict[str, figures.Spelling]:
    return {name: (COLUMNS[name][0], _SPELLERS[COLUMNS[name][1]]) for name in columns}


def readable(site: str | None, rows: pl.DataFrame) -> pl.DataFrame:
    """Addresses in their own letters and without the site's name, guesses marked, and channels as they are written."""
    own = origin_pattern(site)
    addresses = rows.select(pl.selectors.by_name("page", "url", "other_url", "likely_url", require_all=False))
    # A copy's address may differ only in what is left out here.
    sentences = rows.select(pl.selectors.by_name("reason", require_all=False))
    rows = rows.with_columns(
        *(unescaped(column.str.replace(f"^{own}", "/")).replace("/", "/ (home page)") for column in addresses),
        *(unescaped(column.str.replace_all(rf"(Likeliest: |%\); |nearest is ){own}", "$1/")) for column in sentences),
        pl.selectors.by_name("channel", require_all=False).replace("seo", "SEO"),
    )
    if "page_basis" not in rows.columns:
        return rows
    page = pl.col("page")
    return rows.with_columns(page=pl.when(pl.col("page_basis") == LIKELY).then(page + " (likely)").otherwise(page))


def with_range(rows: pl.DataFrame) -> pl.DataFrame:
    """The ends of the gain's range as one column."""
    ranges = [
        None if low is None else f"{figures.number(low)} to {figures.number(high)}"
        for low, high in rows["gain_low", "gain_high"].rows()
    ]
    return rows.with_columns(range=pl.Series(ranges, dtype=pl.String))


@dataclass(frozen=True)
class View:
    """A list with its heading. The report shows the `brief` columns, and the workbook all."""

    name: str
    about: str
    rows: pl.DataFrame
    brief: tuple[str, ...]


def views(plan: Plan) -> list[View]:
    found = plan.views
    return [
        View(
            "Quick wins",
            "Keywords at positions 4 to 20, on pages that already exist.",
            found.quick_wins,
            ("keyword", "page", "searches", "position_now", "gain", "range", "basis"),
        ),
        View(
            "Gaps",
            "A rival is on page one, and this site is not seen near it.",
            found.gaps,
            ("keyword", "searches", "position_now", "rival", "rival_position", "p_top10", "gain", "basis"),
        ),
        View(
            "Few clicks",
            "Pages that get under half of the clicks usual for their positions. Look at their titles and snippets.",
            found.underclicked,
            ("page", "keyword", "position_now", "impressions", "clicks_now", "clicks_expected"),
        ),
        View(
            "Competing pages",
            "Two pages of the site rank for one keyword. Decide which should, and link to it from the other.",
            found.competing,
            ("keyword", "searches", "url", "position_now", "other_url", "other_position"),
        ),
        View(
            "Declines",
            "Keywords that clearly fell since the period before.",
            found.declines,
            ("keyword", "page", "clicks_before", "clicks_now", "position_before", "position_now", "cause"),
        ),
        View(
            "Ads",
            "Keywords that suit ads, and those advertised today. An ad pays while its CPC is below the break-even CPC.",
            found.ads,
            (
                "keyword",
                "advice",
                "channel",
                "searches",
                "position_now",
                "cpc",
                "break_even_cpc",
                "ad_cost",
                "channel_basis",
            ),
        ),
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

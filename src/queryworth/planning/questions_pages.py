"""Which address is it? Are these the same page?"""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

import polars as pl

from queryworth.answers import LIKE, Answer
from queryworth.columns import takes
from queryworth.data.tables import normal_keywords
from queryworth.gains.prospects import serving
from queryworth.keywords.demand import demand
from queryworth.keywords.grouping import grouping
from queryworth.keywords.matching import matching
from queryworth.keywords.needs import nearly_joined
from queryworth.keywords.parameters import Matching, Naming
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.wording import is_home
from queryworth.planning.actions import CHECK, work
from queryworth.planning.outcomes import naming
from queryworth.planning.parameters import Asking
from queryworth.planning.question import ADDRESS, SAME_PAGE, Question, largest_first, question
from queryworth.planning.questions_stakes import stakes
from queryworth.settings import Settings
from queryworth.text.urls import origin_pattern

_PLACED = demand["searches"] + grouping["group"] + naming["page"] + stakes["stake"]


@takes(_PLACED, matching["likeliest"], serving["newcomer"], work["is_target"])
def address_questions(rows: pl.DataFrame, chosen: pl.DataFrame, site: str | None) -> Iterator[Question]:
    """About each chosen page that is in doubt, where there is an address to offer."""
    for page, target in chosen.filter(action=CHECK).head(Asking.TRIED)["page", "target"].rows():
        need = rows.filter(pl.col("group").is_not_null(), page=page)
        if not (urls := _likeliest(need)):
            continue
        members = (LIKE + target,)
        answers = {_short(url, site): Answer(groups={url: members}) for url in urls}
        # Where Google shows the site for it, there is a page, whichever it is.
        if need["newcomer"].all():
            answers["None: it needs a new page"] = Answer(groups={f"New page: {target}": members})
        else:
            answers["Another page"] = Answer(groups={page: members})
        yield question(ADDRESS, target, f"Which of your pages is for “{target}”?", answers, need, in_plan=True)


def _likeliest(need: pl.DataFrame) -> list[str]:
    """As in the page's own row, its target counts as much as all its keywords."""
    guesses = need.select("likeliest", weight=(1 / pl.len() + pl.col("is_target")) / 2).drop_nulls()
    guesses = guesses.explode("likeliest", empty_as_null=False).unnest("likeliest")
    chances = guesses.group_by("url").agg((pl.col("chance") * pl.col("weight")).sum().round(9))
    best = chances.filter(pl.col("chance") >= Naming.WORTH_A_LOOK).sort("chance", "url", descending=[True, False])
    best = best.head(Matching.KEPT)
    return best["url"].to_list() if best["chance"].sum() >= Asking.OFFERED else []


def _short(url: str, site: str | None) -> str:
    """An address in its own letters, without the site's name."""
    short = re.sub(f"^(?=https){origin_pattern(site)}", "/", url)
    return "The home page" if short == "/" else unquote(short)


@takes(_PLACED, serving["page_url"], fixed["fixed_page"])
def same_page_questions(
    rows: pl.DataFrame, pages: pl.DataFrame, site: str | None, language: str, settings: Settings
) -> Iterator[Question]:
    """About a chosen page with no address and the page that is most like it. The smaller one's gain is at stake."""
    if not pages.filter("chosen", pl.col("url").is_null(), pl.col("action") != CHECK).height:
        return
    # A page in doubt is asked for its address, and the home page is no place for a need.
    pages = pages.drop_nulls("target").filter(pl.col("action") != CHECK, ~is_home(pl.col("url")).fill_null(False))
    pages = pages.head(Asking.COMPARED)
    rows = largest_first(rows.drop_nulls("group").filter(pl.col("page").is_in(pages["page"].implode())))
    read = rows.filter(pl.int_range(pl.len()).over("page") < Asking.LISTED)
    facts = {page["page"]: page for page in pages.with_row_index("order").iter_rows(named=True)}
    page_of = dict(rows["keyword", "page"].rows()) if settings.apart else {}
    told_apart = {frozenset(map(page_of.get, normal_keywords(pl.Series(pair)))) for pair in settings.apart}
    settled = set(rows.drop_nulls("fixed_page")["page"])
    for *names, _ in nearly_joined(read["keyword"], read["page"], read["page_url"], language).rows():
        # The one that stays has an address, or the user's name for it, or else the greater gain.
        stays, moves = sorted(
            (facts[name] for name in names),
            key=lambda page: (page["url"] is None, page["page"] not in settled, page["order"]),
        )
        if not moves["chosen"] or moves["url"] or moves["page"] in settled or frozenset(names) in told_apart:
            continue
        one, other = stays["target"], moves["target"]
        is_named = stays["url"] or stays["page"] in settled
        members = (LIKE + other,) if is_named else (LIKE + one, LIKE + other)
        answers = {
            "Yes, one page": Answer(groups={stays["page"]: members}),
            "No, different pages": Answer(apart=((one, other),)),
        }
        text = f"Would one page serve both “{one}” and “{other}”?"
        if stays["url"]:
            text = f"Does “{other}” belong with “{one}”, on {_short(stays['url'], site)}?"
        asked = question(SAME_PAGE, f"{one} + {other}", text, answers, rows.filter(page=moves["page"]), in_plan=True)
        yield replace(asked, about=asked.about | {one})

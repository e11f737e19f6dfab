"""Briefs the chosen pages, and passes over those for which the files show nothing to do."""

from collections.abc import Callable

import polars as pl

from queryworth.arrays import Flags
from queryworth.briefs.briefing import Briefer, Briefs
from queryworth.columns import beside
from queryworth.planning.actions import CREATE, IMPROVE
from queryworth.planning.parameters import Selection


def with_tasks(
    pages: pl.DataFrame, keywords: pl.DataFrame, briefer: Briefer, choose: Callable[[pl.DataFrame], Flags]
) -> tuple[pl.DataFrame, Briefs]:
    """Adds whether each page is `chosen`, or `is_done` already, and the brief's title, `phrases` and link `sources`.

    `choose` picks by the column `worth`. `keywords` has page, keyword, searches and position_now.
    """
    parts, done = list[Briefs](), pl.Series("page", [], pl.String)
    briefed = done.clone()
    for _ in range(Selection.ROUNDS):
        open_to = pages.with_columns(pl.col("worth") * ~pl.col("page").is_in(done.implode()))
        chosen = pages.filter(choose(open_to)).sort("worth", descending=True, maintain_order=True)
        new = chosen.filter(~pl.col("page").is_in(briefed.implode())).with_columns(is_new=pl.col("action") == CREATE)
        if new.is_empty():
            break
        parts.append(briefer.brief(new, keywords))
        briefed.append(new["page"])
        done.append(_told(new, parts[-1]).filter(_is_done(briefer.knows_links))["page"])
    wanted = chosen.filter(~pl.col("page").is_in(done.implode()))["page"]
    briefs, page = Briefs.of(parts, wanted), pl.col("page")
    flagged = pages.with_columns(chosen=page.is_in(wanted.implode()), is_done=page.is_in(done.implode()))
    return _told(flagged, briefs).with_columns(pl.coalesce("proposed_title", "new_title")), briefs


def _told(pages: pl.DataFrame, briefs: Briefs) -> pl.DataFrame:
    phrases = briefs.subtopics.group_by("page").agg(phrases="phrase")
    sources = briefs.links.group_by(page="target").agg(sources="source")
    for facts in (briefs.pages["page", "proposed_title", "has_text", "nearest"], phrases, sources):
        pages = beside(pages, facts, "page")
    return pages


def _is_done(links_known: bool) -> pl.Expr:
    """Only where all of it could be checked: the page's searches, title, text and links."""
    checked = pl.col("has_text") & pl.col("target").is_not_null() & links_known
    no_task = pl.col("proposed_title").eq_missing(pl.col("title")) & pl.all_horizontal(
        pl.col("phrases", "sources").is_null()
    )
    return (pl.col("action") == IMPROVE) & checked & no_task

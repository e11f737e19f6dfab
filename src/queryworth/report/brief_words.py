"""Each chosen page's brief in words, for the reports, the workbook and the Markdown files alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from queryworth.briefs.subtopics import ABSENT, APART, OUTLINE, UNASKED
from queryworth.planning.actions import CHECK, CREATE, MERGE, RETITLE
from queryworth.planning.result import LIKELY, Plan
from queryworth.prose import counted, quoted
from queryworth.report import client_words
from queryworth.report.client_jobs import Job, jobs_of
from queryworth.report.figures import about
from queryworth.report.links import link
from queryworth.report.plan_tables import HOME, readable

Row = dict[str, Any]

_KEYWORDS_SHOWN = 8
_HOME = "the home page"
_HTML = "The site's own pages, saved or pulled,"


@dataclass(frozen=True)
class Item:
    """`lead` stands out, and links to `address` if there is one. A task is something to tick off."""

    lead: str
    text: str
    address: str | None = None
    is_task: bool = False

    def __str__(self) -> str:
        return f"{self.lead} {self.text}".strip()


@dataclass(frozen=True)
class Part:
    heading: str
    items: list[Item]
    note: str = ""


@dataclass(frozen=True)
class Brief:
    """`wanted` says which files would make it fuller."""

    number: int
    job: Job
    outlook: str
    aim: str
    parts: list[Part]
    wanted: list[str]


def worded_briefs(plan: Plan) -> list[Brief]:
    """In the plan's order. A plan stored before there were briefs has none."""
    if plan.briefs.is_empty():
        return []
    pages = plan.pages.filter("chosen").drop("proposed_title").join(plan.briefs, on="page", maintain_order="left")
    words = _Words(plan)
    rows = zip(pages.iter_rows(named=True), jobs_of(plan), strict=True)
    return [words.brief(number, page, job) for number, (page, job) in enumerate(rows, 1)]


def files_wanted(briefs: list[Brief]) -> list[str]:
    """Of what one file would give, the fullest account."""
    said = sorted(dict.fromkeys(wanted for brief in briefs for wanted in brief.wanted), key=len)
    return list({wanted.partition(" would ")[0]: wanted for wanted in said}.values())


class _Words:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._per = plan, client_words.per(plan)
        keywords = plan.keywords.filter("chosen", pl.col("set_aside").is_null())
        largest = keywords.sort("searches", descending=True, nulls_last=True, maintain_order=True)
        self._keywords = largest.select("page", "keyword", "searches", "position_now").rows_by_key("page", named=True)
        self._subtopics = plan.subtopics.rows_by_key("page", named=True)
        self._links = plan.links.rows_by_key("target", named=True)
        named = pl.concat([plan.links["source"], plan.briefs["nearest"].drop_nulls()]).unique()
        paths = readable(plan.site, named.to_frame("url"))["url"].replace(HOME, _HOME)
        self._paths = dict(zip(named, paths, strict=True))
        self._has_rivals = plan.briefs["rival"].count() > 0
        self._has_links = plan.briefs["links_in"].count() > 0

    def brief(self, number: int, page: Row, job: Job) -> Brief:
        parts = [
            Part("What is wrong", [Item(*_named(fault, page["url"]), is_task=True) for fault in page["faults"]]),
            self._title(page),
            self._new_page(page),
            self._coverage(page),
            self._linking(page),
            self._rival(page),
            self._searches(page),
        ]
        filled = [part for part in parts if part and part.items]
        first, has_task = self._finding(page), any(item.is_task for part in filled for item in part.items)
        # Finding a page is not yet work on it.
        if not has_task and page["target"] and not (first and page["action"] == MERGE):
            filled.insert(0, _comparing(page, "Then" if first else "First"))
        filled = [first, *filled] if first else filled
        return Brief(number, job, self._outlook(page), self._aim(page), filled, list(self._wanted(page)))

    def _outlook(self, page: Row) -> str:
        gain, hidden = page["gain"] or 0, page["hidden_gain"] or 0
        told = []
        if gain >= 0.5:
            likely = f"{about(page['gain_low'])} to {about(page['gain_high'])}"
            told.append(f"about {client_words.clicks(gain, 'more')} {self._per} (likely {likely})")
        if hidden >= 0.5:
            told.append(f"roughly {about(hidden)} {'' if told else f'more clicks {self._per} '}from unlisted searches")
        hours = f"{page['hours']:g} hour{'s' * (page['hours'] != 1)} in month {page['start_month']}"
        return " · ".join([hours, *told])

    def _demand(self, searches: float | None, position: float | None, keywords: int = 1) -> str:
        count = "" if searches is None else self._size(searches)
        like = f"{'counting' if count else 'and'} {counted(keywords - 1, 'similar keyword')}" * (keywords > 1)
        return "; ".join(
            filter(None, [", ".join(filter(None, [count, like])), f"position {position:.0f}" if position else ""])
        )

    def _aim(self, page: Row) -> str:
        if page["target"] is None:
            return ""
        target = next(row for row in self._keywords[page["page"]] if row["keyword"] == page["target"])
        demand = self._demand(target["searches"], target["position_now"])
        guess = " This is the likeliest page for it, so confirm that first." * (page["page_basis"] == LIKELY)
        first = " The title is the work; the rest is worth doing if there is time." * (page["action"] == RETITLE)
        return f"Aim at “{page['target']}”{demand and f' ({demand})'}.{guess}{first}"

    def _finding(self, page: Row) -> Part | None:
        """What must be settled before the work."""
        if page["target"] is None:
            told = "Filter Search Console by this page, then see that its title and text answer the largest."
            return Part("First", [Item("Find its searches.", told, is_task=True)])
        if page["action"] == MERGE and page["merge_from"]:
            told = "Move what is worth keeping to this page, and redirect it here."
            return Part("First", [Item(f"Merge {page['merge_from']}.", told, link(page["merge_from"]), True)])
        if page["url"] or page["action"] == CREATE:
            return None
        how = "Filter Search Console by that search to see which page Google shows."
        if page["position_now"] is None or (page["action"] == CHECK and page["clicks_basis"] != "measured"):
            how = "If the site has no page of its own for that search, write one."
        likeliest = page["likeliest_pages"] and f" The likeliest: {self._shortened(page['likeliest_pages'])}."
        return Part("First", [Item("Find the page.", how + (likeliest or ""), is_task=True)])

    def _shortened(self, likeliest: str) -> str:
        told = readable(self._plan.site, pl.DataFrame({"reason": [f"Likeliest: {likeliest}"]}))["reason"].item()
        return re.sub(r"(?<!\S)/(?= \()", _HOME, str(told).removeprefix("Likeliest: "))

    def _title(self, page: Row) -> Part | None:
        now, title, heading = page["title"], page["proposed_title"], page["proposed_heading"]
        if title is None:
            return Part("Title", [Item("Check it.", page["title_reason"], is_task=True)] * bool(page["title_reason"]))
        if title == now and page["target"] is None:
            return None
        if title == now:
            return Part("Title", [Item("Now:", now)], page["title_reason"])
        items = [Item("Now:", now)] * bool(now) + [Item("Change to:" if now else "Title:", title, is_task=True)]
        if heading and heading != page["heading"]:
            items.append(Item("Heading:", heading, is_task=True))
        elif heading:
            items.append(Item("Keep the heading:", heading))
        return Part("Title and heading" if heading else "Title", items, page["title_reason"])

    def _new_page(self, page: Row) -> Part | None:
        if page["action"] != CREATE:
            return None
        items = [Item("What ranks:", page["kind"])] * bool(page["kind"])
        if nearest := page["nearest"]:
            at = f" Its address could be {page['proposed_address']}" if page["proposed_address"] else ""
            items.append(
                Item(f"Put it beside {self._paths[nearest]},", f"the nearest page by name.{at}", link(nearest))
            )
        return Part("The page", items)

    def _coverage(self, page: Row) -> Part | None:
        items = []
        for topic in self._subtopics.get(page["page"], ()):
            position = topic["position"] if topic["finding"] != OUTLINE else None
            demand, words = self._demand(topic["searches"], position, topic["keywords"]), topic["words"].split()
            findings = {
                ABSENT: f"The page never says {quoted(words, 'or')}.",
                APART: f"No paragraph has {quoted(words)} together.",
                UNASKED: "No heading asks this.",
            }
            told = f"({demand})." if demand else ""
            finding = findings.get(topic["finding"], "")
            items.append(Item(f"“{topic['phrase']}”", " ".join(filter(None, [told, finding])), is_task=True))
        if page["action"] == CREATE:
            return Part("What it should also answer", items)
        if page["has_text"]:
            return Part("What to add", items)
        # Its text was not read, so it may answer them already.
        return Part("Check that it answers", items)

    def _linking(self, page: Row) -> Part:
        items = [
            Item(
                f"From {self._paths[each['source']]}:",
                f"link “{each['anchor']}” in “{each['context']}”",
                link(each["source"]),
                True,
            )
            for each in self._links.get(page["page"], ())
        ]
        return Part("Links to add", items)

    def _rival(self, page: Row) -> Part | None:
        if not page["rival"]:
            return None
        title = f"“{page['rival_title']}”" if page["rival_title"] else ""
        named = Item(f"{page['rival']}{':' * bool(title)}", title, link(page["rival_url"]))
        return Part("The rival to beat", [named], " ".join(page["rival_has"]))

    def _searches(self, page: Row) -> Part:
        """Those that the brief has not named."""
        named = {page["target"], *(topic["phrase"] for topic in self._subtopics.get(page["page"], ()))}
        others = [row for row in self._keywords.get(page["page"], ()) if row["keyword"] not in named]
        told = [
            row["keyword"] + (f" ({self._size(row['searches'], named=at == 0)})" if row["searches"] else "")
            for at, row in enumerate(others[:_KEYWORDS_SHOWN])
        ]
        more = f"; and {len(others) - len(told):,} more" * (len(others) > len(told))
        return Part("Other keywords", [Item("", f"{'; '.join(told)}{more}.")] * bool(told))

    def _size(self, searches: float, *, named: bool = True) -> str:
        whole = max(round(searches), searches > 0)
        return f"{counted(whole, 'search')} {self._per}" if named else f"{whole:,}"

    def _wanted(self, page: Row) -> Iterator[str]:
        if (page["url"] is None and page["action"] != CREATE) or page["target"] is None or page["page_basis"] == LIKELY:
            yield "Search Console's whole data by query and page would say which page serves each search."
        if page["action"] != CREATE and page["title"] is None:
            yield f"{_HTML} would give a title, the subtopics that the text lacks, and links to add."
        elif not (page["has_text"] or page["action"] == CREATE) or not self._has_links:
            yield f"{_HTML} would give the subtopics that the text lacks, and links to add."
        if not self._has_rivals:
            yield "Results pages for the main keywords would give the rival to beat, and the kind of page that ranks."


def _comparing(page: Row, heading: str) -> Part:
    """Where the files show no task."""
    told = f"Search for “{page['target']}”, and give the page what the results above it offer and it does not."
    return Part(heading, [Item("See what is ahead.", told, is_task=True)])


def _named(fault: str, url: str | None) -> tuple[str, str]:
    """Addresses lose the start that they share with the page's own."""
    name, _, rest = fault.partition(": ")
    origin = "/".join((url or "").split("/")[:3])
    return f"{name}:", rest.replace(f" {origin}/", " /") if origin else rest

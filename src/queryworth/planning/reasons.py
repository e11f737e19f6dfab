"""Why each page has its action, in plain words."""

from typing import Any

from queryworth.keywords.parameters import PAGE_ONE, PAGE_TWO
from queryworth.planning.actions import CREATE, KEEP, MERGE, RETITLE
from queryworth.planning.parameters import Work
from queryworth.prose import counted

Page = dict[str, Any]

_HELD_BACK = {
    "title": "Its title matches the search less well than others do.",
    "page authority": "The pages above it have more links.",
    "internal PageRank": "The site's own links favour its other pages (low internal PageRank).",
    "domain authority": "The sites above it are stronger, so expect slow progress.",
    "competition": "It is a hard keyword, so expect slow progress.",
}


def reason(page: Page, unit: str) -> str:
    """`page` has the page's totals, and the columns of its target keyword."""
    long_shot = page["enters"] and page["p_top10"] < Work.LONG_SHOT
    standing = f"{_standing(page, _keyword(page, unit))}{_others(page)}."
    return " ".join(filter(None, [standing, *_advice(page), "Page one is a long shot." * long_shot]))


def _keyword(page: Page, unit: str) -> str:
    if page["target_searches"] is None:
        return f"“{page['target']}”"
    origin = page["searches_from"]
    floor = "at least " if origin.endswith("(at least)") else "about " * (origin == "volume range")
    searches = max(1, round(page["target_searches"])) if page["target_searches"] else 0
    per = "a month" if unit == "month" else "in the export's period"
    return f"“{page['target']}” ({floor}{counted(searches, 'search')} {per})"


def _standing(page: Page, keyword: str) -> str:
    position = page["position_now"]
    if position is not None and not page["enters"]:
        return f"Ranks {position:.0f} for {keyword}"
    if position is not None:
        by = "only with its home page" if page["by_home_page"] else "with a page on another subject"
        return f"The site ranks {position:.0f} for {keyword}, but {by}"
    if page["held_features"] and page["unplaced"]:
        return f"Appears for {keyword} in: {page['held_features']}; the files give no organic position"
    if page["position_before"] is not None:
        return f"Ranked {page['position_before']:.0f} for {keyword} before, and is no longer shown"
    if page["depth"]:
        return f"The site is not in the {page['depth']} results seen for {keyword}"
    return f"The files show no position for {keyword}"


def _others(page: Page) -> str:
    others = page["keyword_count"] - 1
    return f"; {others:,} more keyword{'s belong' if others > 1 else ' belongs'} on the page" if others else ""


def _advice(page: Page) -> list[str]:
    rival = f"{page['rival']} ranks {page['rival_position']:.0f}." if page["rival"] else ""
    if page["action"] == KEEP:
        return [
            "No gain can be forecast without one." if page["unplaced"] else "Work would add little to what it gets now."
        ]
    if page["action"] == CREATE:
        difficulty = f"Difficulty is {page['difficulty']:.0f} of 100." if page["difficulty"] is not None else ""
        unchecked = page["position_now"] is None and not page["depth"]
        return [rival, difficulty, "Write a page for it" + (", unless the site has one." if unchecked else ".")]
    if page["action"] == MERGE:
        return [
            f"{page['merge_from']} covers the same subject and competes for {page['contested']} of its keywords.",
            "Move its content here and redirect it.",
        ]
    if page["enters"] and page["position_now"] is None and page["position_before"] is not None:
        return ["Refresh the page that ranked."]
    if page["enters"]:
        return [rival, "This page is the closest in subject: extend it to answer that search."]
    title = _title(page)
    if page["action"] == RETITLE:
        return [title]
    told = page["position_now"] <= Work.NEAR_TOP or (title and page["holds_back"] == "title")
    return ["" if told else _HELD_BACK.get(page["holds_back"], ""), _improvement(page), title]


def _title(page: Page) -> str:
    if not page["lacking"]:
        return ""
    *others, last = (f"“{word}”" for word in page["lacking"])
    words = f"{', '.join(others)} and {last}" if others else last
    points = page["title_in_authority_points"]
    fewest, most = Work.CREDIBLE_POINTS
    worth = f" That is worth about {points:.0f} points of page authority." if fewest <= (points or 0) <= most else ""
    return f"Work {words} into its title, which is now “{page['title']}”.{worth}"


def _improvement(page: Page) -> str:
    if page["position_now"] <= PAGE_ONE:
        return "On page one every place counts: answer the search more fully, and link to the page."
    if page["position_now"] <= PAGE_TWO:
        return "Page one is within reach with fuller content and more links."
    return "Reaching page one would take substantial new content and links."

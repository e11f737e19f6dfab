"""A comparison of titles in words: which wins, why, and whether the gap matters."""

from typing import Any

import polars as pl

from queryworth.prose import counted, quoted, shown
from queryworth.text.blend import WEIGHTS
from queryworth.text.width import WIDEST_TITLE

Row = dict[str, Any]
VERDICTS = {"keyword": pl.String, "title": pl.String, "matters": pl.Boolean, "verdict": pl.String}

# Measured on Home Depot's rated titles: across a smaller gap, raters preferred the higher score 50-56% of the time.
_CLEAR_GAP = 0.1
# Judged: fewer clicks than this, or a smaller share of the other title's, are not worth choosing by.
_FEWEST_CLICKS, _LEAST_SHARE = 1, 0.05
# Scores are shown to two decimals.
_TIE = 0.005
_QUOTED = 90
_TELLS = {True: "matters", False: "is too small to matter"}
_STRENGTHS = {
    "coverage": "its words are spelled more as the search's are",
    "gram_match": "more of it is about the search",
    "head_match": "it names the thing searched for as its subject",
    "placement": "the search's words come earlier in it",
    "phrase": "it keeps the search's words together and in order",
}


def verdicts(rows: pl.DataFrame, unit: str, assumed: bool) -> pl.DataFrame:
    """For each keyword: its best `title`, whether the gap to the next `matters`, and the `verdict` in words.

    `rows` has each keyword's titles best first. A lone title's gap is to a good one.
    """
    by_keyword: dict[str, list[Row]] = {}
    for row in rows.iter_rows(named=True):
        by_keyword.setdefault(row["keyword"], []).append(row)
    per = f"{'a month' if unit == 'month' else f'per {unit}'} for this search{', on assumed figures' * assumed}"
    judged = [
        (keyword, titles[0]["title"], *(_compared(titles, per) if titles[1:] else _alone(titles[0], per)))
        for keyword, titles in by_keyword.items()
    ]
    return pl.DataFrame(judged, schema=VERDICTS, orient="row")


def _compared(titles: list[Row], per: str) -> tuple[bool, str]:
    best, second = titles[:2]
    matters, size = _gap(best, second, per)
    if best["relevance"] - second["relevance"] < _TIE:
        said = f"{_named(best)} and {_named(second)} tie at {best['relevance']:.2f}"
    else:
        scores = f"{best['relevance']:.2f} to {second['relevance']:.2f}"
        said = f"{_named(best)} beats {_named(second)}, {scores}, because {_why(best, second)}"
    close = best["relevance"] - second["relevance"] < _CLEAR_GAP
    faults = {"first": _faults(best), "second": _faults(second) if close else ""}
    choice = "keep today's" if best["current"] or second["current"] else "choose the one that reads better"
    if len(sound := [place for place, found in faults.items() if not found]) == 1:
        choice = f"choose the {sound[0]}"
    sentences = [said, f"The gap {_TELLS[matters]}{size}" + f", so {choice}" * close]
    for today in (title for title in titles[2:] if title["current"]):
        worth, more = _gap(best, today, per)
        other = f"The gap to today's title {_TELLS[worth]}{more}"
        sentences.append("The same holds against today's title" if more == size else other)
    sentences += [f"The {place} {found}" for place, found in faults.items() if found]
    return matters, _prose(sentences)


def _alone(title: Row, per: str) -> tuple[bool, str]:
    score, good, gain = title["relevance"], title["good_relevance"], title["retitle_gain"]
    said = f"{_named(title)} scores {score:.2f}"
    better = {"relevance": good, "clicks": None if gain is None else title["clicks"] + gain}
    matters, size = _gap(better, title, per)
    lacks = f", and lacks {quoted(_lacked(title))}" if title["missing_terms"] else ""
    if good - score < _TIE:
        sentences = [f"{said}, which is no less than most titles here{lacks}"]
    else:
        sentences = [f"{said} where a good one scores {good:.2f}{lacks}", f"The gap {_TELLS[matters]}{size}"]
    return matters, _prose(sentences + [f"It {faults}" for faults in [_faults(title)] if faults])


def _gap(better: Row, worse: Row, per: str) -> tuple[bool, str]:
    """Whether it matters, and its size as the end of a sentence."""
    if better["relevance"] - worse["relevance"] < _CLEAR_GAP:
        return False, f" (scores within {_CLEAR_GAP} of each other say little)"
    if better["clicks"] is None or worse["clicks"] is None:
        return True, ", though the files do not show by how many clicks"
    more = better["clicks"] - worse["clicks"]
    if more < _FEWEST_CLICKS:
        return False, f" (under {counted(_FEWEST_CLICKS, 'click')} {per})"
    clicks = f"about {counted(round(more), 'click')} {per}"
    if more < _LEAST_SHARE * worse["clicks"]:
        return False, f" (under {_LEAST_SHARE:.0%}, or {clicks})"
    return True, f": {clicks}"


def _why(best: Row, other: Row) -> str:
    """What accounts for the most of the gap."""
    if "variety" not in best:
        return "the paper's score finds it nearer to the search"
    lacked = _lacked(best)
    gained = [word for word in _lacked(other) if word not in lacked]
    leads = {name: weight * (best[name] - other[name]) for name, weight in WEIGHTS.items()}
    repeats = best["relevance"] * (1 - other["variety"] / best["variety"])
    if repeats >= (best["relevance"] - other["relevance"]) / 2:
        return "the other repeats its words"
    # A missing word lowers every part of the score, and is the plainest way to say so.
    if gained and (leads["coverage"] > 0 or best["topic"] > other["topic"]):
        return f"it has {quoted(gained)}, which the other lacks"
    return _STRENGTHS[max(leads, key=leads.__getitem__)]


def _faults(title: Row) -> str:
    wide = f"is too wide for a result and will be cut short ({title['width']:,} pixels, where about {WIDEST_TITLE} fit)"
    faults = {
        "repeats its words": title["stuffed"],
        wide: title["width"] > WIDEST_TITLE,
        "is the bare keyword, and gives no reason to click, which the score cannot see": title["title"].lower()
        == title["keyword"],
    }
    return " and ".join(fault for fault, holds in faults.items() if holds)


def _named(title: Row) -> str:
    return ("today's " if title["current"] else "") + f"“{shown(title['title'], _QUOTED)}”"


def _lacked(title: Row) -> list[str]:
    return [word for word in title["missing_terms"].split(", ") if word]


def _prose(sentences: list[str]) -> str:
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)

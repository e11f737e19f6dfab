"""Is it your brand? Is it another company?"""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from queryworth.answers import Answer
from queryworth.columns import takes
from queryworth.keywords import eligibility as reasons
from queryworth.keywords.brand import names_brand
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import described, standing
from queryworth.keywords.intent import AFTER_A_COMPANY, intent
from queryworth.keywords.names import naming_others
from queryworth.keywords.parameters import PAGE_ONE, Names
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.wording import like_any, literal, wording
from queryworth.planning.parameters import Asking
from queryworth.planning.question import BRAND, COMPANY, Question, question, weightiest
from queryworth.planning.questions_stakes import stakes
from queryworth.settings import Settings
from queryworth.text import lexicon

_WORDS = pl.col("words")
_STAKED = wording["words"] + demand["searches"] + eligibility["set_aside"] + stakes["stake"]


@takes(_STAKED, described["stated_brand"], standing["position_now"])
def brand_questions(rows: pl.DataFrame, terms: pl.DataFrame, site: str | None, language: str) -> Iterator[Question]:
    """About each proposed term, and the keywords that it alone takes out of the plan."""
    rows = rows.filter(~pl.col("stated_brand").fill_null(False), set_aside=reasons.BRAND)
    topped = set(rows.filter(pl.col("position_now") <= Names.DESTINATION)["words"])
    for term, origin in terms["term", "origin"].rows():
        # Nobody needs to be asked whether their domain is their name, unless it may be what the trade is called.
        trade = origin == "the domain" and _is_everyday(term, language) and (" " in term or term not in topped)
        if origin == "given" or (origin == "the domain" and not trade):
            continue
        alone = rows.filter(names_brand([term], language), ~names_brand(set(terms["term"]) - {term}, language))
        if alone.height:
            answers = {"Yes, it is ours": Answer(brand=(term,)), "No, plan these": Answer(not_brand=(term,))}
            yield question(BRAND, term, f"Is “{term}” a name of {site or 'your own site'}?", answers, alone)


def _is_everyday(term: str, language: str) -> bool:
    return all(lexicon.is_word(word, language) for word in term.split())


@takes(_STAKED, naming_others["other_name"])
def name_questions(rows: pl.DataFrame) -> Iterator[Question]:
    """About the names for which keywords are held back."""
    padded = " " + rows["words"] + " "
    for held in weightiest(rows.filter(set_aside=reasons.DOUBTFUL_NAME), "other_name"):
        name = held["other_name"][0]
        full = _in_full(name, held["words"], padded)
        answers = {
            "Yes, leave it out": Answer(exclude=(literal(name),)),
            "No, or we sell or cover it": Answer(include=(literal(name),)),
            "It is our own name": Answer(brand=(name,)),
        }
        yield _about_a_name(full, answers, held, in_plan=False)


def _in_full(name: str, held: pl.Series, every: pl.Series) -> str:
    """With a word that stands beside it and seldom elsewhere: "ralph lauren", though only "lauren" is doubted."""
    word = pl.escape_regex(name)
    for pattern, order in ((rf"(\S+) {word}(?: |$)", 1), (rf"(?:^| ){word} (\S+)", -1)):
        beside = held.str.extract(pattern).drop_nulls()
        for other in beside.mode().sort().head(1):
            together, uses = (beside == other).sum(), every.str.contains(f" {other} ", literal=True).sum()
            if together > 1 and together >= Names.MOSTLY * max(len(held), int(uses)):
                return " ".join((other, name)[::order])
    return name


@takes(_STAKED, standing["position_now"], intent["intent"], fixed["fixed_page"])
def planned_name_questions(rows: pl.DataFrame, chosen: pl.DataFrame, settings: Settings) -> Iterator[Question]:
    """About chosen pages' targets that may open with a name, though too little shows it to set them aside."""
    far = (pl.col("position_now") > Names.DESTINATION).fill_null(True)
    targets = rows.filter(pl.col("keyword").is_in(chosen["target"].head(Asking.TRIED).implode()), far)
    targets = targets.filter(pl.col("fixed_page").is_null(), ~like_any(pl.col("keyword"), settings.include))
    # Vendors label any make or model, which is no news where the site ranks for it.
    targets = targets.select("words", pl.when(pl.col("position_now").is_null()).then("intent"))
    names = (_opening_name(rows, words, wants) for words, wants in targets.rows())
    for name in dict.fromkeys(filter(None, names)):
        # What the user has included was looked at, and may be the very name.
        if pl.select(like_any(pl.lit(name), (*settings.include, *settings.exclude))).item():
            continue
        plain = literal(name)
        patterns = (plain, f"{plain} *", f"* {plain}", f"* {plain} *")
        planned = rows.filter(like_any(pl.col("keyword"), patterns), pl.col("set_aside").is_null())
        answers = {
            "Yes, leave it out": Answer(exclude=patterns),
            "No, or we sell or cover it": Answer(include=(plain,)),
            "It is our own name": Answer(brand=(name,)),
        }
        if planned.height:
            yield _about_a_name(name, answers, planned, in_plan=True)


def _about_a_name(name: str, answers: dict[str, Answer], rows: pl.DataFrame, in_plan: bool) -> Question:
    asked = question(COMPANY, name, f"Is “{name}” another company, or its product?", answers, rows, in_plan)
    # "map juice", "mapjuice" and "mapjuice pro" are one thing.
    opening = name.split()
    spellings = {"".join(opening[:count]).removesuffix("s") for count in range(1, len(opening) + 1)}
    return replace(asked, about=asked.about | {f"name: {spelling}" for spelling in spellings})


def _opening_name(rows: pl.DataFrame, words: str, wants: str | None) -> str | None:
    """The first words of a keyword, if searchers treat them as they do a company: "happy socks discount code"."""
    parts = words.split()
    for count in range(1, min(len(parts), Asking.NAME_WORDS) + 1):
        name = " ".join(parts[:count])
        uses = rows.filter(_WORDS.str.contains(name, literal=True))
        uses = uses.filter(pl.format(" {} ", _WORDS).str.contains(f" {name} ", literal=True))
        opened = uses.filter(_WORDS.str.starts_with(name))
        is_subject = uses.height > max(Names.SUBJECT_SHARE * rows.height, Names.SUBJECT_COUNT)
        # A site that is on page one with a name sells or covers it.
        served = (uses["position_now"] <= PAGE_ONE).any()
        if is_subject or served or opened.height < Names.MOSTLY * uses.height:
            continue
        rest = opened["words"].str.strip_prefix(f"{name} ")
        labelled = name == words and any(label in (wants or "") for label in ("navigational", "branded"))
        if labelled or (rest.str.extract(f"({AFTER_A_COMPANY})") == rest).any():
            return name
    return None

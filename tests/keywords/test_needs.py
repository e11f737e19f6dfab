"""Grouping by text, on made-up lists."""

import itertools
import random

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime

from queryworth.keywords.deciding import known_pairs
from queryworth.keywords.lexicon import lexicon
from queryworth.keywords.linkage import Points, link
from queryworth.keywords.meanings import meanings
from queryworth.keywords.needs import group_needs, nearly_joined
from queryworth.keywords.parameters import Grouping
from queryworth.text.languages import languages

TOWNS = ["leeds", "york", "hull", "derby", "luton", "bath", "exeter", "dover"]
SERVICES = ["emergency roof repair", "office window cleaning", "dog grooming"]
BY_TOWN = [f"{service} {town}" for service in SERVICES for town in TOWNS]


def needs(keywords, pages=None, language="english"):
    known = pl.Series([(pages or {}).get(keyword) for keyword in keywords], dtype=pl.String)
    leaders = group_needs(pl.Series(keywords, dtype=pl.String), known, language)
    return {keyword: keywords[leader] for keyword, leader in zip(keywords, leaders, strict=True)}


def partition(keywords):
    found = needs(keywords)
    return {frozenset(keyword for keyword in found if found[keyword] == leader) for leader in found.values()}


def meant(keywords, language="english"):
    return [set(terms) for terms in meanings(pl.Series(keywords), language).sets.lists()]


@pytest.mark.parametrize(
    "keywords",
    [
        ["new drone rules uk", "drone laws 2026", "drone regulations", "what is the new drone legislation"],
        ["budgeting app", "budgeting applications", "best free budgeting apps"],
        ["top 10 kayaks", "top 5 kayaks", "kayaks"],
        ["used vans", "second hand vans", "pre-owned vans for sale"],
    ],
)
def test_one_need_is_one_group(keywords):
    found = needs(keywords + BY_TOWN)
    assert {found[keyword] for keyword in keywords} == {keywords[0]}


@pytest.mark.parametrize(
    "keywords",
    [
        [f"{service} leeds" for service in SERVICES],
        [f"online {level} degree in marine biology" for level in ("bachelor's", "master's", "phd")],
        ["marine biology degree", "marine biology masters degree"],
        ["2 person dome tent", "4 person dome tent"],
        ["convert png to jpg", "convert jpg to png"],
        ["new ford transit vans", "used ford transit vans"],
        ["nursing jobs canada", "nursing jobs australia"],
        ["c++ tutorial", "c# tutorial"],
    ],
)
def test_different_needs_are_apart(keywords):
    found = needs(list(dict.fromkeys(keywords + BY_TOWN + ["bachelor of music"])))
    assert len({found[keyword] for keyword in keywords}) == len(keywords)


def test_a_keyword_that_names_no_alternative_does_not_bridge_two():
    found = needs(["leather hiking boots", "mens leather hiking boots", "womens leather hiking boots"])
    assert found["mens leather hiking boots"] != found["womens leather hiking boots"]


@pytest.mark.parametrize(
    ("short", "full"),
    [("hr", "human resources"), ("chem", "chemistry"), ("chemsitry", "chemistry"), ("fairisle", "fair isle")],
)
def test_the_list_shows_its_own_spellings(short, full):
    sets = meant([f"{form} {word}" for word in ("degree", "tutor", "books") for form in (short, full)] + [full])
    assert sets[0] == sets[1]


def test_a_common_word_is_no_clipped_one():
    sets = meant([f"{form} {word}" for word in ("cleaning", "shampoo", "brush") for form in ("car", "carpet")])
    assert sets[0] != sets[1]


@pytest.mark.parametrize(("language", "word"), [("english", "house"), ("norwegian", "hus"), ("serbian", "grad")])
def test_an_everyday_word_is_known_to_be_common(language, word):
    assert meanings(pl.Series([word, "xqzzyk"]), language).commonness.clip(max=1).tolist() == [1, 0]


def test_accents_may_be_left_out():
    first, second = meant(["ból zębów", "bol zebow"], "polish")
    assert first == second


@pytest.mark.parametrize("by_town", [True, False])
def test_known_pages_teach_which_words_decide(by_town):
    services = ["plumber", "roofer", "glazier", "locksmith", "plasterer", "joiner"]
    pages = {f"{service} {town}": town if by_town else service for service in services for town in TOWNS}
    wanted = pages.pop("plumber leeds")
    assert pages[needs(["plumber leeds", *pages], pages)["plumber leeds"]] == wanted


def test_a_site_may_serve_all_sizes_on_one_page():
    pages = {f"{size} litre hiking rucksack": "rucksacks" for size in range(20, 60, 5)}
    assert needs(["65 litre hiking rucksack", *pages], pages)["65 litre hiking rucksack"] in pages


def test_two_known_pages_never_join():
    pages = {"wool socks": "a", "socks wool": "b"}
    found = needs(["best wool socks", *pages], pages)
    assert found["wool socks"] != found["socks wool"]
    assert found["best wool socks"] in pages


def test_a_group_does_not_drift_along_a_chain():
    words = ["".join(letters) for letters in itertools.product("bdfg", "aeiou", "kp")]
    chain = [" ".join(words[at : at + 4]) for at in range(30)]
    assert all(set.intersection(*(set(one.split()) for one in group)) for group in partition(chain))


@pytest.mark.parametrize("whole", [Grouping.WHOLE_BLOCK, 10])
def test_the_order_of_the_rows_does_not_matter(monkeypatch, whole):
    monkeypatch.setattr(Grouping, "WHOLE_BLOCK", whole)
    monkeypatch.setattr(Grouping, "BLOCK", 10)
    assert partition(BY_TOWN) == partition(random.Random(0).sample(BY_TOWN, len(BY_TOWN)))


def test_blocks_find_the_groups_of_a_long_list():
    topics = np.arange(6000) % 1000
    vectors = sparse.hstack([0.9 * sparse.eye_array(1000).tocsr()[topics], 0.19**0.5 * sparse.eye_array(6000)])
    groups = link(Points(vectors.tocsr(), np.zeros((6000, 1), np.int64)), 0.6)
    assert len(set(groups)) == len(set(zip(groups, topics, strict=True))) == 1000


@pytest.mark.parametrize("keywords", [[], ["socks"], ["???", "!!!"], ["2026", "socks", "???"], ["登山靴", "הליכה"]])
def test_keywords_with_nothing_in_common_lead_themselves(keywords):
    assert needs(keywords) == {keyword: keyword for keyword in keywords}


def test_the_derivatives_of_the_loss():
    found = meanings(pl.Series(BY_TOWN), "english")
    pairs = known_pairs(found, np.arange(len(BY_TOWN)) // len(TOWNS))
    at = np.random.default_rng(0).normal(size=2 + len(found.neutral))
    numerical = approx_fprime(at, lambda values: pairs.loss(values[0], values[1], values[2:])[0])
    assert np.hstack(pairs.loss(at[0], at[1], at[2:])[1:]) == pytest.approx(numerical, abs=1e-4)


def test_groups_that_were_nearly_joined():
    keywords = pl.Series(["garden hose reel", "garden hose holder", "2 person tent", "4 person tent", "kayak"])
    assert nearly_joined(keywords, keywords).drop("likeness").rows() == [("garden hose holder", "garden hose reel")]
    assert nearly_joined(keywords, keywords, pages=keywords).is_empty()
    assert nearly_joined(keywords, keywords.clear(5)).is_empty()


@pytest.mark.parametrize("language", languages())
def test_a_contrast_is_between_meanings_and_every_language_groups(language):
    known = lexicon(language)
    assert all(known.synonyms.get(term, term) == term for term in [*known.contrasts, *known.neutral])
    assert len(set(needs(["kayak paddle", "paddle kayak"], language=language).values())) == 1

import random

import polars as pl
import pytest
from hypothesis import given, strategies as st

import queryworth as qw
from queryworth.briefs.placement import placement
from queryworth.briefs.proposals import fits, proposals
from queryworth.briefs.reading import Reader, Said
from queryworth.briefs.style import HouseStyle
from queryworth.briefs.subject import Search, Site, Subject
from queryworth.briefs.subtopics import subtopics

READER = Reader("english")
OTHERS = ["Dome Tents | Trailkit", "GPS Watches | Trailkit", "Camping Stoves | Trailkit"]


def proposed(*texts, **named):
    subject, site = page_on_site(*texts, **named)
    return proposals([subject], site)[0].proposed_title


def page_on_site(title, target, *others, text=None, titles=OTHERS):
    titles = [*filter(None, [title]), *titles]
    urls = [f"https://trailkit.example/p{at}" for at in range(len(titles))]
    pages = pl.DataFrame(
        {"url": urls, "main": urls, "title": titles, "heading": pl.Series([None] * len(urls), dtype=pl.String)}
    )
    site = Site(pages, READER, HouseStyle(titles, ["trailkit"], [], [], READER), frozenset())
    searches = tuple(Search(keyword, 100, 100, 8) for keyword in (target, *others))
    subject = Subject("page", urls[0] if title else None, not title, False, target, searches, title, text=text)
    return subject, site


@pytest.mark.parametrize(
    ("title", "target", "wanted"),
    [
        ("Leather Boots | Trailkit", "leather hiking boots", "Leather Hiking Boots | Trailkit"),
        ("Sleeping Bags | Trailkit", "sleeping bags for children", "Sleeping Bags for Children | Trailkit"),
        ("Trailkit | Maps", "hiking maps near me", "Trailkit | Hiking Maps"),
        ("Never Lost Again | Trailkit", "gps trackers 2025", "GPS Trackers: Never Lost Again | Trailkit"),
        (None, "what to pack for a hike", "What to Pack for a Hike | Trailkit"),
    ],
)
def test_the_least_change_that_brings_in_the_search(title, target, wanted):
    assert proposed(title, target) == wanted


@pytest.mark.parametrize(
    ("title", "target"),
    [
        ("Size 9 Boots | Trailkit", "size 10 boots"),
        ("Men's Boots | Trailkit", "women's boots"),
        ("Grey Rain Coats | Trailkit", "best gray raincoats"),
        ("Boots | Trailkit", "dome tents"),
        ("All You Need to Know Before You ...", "hiking boots"),
    ],
)
def test_a_title_stays_if_a_change_would_be_false_needless_or_blind(title, target):
    assert proposed(title, target) == title


def test_a_lesser_search_is_promised_only_if_the_page_says_it():
    title, lesser = "Hiking Boots | Trailkit", "waterproof hiking boots"
    assert proposed(title, "hiking boots", lesser, text="They are leather.") == title


def test_a_new_title_follows_the_sites_sentence_case():
    titles = ["Choosing dome tents - Trailkit", "Cleaning camping stoves - Trailkit", "Setting GPS watches - Trailkit"]
    assert proposed(None, "charging gps trackers", titles=titles) == "Charging GPS trackers - Trailkit"


def test_any_proposal_fits_is_not_stuffed_and_matches_no_worse():
    rng, changed = random.Random(0), 0
    words = [
        "leather",
        "hiking",
        "boots",
        "socks",
        "wool",
        "winter",
        "laces",
        "repair",
        "sizes",
        "children",
        "rental",
        "mountain",
    ]
    for _ in range(40):
        parts = (" ".join(rng.sample(words, rng.randint(1, 3))).title() for _ in range(rng.randint(1, 4)))
        title, target = rng.choice([" – ", ", ", ": "]).join(parts) + " | Trailkit", " ".join(rng.sample(words, 3))
        if (new := proposed(title, target)) != title:
            changed += 1
            was, now = qw.relevance({"keyword": [target] * 2, "title": [title, new]})["relevance"]
            assert fits(new) and now >= was and max(map(new.lower().split().count, words)) <= 2, (title, target, new)
    assert changed > 10


@pytest.mark.parametrize(
    ("text", "search", "lacking"),
    [
        ("Gift center", "giftcenter", []),
        ("Gift center", "gift centre", []),
        ("Primary 2 maths", "p2 math papers", ["papers"]),
        ("Hot flash relief", "best hotflash remedies 2026", ["remedies"]),
    ],
)
def test_a_text_says_a_word_however_it_is_spelt(text, search, lacking):
    assert Said(text, READER).lacks(search) == lacking


ODD = [*"|-:,?()…、！&#", " | ", " - ", ", ", "...", "2026", "the", "for", "best", "near me", "Boots", "boots", "wool"]
ODD += ["5.11", "p2", "İ", "ß", "登山靴", "の", "מגפיים", "www.a.com", "Trailkit", "men's", "and"]
TEXTS = st.lists(st.sampled_from(ODD), min_size=1, max_size=7).map(" ".join).map(lambda text: " ".join(text.split()))


@given(st.none() | TEXTS, TEXTS, TEXTS, st.none() | TEXTS)
def test_any_title_and_searches_get_a_brief(title, target, other, text):
    subject, site = page_on_site(title, target.lower(), other.lower(), text=text)
    new = proposals([subject], site)[0].proposed_title
    assert new and (not title or new == title or fits(new))
    assert all(topic.phrase.casefold() not in (text or "").casefold() for topic in subtopics(subject, site, set()))
    placement(subject.target, site)

"""A correction does what it says, and no more."""

import polars as pl
import pytest
from planning.shops import MARCH, crawl, keyword, plan, table, traffic, url

import queryworth as qw
from queryworth.planning import destinations, edits

SOCKS = ["merino socks", "best merino socks", "buy merino socks"]
LISTED = table("keyword volume", *zip([*SOCKS, "5* tents", "50 tents"], [900, 500, 300, 200, 100], strict=True))
TABLES = {"traffic": traffic(**MARCH), "pages": crawl(), "keywords": LISTED}


def planned(settings):
    return qw.plan(qw.Data(**TABLES), settings=settings)


@pytest.fixture(scope="module")
def first():
    return planned(qw.Settings(include=["*"]))


@pytest.mark.parametrize("page", [url("boots"), "merino socks"])
def test_only_the_keyword_that_is_moved_moves(first, page):
    assert first.keywords.filter(pl.col("keyword").is_in(SOCKS))["page"].n_unique() == 1
    after = planned(edits.moved(first.settings, SOCKS[:1], page, first.keywords, first.pages))
    before, now = (dict(each.keywords["keyword", "page"].rows()) for each in (first, after))
    assert now[SOCKS[0]] == page != now[SOCKS[1]] == now[SOCKS[2]]
    assert {name for name in now if now[name] != before[name]} <= set(SOCKS)
    assert "Settings" not in [check.name for check in after.checks]


def test_a_keyword_that_is_included_or_moved_is_an_exception_to_a_pattern(first):
    settings = edits.included(qw.Settings(exclude=["*merino*"], include=["*"]), SOCKS[:1])
    settings = edits.moved(settings, SOCKS[1:2], "Socks", first.keywords, first.pages)
    result = planned(edits.excluded(settings, ["5* tents"]))
    assert set(result.keywords.filter(set_aside="excluded")["keyword"]) == {SOCKS[2], "5* tents"}
    assert edits.undone(result.settings, [*SOCKS, "5* tents"]) == qw.Settings(exclude=["*merino*"], include=["*"])


def test_a_keyword_in_both_lists_is_excluded():
    result = plan({"exclude": SOCKS[:1], "include": SOCKS[:1]}, keywords=LISTED)
    assert keyword(result, SOCKS[0])["set_aside"] == "excluded"


def test_a_page_is_known_however_it_is_typed_and_a_slip_is_not(first):
    for typed in ("/boots", "/boots/", "trailforge.example/boots", url("boots")):
        assert destinations.known_page(typed, first) == url("boots")
    for typed in ("/bots", "boots", url("bootss")):
        assert destinations.known_page(typed, first) is None
        assert destinations.pages_like(typed, first)[0] == url("boots")
    assert destinations.pages_like("A guide to knots", first) == []

"""The same work is chosen once, under a keyword that reads well."""

import polars as pl
import pytest
from planning.shops import SITE, crawl, keyword, page, plan, table, url

from queryworth.keywords.needs import group_needs


def apart(*rows, **settings):
    """A vendor's parent topics put each keyword in a group of its own."""
    keywords = table("keyword volume", *rows).with_columns(topic="keyword")
    return plan({"pages": 10, **settings}, keywords=keywords)


def chosen(result):
    return result.pages.filter("chosen")["target"].to_list()


def test_a_neutral_word_does_not_make_another_need():
    trades = ["roofing", "plumbing", "painting", "fencing", "paving", "glazing"]
    listed = [f"garden design software {trade}" for trade in trades]
    leaders = group_needs(pl.Series(["garden design software", "best garden design software", *listed]))
    assert leaders[0] == leaders[1]


def test_only_the_best_of_two_twins_is_chosen():
    result = apart(("fleet tracking", 9000), ("fleet tracking solutions", 5000), ("fuel cards", 1000))
    assert chosen(result) == ["fleet tracking", "fuel cards"]
    twin = page(result, "New page: fleet tracking solutions")
    assert twin["part_of"] == "New page: fleet tracking"
    assert "looks like the same work" in twin["reason"]
    assert "may also serve “fleet tracking solutions”" in page(result, twin["part_of"])["reason"]


@pytest.mark.parametrize(
    "pair",
    [("oak table", "oak chair"), ("garden", "garden tools"), ("2 person tent", "4 person tent"), ("hats", "mens hats")],
)
def test_different_needs_are_both_chosen(pair):
    assert chosen(apart((pair[0], 9000), (pair[1], 1000))) == list(pair)


def test_a_page_that_the_user_named_is_never_a_twin():
    groups = {"Solutions": ("fleet tracking solutions",)}
    assert len(chosen(apart(("fleet tracking", 9000), ("fleet tracking solutions", 5000), groups=groups))) == 2


def test_a_budget_does_not_buy_a_twin():
    result = apart(("fleet tracking", 9000), ("fleet tracking solutions", 5000), budget_hours=500)
    assert chosen(result) == ["fleet tracking"]


@pytest.mark.parametrize("poor", ["stoves", "camping stoves pdq", "camping stoves."])
def test_a_terse_keyword_does_not_name_a_page(poor):
    rows = [(poor, 1200, 8, url("stoves")), ("camping stoves", 1000, 8, url("stoves"))]
    rows += [("pdq camping tents", 10, 8, url("tents"))]
    result = plan(
        rankings=table("keyword volume position url", *rows).drop("volume").with_columns(site=pl.lit(SITE)),
        keywords=table("keyword volume", *(row[:2] for row in rows)),
    )
    assert page(result, url("stoves"))["target"] == "camping stoves"


def test_the_usual_order_of_words_names_a_page():
    rows = [(f"womens {kind} hats", 50, kind) for kind in ("straw", "felt", "rain", "sun")]
    rows += [("wool hats womens", 1100, "wool"), ("womens wool hats", 1000, "wool")]
    assert chosen(plan(keywords=table("keyword volume topic", *rows)))[0] == "womens wool hats"


def ranked(*rows):
    return table("keyword position url", *rows).with_columns(site=pl.lit(SITE))


def test_a_home_page_is_aimed_at_what_its_keywords_share():
    said = ["outdoor shop", "outdoor gear shop", "outdoor shop leeds", "kayak shop"]
    result = plan(rankings=ranked(*((text, 4 if "kayak" in text else 6, url("")) for text in said)))
    assert page(result, url(""))["target"] == "outdoor shop"
    assert "main subject" in page(result, url(""))["reason"]


def test_without_searches_second_place_does_not_lead():
    result = plan(rankings=ranked(("canvas tents", 2, url("tents")), ("camping stoves", 6, url("stoves"))))
    assert chosen(result)[0] == "camping stoves"


def test_rankings_alone_do_not_show_that_a_page_is_missing():
    rankings = ranked(("canvas tents", 4, url("tents")), ("bivvy bags", 25, url("")), ("leather bags", 30, url("")))
    settings = {"include": ("*",)}
    assert keyword(plan(settings, rankings=rankings), "bivvy bags")["action"] == "check"
    assert keyword(plan(settings, rankings=rankings, pages=crawl()), "bivvy bags")["action"] == "create"


def test_a_range_of_searches_is_told_as_one():
    result = plan(keywords=table("keyword volume_low volume_high", ("canvas tents", 10_000, 100_000)))
    assert "(10,000 to 100,000 searches a month)" in result.pages["reason"][0]


def test_a_discount_code_gives_away_a_shop():
    said = ["jolly tents", "jolly tents uk", "jolly tents discount code", "canvas tents", "tents discount code"]
    result = plan(keywords=table("keyword volume", *((text, 900 - at) for at, text in enumerate(said))))
    assert keyword(result, "jolly tents uk")["set_aside"] == "doubtful name"
    assert keyword(result, "canvas tents")["set_aside"] is None


def test_a_site_that_is_not_known_is_not_told_that_it_is_weak():
    result = apart(("wool socks", 90_000))
    assert result.pages["p_top10"][0] < 0.1 and "long shot" not in result.pages["reason"][0]


def test_a_position_that_reads_as_ten_is_on_page_one():
    result = plan(traffic=table("keyword url impressions position clicks", ("boots", url("boots"), 9000, 10.3, 90)))
    assert "Ranks 10 " in result.pages["reason"][0] and "the results above it" in result.pages["reason"][0]

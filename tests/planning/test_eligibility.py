import polars as pl
import pytest
from planning.shops import MARCH, PRODUCTS, SITE, crawl, keyword, plan, table, traffic, url, with_rows

SEEN = "keyword impressions clicks position"
LISTED = "keyword volume"


def branded(name):
    return [(name, 9000, 4000, 1.0), *((f"{name} {product}", 400, 160, 1.4) for product in PRODUCTS[:8])]


def test_the_domain_names_the_brand_however_it_is_spaced_or_mistyped():
    rows = [*branded("trailforge"), ("trail forge sale", 900, 200, 3.0), ("trailfroge", 300, 100, 2.5)]
    result = plan(traffic=with_rows(traffic(), SEEN, *rows, ("forge a trail", 900, 9, 8.0)))
    brand = result.keywords.filter("brand")
    assert set(brand["keyword"]) == {row[0] for row in rows}
    assert brand["gain"].sum() == 0
    assert set(result.brand_terms["origin"]) == {"the domain", "a likely misspelling"}


def test_the_click_pattern_names_a_brand_that_the_domain_does_not():
    rows = with_rows(traffic(), SEEN, *branded("zubo"))
    assert plan(traffic=rows).brand_terms.rows() == [("zubo", "the click pattern", 9)]
    assert not plan({"propose_brand": False}, traffic=rows).keywords["brand"].any()


def test_a_domain_made_of_everyday_words_is_no_brand():
    result = plan(site="lightboots.example", traffic=traffic().drop("url"))
    assert not result.keywords["brand"].any()


@pytest.mark.parametrize(
    ("term", "marked", "other"),
    [("5.11", "5.11 boots", "size 5 12"), ("山道", "山道のテント", "登山靴"), ("rei", "rei tents", "reindeer")],
)
def test_a_given_term_matches_whole_words_in_any_script(term, marked, other):
    result = plan({"brand": [term]}, keywords=table(LISTED, (marked, 100), (other, 200)))
    assert result.keywords.filter("brand")["keyword"].to_list() == [marked]


def test_another_sites_searches_gain_nothing():
    listed = table(
        "keyword volume intent",
        ("peakmart boots", 5000, None),
        ("summit club login", 4000, None),
        ("ridgeco", 3000, "navigational"),
        ("wool socks", 2000, None),
    )
    results = [("peakmart boots", 1, "https://peakmart.example/boots", "Boots")]
    # A site named after a common phrase does not own that phrase.
    results += [
        ("wool socks", at + 1, f"https://{name}.example/", "Wool socks")
        for at, name in enumerate(["woolsocks", "a", "b"])
    ]
    result = plan(keywords=listed, results=table("keyword position url title", *results))
    assert dict(result.keywords["keyword", "set_aside"].rows()) == {
        **dict.fromkeys(listed["keyword"][:3], "navigational"),
        "wool socks": None,
    }
    assert result.keywords.filter(pl.col("gain") > 0)["keyword"].to_list() == ["wool socks"]


def test_off_topic_keywords_gain_nothing_unless_included():
    tables = {
        "traffic": traffic(**MARCH),
        "pages": crawl(),
        "keywords": table(LISTED, ("mortgage rates", 90000), ("yellow tents", 900)),
    }
    result = plan(**tables)
    assert (keyword(result, "mortgage rates")["set_aside"], keyword(result, "mortgage rates")["gain"]) == (
        "off topic",
        0,
    )
    assert keyword(result, "yellow tents")["gain"] > 0
    assert keyword(plan({"include": ["mortgage *"]}, **tables), "mortgage rates")["gain"] > 0


def test_excluded_keywords_keep_their_row_and_a_typo_is_named():
    result = plan({"exclude": ["Winter *", "light boots", "lihgt tents"]}, traffic=traffic())
    excluded = result.keywords.filter(set_aside="excluded")
    assert (excluded.height, excluded["gain"].sum(), result.keywords.height) == (21, 0, 100)
    assert next(check.finding for check in result.checks if check.name == "Settings").endswith(": lihgt tents.")


def test_close_variants_count_their_shared_volume_once():
    variants = [("hiking boots", 8100), ("boots for hiking", 8100), ("hiking boot", 8100), ("hikingboots", 8100)]
    result = plan(keywords=table(LISTED, *variants, ("boots hiking", 320), ("camping stoves", 8100)))
    assert result.keywords["searches"].sum() == 8100 + 320 + 8100
    assert result.keywords["variant_of"].count() == 3
    assert keyword(result, "boots for hiking")["page"] == keyword(result, "hiking boots")["page"]


def test_a_garbled_keyword_does_not_bring_a_real_ones_volume():
    names = [f"{kind} boots" for kind in ("red", "wide", "kids", "snow", "work")] + [
        "boots hiking boots",
        "bora bora",
        "boots vs boots",
    ]
    result = plan(keywords=table(LISTED, *((name, 100 * at + 100) for at, name in enumerate(names))))
    assert result.keywords.filter(set_aside="garbled")["keyword"].to_list() == ["boots hiking boots"]


def test_intent_comes_from_the_export_or_else_from_rules():
    expected = {
        "how to buy boots": "informational",
        "boots for sale": "transactional",
        "best tents": "commercial",
        "tarps": None,
    }
    listed = table("keyword intent", *((name, None) for name in expected), ("buy maps", "informational"))
    assert dict(plan(keywords=listed).keywords["keyword", "intent"].rows()) == expected | {"buy maps": "informational"}


def test_a_stray_ranking_gets_a_page_of_its_own():
    ranked = table(
        "site keyword position url",
        (SITE, "hiking camping trips checklist", 45, url("")),
        (SITE, "light boots", 8, url("boots")),
    )
    pages = with_rows(crawl(), "url title", (url(""), "Outdoor shop"))
    result = plan(rankings=ranked, pages=pages, keywords=ranked.select("keyword", volume=900))
    assert keyword(result, "light boots")["page"] == url("boots")
    assert keyword(result, "hiking camping trips checklist")["page"] != url("")


def test_a_brands_initials_give_away_its_full_name():
    rows = [
        *branded("tfo"),
        ("trail forge outfitters", 900, 90, 3.0),
        ("the trail forge outfitters tents", 500, 40, 7.0),
    ]
    result = plan({"brand": ["TFO"]}, site=None, traffic=with_rows(traffic().drop("url"), SEEN, *rows))
    assert keyword(result, "the trail forge outfitters tents")["brand"]


def test_synonyms_with_one_volume_and_one_exact_price_count_once():
    names = ["construction management software", "construction pm software", "construction computer programs"]
    listed = table("keyword volume cpc", *((name, 50000, 52.68) for name in names), ("construction jobs", 50000, 1.42))
    assert plan(keywords=listed).keywords["searches"].sum() == 100000


@pytest.mark.parametrize(
    "names", [("png to jpg", "jpg to png"), ("c++ tutorial", "c# tutorial"), ("vitamin a", "vitamin")]
)
def test_different_searches_with_one_volume_stay_apart(names):
    assert plan(keywords=table(LISTED, *((name, 900) for name in names))).keywords["variant_of"].count() == 0


def test_the_users_choices_hold_for_close_variants():
    listed = table(LISTED, ("wool socks", 900), ("socks wool", 900))
    assert set(plan({"exclude": ["socks wool"]}, keywords=listed).keywords["set_aside"]) == {"excluded"}
    apart = plan({"groups": {"A": ["wool socks"], "B": ["socks wool"]}}, keywords=listed)
    assert set(apart.pages["page"]) == {"A", "B"}


def test_a_page_that_is_listed_without_a_position_has_an_unknown_gain():
    cited = table("site keyword url held_features", (SITE, "blister care", url("advice"), "ai overview"))
    result = plan(
        traffic=traffic(**MARCH), pages=crawl(), rankings=cited, keywords=table(LISTED, ("blister care", 900))
    )
    row = keyword(result, "blister care")
    assert (row["set_aside"], row["page"], row["gain"]) == (None, url("advice"), None)


def test_a_keyword_that_ranked_before_needs_no_new_page():
    ranked = table("site keyword depth previous_position", (SITE, "blister care", 100, 8))
    result = plan(
        traffic=traffic(**MARCH), pages=crawl(), rankings=ranked, keywords=table(LISTED, ("blister care", 900))
    )
    assert keyword(result, "blister care")["action"] == "check"

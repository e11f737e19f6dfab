import polars as pl
from planning.shops import MARCH, keyword, plan, table, traffic, with_rows


def advised(result, advice="try"):
    return result.views.ads.filter(advice=advice)["keyword"].to_list()


def test_keywords_to_try_are_buyers_searches_by_value_and_one_for_each_thing():
    listed = table(
        "keyword volume",
        *(("buy gas stoves", 400), ("wool socks for sale", 9000), ("buy wool sock", 700), ("best tent pegs", 2000)),
        *(("camp chairs", 5000), ("camp chairs near me", 100), ("knot names", 90000), ("buy rare flints", 5)),
        *(("sock shop jobs", 8000), ("cheap patio ideas", 8000), ("tents vs tarps", 8000), ("511 store", 8000)),
    )
    result = plan(keywords=listed)
    assert advised(result) == ["wool socks for sale", "camp chairs", "best tent pegs", "buy gas stoves"]
    assert set(result.views.ads["channel_basis"]) == {"a buying search"}
    assert result.ad_account is None


def test_with_prices_the_order_is_by_margin():
    listed = table("keyword volume cpc", ("buy socks", 900, 1.9), ("buy tents", 500, 0.5), ("buy maps", 9000, 2.5))
    result = plan({"conversion_rate": 0.02, "conversion_value": 100}, keywords=listed)
    assert advised(result) == ["buy tents", "buy socks"]


def test_nothing_is_tried_that_is_advertised_first_or_anothers_and_what_the_site_lacks_comes_last():
    rows = [("buy boots", 8), ("buy tents", 1.1), ("buy stoves", 6), ("buy pianos", 70)]
    seen = [(text, position, 3000 if position > 20 else 1000, 0) for text, position in rows]
    ads = table("keyword impressions clicks cost", ("stoves for sale", 50, 0, 0))
    searches = with_rows(traffic(), "keyword position impressions clicks", *seen).with_columns(**MARCH)
    rival = table("keyword volume", ("buy zorblax maps", 9000))
    result = plan({"include": ["buy pianos"]}, traffic=searches, ads=ads, keywords=rival)
    assert advised(result) == ["buy boots", "buy pianos"]


def test_a_short_record_is_no_verdict_and_has_no_row():
    ads = table(
        "keyword clicks cost conversions",
        *(("light boots", 500, 500, 40), ("light tents", 500, 500, 0), ("small maps", 40, 40, 0)),
        ("small pegs", 1, 1, 1),
    )
    result = plan(traffic=traffic(**MARCH), ads=ads)
    assert keyword(result, "small maps")["channel_basis"] is None
    assert result.views.ads.filter(pl.col("keyword").str.contains("small")).is_empty()
    assert advised(result, "keep") == ["light boots"]

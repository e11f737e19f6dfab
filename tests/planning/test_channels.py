import gzip
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from planning.shops import MARCH, SITE, keyword, plan, table, traffic

import queryworth as qw
from queryworth.data.tables import Source

VALUES = {"conversion_rate": 0.02, "conversion_value": 100}


def test_break_even_allows_for_the_clicks_that_would_have_come_anyway():
    ranked = table("site keyword position", (SITE, "wool socks", 1), (SITE, "tent pegs", 3), (SITE, "gas stoves", 40))
    result = plan(VALUES, rankings=ranked, keywords=ranked.select("keyword", volume=5000, cpc=1.5))
    rows = [keyword(result, name) for name in ranked["keyword"]]
    assert [row["break_even_cpc"] for row in rows] == pytest.approx([1.0, 1.64, 2.0])
    assert [row["channel"] for row in rows[:2]] == ["seo", "both"]
    assert result.total.revenue == pytest.approx(2 * result.total.gain)


def test_the_ads_own_costs_and_conversions_outrank_the_usual_ones():
    ads = table("keyword clicks cost conversions", ("light boots", 500, 500, 40), ("light tents", 500, 500, 8))
    for settings, basis in (({"conversion_value": 30}, "break-even CPC"), ({}, "the ads' own record")):
        result = plan(settings, traffic=traffic(**MARCH), ads=ads)
        verdicts = result.views.ads.sort("keyword").select("channel", "channel_basis").rows()
        assert verdicts == [("both", basis), ("seo", basis)]


def test_a_price_in_another_currency_is_never_compared():
    source = Source("list.csv", "Semrush", ("keywords",), currency="USD")
    data = qw.Data(keywords=table("keyword volume cpc", ("wool socks", 900, 0.1)), sources=(source,))
    result = qw.plan(data, settings=qw.Settings(currency="jpy", **VALUES))
    assert result.keywords.select(pl.col("cpc", "channel_basis")).row(0) == (None, "a buying search")
    assert "Currency" in [check.name for check in result.checks]


def test_brand_ads_do_not_raise_the_usual_conversion_rate():
    ads = table("keyword clicks cost conversions", ("acme", 5000, 500, 1000), ("light boots", 500, 900, 5))
    assert plan({"brand": ["acme"]}, traffic=traffic(**MARCH), ads=ads).money.conversion_rate == 0.01


def test_a_saved_segment_fit_decides_where_there_are_no_prices(tmp_path):
    stored = Path(__file__).parent.parent / "stored" / "segments-1.json.gz"
    (tmp_path / "segments.json").write_bytes(gzip.decompress(stored.read_bytes()))
    fit = qw.load(tmp_path)
    listed = fit.keywords.select("keyword", "leans", volume=1000.0 + pl.int_range(pl.len()))
    advised = qw.plan(qw.Data(keywords=listed), settings=qw.Settings(include=["*"]), segments=fit).keywords
    assert set(advised["channel_basis"]) == {"searcher segments"}
    for_ads = set(advised.filter(pl.col("channel").is_in(["ads", "both"]))["keyword"])
    assert for_ads and for_ads == set(listed.filter(leans="ads")["keyword"])
    for converged in (True, False):
        checks = qw.plan(qw.Data(keywords=listed), segments=replace(fit, converged=converged)).checks
        assert any("has not converged" in check.finding for check in checks) != converged

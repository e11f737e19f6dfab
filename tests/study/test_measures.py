import math

import numpy as np
import polars as pl
import pytest

import queryworth as qw
from queryworth.data.listings import listing
from queryworth.study.focal import listed_rows, named_rows
from queryworth.study.measures import learn_scaling, measure

RESULTS = pl.DataFrame(
    [
        ("the green tea", 1, "https://a.example/tea", "Green Tea", 60, 80),
        ("the green tea", 2, "https://shop.me.example/green", "Green Tea Shop", 30, 40),
        ("the green tea", 3, "https://www.me.example/tea", "All Teas", 20, 40),
        ("the green tea", 4, "https://b.example/", "Drinks", 10, 30),
        ("the green tea", 31, "https://c.example/", "Green Tea", 99, 99),
        ("oolong brewing time", 1, "https://a.example/oolong", "Oolong", 50, 80),
        ("oolong brewing time", 10, "https://b.example/time", "Brewing Time", 35, 30),
    ],
    ["keyword", "position", "url", "title", "page_authority", "domain_authority"],
    orient="row",
)
PAGES = {"url": ["https://me.example/", "https://me.example/oolong"], "title": ["Home", "Brewing Oolong"]}


def variables(data, sites=("me.example",)):
    listed = listing(data.results, data.domains, sites)
    measured = measure(
        data, named_rows(data, listed, sites) if sites else listed_rows(data.rankings, data, listed), listed
    )
    scaling = learn_scaling(measured)
    return scaling.apply(measured.rows), scaling


def test_a_diff_is_against_the_other_sites_in_the_top_thirty():
    rows, _ = variables(qw.Data(results=RESULTS))
    row, top = rows.filter(keyword="the green tea").row(0, named=True), RESULTS.filter(pl.col("position") <= 30)
    scores = qw.relevance(top, method="paper")["relevance"]
    standard = top.select(
        (pl.col("page_authority", "domain_authority") - pl.col("page_authority", "domain_authority").mean())
        / pl.col("page_authority", "domain_authority").std()
    ).to_numpy()
    component = standard @ np.abs(np.linalg.svd(standard)[2][0])
    assert (row["position"], row["specificity"]) == (2, 2)
    assert row["relevance"] == pytest.approx(scores[1] - (scores[0] + scores[3]) / 2)
    assert row["relevance_mean"] == pytest.approx(scores[:4].mean())
    assert row["authority"] == pytest.approx(component[1] - (component[0] + component[3]) / 2)
    assert row["authority_mean"] == pytest.approx(component[:4].mean())


def test_a_site_that_was_not_found_is_censored_at_the_depth_with_its_best_page():
    rows, _ = variables(qw.Data(results=RESULTS, pages=PAGES))
    row = rows.filter(keyword="oolong brewing time").row(0, named=True)
    assert (row["position"], row["rank"], row["rank_limit"], row["first_page"]) == (None, 10, 10, 0)
    assert (row["title"], row["domain_authority"], row["matched"]) == ("Brewing Oolong", 40, True)


def test_unknown_is_not_zero():
    rankings = {"site": "me.example", "keyword": ["a", "b", "c"], "position": [None, 55, 10.4]}
    keywords = {"keyword": ["a", "b", "c"], "cpc": [None, 0, math.e - 1], "volume": [0, None, 100]}
    rows, scaling = variables(qw.Data(rankings=rankings, keywords=keywords))
    assert rows["rank"].to_list() == [None, 30, 10.4]
    assert rows["first_page"].to_list() == [None, 0, 1]
    assert rows["competition"].to_list() == [None, 0, pytest.approx(1)]
    assert rows["popularity"].to_list() == [None, None, pytest.approx(math.log(100))]
    assert (scaling.relevance_against, scaling.authority_against) == (None, None)


def test_without_rivals_titles_relevance_is_centred_on_the_sites_own_mean():
    rankings = RESULTS.with_columns(
        site=pl.lit("me.example"), keyword=pl.col("title") + " kettle", rival_domain_authority=50
    )
    rows, scaling = variables(qw.Data(rankings=rankings))
    assert rows["relevance"].mean() == pytest.approx(0) and rows["relevance"].std() > 0
    assert rows["relevance_mean"].count() == 0
    assert list(scaling.authority.parts) == ["domain_authority"]
    assert [change[:24] for change in scaling.changes] == ["Most rows have no rivals", "Page authority is mostly"]


def test_with_no_site_named_each_listed_site_is_a_row_at_its_best_place():
    twice = pl.concat([RESULTS, RESULTS.head(1).with_columns(position=pl.lit(9, pl.Int64))])
    rows, _ = variables(qw.Data(results=twice), sites=())
    assert rows.height == 7
    assert rows.filter(site="a.example")["position"].to_list() == [1, 1]


def test_a_volume_range_counts_as_its_middle_on_a_log_scale_as_in_a_plan():
    ranged = {"keyword": ["the green tea"], "volume": [5000], "volume_low": [1000], "volume_high": [10_000]}
    rows, _ = variables(qw.Data(results=RESULTS, keywords=ranged))
    assert rows.filter(keyword="the green tea")["volume"].item() == pytest.approx(3163, abs=1)

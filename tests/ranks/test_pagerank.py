import numpy as np
import polars as pl
import pytest

import queryworth as qw
from queryworth.data.pagerank import internal_pagerank, pagerank
from queryworth.report.inspection import show_inspection

PAGES = 60
URLS = [f"https://fernwood.com/p{number}" for number in range(PAGES)]
# Each page links to all before it, so the first has the most and the last has none.
LINKS = pl.DataFrame([(URLS[a], URLS[b]) for a in range(PAGES) for b in range(a)], ["source", "target"], orient="row")
ENDS = {"keyword": ["oak table"] * 2, "url": [URLS[0], URLS[-1]]}


def test_pagerank_solves_its_equations():
    follows = np.array([[0, 0.5, 0.5, 0], [0, 0, 1, 0], [1, 0, 0, 0], [0.25] * 4])
    exact = np.linalg.solve(np.eye(4) - 0.85 * follows.T, np.full(4, 0.15 / 4))
    assert pagerank(np.array([0, 0, 1, 2]), np.array([1, 2, 2, 0]), 4) == pytest.approx(exact, abs=1e-7)


def test_repeated_links_and_spellings_count_once_and_a_few_links_say_nothing():
    again = LINKS.head(50).with_columns(pl.col("target") + "/")
    ranks = internal_pagerank(qw.Data(links=LINKS))
    assert ranks.equals(internal_pagerank(qw.Data(links=pl.concat([LINKS, again]))))
    assert ranks["internal_pagerank"].median() == pytest.approx(1)
    assert internal_pagerank(qw.Data(links=LINKS.head(20))).is_empty()


def test_without_rankings_its_worth_is_assumed_under_its_own_name(capsys):
    data = qw.Data(links=LINKS)
    model, candidates = qw.fit_ranks(data), qw.Data(rankings=ENDS)
    first, last = model.predict(candidates)["p_top10"]
    explained = model.explain(candidates)
    assert first > last and explained["holds_back"].to_list() == [None, "internal PageRank"]
    assert explained["page_authority"].count() == 0 and explained["internal_pagerank"][1] < 1
    assert "assumed" in next(check.finding for check in model.checks if check.name == "Internal PageRank")
    show_inspection(data)
    assert "Internal PageRank" in capsys.readouterr().out


def test_a_vendors_score_comes_first_and_rivals_are_never_set_beside_it():
    rivals = {"rival_page_authority": [90, 90]}
    scored = qw.Data(links=LINKS, pages={"url": URLS, "page_authority": [20] * PAGES}, rankings=ENDS | rivals)
    model = qw.fit_ranks(scored)
    assert model.predict(scored).equals(qw.fit_ranks(scored.replace(links=None)).predict(scored))
    assert all(check.name != "Internal PageRank" for check in model.checks)
    model = qw.fit_ranks(qw.Data(links=LINKS))
    alone, beside = qw.Data(rankings=ENDS), qw.Data(rankings=ENDS | rivals)
    assert model.predict(alone).equals(model.predict(beside))
    assert "page authority" not in model.explain(beside)["holds_back"]


@pytest.mark.parametrize("slope", [0.0, 0.5])
def test_its_worth_is_learned_from_the_sites_rankings(slope):
    rng, ranks = np.random.default_rng(0), dict(internal_pagerank(qw.Data(links=LINKS)).rows())
    urls = rng.choice(URLS, 360)
    doublings = np.log2([ranks[url.removeprefix("https://")] for url in urls]).clip(-3, 3)
    positions = np.exp(2.8 - slope * doublings + rng.logistic(0, 0.3, 360)).clip(1, 100).round()
    rankings = {"keyword": [f"k{number}" for number in range(360)], "url": urls, "position": positions}
    model = qw.fit_ranks(qw.Data(links=LINKS, rankings=rankings))
    assert model.forecaster.effects["internal_pagerank"].estimate == pytest.approx(slope, abs=0.1)
    assert "page_authority" not in model.learned
    assert (model.explain(qw.Data(rankings=ENDS))["holds_back"][1] == "internal PageRank") == bool(slope)


def test_a_plan_names_it():
    traffic = {"keyword": ["oak table"], "url": URLS[-1:], "clicks": [3], "impressions": [900], "position": [12]}
    plan = qw.plan(qw.Data(links=LINKS, traffic=traffic), settings=qw.Settings(days=30))
    assert plan.keywords["holds_back"].to_list() == ["internal PageRank"]
    assert "internal PageRank" in plan.pages["reason"][0] and "page authority" not in plan.pages["reason"][0]

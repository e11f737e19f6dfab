import numpy as np
import polars as pl
import pytest

import queryworth as qw
from queryworth.study.expectations import Parameters, expectations
from queryworth.study.rank_equation import fit_rank_equation

PARAMETERS = Parameters(
    coefficients={
        "competition": {"intercept": -0.2, "popularity": 0.1},
        "rank": {"intercept": 6.0, "competition": 6.0, "relevance": -5.0},
        "share": {"intercept": 0.6, "rank": -0.01, "first_page": 0.1, "relevance_x_first_page": 0.2},
    },
    sigma={"competition": 1.2, "rank": 10.0, "share": 0.3},
    rho={"rank": -0.55, "share": -0.3},
)


@pytest.mark.parametrize("competition", [0.0, 1.5, None])
def test_expectations_match_simulation_given_what_is_known_of_competition(competition):
    correlation = np.array([[1, -0.55, -0.3], [-0.55, 1, 0.5], [-0.3, 0.5, 1]])
    first, second, third = (
        np.random.default_rng(0).multivariate_normal(np.zeros(3), correlation, 1_000_000) * [1.2, 10, 0.3]
    ).T
    drawn = np.maximum(0.3 + first, 0)
    rank = np.clip(6 + 6 * drawn - 2 + second, 1, 30)
    share = 0.6 - 0.01 * rank + (0.1 + 0.2 * 0.4) * (rank < 10.5) + third
    like = np.abs(drawn - competition) <= competition / 25 if competition is not None else slice(None)
    facts = {"popularity": 5.0, "relevance": 0.4, "rank_limit": 30.0, "volume": 1000.0, "competition": competition}
    got = expectations(PARAMETERS, pl.DataFrame(facts, dict.fromkeys(facts, pl.Float64))).row(0, named=True)
    assert got["expected_rank"] == pytest.approx(rank[like].mean(), abs=0.1)
    assert got["p_first_page"] == pytest.approx((rank[like] < 10.5).mean(), abs=0.007)
    assert got["expected_clicks"] == pytest.approx(1000 * share[like].mean(), abs=5)


def test_the_rank_equation_is_calibrated_on_unseen_keywords(paper_data):
    held_out = pl.col("keyword").is_in(paper_data.rankings["keyword"].gather_every(2).implode())
    # Only the focal site's rank follows the equations, so the rivals are given by their mean authority alone.
    rivals = paper_data.results.group_by("keyword").agg(
        pl.col("page_authority", "domain_authority").mean().name.prefix("rival_")
    )
    rankings = paper_data.rankings.drop("rival_page_authority", "rival_domain_authority").join(
        rivals, on="keyword", maintain_order="left"
    )
    equation = fit_rank_equation(qw.Data(rankings=rankings.filter(~held_out), keywords=paper_data.keywords))
    test = rankings.filter(held_out)
    asked = qw.Data(rankings=test.drop("position"), keywords=paper_data.keywords)
    latent = equation.latent(equation.measure(asked.rankings, asked))
    assert latent.below(10.5).mean() == pytest.approx((test["position"] < 10.5).mean(), abs=0.04)
    assert np.mean((latent.mean() - test["position"].to_numpy()) ** 2) < 0.95 * test["position"].var()


def test_the_rank_equation_learns_from_results_pages_alone_and_forecasts_from_anything(shop_data):
    equation = fit_rank_equation(qw.Data(results=shop_data.results))
    pages = {
        "site": "new.example",
        "keyword": ["moka pot", "moka pot", "moka pot", "unheard of"],
        "title": ["Moka Pot", "Moka Pot", "Our Range", None],
        "domain_authority": [90, 20, 20, None],
    }
    asked = qw.Data(rankings=pages, results=shop_data.results)
    chances = equation.latent(equation.measure(asked.rankings, asked)).below(10.5)
    assert chances[0] > chances[1] > chances[2]
    assert 0 < chances[3] < 1
    assert any("cost per click" in change for change in equation.changes)

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from simulated_ranks import SITE, results_pages

import queryworth as qw
from queryworth.cli.app import run

KEYWORD, PAGE = "hiking boots", f"https://{SITE}/footwear"
RIVALS = [
    "Waterproof Hiking Boots | Acme",
    "The Best Waterproof Boots for Hiking",
    "Hiking Boots, Waterproofed",
    "Shoes",
]


@pytest.fixture(scope="module")
def data():
    rivals = pl.DataFrame({"keyword": KEYWORD, "position": range(1, 5), "title": RIVALS})
    rivals = rivals.with_columns(url=pl.format("https://shop{}.example/boots", "position"))
    return qw.Data(
        results=pl.concat([results_pages(19), rivals], how="diagonal_relaxed"),
        rankings={"site": [SITE], "keyword": [KEYWORD], "position": [9], "url": [PAGE]},
        keywords={"keyword": [KEYWORD], "volume": [5000]},
        pages={"url": [PAGE, f"https://{SITE}/tents"], "title": ["Boots and more", "Tents"]},
    )


@pytest.fixture(scope="module")
def compared(data):
    return qw.compare_titles(data, keyword="Hiking  Boots", titles=["<b>Welcome</b>", "Waterproof hiking boots"])


def test_titles_move_the_page_from_where_it_stands_today(compared):
    better, today, worse = compared.titles.rows(named=True)
    assert (today["title"], today["current"], today["position"], today["gain"]) == ("Boots and more", True, 9, 0)
    assert better["relevance"] > better["rival_relevance"] > worse["relevance"]
    assert better["position"] < 9 < worse["position"]
    assert better["gain_low"] < 0 < better["gain"] < better["gain_high"]
    assert -today["clicks"] < worse["gain"] < 0
    assert better["clicks"] == pytest.approx(today["clicks"] + better["gain"])
    assert today["retitle_gain"] > 0
    assert compared.basis == "fitted"


def test_missing_terms_are_the_keyword_s_and_those_that_several_rivals_share(compared):
    assert compared.titles["missing_terms"].to_list() == ["", "hiking, waterproof", "hiking, boots, waterproof"]
    assert compared.rivals["title"].to_list() == RIVALS


def test_another_page_has_yet_to_rank(data):
    result = qw.compare_titles(data, keyword=KEYWORD, titles="Hiking boots", url="/tents")
    offered, today = result.titles.rows(named=True)
    assert (today["title"], today["gain"]) == ("Tents", 0)
    assert offered["url"].endswith("/tents")
    assert result.basis == "assumed"
    assert "New pages" in [check.name for check in result.checks]


def test_a_crawl_is_scored_against_each_page_s_main_keyword():
    pages = {"url": [PAGE, f"https://{SITE}/tents"], "title": ["Welcome", "Tents"]}
    ranks = {
        "keyword": ["tents", KEYWORD, "wide hiking boots"],
        "url": [pages["url"][1], PAGE, PAGE],
        "position": [8] * 3,
    }
    volumes = {"keyword": ranks["keyword"], "volume": [900, 800, 20]}
    audit = qw.compare_titles(qw.Data(pages=pages, rankings=ranks, keywords=volumes), site=SITE).titles
    assert audit["keyword"].to_list() == [KEYWORD, "tents"]
    assert audit["retitle_gain"][0] > 0 == audit["retitle_gain"][1]
    nearest = qw.compare_titles(qw.Data(pages=pages), keyword="family tent").titles
    assert nearest["title"].to_list() == ["Tents"]


def test_bare_pairs_are_scored_with_assumed_ranks_and_unknown_clicks():
    result = qw.compare_titles(pairs={"keyword": ["東京 ラーメン"] * 2, "title": ["東京の寿司", "東京のラーメン店"]})
    assert result.titles["title"].to_list() == ["東京のラーメン店", "東京の寿司"]
    assert result.titles["position"].is_sorted()
    assert "ラーメン" in result.titles["missing_terms"][1]
    assert result.titles["clicks"].null_count() == 2
    assert result.basis == "assumed"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no keyword to score"),
        ({"titles": ["Boots"]}, "for a keyword"),
        ({"keyword": "boots"}, "Give some with `titles`"),
        ({"keyword": "boots", "titles": ["Boots", " "]}, "Pair 2 has no title"),
        ({"keyword": " ", "titles": ["Boots"]}, "Pair 1 has no keyword"),
        ({"keyword": "boots", "titles": ["x" * 1001]}, "over 1,000 characters"),
        ({"pairs": {"keyword": ["boots"]}}, "column named 'title'"),
        ({"pairs": {"keyword": ["a"] * 100_001, "title": ["b"] * 100_001}}, "the most is 100,000"),
        ({"pairs": {}, "keyword": "boots"}, "not both"),
        ({"url": "/boots"}, "goes with a keyword"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(qw.InputError, match=message):
        qw.compare_titles(**arguments)


def test_the_report_keeps_titles_as_text_and_the_result_loads_again(compared, tmp_path, page):
    qw.write(compared, tmp_path)
    assert_frame_equal(qw.load(tmp_path).titles, compared.titles)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.get_by_text("<b>Welcome</b>").count() == 1
    assert page.locator(".lead").inner_text() == compared.verdicts["verdict"].item()
    assert page.get_by_text(RIVALS[0]).count() == 1


def test_the_command_takes_titles_or_a_file_of_pairs(tmp_path, capsys):
    out, pairs = ["--out", str(tmp_path / "out")], tmp_path / "pairs.csv"
    assert run(["titles", "--keyword", "red boots", "--title", "Boots", "--title", "Red boots", *out]) == 0
    assert "“Red boots” beats “Boots”" in capsys.readouterr().out
    pairs.write_text("Title;Keyword\nBottes d'été;bottes rouges\n", encoding="utf-16")
    assert run(["titles", "--pairs", str(pairs), *out]) == 0
    assert pl.read_csv(tmp_path / "out" / "titles.csv").select("title", "missing_terms").rows() == [
        ("Bottes d'été", "rouges")
    ]
    pairs.write_text("keyword,volume\nboots,5\n")
    assert run(["titles", "--pairs", str(pairs), *out]) == 2
    assert "pairs.csv needs a column" in capsys.readouterr().err

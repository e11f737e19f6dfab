import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

import queryworth as qw
from queryworth.text.blend import COMPONENTS, fit_scorer

METHODS = ["auto", "paper"]


def scored(keyword, *titles, **options):
    return qw.relevance({"keyword": [keyword] * len(titles), "title": list(titles)}, components=True, **options)


@pytest.mark.parametrize(
    ("keyword", "better", "worse"),
    [
        ("garden hose", "Garden Hose with Brass Fittings", "Garden Hose Reel"),
        ("garden hose", "Garden hose | Acme", "Acme | Summer sale | Garden hose"),
        ("galvinized bucket", "Galvanized Bucket", "Plastic Bucket"),
        ("the who", "The Who: Tickets", "Concert Tickets"),
        ("garden hose", "Garden Hose, 50 ft | Acme", "Garden hose garden hose"),
        ("deckpaint", "Deck Paint", "Dock Pump"),
        ("20 volt drill", "20V Drill", "12V Drill"),
        ("6 foot ladder", "Ladder, 6 ft.", "Ladder, 16 ft."),
        ("Kinderfahrrad kaufen", "Fahrrad für Kinder kaufen", "Kühlschrank kaufen"),
        ("北京烤鸭", "北京最好的烤鸭店", "北京天气预报"),
        ("東京 ラーメン", "東京のおすすめラーメン10選", "東京のホテル"),
        ("서울 맛집", "서울의 맛집을 소개합니다", "서울의 날씨"),
        ("ร้านอาหารญี่ปุ่น", "รวมร้านอาหารญี่ปุ่นในกรุงเทพ", "ร้านกาแฟในกรุงเทพ"),
        ("תיקון מקרר", "תיקון מקררים בחיפה", "תיקון מכונות כביסה"),
        ("बच्चों की किताबें", "बच्चों के लिए किताब", "बच्चों के खिलौने"),
    ],
)
def test_the_better_title_scores_higher(keyword, better, worse):
    high, low = scored(keyword, better, worse)["relevance"]
    assert high > low + 0.05


def test_the_keyword_itself_scores_one_and_a_stranger_zero():
    scores = scored("oak dining table", "Oak dining tables", "Quiz show").select("relevance", *COMPONENTS)
    assert scores.row(0) == pytest.approx([1] * scores.width, abs=1e-6)
    assert scores.row(1) == (0,) * scores.width


def test_the_head_comes_first_in_spanish():
    assert scored("mesa", "Mesa plegable", "Lámpara mesa", language="spanish")["head_match"].to_list() == [1, 0]


def test_the_other_titles_of_a_keyword_reveal_a_synonym():
    titles = ["Couch, velvet sofa", "Leather sofa couch", "Corner sofa and couch", "Velvet sofa", "Garden rake"]
    scores = scored("couch", *titles)
    assert scores["relevance"][3] > scores["relevance"][4]
    assert scores["consensus"].sum() == pytest.approx(0)


def test_a_fitted_scorer_scores_a_pair_alike_in_any_company(monkeypatch):
    keywords = pl.Series(["oak table", "oak table", "oak table", "brass lamp", "unheard words"])
    titles = pl.Series(["Oak tables", "Table of oak", "Pine tabel", "Lamp in brass", "Words unheard of"])
    scorer = fit_scorer(keywords[:3], titles[:3])
    alone = pl.concat(scorer.score(keywords[i : i + 1], titles[i : i + 1]) for i in range(5)).to_numpy()
    assert scorer.score(keywords, titles).to_numpy() == pytest.approx(alone, abs=1e-6)
    monkeypatch.setattr("queryworth.text.pairs._COMPARISONS_AT_ONCE", 20)
    assert scorer.score(keywords, titles).to_numpy() == pytest.approx(alone, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_rows_keep_their_order_and_columns_and_unknown_stays_unknown(method):
    pairs = pd.DataFrame(
        {"id": [3, 1, 2, 0], "keyword": ["lamp", "lamp", None, "lamp"], "title": ["", None, "Lamp", "Lamp"]}
    )
    scores = qw.relevance(pairs, method=method)
    assert scores["id"].to_list() == [3, 1, 2, 0]
    assert scores["relevance"].to_list() == [0, None, None, pytest.approx(1)]
    assert qw.relevance(scores.clear(), method=method).schema == scores.schema


@pytest.mark.parametrize("method", METHODS)
def test_a_whole_page_for_a_title_is_read_only_at_its_start(method):
    page = " ".join(f"word{number}" for number in range(100_000))
    long, short = qw.relevance({"keyword": ["word1"] * 2, "title": [page, page[:500]]}, method=method)["relevance"]
    assert long == short > 0


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        ({"keyword": ["a"]}, {}, "column named 'title'"),
        ({"keyword": [["a"]], "title": ["a"]}, {}, "'keyword' holds"),
        ("pairs.csv", {}, "frame"),
        (None, {"method": "bm25"}, "'bm25'"),
        (None, {"rank": 3}, "paper"),
        (None, {"method": "paper", "rank": 0}, "rank"),
        (None, {"method": "paper", "weighting": "log"}, "'log'"),
    ],
)
def test_bad_input_is_refused_by_name(pairs, options, message):
    with pytest.raises(qw.InputError, match=message):
        qw.relevance(pairs or {"keyword": ["a"], "title": ["a"]}, **options)


TEXT = st.text(st.sampled_from('abc12 ,|-"的東のカ서ร้יב😀'), max_size=14)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(TEXT | st.just("abc"), TEXT), min_size=1, max_size=6))
def test_any_text_scores_within_bounds_in_any_order(rows):
    pairs = pl.DataFrame(rows, schema=["keyword", "title"], orient="row")
    scores = qw.relevance(pairs, components=True)
    assert scores.select(pl.col("relevance", *COMPONENTS).is_between(0, 1 + 1e-9).all()).row(0) == (True,) * 6
    assert qw.relevance(pairs.reverse())["relevance"].reverse().to_list() == pytest.approx(
        scores["relevance"].to_list(), abs=1e-6
    )
    assert qw.relevance(pairs, method="paper")["relevance"].is_between(0, 2 + 1e-9).all()


def test_scores_and_click_curves_load_no_heavy_library():
    code = (
        "import sys, queryworth as qw; qw.relevance({'keyword': ['a'], 'title': ['a']}); qw.fit_click_curve(qw.Data());"
        "assert not {'numba', 'sklearn', 'scipy.stats', 'scipy.optimize'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

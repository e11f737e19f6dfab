"""The summary by topic, on made-up keywords."""

import io

import polars as pl
import pytest
from planning.shops import SITE, keyword, plan, table

from queryworth.report.plan_money import rivals_table, topics_table
from queryworth.report.plan_workbook import plan_workbook

THINGS = ["tents", "sleeping bags", "boots", "gas stoves"]
WAYS = ["{}", "hiking {}", "best hiking {}", "{} for hiking", "cheap {} 2026"]


def listed():
    rows = [(way.format(thing), 1000.0 * (4 - at)) for at, thing in enumerate(THINGS) for way in WAYS]
    return table("keyword volume", *rows, ("hiking holidays", 900), ("hiking maps", 900), ("compass", 800))


def test_topics_are_the_things_searched_for_and_not_the_words_that_go_with_all():
    result = plan(keywords=listed())
    topics = result.topics
    assert topics["topic"].to_list()[:4] == THINGS and topics["topic"][-1] == "other searches"
    assert keyword(result, "best hiking gas stoves")["topic"] == "gas stoves"
    assert topics["searches"].sum() == result.keywords.filter(pl.col("set_aside").is_null())["searches"].sum()
    assert topics["gain"].sum() == pytest.approx(result.total.gain)
    assert topics["share"].count() == 0 and result.topic_rivals.is_empty()
    assert plan(keywords=listed().reverse()).topics["topic", "keywords"].equals(topics["topic", "keywords"])


def test_shares_compare_like_with_like_and_are_unknown_where_nobody_looked():
    places = [(SITE, "tents", 1), ("rival.example", "tents", 2), (SITE, "boots", 30), ("other.example", "boots", 1)]
    places += [(SITE, "gas stoves", 1)]
    ranked = [(site, way.format(thing), position) for site, thing, position in places for way in WAYS]
    result = plan({"include": ["*"]}, keywords=listed(), rankings=table("site keyword position", *ranked))
    shares = dict(result.topics["topic", "share"].rows())
    rivals = {(topic, rival): share for topic, rival, share in result.topic_rivals.rows()}
    assert 0.3 < shares["tents"] < 0.4 and shares["boots"] == 0 and shares["sleeping bags"] is None
    assert rivals["tents", "rival.example"] == pytest.approx(shares["tents"] / 2, rel=0.01)
    assert rivals["boots", "other.example"] == pytest.approx(shares["tents"])
    assert rivals["boots", "rival.example"] is None
    assert [row[0] for row in rivals_table(result).rows] == ["tents", "boots"]
    sheet = pl.read_excel(io.BytesIO(plan_workbook(result)), sheet_name="Topics")
    assert sheet["rival.example"].to_list()[:2] == [pytest.approx(shares["tents"] / 2, rel=0.01), None]


def test_with_no_searches_topics_count_keywords_and_show_no_gain():
    result = plan(keywords=listed().drop("volume"))
    assert set(THINGS) <= set(result.topics["topic"])
    assert topics_table(result).headers == ["Topic", "Keywords", "For example"]


def test_a_few_keywords_make_no_summary():
    assert topics_table(plan(keywords=listed().head(1))) is None

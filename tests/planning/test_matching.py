"""The page that serves a keyword when no file says, and the pages that no listed keyword leads to."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st
from planning.shops import MARCH, PRODUCTS, SITE, crawl, keyword, page, plan, table, traffic, url, with_rows
from scipy import sparse

import queryworth as qw
from queryworth.keywords.matching_pairs import largest
from queryworth.report.plan_report import plan_page
from queryworth.report.plan_summary import answer
from queryworth.report.plan_terminal import show_plan
from queryworth.text.sounds import consonants

FIGURES = "clicks impressions position"
MONTH = 365.25 / 12 / 31


def apart(*more, queries=()):
    """Queries and pages as Search Console exports them. Half of each page's clicks are from unlisted queries."""
    rows = traffic()
    sums = pl.col("clicks", "impressions").sum() * 2
    pages = rows.group_by("url", maintain_order=True).agg(sums, pl.col("position").mean())
    listed = with_rows(rows.drop("url"), f"keyword {FIGURES}", *queries).with_columns(**MARCH)
    return {"traffic": listed, "pages": with_rows(pages, f"url {FIGURES}", *more)}


def first_guesses(names, *keywords, **more):
    pages = pl.DataFrame({"url": [url(name) for name in names], **more})
    result = plan({"include": ["*"]}, pages=pages, keywords=table("keyword volume", *((k, 500) for k in keywords)))
    return [keyword(result, text)["likely_url"].removeprefix(url("")) for text in keywords]


@pytest.fixture(scope="module")
def guessed():
    more = [(url("guides/wet-weather"), 900, 40_000, 12), (url(""), 5000, 20_000, 6)]
    more += [(url("tents-v2"), 300, 9000, 14), (url("maps#north"), 50, 4000, 9), (url("maps?utm_source=a"), 50, 900, 9)]
    return plan(**apart(*more, queries=[("outdoor things", 3, 4000, 9)]))


def test_a_very_likely_page_is_named_as_a_guess(guessed):
    row = keyword(guessed, "winter boots")
    assert (row["page"], row["page_basis"], row["likely_url"]) == (url("boots"), "likely", url("boots"))
    assert 0.7 < row["url_chance"] < 1 and row["no_page_chance"] == 0
    assert "No file ties the search to this page" in page(guessed, url("boots"))["reason"]
    assert set(guessed.views.quick_wins.filter(page=url("boots"))["page_basis"]) == {"likely"}


def test_every_output_marks_a_guess(guessed, capsys):
    show_plan(guessed)
    assert "(likely)" in capsys.readouterr().out
    assert "/boots (likely)" in plan_page(guessed, []).decode()
    compared = qw.compare_titles(qw.Data(**apart()), keyword="winter boots", titles=["Winter boots"])
    assert compared.titles["url", "page_basis"].row(0) == (url("boots"), "likely")


def test_a_shown_keyword_with_no_likely_page_is_checked_and_never_created(guessed):
    row = page(guessed, "Page ranking for: outdoor things")
    assert (row["action"], row["url"], row["hours"]) == ("check", None, 6.25)
    assert row["likely_url"] in row["likeliest_pages"] and row["likeliest_pages"] in row["reason"]
    chances = guessed.matches.filter(keyword="outdoor things")["chance"]
    assert 0 < chances.sum() <= 1 and chances.is_sorted(descending=True)


def test_a_file_makes_the_page_certain_and_no_pages_leave_it_unknown():
    told = keyword(plan(traffic=traffic()), "winter boots")
    assert (told["likely_url"], told["url_chance"], told["page_basis"]) == (url("boots"), 1, "known")
    bare = plan(keywords=table("keyword volume", ("wool socks", 900)))
    assert bare.keywords["likely_url", "url_chance", "no_page_chance"].row(0) == (None, None, None)
    assert "unless the site has one" in bare.pages["reason"][0] and "may exist already" in " ".join(answer(bare))


def test_a_new_page_is_advised_only_where_none_is_like_the_keyword():
    listed = table("keyword volume", ("hiking boots", 900), ("blister plasters", 900))
    result = plan({"include": ["*"]}, pages=crawl(), keywords=listed)
    assert keyword(result, "blister plasters")["action"] == "create"
    assert keyword(result, "hiking boots")["action"] != "create"


def test_a_keyword_goes_to_the_page_in_its_language():
    names = ["ar/video-converter", "de/video-converter", "video-converter", "about"]
    searches = "video converter", "محول video converter", "video converter kostenlos für windows"
    assert first_guesses(names, *searches, "best free video editor", "how to edit video")[:3] == [
        names[2],
        names[0],
        names[1],
    ]


def test_a_search_for_one_kind_does_not_go_to_another():
    names = [f"degrees/{level}/{field}" for level in ("bachelors", "masters") for field in ("nursing", "finance")]
    assert first_guesses(names, "masters in nursing", "bachelor of finance") == [names[2], names[1]]
    assert first_guesses(["year-4-maths", "year-5-maths"], "y5 maths") == ["year-5-maths"]


def test_a_pages_text_tells_what_its_address_does_not():
    texts = ["Waxing leather keeps it supple. Wax the leather often.", "Pitch on level ground."]
    assert first_guesses(["p/2", "p/1"], "leather waxing", "level ground", text=texts) == ["p/2", "p/1"]


def test_a_name_is_known_in_another_script():
    assert consonants(pl.Series(["samsung", "самсунг", "סמסונג"])).n_unique() == 1
    assert first_guesses(["bosch", "samsung", "philips"], "ремонт самсунг") == ["samsung"]


def test_a_page_without_room_for_the_clicks_is_not_the_one():
    result = plan(**apart((url("gift-cards"), 0, 40, 30), queries=[("gift cards", 600, 9000, 3)]))
    assert keyword(result, "gift cards")["page"] != url("gift-cards")


def test_a_page_with_hidden_queries_has_a_row_and_its_own_figures(guessed):
    row = page(guessed, url("guides/wet-weather"))
    assert (row["action"], row["keyword_count"], row["gain"], row["chosen"]) == ("improve", 0, None, True)
    assert (row["page_clicks"], row["page_position"]) == pytest.approx((900 * MONTH, 12))
    assert row["hidden_gain_low"] < row["hidden_gain"] < row["hidden_gain_high"] < row["page_clicks"]
    assert page(guessed, url(""))["hidden_gain"] is None


def test_no_click_is_both_listed_and_hidden(guessed):
    boots = page(guessed, url("boots"))
    assert boots["hidden_clicks"] == pytest.approx(boots["page_clicks"] / 2, rel=0.25)
    assert guessed.pages["gain"].sum() == pytest.approx(guessed.keywords["gain"].sum())
    assert guessed.total.hidden_gain == pytest.approx(guessed.pages.filter("chosen")["hidden_gain"].sum())


def test_a_live_copy_is_flagged_but_not_a_fragment_or_a_tag(guessed):
    assert (page(guessed, url("tents"))["action"], page(guessed, url("tents"))["duplicates"]) == (
        "merge",
        url("tents-v2"),
    )
    assert page(guessed, url("maps"))["duplicates"] is None
    assert set(guessed.pages["url"].drop_nulls()) == {url(name) for name in [*PRODUCTS, "", "guides/wet-weather"]}


def test_a_page_on_two_hosts_is_one_but_translations_and_home_pages_are_not():
    hosts = [f"https://{name}.{SITE}" for name in ("old", "de")]
    more = [(f"{start}/{end}", 90, 9000, 12) for start in (url("")[:-1], *hosts) for end in ("guides/wet-weather", "")]
    flagged = plan(**apart(*more)).pages.drop_nulls("duplicates")
    assert flagged["url", "duplicates"].rows() == [(url("guides/wet-weather"), f"{hosts[0]}/guides/wet-weather")]


def test_pages_of_an_unknown_period_give_no_monthly_figures():
    result = plan(pages=apart()["pages"], keywords=table("keyword volume", ("boots", 900)))
    assert not result.pages["page_clicks"].count() and result.total.hidden_gain is None


@pytest.mark.parametrize(
    "address", ["/", "/a", "https://trailforge.example/%E2%82?q=#", "https://trailforge.example/東京"]
)
@pytest.mark.parametrize("text", ["!!!", "the", "2026", "東京 ホテル"])
def test_odd_keywords_and_addresses_have_a_chance(address, text):
    result = plan(pages=table("url", (address,)), keywords=table("keyword volume", (text, 90)))
    assert 0 < result.keywords["url_chance"].item() < 1


@given(st.lists(st.lists(st.integers(0, 9), min_size=6, max_size=6), min_size=1, max_size=5), st.integers(1, 6))
def test_the_largest_cells_of_each_row_are_kept(rows, count):
    kept = largest(sparse.csr_array(np.array(rows, float)), count).toarray()
    assert kept.sum(1) == pytest.approx(np.sort(rows)[:, -count:].sum(1), abs=1e-3)


def test_a_plan_can_rest_on_pages_alone(tmp_path):
    queries = table(f"keyword {FIGURES}", ("trailforge", 500, 900, 1.0)).with_columns(**MARCH)
    result = plan(traffic=queries, pages=apart((url(""), 600, 1000, 1.0))["pages"])
    assert result.total.gain is None and result.total.hidden_gain > 0
    assert answer(result)[0].startswith(f"Work on {result.total.pages} pages could bring roughly")
    qw.write(result, tmp_path)
    assert qw.load(tmp_path).pages.equals(result.pages) and "unlisted" in repr(result)

"""Several rows or files about one thing."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from sources import made_up

import queryworth as qw
from queryworth.data.history import traffic_by_period
from queryworth.data.listings import site_rankings
from queryworth.data.owner import choose_site
from queryworth.data.tables import SCHEMAS
from queryworth.sources.stack import first_with_key

DAILY = "keyword,date,clicks,impressions,position\n"
DATED = "keyword,start,end,clicks,impressions\n"


def latest(data):
    return traffic_by_period(data).latest


def test_one_query_twice_is_weighted(read):
    traffic = read("Top queries,Clicks,Impressions,CTR,Position\ntea,9,186,5%,3.38\nTea,0,1,0%,5").traffic
    assert (traffic["impressions"].item(), round(traffic["position"].item(), 2)) == (187, 3.39)


def test_one_query_on_two_pages_is_not_twice_the_searches(read):
    assert latest(read(made_up.API)).keywords.rows() == [("green tea", "https://tea.example/a", 6, 100, 3)]


def test_a_rarely_shown_page_hardly_moves_the_position(read):
    data = read("keyword,url,clicks,impressions,position\ntea,/a,0,1,1\ntea,/b,9,100,11")
    assert latest(data).keywords["position"].item() == pytest.approx(10.9)


def test_query_rows_win_over_their_page_rows(read):
    row = latest(read(made_up.QUERIES, made_up.API)).keywords.row(0)
    assert row == ("green tea", "https://tea.example/a", 1200, 34000, 3.38)


@pytest.mark.parametrize(
    "name",
    [
        "queries.csv",
        "comparison.csv",
        "bulk.csv",
        "ads.csv",
        "positions.csv",
        "pages.csv",
        "gap.csv",
        "live.json",
        "planner.tsv",
    ],
)
def test_the_same_file_twice_counts_once(read, name):
    text = made_up.EXPORTS[name][1]
    once, twice = read(text), read(text, text)
    assert all(twice.table(table).equals(once.table(table)) for table in SCHEMAS)


def test_days_add_up_and_overlapping_days_count_once(read):
    period = latest(
        read(
            DAILY + "tea,2026-03-02,1,10,2\ntea,2026-03-03,2,10,2",
            DAILY + "tea,2026-03-03,2,10,2\ntea,2026-03-05,4,20,5",
        )
    )
    assert (period.days, period.keywords.row(0)[2:]) == (4, (7, 40, 3.5))


def test_rows_dated_by_month_are_months(read):
    traffic = traffic_by_period(read(DAILY + "tea,2026-01-01,1,10,2\ntea,2026-02-01,2,10,2"))
    assert (traffic.latest.days, traffic.previous.days) == (28, 31)


def test_overlapping_periods_count_once(read):
    data = read(DATED + "tea,2026-01-01,2026-03-31,90,900", DATED + "tea,2026-02-01,2026-04-30,80,800")
    assert data.traffic["clicks"].to_list() == [80]
    assert data.sources[0].dropped == {"in a period that overlaps another": 1}


def test_a_period_and_its_days_count_once(read):
    data = read(DATED + "tea,2026-03-01,2026-03-02,5,50", DAILY + "tea,2026-03-01,2,20,1\ntea,2026-03-02,2,20,1")
    assert data.traffic["clicks"].to_list() == [5]


def test_a_file_with_no_period_gives_way_and_says_so(read):
    data = read(made_up.QUERIES, made_up.PLAIN_TRAFFIC)
    assert latest(data).keywords["clicks"].to_list() == [1200, 3]
    assert "period is not stated" in data.sources[0].notes[0]


def test_shards_of_a_bulk_export_add_up(read):
    assert read(made_up.BULK, made_up.BULK.replace("gbr", "irl").replace("usa", "can")).traffic["clicks"].sum() == 6


def test_each_export_takes_its_own_dates(save):
    save(made_up.QUERIES, "Queries.csv")
    save(made_up.DATES, "Chart.csv")
    save(made_up.QUERIES.replace("1200", "1100"), "Queries (1).csv")
    folder = save(made_up.DATES.replace("-03-", "-02-"), "Chart (1).csv").parent
    traffic = traffic_by_period(qw.read(folder))
    assert (traffic.latest.keywords["clicks"][0], traffic.previous.start) == (1200, date(2026, 2, 1))
    assert traffic.site_clicks == 2800


def test_dates_with_a_column_added_still_state_the_period(read):
    dates = made_up.DATES.replace("Position", "Position,Notes")
    assert latest(read(made_up.QUERIES, dates)).days == 28
    by_term = made_up.DATES.replace("Position", "Position,Term").replace("11.5", "11.5,tea")
    assert read(by_term, columns={"Term": "keyword"}).traffic.height == 28


def test_a_copy_of_the_queries_does_not_hide_their_dates(read):
    data = read(made_up.QUERIES, made_up.QUERIES, made_up.DATES)
    assert (data.traffic["clicks"].sum(), latest(data).days) == (1238, 28)


def test_queries_cover_a_share_of_the_clicks(read):
    queries = "Top queries,Clicks,Impressions,CTR,Position\ntea,2,9,1%,3"
    dates = "Date,Clicks,Impressions,CTR,Position\n2026-03-01,80,900,1%,9\n2026-03-02,7,90,1%,9"
    assert traffic_by_period(read(queries, dates)).coverage == 2 / 87
    assert traffic_by_period(read(queries, made_up.PAGES)).coverage == 2 / 1800
    assert latest(read(made_up.QUERIES, dates)).days is None


def test_ads_for_periods_that_do_not_meet_add_up(read):
    later = made_up.ADS.replace("1 March 2026 - 28 March", "29 March 2026 - 30 April")
    assert read(made_up.ADS, later).ads.select("clicks", "end").row(0) == (30, date(2026, 4, 30))
    assert read(made_up.ADS, later.replace("29 March", "20 March")).ads["clicks"][0] == 15


def test_one_spelling_of_each_page(read):
    data = read(
        "keyword,position,url\na,1,http://www.a.com/x/?srsltid=1\nb,2,https://A.com/caf%C3%A9#top\nc,3,https://a.com/x?p=2",
        "url,title\nhttps://a.com/x,X\nhttps://a.com/café,C",
        "keyword,url,clicks\na,/x,1",
    )
    assert data.rankings["url"].to_list() == ["https://a.com/x", "https://a.com/café", "https://a.com/x?p=2"]
    assert data.traffic["url"].item() == "https://a.com/x"


@pytest.mark.parametrize("other_host", ["", "\nz,1,https://www.a.com/z"])
def test_spellings_of_a_page_on_one_host(read, other_host):
    paths = ["x/", "x", "x//", "x/?utm_source=a#top", "X", "caf%C3%A9/", "café", "", "?gclid=1", "x?p=2"]
    rows = "".join(f"\nk{number},1,https://a.com/{path}" for number, path in enumerate(paths))
    urls = read(f"keyword,position,url{rows}{other_host}").rankings["url"].head(len(paths))
    best = ["x", "x", "x", "x", "X", "caf%C3%A9/", "caf%C3%A9/", "", "", "x?p=2"]
    assert urls.to_list() == [f"https://a.com/{path}" for path in best]


def test_results_pages_are_known_by_their_later_rows_too(read):
    rows = "".join(f"k{number},1,https://{number}.a.co.uk/\n" for number in range(30))
    assert read(f"keyword,position,url\n{rows}k0,2,https://a.co.uk/").results.height == 0
    assert read(f"keyword,position,url\n{rows}k0,2,https://b.co.uk/").results.height == 31


def test_an_exact_volume_beats_a_range(read):
    keywords = read("keyword,volume\ngreen tea,1K-10K\ncup,10-100", made_up.MAGIC).keywords
    assert keywords.select("volume", "volume_high").rows() == [(9900, None), (50, 100), (1600, None)]


def test_the_later_ranking_wins(read):
    later = made_up.ORGANIC_KEYWORDS.replace("2026-03-15", "2026-06-01").replace(",,4,", ",,7,")
    assert read(made_up.ORGANIC_KEYWORDS, later).rankings.filter(keyword="oolong")["position"].item() == 7


def test_currencies_are_not_pooled(read):
    data = read(made_up.MAGIC, made_up.EXPLORER.replace("green tea,gb", "sencha,gb"))
    assert data.keywords["cpc"].to_list() == [0.85, 1.25, None, None]
    assert [source.currency for source in data.sources] == ["GBP", None]
    assert read("keyword,cpc\na,$1\nb,$2\nc,3 €").keywords["cpc"].to_list() == [1, 2, None]
    assert read("keyword,clicks,cost,currency\na,1,5,EUR\na,1,7,USD\nb,1,1,EUR").ads["cost"].to_list() == [None, 1]


def test_markets_are_not_pooled(read):
    american = made_up.EXPLORER.replace(",gb,", ",us,").replace("8100", "70000")
    with pytest.raises(qw.InputError, match="Choose it with market='gb'"):
        read(made_up.EXPLORER, american)
    assert read(made_up.EXPLORER, american, market="United States").keywords["volume"][0] == 70000
    mixed = read(made_up.EXPLORER + american.splitlines()[1])
    assert (mixed.keywords["volume"][0], mixed.sources[0].dropped) == (8100, {"another market": 1})
    with pytest.raises(qw.InputError, match="No file is about"):
        read(made_up.EXPLORER, market="fr")


def test_any_country_is_one_market_however_it_is_written(read):
    lists = [f"keyword,country\ntea,{said}" for said in ("KE", "ken", "Kenya", "2404")]
    assert {source.market for source in read(*lists).sources} == {"ke"}
    assert read(made_up.BULK.replace("gbr", "ken"), market="ke").traffic["clicks"].to_list() == [2]


def test_short_queries_in_a_response_are_not_taken_for_countries(read):
    keys = zip(["tea", "gin", "cup"], ["ken", "zzz", "gha"], strict=True)
    response = {"rows": [{"keys": list(key), "clicks": 1, "impressions": 9, "position": 2} for key in keys]}
    assert read(response).traffic["keyword"].to_list() == ["tea", "gin", "cup"]


def test_vendors_scores_are_not_pooled(read):
    data = read(made_up.MOZ, made_up.INTERSECT)
    assert data.domains.rows() == [("tea.example", 30)]
    assert data.sources[1].dropped == {"another vendor's scores": 2}


def test_a_folder_passes_over_other_files(save):
    save(made_up.QUERIES, "all/deep/Queries.csv")
    save("price,mpg\n1,2", "all/cars.csv")
    save(made_up.MAGIC, "all/.hidden.csv")
    data = qw.read(save(b"%PDF", "all/brief.pdf").parent)
    assert [source.format for source in data.sources] == ["not read", "not read", "Search Console queries"]


def test_choosing_the_site(read):
    assert choose_site(read(made_up.POSITIONS), None) == "tea.example"
    assert choose_site(read(made_up.QUERIES), None) is None
    assert choose_site(read(made_up.GAP, made_up.PAGES), None) == "tea.example"
    gap = read(made_up.GAP)
    assert choose_site(gap, "https://WWW.Rival.example/") == "rival.example"
    with pytest.raises(qw.InputError, match=r"several sites: rival\.example, tea\.example"):
        choose_site(gap, None)
    with pytest.raises(qw.InputError, match="not among the rankings' sites"):
        choose_site(gap, "ea.example")


def test_subdomains_count_as_the_site():
    rankings = {"site": ["blog.a.com", "a.com", "nota.com"], "keyword": ["tea"] * 3, "position": [3, 8, 1]}
    assert site_rankings(qw.Data(rankings=rankings), "a.com")["position"].to_list() == [3]


def test_grouping_by_hash_equals_grouping_by_key(monkeypatch):
    keys = pl.DataFrame({"key": np.random.default_rng(0).integers(0, 3000, 5000)})
    expected = keys.with_row_index().select(pl.col("index").min().over("key")).to_series().to_list()
    assert first_with_key(keys, ["key"]).tolist() == expected
    # Hashes that differ only in their low bits.
    monkeypatch.setattr(pl.DataFrame, "hash_rows", lambda rows: rows["key"].cast(pl.UInt64))
    assert first_with_key(keys, ["key"]).tolist() == expected

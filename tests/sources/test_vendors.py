"""Rank trackers, keyword tools, ads and analytics give the right values."""

from datetime import date

import pytest
from sources import made_up

import queryworth as qw

SITE = "https://tea.example"
OUTCOMES = ("url", "sessions", "conversions", "revenue")


def values(frame, *columns):
    return frame.select(columns).rows()


def notes(data):
    return " ".join(note for source in data.sources for note in source.notes)


def test_position_tracking_gives_each_sites_last_day_that_was_checked(read):
    data = read(made_up.TRACKING)
    own = data.rankings.filter(site="tea.example")
    assert values(own, "keyword", "position", "previous_position", "depth", "url") == [
        ("green tea", 6, 9, 100, f"{SITE}/green"),
        ("tea shop", None, 4, None, f"{SITE}/"),
        ("matcha", None, None, 100, None),
    ]
    assert own["held_features"].to_list() == [None, "local pack", None]
    assert data.rankings.filter(site="rival.example")["position"].to_list() == [2, None, 3]
    assert values(data.keywords, "volume", "cpc") == [(9900, 0.8), (1300, None), (5400, 1.1)]


def test_se_ranking(read):
    data = read(made_up.SE_RANKING)
    assert values(data.keywords, "volume", "difficulty", "cpc", "intent") == [
        (9900, 31, 0.8, "commercial, local"),
        (1600, 8, None, "informational"),
    ]
    assert values(data.rankings, "position", "vendor_clicks") == [(6, 310), (14, 12)]


def test_se_rankings_tracker_gives_the_page_found_and_not_the_one_wished_for(read):
    assert values(read(made_up.SE_TRACKER).rankings, "position", "url") == [(6, f"{SITE}/green"), (None, None)]


def test_kwfinder(read):
    data = read(made_up.KWFINDER)
    assert values(data.keywords, "volume", "cpc", "difficulty") == [(9900, 0.85, 44), (30, None, None)]
    assert values(data.seasons, "month", "volume") == [(date(2026, 1, 1), 8100), (date(2026, 2, 1), 12100)]
    assert (data.sources[0].market, data.sources[0].currency) == ("gb", "GBP")
    assert read(made_up.KWFINDER.replace("Leeds, England, United Kingdom", "Anywhere")).sources[0].market is None


def test_ubersuggest(read):
    data = read(made_up.UBERSUGGEST)
    assert values(data.keywords, "volume", "cpc", "difficulty") == [(9900, 0.85, 44), (1600, None, 20)]
    assert values(data.rankings, "position", "vendor_clicks") == [(6, 310), (14, 12)]
    assert data.traffic.is_empty()


def test_moz_gives_a_range_only_where_it_has_no_figure(read):
    data = read(made_up.MOZ_KEYWORDS)
    assert values(data.keywords, "volume", "volume_low", "volume_high") == [(7400, None, None), (31, 11, 51)]
    assert values(data.rankings, "position", "url") == [(6, f"{SITE}/green"), (14, f"{SITE}/oolong")]


def test_wordstat(read):
    data = read(made_up.WORDSTAT.replace("\n", "\r"))
    assert values(data.keywords, "keyword", "volume") == [("зелёный чай", 52300), ("улун купить", 870)]
    assert "Yandex's" in notes(data)


def test_looker_studio(read):
    assert values(read(made_up.LOOKER).traffic, "url", "clicks", "position") == [(f"{SITE}/green", 40, 3.5)]


def test_bings_api_is_by_week_and_is_not_googles(read):
    week = (date(2026, 2, 28), date(2026, 3, 6))
    assert values(read(made_up.BING_API).traffic, "start", "end", "url", "position") == [
        (*week, None, 4),
        (*week, None, None),
    ]
    assert read(made_up.BING_API, made_up.QUERIES).traffic.equals(read(made_up.QUERIES).traffic)


def test_bings_api_lists_pages_as_queries(read):
    data = read(made_up.BING_API.replace("green tea", f"{SITE}/Green").replace("oolong", f"{SITE}/"))
    assert data.traffic.is_empty()
    assert values(data.page_traffic, "url", "clicks") == [(f"{SITE}/Green", 3), (f"{SITE}/", 0)]


def test_microsoft_ads_total_and_copyright_are_no_keywords(read):
    no_campaign = made_up.MICROSOFT.replace('"Campaign name",', "").replace('"Tea",', "").replace('"-","-"', '"-"')
    for data in map(read, (made_up.MICROSOFT, no_campaign)):
        assert values(data.ads, "keyword", "impressions", "cost", "conversions", "end") == [
            ("green tea offer", 1300, 13.5, 2, date(2026, 3, 28)),
            ("total tea", 40, 0.25, 0, date(2026, 3, 28)),
        ]
        assert "fewer cells" not in notes(data)


def test_microsoft_ads_give_way_to_googles(read):
    assert read(made_up.MICROSOFT, made_up.ADS).ads.equals(read(made_up.ADS).ads)


@pytest.mark.parametrize(
    "text",
    [
        made_up.ADS_API,
        "searchTerm,clicks,costMicros\ngreen tea,12,6000000\n",
        "ad_group_criterion.keyword.text,metrics.clicks,metrics.average_cpc\ngreen tea,12,500000\n",
        "Query,Clicks,Amount spent (GBP)\ngreen tea,12,6\n",
    ],
    ids=range(4),
)
def test_paid_clicks_are_never_organic(read, text):
    data = read(text)
    assert (values(data.ads, "keyword", "clicks", "cost"), data.traffic.height) == ([("green tea", 12, 6)], 0)


def test_analytics_queries_are_without_their_total_and_second_table(read):
    data = read(made_up.GA4_QUERIES)
    period = (date(2026, 3, 1), date(2026, 3, 28))
    assert values(data.traffic, "keyword", "clicks", "position", "start", "end") == [
        ("green tea", 40, 3.5, *period),
        ("oolong", 5, 9.25, *period),
    ]
    source = data.sources[0]
    assert source.rows == data.traffic.height + sum(source.dropped.values()) == made_up.GA4_QUERIES.count("\n") - 1


def test_an_empty_row_does_not_end_an_analytics_table(read):
    assert read(made_up.GA4_QUERIES.replace("oolong", "\noolong")).traffic.height == 2
    with pytest.raises(qw.InputError, match="row 11 has more cells"):
        read(made_up.GA4_QUERIES.replace("oolong", "oolong, loose"))
    with pytest.raises(qw.InputError, match=r"row 11, column .* 'five' is not a number"):
        read(made_up.GA4_QUERIES.replace("oolong,5", "oolong,five"))


def test_landing_pages_keep_organic_search_and_take_the_sites_addresses(read):
    data = read(made_up.GA4_LANDINGS, made_up.PAGES)
    assert sorted(values(data.pages, *OUTCOMES, "clicks")) == [
        (f"{SITE}/black", None, None, None, 300),
        (f"{SITE}/green/", 1230, 13, 500, 1500),
        (f"{SITE}/th%C3%A9", 40, 0, 0, None),
    ]
    source = data.sources[0]
    assert source.dropped == {"above the header": 7, "(not set) or (other)": 1, "another channel": 2}
    assert (source.merged, source.days, source.filters) == (1, 28, {"channel": "organic search"})


def test_landing_pages_alone_stay_paths(read):
    assert values(read(made_up.GA4_LANDINGS).pages, "url", "sessions") == [("/green", 1230), ("/th%C3%A9", 40)]


def test_a_query_string_that_makes_a_page_is_kept(read):
    known = f"url,title\n{SITE}/,Home\n{SITE}/?p=7,Seven\n{SITE}/thé,Thé\nhttps://blog.tea.example/brew,Brew\n"
    landings = "Landing page,Sessions\n/,9\n/?p=7,5\n/?ref=mail,1\n/th%C3%A9?x=1,2\n/brew,4\n"
    assert read(known, landings).pages["sessions"].to_list() == [10, 5, 2, 4]


def test_landing_pages_are_not_given_to_a_rival(read):
    rival = "keyword,position,url\ntea,1,https://rival.example/\ncup,2,https://rival.example/cups\n"
    own = f"keyword,position,url\ntea,4,{SITE}/green\n"
    landings = "Landing page,Sessions\n/,9\n/green,5\n"
    assert read(rival, own, landings).pages["url"].to_list() == [f"{SITE}/", f"{SITE}/green"]


@pytest.mark.parametrize(
    ("header", "organic", "other"),
    [("Session source / medium", "google / organic", "google / cpc"), ("sessionMedium", "organic", "(none)")],
)
def test_channels_by_their_medium(read, header, organic, other):
    pages = read(f"Landing page,{header},Sessions,Conversions\n/a,{organic},9,1\n/a,{other},90,20\n").pages
    assert values(pages, *OUTCOMES) == [("/a", 9, 1, None)]


def test_landing_pages_in_another_language_need_their_columns_named(read):
    text = f"{made_up.GA4_COMMENTS}Zielseite,Kanal,Sitzungen\n/a,Organic Search,9\n/a,Direct,90\n(not set),Direct,4\n"
    with pytest.raises(qw.InputError, match="'Zielseite': 'url', 'Sitzungen': 'MEANING'"):
        read(text)
    assert values(read(text, columns={"Zielseite": "url", "Sitzungen": "sessions"}).pages, "sessions") == [(9,)]


def test_a_pages_countries_add_up(read):
    assert read("url,country,sessions\n/a,fr,5\n/a,de,7\n").pages["sessions"].item() == 12


def test_of_two_audiences_or_reports_the_organic_one_counts(read):
    everyone = f"{made_up.GA4_COMMENTS}Landing page,Sessions,Key events\n/a,90,20\n/b,50,9\n"
    organic = everyone.replace("All Users", "Organic traffic").replace("90,20\n/b,50,9", "9,1")
    assert "names no channel" in notes(read(everyone))
    for data in (read(f"{everyone}\n{organic}"), read(everyone, organic)):
        assert values(data.pages.drop_nulls("sessions"), *OUTCOMES) == [("/a", 9, 1, None)]


def test_the_same_landing_pages_twice_count_once(read):
    assert read(made_up.GA4_LANDINGS, made_up.GA4_LANDINGS).pages["sessions"].sum() == 1270


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("Landing page,Sessions,Total revenue\n/a,9,12.5", None),
        ("Landing page,Sessions,Total revenue\n/a,9,€12.50", "EUR"),
        ("Landing page,Sessions,Purchase revenue (GBP)\n/a,9,12.5", "GBP"),
        ("# -----\n# Currency: SEK\nLanding page,Sessions,Total revenue\n/a,9,12.5", "SEK"),
        ("url,sessions,revenue,currency\n/a,9,12.5,chf", "CHF"),
    ],
)
def test_revenue_has_a_currency_only_where_it_is_stated(read, text, currency):
    data = read(text)
    assert (data.pages["revenue"].item(), data.sources[0].currency) == (12.5, currency)


def test_the_conversions_of_ads_are_not_a_pages(read):
    assert read(f"url,title,cost,conversions\n{SITE}/a,Oak,4.5,2\n").pages["conversions"].count() == 0

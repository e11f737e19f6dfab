import pytest

import queryworth as qw

PAGE = "https://a.example/desks"


@pytest.mark.parametrize(
    ("text", "price"),
    [
        (f"url,clicks,cost\n{PAGE},10,5\n", "cost"),
        (f"Landing page,Clicks,Impr.,CTR,Avg. CPC\n{PAGE},10,100,10%,0.5\n", "Avg. CPC"),
        (f"Landing page,Clicks,Impressions,cost_micros\n{PAGE},10,100,5000000\n", "cost_micros"),
        (f"Landingpage,Klicks,Impressionen,CTR,Kosten\n{PAGE},10,100,10%,5.2\n", "Kosten"),
        ("Day,Campaign,Clicks,Impr.,Spend\n2026-01-01,Shop,10,100,5\n", "Spend"),
        ("Date,Clicks,Impressions,CTR,Cost (USD)\n2026-01-01,10,100,10%,5\n", "Cost (USD)"),
    ],
)
def test_the_paid_clicks_of_a_page_or_a_day_are_not_organic(read, text, price):
    with pytest.raises(qw.InputError, match="clicks seem to be paid") as refusal:
        read(text)
    assert refusal.value.remedies[-1].example == {price: "ignore"}
    data = read(text, columns={price: "ignore"})
    assert data.pages["clicks"].sum() + data.totals["clicks"].sum() == 10


def test_a_page_keeps_its_title_without_its_paid_clicks(read):
    data = read(f"url,title,clicks,cost\n{PAGE},Desks,10,5\n")
    assert data.pages["title", "clicks"].rows() == [("Desks", None)]


def test_a_cost_in_another_language_is_no_position(read):
    text = "Termo de pesquisa,Cliques,Impr.,CTR,Custo\nmesa azul,10,100,10%,5.2\nmesa verde,5,100,5%,3.2\n"
    with pytest.raises(qw.InputError, match="Say which column holds keywords"):
        read(text)
    data = read(text, columns={"Termo de pesquisa": "keyword"})
    assert data.traffic.is_empty() and data.ads["clicks", "cost"].rows() == [(10, 5.2), (5, 3.2)]


@pytest.mark.parametrize(
    ("headers", "figures", "table"),
    [
        ("Keyword,Search Term,Clicks,Impressions", "4,90", "ads"),
        ("Keyword,Query,Clicks,Spend", "4,90", "ads"),
        ("Keyword,Query,Clicks,Position", "4,9", "traffic"),
        ("Keyword,Search Term,Volume", "90", "keywords"),
        ("Search Term,Keyword,Volume", "90", "keywords"),
        ("Campaign,Keyword,Clicks", "4", "ads"),
    ],
)
def test_the_rows_are_of_what_was_typed_and_not_of_what_groups_them(read, headers, figures, table):
    data = read(f"{headers}\ndesk,oak desk,{figures}\ndesk,elm desk,{figures}\n")
    assert repr(data) == f"Data({table}: 2 rows)"
    assert data.table(table)["keyword"].to_list() == ["oak desk", "elm desk"]


@pytest.mark.parametrize(
    ("headers", "said"),
    [
        ("Search term,Added/Excluded,Campaign,Clicks,Cost", ("None", "Added", "Excluded", "Added/Excluded")),
        ("Search term,Added/Excluded,Campaign name,Clicks,Spend", ("None", "Added", "Excluded", "Excluded")),
        (
            "Suchbegriff,Hinzugefügt/Ausgeschlossen,Kampagne,Klicks,Kosten",
            ("Keine", "Hinzugefügt", "Ausgeschlossen", "Ausgeschlossen"),
        ),
        (
            "search_term_view.search_term,search_term_view.status,campaign.name,metrics.clicks,metrics.cost_micros",
            ("NONE", "ADDED", "EXCLUDED", "ADDED_EXCLUDED"),
        ),
        ("keyword,excluded,campaign,clicks,cost", ("no", "no", "yes", "yes")),
    ],
)
def test_a_term_is_excluded_if_every_campaign_excludes_it(read, headers, said):
    neither, added, excluded, both = said
    rows = [
        ("oak", added, "A"),
        ("elm", excluded, "A"),
        ("elm", both, "B"),
        ("ash", excluded, "A"),
        ("ash", neither, "B"),
    ]
    data = read("\n".join([headers, *(",".join([*row, "1", "2"]) for row in rows)]))
    assert data.ads["keyword", "excluded"].rows() == [("oak", False), ("elm", True), ("ash", False)]


def test_the_latest_report_says_whether_a_term_is_excluded(read):
    report = "Search terms report\n{}\nSearch term,Added/Excluded,Clicks,Cost\noak,{},1,2\nelm,{},1,2\n"
    march = report.format("1 March 2026 - 31 March 2026", "None", "Excluded")
    april = report.format("1 April 2026 - 30 April 2026", "Excluded", "None")
    for files in ((march, april), (april, march)):
        assert read(*files).ads["keyword", "clicks", "excluded"].rows() == [("oak", 2, True), ("elm", 2, False)]


def test_negative_keywords_are_no_keywords_to_plan_for(read):
    editor = "Campaign,Ad Group,Keyword,Criterion Type\nShop,,free,Campaign negative\nShop,Desks,oak desk,Exact\n"
    assert read(editor).keywords["keyword"].to_list() == ["oak desk"]
    with pytest.raises(qw.InputError, match="a report of negative keywords"):
        read("Negative keyword,Keyword or list,Match type\nfree,Keyword,Broad match\njobs,Keyword,Broad match\n")


def test_a_spreadsheets_total_below_the_vendors_is_no_search_term(read):
    rows = "Search term,Ad group,Clicks,Spend\noak,A,10,3\nelm,A,4,1\nTotal,-,14,4\nTotal,,28,8\n"
    assert read(rows).ads["keyword"].to_list() == ["oak", "elm"]

"""The site's own result is found, however a results page shows it and however the site is named."""

import polars as pl
import pytest
from sources import made_up

import queryworth as qw
from queryworth.data.listings import assigned_to, listing, rival_listings, site_rankings
from queryworth.data.owner import choose_site
from queryworth.keywords.wording import domain_name
from queryworth.study.focal import named_rows
from queryworth.text.urls import site_name

OWN, RIVALS = "https://tea.example/green", ["https://a.example/", "https://b.example/"]
BOX = {"type": "organic_result", "title": "Green", "link": f"{OWN}#:~:text=leaf"}
VOLUMES = "keyword,volume\ngreen tea,900"


def listed(*urls):
    return [{"position": place, "title": f"Tea {place}", "link": url} for place, url in enumerate(urls, 1)]


def serpapi(*urls, **more):
    return made_up.serpapi(results=listed(*urls)) | more


def dataforseo(*urls):
    items = [{"type": "featured_snippet", "rank_group": 1, "url": OWN}]
    items += [{"type": "organic", "rank_group": place, "url": url} for place, url in enumerate(urls, 1)]
    return made_up.dataforseo({"api": "serp"}, [{"keyword": "green tea", "items": items}])


def ahrefs(first):
    rows = [f"green tea,{url},{place},Organic,5" for place, url in enumerate(RIVALS, first)]
    return "\n".join(["Keyword,URL,Position,Type,Domain rating", f"green tea,{OWN},1,Featured snippet,5", *rows])


def places(data):
    return data.results.sort("position").select("position", "url").rows()


def standing(data, site="tea.example"):
    return site_rankings(data, site).select("position", "depth", "url").rows()


@pytest.mark.parametrize(
    "saved",
    [
        serpapi(*RIVALS, answer_box=BOX),
        serpapi(OWN, *RIVALS, answer_box=BOX),
        serpapi(RIVALS[0], OWN, RIVALS[1], answer_box=BOX),
        {"searchParameters": {"q": "green tea"}, "answerBox": {"link": OWN}, "organic": listed(*RIVALS)},
        dataforseo(*RIVALS),
        dataforseo(OWN, *RIVALS),
        ahrefs(first=1),
        ahrefs(first=2),
    ],
)
def test_a_featured_snippet_is_the_first_listing(read, saved):
    data = read(saved)
    assert places(data) == list(enumerate([OWN, *RIVALS], 1))
    assert "featured snippet" in data.keywords["features"].item()


@pytest.mark.parametrize(
    "box",
    [BOX | {"type": "dictionary_results"}, {"answer": "42"}, BOX | {"link": "https://www.google.com/search?q=a"}, "?"],
)
def test_googles_own_answer_is_no_listing(read, box):
    assert places(read(serpapi(*RIVALS, answer_box=box))) == list(enumerate(RIVALS, 1))


def test_a_snippet_moves_only_its_own_results_page(read):
    data = read([serpapi(*RIVALS, answer_box=BOX), made_up.serpapi("oolong", listed(*RIVALS))])
    assert data.results["position"].to_list() == [1, 2, 3, 1, 2]


def test_a_snippet_above_ten_results_takes_no_place_from_the_second_page(read):
    first = serpapi(*(f"https://r{n}.example/" for n in range(10)), answer_box=BOX | {"link": RIVALS[0]})
    assert standing(read(first, made_up.serpapi(results=listed(OWN), start=10))) == [(12, 12, OWN)]


def test_an_empty_next_page_leaves_the_first(read):
    assert standing(read(serpapi(OWN), made_up.serpapi(results=[], start=10))) == [(1, 1, OWN)]


@pytest.mark.parametrize(
    ("result", "found"),
    [
        ({"link": "https://www.google.com/url?sa=t&url=https%3A%2F%2Ftea.example%2Fgreen"}, (2, 3, OWN)),
        ({"redirect_link": f"https://www.google.com/url?url={OWN}&ved=1"}, (2, 3, OWN)),
        ({"displayed_link": "https://www.tea.example › green"}, (2, 3, None)),
        ({"displayed_link": "tea.example"}, (2, 3, None)),
        ({"displayed_link": "https://c.example › tea.example"}, (None, 3, None)),
        # It could be the site's, so the site is absent only above it.
        ({"displayed_link": "1.2K likes · 1 year ago"}, (None, 1, None)),
    ],
)
def test_what_is_behind_a_redirect(read, result, found):
    results = listed(RIVALS[0], "/goto?url=CAES", RIVALS[1])
    results[1] |= result
    assert standing(read(made_up.serpapi(results=results))) == [found]


def test_a_plan_gives_no_address_that_a_redirect_hides(read):
    results = [each | {"displayed_link": "https://tea.example › green"} for each in listed("/goto?url=CAES")]
    data = read(made_up.serpapi(results=results), VOLUMES)
    row = qw.plan(data, site="tea.example").keywords.row(0, named=True)
    assert row["position_now"] == 1 and row["action"] != "create" and "tea.example" not in str(row)
    assert "redirect" in "".join(note for source in data.sources for note in source.notes)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("https://www.Tea.example/", "tea.example"),
        ("tea.example/index.html?x=1", "tea.example"),
        ("sc-domain:xn--mbel-5qa.example", "möbel.example"),
        ("Mo\u0308bel.example", "möbel.example"),
        ("xn--strae-oqa.example", "straße.example"),
        ("xn--tea-.example", "xn--tea-.example"),
        ("xn--é.example", "xn--é.example"),
        ("https://blogs.example:443/%40Fern/", "blogs.example/@fern"),
        ("tea.example/blog/*", "tea.example/blog"),
    ],
)
def test_a_site_has_one_name(typed, name):
    assert site_name(typed) == name


@pytest.mark.parametrize("typed", ["möbel.example", "xn--mbel-5qa.example"])
@pytest.mark.parametrize("host", ["www.möbel.example", "www.xn--mbel-5qa.example"])
def test_unicode_and_punycode_are_one_site(read, typed, host):
    data = read(serpapi(RIVALS[0], f"https://{host}/a"))
    assert standing(data, choose_site(data, typed)) == [(2, 2, f"https://{host}/a")]


@pytest.mark.parametrize("shown", ["mo\u0308bel.example", "चाय.भारत"])
def test_a_displayed_host_may_have_combining_marks(read, shown):
    data = read(made_up.serpapi(results=[{"position": 1, "link": "/goto?url=C", "displayed_link": f"{shown} › a"}]))
    assert standing(data, site_name(shown)) == [(1, 1, None)]


def test_unicode_and_punycode_are_one_page(read):
    data = read("url,title\nhttps://möbel.example/a,A", "keyword,position,url\ntea,3,https://xn--mbel-5qa.example/a")
    assert data.rankings["url"].item() == data.pages["url"].item() and choose_site(data, None) == "möbel.example"


FOLDERS = [f"https://blogs.example/{path}" for path in ("@rival/tea", "@fernery/tea", "@Fern/tea")]


def test_a_site_that_is_a_folder_has_only_its_own_results(read):
    data, site = read(serpapi(*FOLDERS), VOLUMES), "blogs.example/@fern"
    plan = qw.plan(data, site="https://blogs.example/@fern/")
    assert (plan.site, plan.keywords["position_now"].item(), plan.keywords["url"].item()) == (site, 3, FOLDERS[2])
    assert rival_listings(data, site)["url"].to_list() == FOLDERS[:2]
    assert standing(data, "blogs.example/@other") == [(None, 3, None)]
    assert assigned_to([site], pl.Series(FOLDERS)).to_list() == ["blogs.example", "blogs.example", site]
    assert (domain_name(site), domain_name("tea.example/blog")) == ("fern", "tea")


def test_a_study_tells_folders_apart_and_gives_each_its_hosts_authority(read):
    data = read(serpapi(*FOLDERS), "domain,domain_authority\nblogs.example,80")
    sites = ["blogs.example/@fern", "blogs.example/@rival"]
    rows = named_rows(data, listing(data.results, data.domains, sites), sites)
    assert rows.select("site", "position", "domain_authority").rows() == [(sites[0], 3, 80), (sites[1], 1, 80)]


@pytest.mark.parametrize("mark", ["@", "view/"])
@pytest.mark.parametrize("by", ["url", "site"])
def test_a_folders_rankings_are_told_from_its_neighbours(read, mark, by):
    rows = f"keyword,position,{by},depth\ntea,1,blogs.example/{mark}rival,100\ntea,6,blogs.example/{mark}fern,100"
    data = read(rows)
    assert site_rankings(data, choose_site(data, f"blogs.example/{mark}fern"))["position"].to_list() == [6]


def test_an_account_is_the_site_that_its_files_name(read):
    own, rival = (f"keyword,position,url\ngreen tea,{place},{FOLDERS[place - 1]}" for place in (3, 1))
    assert choose_site(read(own, serpapi(*FOLDERS)), None) == "blogs.example/@fern"
    assert standing(read(rival, own), "blogs.example/@fern") == [(3, None, FOLDERS[2])]
    with pytest.raises(qw.InputError, match="several sites"):
        choose_site(read(own, rival), None)


def _folder_rankings(folder, position, day=""):
    rows = (f"{word},{position},https://host.example{folder}/{word},{day}" for word in ("oak", "elm"))
    return "\n".join(["keyword,position,url,date", *rows])


def test_rankings_of_two_folders_on_one_host_do_not_replace_each_other(read):
    data = read(_folder_rankings("/view/bob", 1), _folder_rankings("/view/ann", 7))
    for site, position in {"host.example/view/ann": 7, "host.example/view/bob": 1, "host.example": 1}.items():
        assert site_rankings(data, site)["position"].to_list() == [position] * 2


@pytest.mark.parametrize(("folder", "day"), [("/new", "2026-09-01"), ("/old/sub", "2026-03-08"), ("", "2026-03-08")])
def test_later_rankings_replace_those_of_the_same_folder_or_of_long_ago(read, folder, day):
    data = read(_folder_rankings("/old", 1, "2026-03-01"), _folder_rankings(folder, 7, day))
    assert data.rankings["position"].to_list() == [7, 7] and data.other_rankings.is_empty()

import time
import zipfile

import pytest

import queryworth as qw

SITE = "https://fernwood.com"
QUERIES = "Top queries,Clicks,Impressions,CTR,Position\noak table,5,100,5%,3\n"
PAGES = f"Top pages,Clicks,Impressions,CTR,Position\n{SITE}/oak,5,100,5%,3\n"


def page(title, body="", canonical=None, head=""):
    link = f'<link rel="canonical" href="{canonical}">' if canonical else ""
    return f"<!doctype html><html><head><title>{title}</title>{link}{head}</head><body>{body}</body></html>"


def plain_site(folder="site"):
    """Without canonical links."""
    return {
        f"{folder}/index.html": page("Home", '<a href="oak.html">Oak</a> <a href="/care/">Care</a>'),
        f"{folder}/oak.html": page("Oak", '<a href="index.html#top">Home</a>'),
        f"{folder}/care/index.html": page("Care", '<a href="../oak.html">oak tables</a>'),
        f"{folder}/orphan.html": page("Orphan"),
    }


@pytest.fixture
def folder(save, tmp_path):
    def write(files):
        for name, content in files.items():
            save(content, name)
        return tmp_path

    return write


def urls(data):
    return sorted(data.pages["url"])


def test_a_page_gives_its_own_words_and_its_links(folder):
    html = f"""<html lang="en_GB"><title> Oak &amp; ash
        tables </title><meta name="Description" content="Made by hand."><link rel=canonical href="{SITE}/oak/">
        <header><h1>Fernwood</h1><nav><a href="/"><img alt="Home"></a></nav></header>
        <main><div class="breadcrumbs">Home / Oak</div><header><h1>Oak <em>tab</em>les</h1></header>
        <p>Solid
        oak, <a href="../care?utm_source=x#oil">oiled</a>.<script>track()</script><h2>Sizes</h2>
        <table><tr><td>Small<td>90 cm</table><h3>=Care<br>tips</h3><aside><h2>Offers</h2></aside></main>
        <footer><a href="https://rival.com/">Rival</a><a href="mailto:a@b.c">Mail</a><a href="/a.pdf">List</a>
        <a href="#top">Top</a><a href="/oak/">Here</a><a href="http://[">Broken</a></footer>"""
    data = qw.read(folder({"oak/index.html": html}))
    assert (
        data.pages.drop("page_authority", "clicks", "impressions", "position").to_dicts()[0].items()
        >= {
            "url": f"{SITE}/oak/",
            "title": "Oak & ash tables",
            "heading": "Oak tables",
            "subheadings": "Sizes\n=Care tips",
            "description": "Made by hand.",
            "text": "Oak tables\nSolid oak, oiled.\nSizes\nSmall 90 cm\n=Care\ntips",
            "language": "en-gb",
        }.items()
    )
    assert data.links.rows() == [(f"{SITE}/oak/", f"{SITE}/", "Home"), (f"{SITE}/oak/", f"{SITE}/care", "oiled")]


def test_what_most_pages_say_is_no_pages_text(folder):
    files = {f"{n}.html": page(n, f"<div>Free delivery</div><p>All about {n}.</p>") for n in "abcde"}
    assert qw.read(folder(files)).pages["text"].to_list() == [f"All about {n}." for n in "abcde"]


@pytest.mark.parametrize(
    ("name", "origin"), [("site", ""), ("site.old", ""), ("www.fernwood.com", "https://www.fernwood.com")]
)
@pytest.mark.parametrize("zipped", [False, True])
def test_addresses_come_from_the_path_and_the_folders_name(folder, tmp_path, name, origin, zipped):
    files = plain_site(name) | {f"{name}/logo.png": "x", f"{name}/robots.txt": "User-agent: *"}
    files |= {f"{name}/search.json": '[{"keywords": "oak", "url": "/oak"}]', f"{name}/app.json": '{"cut": '}
    if zipped:
        with zipfile.ZipFile(given := tmp_path / "copy.zip", "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
    else:
        given = folder(files) / name
    data = qw.read(given)
    assert urls(data) == [origin + path for path in ("/", "/care/", "/oak.html", "/orphan.html")]
    assert {(source.removeprefix(origin), target.removeprefix(origin)) for source, target, _ in data.links.rows()} == {
        ("/", "/oak.html"),
        ("/", "/care/"),
        ("/oak.html", "/"),
        ("/care/", "/oak.html"),
    }
    assert [(source.rows, source.tables) for source in data.sources] == [(4, ("pages", "links"))]


def test_other_pages_canonical_links_tell_the_site_and_its_spelling(folder):
    files = plain_site("dist") | {"dist/oak.html": page("Oak", canonical=f"{SITE}/shop/oak")}
    files |= {"dist/ash.html": page("Ash", canonical=f"{SITE}/shop/ash")}
    data = qw.read(folder(files))
    assert urls(data) == [f"{SITE}/shop/{path}" for path in ("", "ash", "care/", "oak", "orphan")]
    assert (f"{SITE}/shop/care/", f"{SITE}/shop/oak", "oak tables") in data.links.rows()


def test_other_files_tell_the_site_and_join_its_pages(folder):
    data = qw.read(folder(plain_site() | {"Pages.csv": PAGES, "article.html": page("Ten SEO tips")}))
    assert urls(data) == [f"{SITE}/{path}" for path in ("", "care/", "oak", "orphan")]
    assert data.pages.filter(url=f"{SITE}/oak").select("title", "clicks").rows() == [("Oak", 5)]
    assert set(data.links["target"]) <= set(data.pages["url"])


def test_only_indexable_pages_are_kept_and_the_rest_counted(folder):
    files = {
        "index.html": page("Home", '<a href="old.html">Old</a><a href="print.html">Print</a>', f"{SITE}/"),
        "oak.html": page("Oak", "", f"{SITE}/oak.html", '<meta name=robots content="max-image-preview: none">'),
        "print.html": page("Oak to print", canonical=f"{SITE}/oak.html"),
        "old.html": page("Moved", head='<meta http-equiv="Refresh" content="0; URL=oak.html">'),
        "basket.html": page("Basket", head='<meta name="ROBOTS" content="NoIndex,follow">'),
        "guest.html": page("Guest post", canonical="https://rival.com/post"),
        "404.html": page("Not found"),
        "google123.html": "google-site-verification: google123.html",
    }
    data = qw.read(folder(files))
    assert data.pages["title"].to_list() == ["Home", "Oak"]
    assert data.links["target"].to_list() == [f"{SITE}/oak.html"] * 2
    assert (data.sources[0].rows, sum(data.sources[0].dropped.values())) == (8, 6)


def test_a_page_that_needs_javascript_has_unknown_text(folder):
    shell = '<noscript>Enable JavaScript</noscript><div id="root"></div><script src="app.js"></script>'
    data = qw.read(folder({"app.html": page("App", shell), "short.html": page("Hi", "<h1>Hi</h1><script></script>")}))
    assert data.pages.select("title", "text").rows() == [("App", None), ("Hi", "Hi")]
    assert "1 page is unknown, as only JavaScript would show it, such as /app.html" in data.sources[0].notes[0]


@pytest.mark.parametrize(
    ("encoding", "head", "given"),
    [
        ("utf-8", "", None),
        ("utf-16", "", None),
        ("cp1251", "<meta charset=windows-1251>", None),
        ("cp1251", "", "cp1251"),
    ],
)
def test_encodings(folder, encoding, head, given):
    files = {"a.html": page("Дубовый стол", head=head).encode(encoding)}
    assert qw.read(folder(files), encoding=given).pages["title"].to_list() == ["Дубовый стол"]


@pytest.mark.parametrize("export", [QUERIES, PAGES])
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    "strays",
    [
        {"old report.html": page("Report")},
        {"index.html": page("Report")},
        {"tips.html": page("Tips", canonical="https://rival.com/tips")},
        {f"reading/Tip {n}.html": page(n, '<a href="/b">More</a>', f"https://rival.com/{n}") for n in "abc"},
        {"old/audit.html": page("Audit"), "Tips_files/frame.html": page("Advert")},
        {"a.html": page("Audit", '<a href="b.html">Next</a>'), "b.html": page("Audit, 2")},
    ],
)
def test_stray_files_beside_exports_are_not_the_sites_pages(folder, export, strays, named):
    root = folder({"export.csv": export, **strays})
    data = qw.read(*root.glob("*")) if named else qw.read(root)
    assert not data.pages["title"].count() and data.links.is_empty()
    assert all("nothing shows" in source.notes[0] for source in data.sources[1:])
    assert len(data.sources) == 1 + len(strays)


def test_a_site_among_its_exports_is_told_from_a_stray_by_its_links(folder):
    data = qw.read(folder(plain_site(".") | {"Queries.csv": QUERIES}))
    assert urls(data) == ["/", "/care/", "/oak.html"]


def test_one_saved_page_of_the_site_counts_if_the_exports_name_its_site(folder):
    data = qw.read(folder({"Pages.csv": PAGES, "Oak - Fernwood.html": page("Oak", canonical=f"{SITE}/oak")}))
    assert data.pages.select("url", "title").rows() == [(f"{SITE}/oak", "Oak")]


def test_a_damaged_file_that_is_no_sites_is_still_refused(folder):
    with pytest.raises(qw.InputError, match=r"serp\.json"):
        qw.read(folder({"Queries.csv": QUERIES, "serp.json": '{"cut": ', "a.html": page("A")}))


@pytest.mark.parametrize(("tag", "times", "limit"), [("<p>", 100_001, "100,000 tags"), ("<div>", 300, "256 tags")])
def test_a_page_past_a_limit_is_refused(save, tag, times, limit):
    with pytest.raises(qw.InputError, match=limit):
        qw.read(save(tag * times, "a.html"))


@pytest.mark.parametrize("name", ["site/index.html", "site/oak.html", "fernwood.com/ash.html"])
def test_a_folder_that_is_named_beside_exports_needs_only_one_sign(folder, name):
    root = folder({"Pages.csv": PAGES, name: page("Ours")})
    assert qw.read(*root.glob("*")).pages["title"].count() == 1


def test_a_page_of_very_many_sidebars_is_read_quickly(save):
    begun = time.process_time()
    assert qw.read(save(page("Oak", "<aside></aside>" * 49_000), "a.html")).pages.height == 1
    assert time.process_time() - begun < 10

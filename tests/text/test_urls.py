import polars as pl
import pytest

from queryworth.text.urls import host, on_site, page_key, path_words, untracked


@pytest.mark.parametrize(
    ("url", "site", "key", "is_ours"),
    [
        (" HTTPS://www.A.com:8080/X/?utm_source=n&p=2#top", "a.com", "a.com/X?p=2", True),
        ("sc-domain:blog.a.com", "blog.a.com", "blog.a.com", True),
        ("//nota.com?gclid=1", "nota.com", "nota.com", False),
        ("b.com/a.com//", "b.com", "b.com/a.com", False),
        ("/x/", None, "/x", None),
        (None, None, None, None),
    ],
)
def test_the_parts_of_an_address(url, site, key, is_ours):
    given = pl.lit(url, pl.String)
    assert pl.select(a=host(given), b=page_key(given), c=on_site(given, "a.com")).row(0) == (site, key, is_ours)


def test_only_tracking_is_taken_off():
    assert pl.select(untracked(pl.lit("https://a.com/x/?a=1&fbclid=2&b=3#c"))).item() == "https://a.com/x/?a=1&b=3"


def test_a_paths_words_lose_the_query_and_ending_unless_whole():
    urls = pl.DataFrame({"url": ["https://a.example/tee/gr%C3%BCner_tee-1.html?p=2", "https://a.example/", None]})
    assert urls.select(path_words(pl.col("url")))["url"].to_list() == ["/tee/grüner tee 1", "", None]
    assert urls.select(path_words(pl.col("url"), whole=True))["url"].to_list() == [
        "tee/grüner tee 1.html?p=2",
        "",
        None,
    ]

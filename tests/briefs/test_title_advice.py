"""Stuffing loses, following the advice never makes a title worse, and the verdict says so in words."""

import numpy as np
import polars as pl
import pytest
from simulated_ranks import SITE

import queryworth as qw

KEYWORD, NATURAL = "hiking boots", "Waterproof Hiking Boots for Men and Women | Fellside"
STUFFED = [
    "hiking boots hiking boots",
    "hiking boots hiking boots hiking boots",
    "Hiking Boots, Hiking Boot, Boots for Hiking, Best Hiking Boots",
    "Hiking Boots | Cheap Hiking Boots | Hiking Boots Sale",
    "Hiking Boots Hiking Boots | The Fellside Outdoor Store of Kendal",
]
SEARCHED = "hiking boots leather kids wide 20v 6 foot ladder oak table mp3 player the who deck paint 東京 ラーメン"
OTHER = "waterproof hikers best sale guide tested ft 12v mp4 tables deckpaint for and | - , Acme 2026 寿司 ラーメン店"


def market(positions, rivals=None, today=None, volume=5000):
    """Each keyword has a page of its own, which ranks unless its position is None."""
    keywords, urls = list(positions), [f"https://{SITE}/p{number}" for number in range(len(positions))]
    results = [
        {"keyword": keyword, "position": place, "title": title, "url": f"https://shop{place}.example/"}
        for keyword, titles in (rivals or {}).items()
        for place, title in enumerate(titles, start=1)
    ]
    return qw.Data(
        rankings={
            "site": [SITE] * len(urls),
            "keyword": keywords,
            "position": list(positions.values()),
            "url": urls,
            "depth": [100] * len(urls),
        },
        keywords={"keyword": keywords, "volume": [volume] * len(urls)},
        pages={"url": urls, "title": [today] * len(urls)},
        results=pl.DataFrame(results) if results else None,
    )


def verdict(data, *titles):
    return qw.compare_titles(data, keyword=KEYWORD, titles=titles, site=data and SITE).verdicts.row(0, named=True)


@pytest.mark.parametrize("position", [12, None])
def test_stuffing_loses_in_score_rank_and_clicks(position):
    compared = qw.compare_titles(market({KEYWORD: position}), keyword=KEYWORD, titles=[*STUFFED, NATURAL], site=SITE)
    natural, *others = compared.titles.rows(named=True)
    assert (natural["title"], natural["stuffed"]) == (NATURAL, False)
    for other in others:
        assert other["stuffed"]
        assert other["relevance"] < natural["relevance"]
        assert other["position"] > natural["position"]
        assert other["clicks"] < natural["clicks"]
    assert "because the other repeats its words" in compared.verdicts["verdict"].item()


def test_a_worse_title_does_not_make_an_unranked_page_rank():
    data = market({KEYWORD: None}, today=NATURAL)
    rows = qw.compare_titles(data, keyword=KEYWORD, titles=STUFFED[0], url="/p0", site=SITE).titles
    assert rows.select("current", "gain").rows() == [(True, 0), (False, 0)]


@pytest.mark.parametrize(
    ("keyword", "title", "variety"),
    [
        ("socks", "Socks, socks", 0.4),
        ("1099", "1099 1099", 0.8),
        ("bora bora hotels", "Bora Bora Hotels", 1),
        ("paving slab", "Paving Slab, 2 ft x 2 ft", 1),
        ("mp3 player", "MP3 and MP4 Player", 1),
    ],
)
def test_only_needless_repeats_cost(keyword, title, variety):
    scores = qw.relevance({"keyword": [keyword], "title": [title]}, components=True)
    assert scores["variety"].item() == pytest.approx(variety)


@pytest.mark.parametrize(("seed", "with_rivals"), [(0, True), (1, False)])
def test_adding_what_a_title_lacks_never_lowers_its_score_or_clicks(seed, with_rivals):
    rng = np.random.default_rng(seed)

    def some(words, fewest, most):
        return [str(word) for word in rng.choice(words, rng.integers(fewest, most + 1), replace=False)]

    keywords = sorted({"the who", *(" ".join(some(SEARCHED.split(), 1, 4)) for _ in range(40))})
    pools = {keyword: keyword.split() + some([*OTHER.split(), *SEARCHED.split()], 7, 7) for keyword in keywords}
    rivals = {keyword: [" ".join(some(pool, 2, 5)) for _ in range(6)] for keyword, pool in pools.items()}
    positions = {keyword: rng.choice([1, 2, 5, 11, 40, None]) for keyword in keywords}
    data = market(positions, rivals if with_rivals else None, today="Shop | Acme")
    drafts = [(keyword, " ".join([*some(pool, 1, 6), "x1"])) for keyword, pool in pools.items() for _ in range(4)]

    def compared(pairs):
        pairs = pl.DataFrame(pairs, schema=["keyword", "title"], orient="row")
        return qw.compare_titles(data, pairs=pairs, site=SITE).titles.rows_by_key(
            ["keyword", "title"], named=True, unique=True
        )

    before, edits = compared([*drafts, ("the who", "The Who")]), {}
    for (keyword, title), row in before.items():
        if lacks := row["missing_terms"]:
            woven = title.split()
            for word in some(lacks.split(", "), 1, lacks.count(",") + 1):
                woven.insert(rng.integers(len(woven) + 1), word)
            whole = [f"{title} {lacks}", f"{title} {lacks.replace(',', '')}", f"{lacks} | {title}"]
            edits |= {(keyword, edit): (row, edit in whole) for edit in [*whole, " ".join(woven)]}
    after = compared(list(edits))
    assert len(edits) > 300
    for edit, (row, is_whole) in edits.items():
        assert after[edit]["relevance"] >= row["relevance"] - 1e-6, (edit, row)
        assert (after[edit]["clicks"] or 0) >= (row["clicks"] or 0) - 1e-3, (edit, row)
        assert not (is_whole and after[edit]["missing_terms"]), (edit, row)


def test_the_verdict_names_the_winner_the_reason_and_the_clicks():
    data = market({KEYWORD: 9}, today="Boots and more")
    compared = qw.compare_titles(data, keyword=KEYWORD, titles=NATURAL, site=SITE)
    (new, old), gain = compared.titles["relevance"], compared.titles["gain"][0]
    assert compared.verdicts.row(0) == (
        KEYWORD,
        NATURAL,
        True,
        f"“{NATURAL}” beats today's “Boots and more”, {new:.2f} to {old:.2f}, because it has “hiking”, which the "
        f"other lacks. The gap matters: about {gain:.0f} clicks a month for this search, on assumed figures.",
    )


def test_a_gap_does_not_matter_between_like_titles_or_on_a_rare_search():
    near = verdict(market({KEYWORD: 9}, today="Hiking Boots for Men | Acme"), "Hiking Boots | Acme")
    rare = verdict(market({KEYWORD: 9}, volume=10), NATURAL, "Welcome")
    assert not near["matters"]
    assert near["verdict"].endswith("so keep today's.")
    assert not rare["matters"]
    assert "under 1 click a month" in rare["verdict"]


def test_a_winner_s_faults_are_told():
    wide = "Hiking Boots for Wet Weather, Winter Walks and Long Days on the Mountain"
    assert "too wide for a result and will be cut short" in verdict(None, wide, "Welcome")["verdict"]
    assert "is the bare keyword" in verdict(None, "Hiking Boots", "Welcome")["verdict"]
    assert (
        "“Hiking Boots | A” and “Hiking Boots - A” tie"
        in verdict(None, "Hiking Boots | A", "Hiking Boots - A")["verdict"]
    )

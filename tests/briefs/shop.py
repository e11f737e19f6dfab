"""A made-up shop, small enough to say what each brief should be."""

import polars as pl

import queryworth as qw

SITE = "https://trailkit.example"
PAGES = {
    "/": ("Trailkit | Outdoor Gear", "Gear for every trail, chosen by people who walk."),
    "/boots": ("Boots | Trailkit", "Our hiking boots are leather, and come in every size.\nThey suit winter too."),
    "/tents": ("Dome Tents | Trailkit", "These dome tents go up in five minutes, even in the wind."),
    "/stoves": ("Camping Stoves | Trailkit", "Light camping stoves for a hot meal on the hill."),
    "/guides/packing": (
        "Packing for a Week | Trailkit",
        "Put your hiking boots on before you weigh the pack.\nCamping stoves go at the top of it, under the lid.",
    ),
    "/guides/blisters": ("Treating Blisters | Trailkit", "Most blisters come from new hiking boots worn too soon."),
}
LINKS = [(path, "/", "Home") for path in PAGES] + [("/", path, "") for path in ("/boots", "/tents", "/stoves")]
LINKS += [("/guides/blisters", "/boots", "our range")]
SEARCHES = [
    ("hiking boots", "/boots", 9000, 7),
    ("waterproof hiking boots", "/boots", 800, 12),
    ("hiking boots near me", "/boots", 700, 9),
    ("hikng boots", "/boots", 300, 8),
    ("how to clean hiking boots", "/boots", 400, 14),
    ("camping stoves", "/stoves", 4000, 6),
    ("dome tents", "/tents", 6000, 6),
]


def shop(pages=PAGES, searches=SEARCHES, links=LINKS, **tables):
    rows = {
        "pages": [
            {"url": SITE + path, "title": title, "heading": title.partition(" | ")[0], "text": text}
            for path, (title, text) in pages.items()
        ],
        "links": [{"source": SITE + one, "target": SITE + other, "anchor": words} for one, other, words in links],
        "traffic": [
            {"keyword": keyword, "url": SITE + path, "impressions": shown, "position": at, "clicks": shown // (8 * at)}
            for keyword, path, shown, at in searches
        ],
    }
    return qw.Data(**{name: pl.DataFrame(table) for name, table in (rows | tables).items() if table})


def planned(data=None, **settings):
    return qw.plan(shop() if data is None else data, settings=qw.Settings(days=30, **settings))

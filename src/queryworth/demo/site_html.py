"""The simulated shop's own pages, as a saved site. Each covers some of its keywords, and names a few other pages."""

import io
import re
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import polars as pl

from queryworth.demo.site_catalogue import BRAND
from queryworth.demo.site_market import DOMAIN, Market

_COVERED, _LINKED, _MENTIONS = 0.55, 0.4, 5
_MENU = ("/", "/about", "/blog", "/contact", "/shipping", "/wholesale")
_ANSWERS = (
    "We are often asked about {}. You will find our answer here, on {}.",
    "Our roasters compared notes on {}. What they agreed on is below, on {}.",
    "There is more to {} than it seems. It has its own part of {}.",
)
_ASIDES = (
    "Readers often go on to ask about {}. That is beyond {}.",
    "It also pays to think about {} before you order. We leave it out of {}.",
    "Our baristas have much to say about {} as well. There is no room for it on {}.",
)


def saved_site(market: Market, rng: np.random.Generator) -> bytes:
    """A zip, the same for the same seed."""
    served = market.keywords.drop_nulls("url").filter(~pl.col("kind").is_in(["brand", "visit"]))
    keywords = dict(served.group_by("url", maintain_order=True).agg("keyword").iter_rows())
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for url, title in market.pages["url", "title"].iter_rows():
            name = f"www.{DOMAIN}{url.partition(DOMAIN)[2].rstrip('/')}/index.html"
            archive.writestr(ZipInfo(name), _page(url, title, keywords, rng), ZIP_DEFLATED)
    return buffer.getvalue()


def _page(url: str, title: str, keywords: dict[str, list[str]], rng: np.random.Generator) -> str:
    heading = escape(re.sub(rf" \| {BRAND}.*", "", title))
    here, body = f"our page on {keywords.get(url, [heading.lower()])[0]}", []
    for keyword in (keyword for at, keyword in enumerate(keywords.get(url, [])) if not at or rng.random() < _COVERED):
        body.append(f"<h2>{keyword.capitalize()}</h2><p>{rng.choice(_ANSWERS).format(keyword, here)}</p>")
    # The blog's front page lists every page, so none is an orphan.
    others = [other for other in keywords if other != url]
    for other in others if url.endswith("/blog") else rng.permutation(others)[:_MENTIONS].tolist():
        subject, is_linked = keywords[other][0], url.endswith("/blog") or rng.random() < _LINKED
        body.append(
            f"<p>{rng.choice(_ASIDES).format(f'<a href={other}>{subject}</a>' if is_linked else subject, here)}</p>"
        )
    menu = "".join(f'<a href="{path}">{path.strip("/") or "home"}</a>' for path in _MENU)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<link rel="canonical" href="{url}"><nav>{menu}</nav><main><h1>{heading}</h1>{"".join(body)}</main></html>'
    )

"""The site's pages, and what each says."""

import polars as pl

from queryworth.answers import ONLY
from queryworth.columns import beside, gives, takes
from queryworth.data.history import Traffic
from queryworth.data.listings import is_own
from queryworth.data.tables import AUTHORITIES, Data, normal_keyword
from queryworth.keywords.copies import with_copies
from queryworth.keywords.wording import headline, topic_terms
from queryworth.memory import remembered
from queryworth.text.urls import host, page_key, path, path_words

_SAID = ("title", "heading", "subheadings", "description", "text", "language")


@remembered
def site_pages(data: Data, traffic: Traffic, site: str | None, own: pl.DataFrame, language: str) -> pl.DataFrame:
    """Every known page of the site: url, what it says, authorities, and the terms of its title, headline and path.

    Also its own clicks, impressions and position, as exported, the columns of `with_copies`, and whether it is
    `inventoried` by a crawl or by Search Console.
    """
    mine = is_own("url", site) | host(pl.col("url")).is_null() if site else pl.lit(True)
    seen = [data.pages.filter(mine), own, traffic.pages.select("url")]
    named = pl.concat(seen, how="diagonal_relaxed").drop_nulls("url")
    pages = named.group_by("url", maintain_order=True).agg(pl.col(*_SAID, *AUTHORITIES).drop_nulls().first())
    pages = with_copies(beside(pages, traffic.pages["url", "clicks", "impressions", "position"], "url"))
    pages = pages.with_columns(
        inventoried=pl.col("url").is_in(pl.concat([data.pages["url"], traffic.pages["url"]]).implode())
    )
    paths = pl.lit(pages.select(path_words(pl.col("url"))).to_series())
    texts = pages.select(
        title_terms="title",
        headline_terms=headline(pl.col("title")),
        path_terms=paths.str.replace_all("/", " "),
    )
    return pages.with_columns(topic_terms(column, language) for column in texts)


def known_urls(typed: pl.Series, urls: pl.Series) -> pl.Series:
    """Each typed URL or path as one of `urls`, or null."""
    known, url = urls.drop_nulls().to_frame("url"), pl.col("url")
    spellings = pl.concat(known.select("url", key=key(url)) for key in (page_key, path, path_words)).unique(
        "key", keep="first"
    )
    keys = typed.to_frame("url").select(key=page_key(url))
    return keys.join(spellings, on="key", how="left", maintain_order="left")["url"].alias(typed.name)


@gives("fixed_page fixed_alone")
@takes()
def fixed(rows: pl.DataFrame, groups: dict[str, tuple[str, ...]], urls: pl.Series) -> pl.DataFrame:
    """The page that the user last put each keyword on. A known page's address is spelled as the files spell it.

    `fixed_alone`: its being there is to move no other keyword.
    """
    pairs = [(keyword, page) for page, members in groups.items() for keyword in members]
    typed = pl.DataFrame(pairs[::-1], {"keyword": pl.String, "page": pl.String}, orient="row")
    page = pl.coalesce(known_urls(typed["page"], urls), "page")
    member = pl.col("keyword").str
    typed = typed.select(
        normal_keyword(member.strip_prefix(ONLY)), fixed_page=page, fixed_alone=member.starts_with(ONLY)
    )
    return beside(rows, typed).with_columns(pl.col("fixed_alone").fill_null(False))

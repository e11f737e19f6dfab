"""The names of other sites: those whose domains are in the files, and those that searchers type as an address."""

import polars as pl

from queryworth.columns import takes
from queryworth.data.tables import Data
from queryworth.keywords.parameters import Names
from queryworth.keywords.vocabulary import WORD, word_uses
from queryworth.keywords.wording import domain_name, topic_terms, wording
from queryworth.text.urls import host, related

# A dot and an ending, or without the dot one of the endings that are no word.
_ADDRESS = r"([\p{L}\d-]{3,})(?:\.(?:com?|net|org|io|cc|app|ai|tv|me|to|tools?|site|online|xyz|[a-z]{2})| com| co uk)\b"
# Judged: a domain's name is searched as at most this many words.
_MOST_WORDS = 4


def other_domains(data: Data, site: str | None) -> list[str]:
    """Every host in the files but the site's."""
    named = pl.concat([data.results["url"].unique(), data.rankings["site"].unique(), data.domains["domain"]])
    hosts = named.to_frame("url").select(host(pl.col("url"))).to_series().drop_nulls().unique().sort()
    return [name for name in hosts if not (site and related(name, site))]


@takes(wording["words"])
def domain_mentions(rows: pl.DataFrame, rivals: pl.DataFrame, domains: list[str], language: str) -> pl.DataFrame:
    """Each keyword's `row` that holds a site's `name`, as it is `spelt` there.

    That site is `listed` in the files, or else only typed. It `tops` the keyword if it is where those searchers go.
    A name is `common` where other sites' titles use it as a phrase.
    """
    listed = {site: domain_name(site) for site in {*domains, *rivals["site"].drop_nulls()}}
    typed = rows["keyword"].str.extract(_ADDRESS).drop_nulls().str.replace_all("-", "")
    names = pl.concat([pl.Series(list(listed.values()), dtype=pl.String), typed]).unique()
    names = names.filter((names.str.len_chars() >= Names.SHORTEST) & names.str.contains(r"\p{L}"))
    uses, row = word_uses(rows.select("keyword", "words")), pl.col("row")
    name = pl.col("spelt").str.replace_all(" ", "", literal=True)

    def run_of(length: int) -> pl.DataFrame:
        spelt = pl.concat_str([WORD.shift(-at) for at in range(length)], separator=" ")
        runs = uses.select("row", "keyword", "words", spelt=pl.when(row == row.shift(1 - length)).then(spelt))
        return runs.with_columns(name=name).filter(pl.col("name").is_in(names.implode()))

    found = pl.concat(run_of(length + 1) for length in range(_MOST_WORDS))

    rivals = rivals.with_columns(owner=pl.col("site").replace_strict(listed, default=None, return_dtype=pl.String))
    top = rivals.filter(pl.col("position") <= Names.DESTINATION).select("keyword", name="owner", tops=True).unique()
    others = found.join(rivals.select("keyword", "title", "owner").drop_nulls(), on="keyword")
    others = others.with_columns(
        wanted=topic_terms(others["spelt"], language), said=topic_terms(others["title"], language)
    )
    users = others.filter(
        pl.col("wanted").list.set_difference("said").list.len() == 0, pl.col("owner") != pl.col("name")
    )
    common = users.filter(pl.col("owner").n_unique().over("keyword", "name") >= Names.COMMON_IN_TITLES)
    return found.join(top, on=["keyword", "name"], how="left", maintain_order="left").with_columns(
        pl.col("tops").fill_null(False),
        listed=pl.col("name").is_in(list(listed.values())),
        common=pl.col("spelt").is_in(common["spelt"].implode()),
    )

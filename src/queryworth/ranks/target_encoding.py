"""Leave-one-out target encoding: how well a domain, a section and a page have placed for other keywords."""

from dataclasses import dataclass

import polars as pl

from queryworth.ranks.parameters import ENCODING_PRIORS

_KEYS = {
    "host": pl.col("host"),
    # The parent domain of a subdomain, and otherwise the ending, such as gov or co.uk.
    "parent": pl.col("host").str.splitn(".", 2).struct[1],
    "section": pl.col("host") + pl.col("url").str.extract(r"[^/]/([^/?#]+)/").fill_null(""),
    "page": pl.col("url").str.strip_chars_end("/"),
}
ENCODINGS = tuple(f"{name}_encoding" for name in _KEYS)
# Not a page's own appearances: a page yet to be written has none, and would be judged like one that failed.
APPEARANCES = ("host_appearances",)


@dataclass(frozen=True, eq=False)
class TargetEncoder:
    """For each kind of key, sums of the target and of places: in all, and by keyword so that one can be left out."""

    totals: dict[str, pl.DataFrame]
    by_keyword: dict[str, pl.DataFrame]

    def transform(self, pages: pl.DataFrame) -> pl.DataFrame:
        """`pages` with ENCODINGS and APPEARANCES, from keywords other than each row's own."""
        for name, key in _KEYS.items():
            sums = (
                pages.select(_hashes(key))
                .join(self.totals[name], on="key", how="left", maintain_order="left")
                .join(self.by_keyword[name], on="pair", how="left", maintain_order="left", suffix="_own")
                .fill_null(0)
            )
            target, places = sums["target"] - sums["target_own"], sums["places"] - sums["places_own"]
            pages = pages.with_columns((target / (places + ENCODING_PRIORS[name])).alias(f"{name}_encoding"))
            if f"{name}_appearances" in APPEARANCES:
                pages = pages.with_columns(places.log1p().alias(f"{name}_appearances"))
        return pages


def fit_target_encoder(results: pl.DataFrame) -> TargetEncoder:
    """The target is how far a place is above its results page's average, in log position."""
    place = pl.col("position").log()
    # In whole thousandths, so that sums are exact and taking a keyword out leaves no trace of it.
    results = results.with_columns(target=(1000 * (place.mean().over("keyword") - place)).round())
    totals, by_keyword = {}, {}
    for name, key in _KEYS.items():
        rows = results.filter(key.is_not_null()).select(*_hashes(key), "target", places=1.0)
        totals[name] = rows.group_by("key").agg(pl.col("target", "places").sum())
        by_keyword[name] = rows.group_by("pair").agg(pl.col("target", "places").sum())
    return TargetEncoder(totals, by_keyword)


def _hashes(key: pl.Expr) -> list[pl.Expr]:
    return [key.hash().alias("key"), key.hash().xor(pl.col("keyword").hash(1)).alias("pair")]

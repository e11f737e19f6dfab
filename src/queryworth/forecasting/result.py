"""`Forecast`: what `forecast` returns, and `forecast.json` stores."""

from dataclasses import dataclass
from html import escape
from typing import Literal

import polars as pl

from queryworth.checks import Check


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """Clicks with nothing done, per `unit`. Month 1 is the 30.44 days after the data ends.

    See `forecast` for an example.

    Attributes
    ----------
    site
        month, start, end, clicks, and the 80% range clicks_low and clicks_high. Clicks are the sum of from_keywords
        (of which from_brand), from_new_keywords and from_hidden; and also of from_pages and from_other_pages.
        A part that the files cannot tell is null.
    keywords, pages
        keyword (and brand) or url, month, clicks, clicks_low, clicks_high, and the latest period's clicks_now.
        The most clicked come first.
    past
        The site's clicks per `unit` in earlier periods: month (its middle, on the same scale), start, end, clicks, and
        whether they were `measured`, or scaled up from the keywords' or pages'.
    domain, unit, whole_site, checks
        The site, where known; "month" or "export period"; whether the files have its clicks from hidden queries;
        and what the forecast rests on.
    files
        The names of those that it was made from.
    """

    domain: str | None
    unit: Literal["month", "export period"]
    whole_site: bool
    site: pl.DataFrame
    keywords: pl.DataFrame
    pages: pl.DataFrame
    past: pl.DataFrame
    checks: tuple[Check, ...]
    files: tuple[str, ...] = ()

    def _headline(self) -> str:
        return f"Clicks per {self.unit} for {self.domain or 'the site'}, with nothing done"

    def _path(self) -> pl.DataFrame:
        return self.site.select("month", "start", pl.col("clicks", "clicks_low", "clicks_high").round())

    def __repr__(self) -> str:
        return f"{self._headline()}\n{self._path()}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._headline())}</p>{self._path()._repr_html_()}"

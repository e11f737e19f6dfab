"""Which rows of a site's traffic a table of changes names."""

from dataclasses import dataclass

import polars as pl

from queryworth.data.tables import Data
from queryworth.errors import InputError
from queryworth.evaluation.impact.panel import Kind, Panel, panel_of
from queryworth.prose import listed
from queryworth.text.escapes import unescaped
from queryworth.text.urls import host, path

_NEEDS = {
    "page": "The changes name pages, and the files have no clicks by page and period. Give Search Console's pages by "
    "day, or an export from before and one from after, each with its dates file.",
    "keyword": "The changes name keywords, and the files have no clicks by query. Give Search Console's queries.",
}


@dataclass(frozen=True, eq=False)
class Named:
    """`changed` has row (of the panel), group and date, once for each group. `unknown` changes name no row.

    `touched` has row and date for every change, and for the rows that share clicks with a change of the other kind.
    """

    panel: Panel
    changed: pl.DataFrame
    unknown: pl.DataFrame
    touched: pl.DataFrame


def name_rows(data: Data, changes: pl.DataFrame) -> list[Named]:
    """For the pages, and for the keywords, if the changes name any. See `sources.changes` for their columns."""
    changes = changes.with_row_index("change")
    kinds: dict[Kind, pl.DataFrame] = {"page": changes.filter(pl.col("keyword").is_null())}
    kinds["keyword"] = changes.drop_nulls("keyword")
    if mixed := sorted(set(kinds["page"]["group"]) & set(kinds["keyword"]["group"])):
        raise InputError(
            f"These groups hold both pages and keywords, whose clicks would count twice: {listed(mixed)}. "
            "Give the keywords a group of their own."
        )
    pairs = data.traffic.select("keyword", "url").drop_nulls().unique()
    found = []
    for kind, own in kinds.items():
        if own.is_empty():
            continue
        if (panel := panel_of(data, kind)) is None:
            raise InputError(_NEEDS[kind])
        rows = panel.names.to_frame("name").with_row_index("row")
        hits = (_pages if kind == "page" else _keywords)(own, rows)
        changed = hits.sort("date", "row").unique(["group", "row"], keep="first", maintain_order=True)
        shared = _sharing(kinds, pairs, kind, rows)
        touched = pl.concat([hits.select("row", "date"), shared.select("row", "date")])
        found.append(
            Named(panel, changed.select("row", "group", "date"), own.join(hits, on="change", how="anti"), touched)
        )
    if not any(named.changed.height for named in found):
        names = changes.select(pl.coalesce("url", "folder", "keyword")).to_series()
        raise InputError(
            f"The files have none of these: {listed(names, 80)}. Write each as the export does, such as "
            f"{listed(found[0].panel.names[:1], 80)}."
        )
    return found


def _sharing(kinds: dict[Kind, pl.DataFrame], pairs: pl.DataFrame, kind: Kind, rows: pl.DataFrame) -> pl.DataFrame:
    """Work for a keyword is done on its page, and reaches that page's other keywords."""
    served = _keywords(kinds["keyword"], pairs.rename({"keyword": "name", "url": "served"}))
    pages = served.select("date", url="served", folder=pl.lit(None, pl.String)).unique()
    if kind == "page":
        return _pages(pages, rows)
    pages = pl.concat([pages, kinds["page"].select(pages.columns)])
    urls = _pages(pages, pairs.select(name=pl.col("url").unique())).select("date", url="name").unique()
    return urls.join(pairs, on="url").join(rows, left_on="keyword", right_on="name")


def _pages(changes: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """A path alone is on any of the site's hosts. A folder holds its own page, and all below it."""

    def parts(urls: pl.Series) -> dict[str, pl.Series]:
        split = urls.to_frame("url").select(host=host(pl.col("url")), path=path(pl.col("url")))
        return {"host": split["host"], "path": unescaped(split["path"])}

    rows = rows.with_columns(**parts(rows["name"]))
    changes = changes.with_columns(**parts(changes["url"].fill_null(changes["folder"]))).rename({"host": "wanted"})
    hits = [changes.drop_nulls("url").join(rows, on="path")]
    for (folder,), own in changes.drop_nulls("folder").group_by("path", maintain_order=True):
        inside = rows.filter(pl.col("path").str.contains(f"^{pl.escape_regex(str(folder))}(?:[/?]|$)"))
        hits.append(own.join(inside.drop("path"), how="cross"))
    return pl.concat(hits).filter((pl.col("wanted") == pl.col("host")).fill_null(True))


def _keywords(changes: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """A * stands for any text."""
    is_pattern = pl.col("keyword").str.contains("*", literal=True)
    hits = [changes.filter(~is_pattern).join(rows, left_on="keyword", right_on="name", coalesce=False)]
    for (typed,), own in changes.filter(is_pattern).group_by("keyword", maintain_order=True):
        pattern = ".*".join(map(pl.escape_regex, str(typed).split("*")))
        hits.append(own.join(rows.filter(pl.col("name").str.contains(f"^{pattern}$")), how="cross"))
    return pl.concat(hits)

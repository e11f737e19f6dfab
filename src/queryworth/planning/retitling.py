"""What the title that a brief would propose is worth to each of its page's keywords."""

from dataclasses import dataclass

import polars as pl

from queryworth.briefs.briefing import Briefer
from queryworth.columns import beside
from queryworth.keywords.wording import is_home
from queryworth.planning.parameters import Work
from queryworth.ranks.model import RankModel
from queryworth.ranks.parameters import MOST_LIFT
from queryworth.settings import Settings


@dataclass(frozen=True)
class Retitler:
    briefer: Briefer
    model: RankModel
    settings: Settings

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Adds the `new_title` of each keyword's page, and the `retitle_lift` by which it divides the position.

        Titles are drafted for the pages with most at stake in the words that theirs are `missing`.
        """
        titled = rows.drop_nulls(["title", "group"]).filter(~is_home(pl.col("page_url"))).with_columns(page="page_url")
        lacks = pl.col("missing").list.len() > 0
        stake = (pl.col("target_gain") * pl.col("searches").fill_null(1) * lacks).sum().over("group").round_sig_figs(9)
        most = max(Work.TITLES_DRAFTED, 2 * (self.settings.pages or 0))
        pages = titled.with_columns(stake=stake).filter("is_target", pl.col("stake") > 0)
        pages = pages.sort("stake", "page", descending=True).head(most)
        wanted = pages.select("page", url="page", target="keyword", is_new=False)
        pages = pages.with_columns(new_title=self.briefer.titles(wanted, titled))
        rows = beside(rows, pages.filter(pl.col("new_title") != pl.col("title"))["group", "new_title"], "group")
        changed = rows.drop_nulls("new_title")
        if changed.is_empty():
            return rows.with_columns(retitle_lift=1.0)
        no_topics = pl.repeat(None, changed.height, dtype=pl.String, eager=True)
        now, then = (
            self.model.forecaster.title_scores(changed["keyword"], changed[name], no_topics)["relevance"]
            for name in ("title", "new_title")
        )
        lift = (pl.col("title_slope") * (then - now)).exp().clip(1, self._most_lift)
        return beside(rows, changed.select("keyword", retitle_lift=lift)).with_columns(
            pl.col("retitle_lift").fill_null(1)
        )

    @property
    def _most_lift(self) -> float:
        """Where the data does not show what a title does, it does no more than all work typically does."""
        usual: float = self.settings.position_factor ** (self.settings.chance_of_no_movement - 1)
        return MOST_LIFT if "title" in self.model.learned else usual

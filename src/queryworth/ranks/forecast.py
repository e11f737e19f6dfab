"""Forecasts for some pages, from which any work's effect can be read at almost no cost."""

from dataclasses import dataclass

import polars as pl

from queryworth.arrays import Floats
from queryworth.data.tables import AUTHORITIES
from queryworth.ranks.pages import PAGERANK
from queryworth.ranks.parameters import EFFECT_PRIORS, HARD_DIFFICULTY, LEAST_HANDICAP, MOST_LIFT
from queryworth.ranks.positions import lifted, mean_position, within_depth
from queryworth.ranks.work import NO_WORK, Work

TOPS = {"p_top3": 2, "p_top10": 5, "p_top30": 8}  # as columns of CUTS
BREADTHS = ("broad", "middle", "specific")
SHOWN = tuple(f"{side}{name}" for name in ("relevance", *AUTHORITIES) for side in ("", "rival_"))
_POINTS_SHOWN = 10


@dataclass(frozen=True, eq=False)
class RankForecast:
    """One row per candidate, in order.

    `chances` (rows, CUTS) is cumulative, for a page that ranks in the top 100.
    `pages` holds site, keyword, depth, words, volume, difficulty, SHOWN, the `good_relevance` that a new title
    reaches, the `usual_relevance` and `usual_authority` forecast where the page's own are unknown, and
    `title_slope`, `page_authority_slope` and `domain_authority_slope`: falls in log position per unit.
    PAGERANK and its slope are null where it does not stand in.
    `lift_spread` is the standard deviation of ln(ln lift).
    """

    pages: pl.DataFrame
    chances: Floats
    lift_spread: float

    def predict(self) -> pl.DataFrame:
        """Each page's expected position and chances, given that it is within the `depth` that the data shows."""
        depth = self.pages["depth"].to_numpy()
        seen = within_depth(self.chances, depth)
        return self.pages.select(
            "site",
            "keyword",
            expected_position=mean_position(seen, depth),
            **{name: seen[:, cut] for name, cut in TOPS.items()},
            depth=pl.col("depth").cast(pl.Int64),
        )

    def lift(self, work: Work) -> Floats:
        """The factor, at least 1, by which the work divides each page's position."""
        return self.pages.select(_lift(work)).to_series().to_numpy()

    def cumulative(self, work: Work = NO_WORK) -> Floats:
        """P(position <= cut) for each row and each of CUTS, for a page that ranks in the top 100."""
        return lifted(self.chances, self.lift(work))

    def explain(self) -> pl.DataFrame:
        """Each page beside its rivals, the lifts of a new title and of ten points of links, and what `holds_back`."""
        title_lift = pl.when(pl.col("relevance").is_not_null()).then(_lift(Work(retitle=True)))
        per_point = pl.col("page_authority_slope")
        return self.pages.select(
            "site",
            "keyword",
            *SHOWN,
            internal_pagerank=2 ** pl.col(PAGERANK),
            title_lift=title_lift,
            authority_lift=_lift(Work(page_authority=_POINTS_SHOWN)),
            title_in_authority_points=pl.when(per_point > 0).then((title_lift.log() / per_point).clip(0, 100)),
            holds_back=_holds_back(pl.Series(self.chances[:, TOPS["p_top10"]] < 0.5)),
        )

    def breadth(self) -> pl.DataFrame:
        """Keywords of up to two words, of three, and of more. The kind that `suits` puts most searches on page one.

        That is per keyword. Without volumes it is the kind most likely to reach page one.
        """
        kind = pl.col("words").cast(pl.Int64).clip(2, 4).replace_strict([2, 3, 4], BREADTHS, return_dtype=pl.String)
        rows = self.pages.select("volume", breadth=kind, p_top10=self.chances[:, TOPS["p_top10"]]).sort("breadth")
        kinds = rows.group_by("breadth", maintain_order=True).agg(
            keywords=pl.len().cast(pl.Int64),
            p_top10=pl.mean("p_top10"),
            searches_on_page_one=(pl.col("volume") * pl.col("p_top10")).mean(),
        )
        worth = pl.col("searches_on_page_one" if kinds["searches_on_page_one"].count() else "p_top10")
        return kinds.with_columns(suits=((worth == worth.max()) & (pl.len() > 1)).fill_null(False))


def forecast_of(pages: pl.DataFrame, chances: Floats, lift_spread: float) -> RankForecast:
    """A forecast with only the columns that it needs."""
    slopes = (f"{predictor}_slope" for predictor in (*EFFECT_PRIORS, PAGERANK))
    if PAGERANK not in pages.columns:
        pages = pages.with_columns(**dict.fromkeys([PAGERANK, f"{PAGERANK}_slope"]))
    facts = ("depth", "words", "volume", "difficulty", "good_relevance", "usual_relevance", "usual_authority")
    kept = pages.select(
        pl.col("site").replace("", None), "keyword", pl.col(*facts, *SHOWN, PAGERANK, *slopes).cast(pl.Float64)
    )
    return RankForecast(kept, chances, lift_spread)


def _lift(work: Work) -> pl.Expr:
    relevance = pl.coalesce("relevance", "usual_relevance" if work.new_page else pl.lit(None))
    retitled = (pl.col("good_relevance") - relevance).clip(0).fill_null(0) * (work.retitle or work.new_page)
    authority = pl.coalesce("page_authority", "usual_authority", 0.0)
    points = work.page_authority - authority if work.new_page else (100 - authority).clip(0, work.page_authority)
    fall = pl.col("title_slope") * retitled + pl.col("page_authority_slope") * points
    return fall.exp().clip(1, MOST_LIFT)


def handicaps() -> dict[str, pl.Expr]:
    """What being behind the rivals in title and in each authority costs a page, in log position.

    In internal PageRank it can only be behind the site's own median page.
    """
    lags = {
        "title": pl.coalesce("rival_relevance", "usual_relevance") - pl.col("relevance"),
        PAGERANK: -pl.col(PAGERANK),
    }
    lags |= {name: pl.col(f"rival_{name}") - pl.col(name) for name in AUTHORITIES}
    return {name: pl.col(f"{name}_slope") * lag for name, lag in lags.items()}


def _holds_back(unlikely: pl.Series) -> pl.Expr:
    """The largest cost, in log position, of being behind the rivals; else a hard keyword, if page one is `unlikely`."""
    costs = {name.replace("_", " ").replace("pagerank", "PageRank"): cost for name, cost in handicaps().items()}
    largest = pl.max_horizontal(costs.values())
    causes = [pl.when((cost == largest) & (cost >= LEAST_HANDICAP)).then(pl.lit(name)) for name, cost in costs.items()]
    return pl.coalesce(*causes, pl.when(pl.col("difficulty") >= HARD_DIFFICULTY, unlikely).then(pl.lit("competition")))

"""Which searches are worth pursuing, by SEO or by ads, and how many clicks that will bring."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from queryworth.briefs.titles import compare_titles as compare_titles
    from queryworth.checks import Check as Check
    from queryworth.clicks.fitting import fit_click_curve as fit_click_curve
    from queryworth.data.tables import Data as Data
    from queryworth.errors import InputError as InputError
    from queryworth.evaluation.backtest import backtest as backtest
    from queryworth.planning.planner import plan as plan
    from queryworth.planning.result import Plan as Plan
    from queryworth.planning.review import review as review
    from queryworth.pulling import order_results as order_results
    from queryworth.pulling import price_results as price_results
    from queryworth.pulling import pull_results as pull_results
    from queryworth.pulling import pull_search_console as pull_search_console
    from queryworth.ranks.fitting import fit_ranks as fit_ranks
    from queryworth.ranks.work import Work as Work
    from queryworth.report.outputs import load as load
    from queryworth.report.outputs import write as write
    from queryworth.segments.comparison import compare_segments as compare_segments
    from queryworth.segments.counting import count_searches as count_searches
    from queryworth.segments.counts import SearchCounts as SearchCounts
    from queryworth.segments.exploration import explore_searches as explore_searches
    from queryworth.segments.fitting import fit_segments as fit_segments
    from queryworth.segments.result import SegmentFit as SegmentFit
    from queryworth.segments.settings import Sampling as Sampling
    from queryworth.settings import Settings as Settings
    from queryworth.settings import read_settings as read_settings
    from queryworth.sources.read import read as read
    from queryworth.study.censored import CensoredFit as CensoredFit
    from queryworth.study.censored import fit_censored as fit_censored
    from queryworth.study.equations import Equation as Equation
    from queryworth.study.result import Study as Study
    from queryworth.studying import fit_study as fit_study
    from queryworth.text.relevance import relevance as relevance
    from queryworth.text.relevance import summarise_relevance as summarise_relevance

# Imported on first use, so that `import queryworth` loads no heavy library.
_HOMES = {
    "Check": "checks",
    "fit_click_curve": "clicks.fitting",
    "InputError": "errors",
    "backtest": "evaluation.backtest",
    "plan": "planning.planner",
    "Plan": "planning.result",
    "review": "planning.review",
    "Settings": "settings",
    "read_settings": "settings",
    "compare_titles": "briefs.titles",
    "order_results": "pulling",
    "price_results": "pulling",
    "pull_results": "pulling",
    "pull_search_console": "pulling",
    "fit_ranks": "ranks.fitting",
    "Work": "ranks.work",
    "load": "report.outputs",
    "write": "report.outputs",
    "compare_segments": "segments.comparison",
    "count_searches": "segments.counting",
    "SearchCounts": "segments.counts",
    "explore_searches": "segments.exploration",
    "fit_segments": "segments.fitting",
    "SegmentFit": "segments.result",
    "Sampling": "segments.settings",
    "read": "sources.read",
    "CensoredFit": "study.censored",
    "fit_censored": "study.censored",
    "Equation": "study.equations",
    "fit_study": "studying",
    "Study": "study.result",
    "Data": "data.tables",
    "relevance": "text.relevance",
    "summarise_relevance": "text.relevance",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'queryworth' has no attribute {name!r}")
    return getattr(import_module(f"queryworth.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

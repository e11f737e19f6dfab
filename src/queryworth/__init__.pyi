# Every public name.
from .briefs.titles import TitleComparison as TitleComparison, compare_titles as compare_titles
from .checks import Check as Check
from .clicks.curve import ClickCurve as ClickCurve
from .clicks.fitting import fit_click_curve as fit_click_curve
from .data.tables import Data as Data, Source as Source
from .errors import InputError as InputError
from .evaluation.backtest import backtest as backtest
from .evaluation.impact.designing import design_test as design_test
from .evaluation.impact.measuring import impact as impact
from .evaluation.impact.result import Design as Design, Impact as Impact
from .evaluation.result import Backtest as Backtest
from .forecasting.forecaster import forecast as forecast
from .forecasting.result import Forecast as Forecast
from .planning.planner import plan as plan
from .planning.result import Plan as Plan
from .planning.review import Review as Review, review as review
from .pulling import (
    order_results as order_results,
    price_results as price_results,
    pull_results as pull_results,
    pull_search_console as pull_search_console,
    pull_site as pull_site,
)
from .ranks.fitting import fit_ranks as fit_ranks
from .ranks.model import RankModel as RankModel
from .ranks.work import Work as Work
from .remedies import Remedy as Remedy
from .report.outputs import load as load, write as write
from .segments.comparison import compare_segments as compare_segments
from .segments.counting import count_searches as count_searches
from .segments.counts import SearchCounts as SearchCounts
from .segments.exploration import Exploration as Exploration, explore_searches as explore_searches
from .segments.fitting import fit_segments as fit_segments
from .segments.result import SegmentComparison as SegmentComparison, SegmentFit as SegmentFit
from .segments.settings import Sampling as Sampling
from .settings import Settings as Settings, read_settings as read_settings
from .sources.read import read as read
from .sources.services.order import Order as Order
from .sources.services.result import Pull as Pull, Quote as Quote
from .study.censored import CensoredFit as CensoredFit, fit_censored as fit_censored
from .study.equations import Equation as Equation
from .study.result import Study as Study
from .studying import fit_study as fit_study
from .text.relevance import relevance as relevance, summarise_relevance as summarise_relevance

__version__: str

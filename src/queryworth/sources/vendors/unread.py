"""Files that resemble an export, but are for something else."""

from queryworth.remedies import Remedy
from queryworth.sources.formats import Format

_USE_SEGMENTS = Remedy("use it instead to find searcher segments", "count_searches")
_USE_REVIEW = Remedy("compare it with what then happened", "review")

FORMATS = (
    Format("a search log", signature=("keyword|query", "sponsored_clicks|sponsored_shown"), refusal=_USE_SEGMENTS),
    Format("a search log", signature=("user_query|AnonID",), refusal=_USE_SEGMENTS),
    Format("a site-search report", signature=("Search term", "Event count"), refusal=_USE_SEGMENTS),
    Format("queryworth's own output", signature=("gain_low", "gain_high"), refusal=_USE_REVIEW),
)

# After Google Ads' paid and organic report, which has this column too.
BARE_LOG = Format("a search log", signature=("keyword|query", "organic_clicks"), refusal=_USE_SEGMENTS)

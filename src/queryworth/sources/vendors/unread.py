"""Files that resemble an export, but are for something else."""

from queryworth.sources.formats import Format

_USE_SEGMENTS = "Give it to `queryworth segments` instead."

FORMATS = (
    Format("a search log", signature=("keyword|query", "sponsored_clicks|sponsored_shown"), refusal=_USE_SEGMENTS),
    Format("a search log", signature=("user_query|AnonID",), refusal=_USE_SEGMENTS),
    Format("a site-search report", signature=("Search term", "Event count"), refusal=_USE_SEGMENTS),
    Format(
        "queryworth's own output",
        signature=("gain_low", "gain_high"),
        refusal="To compare it with what then happened, use `queryworth review`.",
    ),
)

# After Google Ads' paid and organic report, which has this column too.
BARE_LOG = Format("a search log", signature=("keyword|query", "organic_clicks"), refusal=_USE_SEGMENTS)

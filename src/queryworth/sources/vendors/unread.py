"""Files that resemble an export, but are for something else."""

from dataclasses import replace

from queryworth.data import tables
from queryworth.remedies import Remedy
from queryworth.sources.formats import Format

_USE_SEGMENTS = Remedy("use it instead to find searcher segments", "count_searches")
USE_REVIEW = Remedy("compare a plan with what then happened", "review")
OWN_OUTPUT = Format(tables.OWN_OUTPUT, refusal=USE_REVIEW)

# Headers that only a result's table has together, in any release. A workbook's sheets have labels of their own.
_OWN_SIGNATURES = """
    gain_low gain_high; clicks_observed clicks_now; skill_low skill_high;
    extra_clicks basis; extra_clicks_low extra_clicks_high; clicks_before likely_cause; break_even_cpc rests_on;
    ads rests_on; chance_of_waste; own_name ad_clicks; search_terms ad_clicks examples;
    clicks_per_search_low sponsored_share_low; term ess r_hat; keyword_rank most_searches; segments equation estimate;
    mape mape_by_volume; elpd largest_pareto_k; variable sample_mean sample_sd; quartile share_of_searches;
    first_page_searches linear_share; estimate std_error low high; variable relevance_mean authority_mean;
    titles score std_dev; breadth keyword relevance; extrapolated expected_rank; relevance_x_specificity;
    clicks_low clicks_high; group clicks expected; group clicks_a_month; title matters verdict"""
# Those whose headers are so common that they must be all there is.
_OWN_HEADERS = """
    clicks observed predicted; clicks share; organic sponsored share; of with correlation;
    campaign keyword criterion_type; keyword criterion_type;
    keyword site position url title relevance; month start end clicks measured"""
OWN_TABLES = (
    *(replace(OWN_OUTPUT, signature=tuple(headers.split())) for headers in _OWN_SIGNATURES.split(";")),
    *(
        replace(OWN_OUTPUT, signature=tuple(headers.split()), only_with=(*headers.split(), "warning"))
        for headers in _OWN_HEADERS.split(";")
    ),
)

FORMATS = (
    *OWN_TABLES,
    Format("a search log", signature=("keyword|query", "sponsored_clicks|sponsored_shown"), refusal=_USE_SEGMENTS),
    Format("a search log", signature=("user_query|AnonID",), refusal=_USE_SEGMENTS),
    Format("a site-search report", signature=("Search term", "Event count"), refusal=_USE_SEGMENTS),
    Format(
        "a report of negative keywords",
        signature=("Negative keyword", "Match type|Keyword or list"),
        never_with="Keyword|Search term",
        refusal=Remedy("give the search terms report, with its Added/Excluded column"),
    ),
)

# After Google Ads' paid and organic report, which has this column too.
BARE_LOG = Format("a search log", signature=("keyword|query", "organic_clicks"), refusal=_USE_SEGMENTS)

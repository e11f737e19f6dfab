"""The numbers that decide what a site's present is, each with its origin."""

from datetime import date

# --- The present
# Judged: it is at least four weeks long, so that every weekday counts alike, and at most three months.
LEAST_DAYS, MOST_DAYS = 28, 92
# Judged: a row's own stretch is the shortest in which it is expected to be shown this often.
ENOUGH_IMPRESSIONS = 200
# Judged: a longer gap between days lies between two exports, and is no part of either, unless the site is tiny.
LONGEST_QUIET_SPELL = 14

# --- The past
# Judged: a forecast looks back over at most so many periods of about a month.
MOST_PERIODS = 40

# --- Unfinished days, weeks and months
# Cited from the Search Console API's guide: figures are final after two or three days.
FRESH_DAYS = 3
# Judged: the last is unfinished if it falls short of those before by so many times their usual change, and has under
# the second of these shares of their impressions. Under the first, it always is.
USUAL_CHANGES, SURELY_UNFINISHED, PERHAPS_UNFINISHED = 3, 0.6, 0.9
# Judged: it is set beside so many before it, which must usually have this many impressions.
COMPARED_WITH, LEAST_IMPRESSIONS = 3, 50

# --- Addresses that were left behind
# Judged: over so many last days it has under this share of the impressions expected, which were at least this many.
LAST_DAYS, LEFT_SHARE, LEAST_EXPECTED = 14, 0.05, 10

# --- Google's changes to its counting
# Cited from reports of Google's page of data anomalies: impressions were over-counted from 13 May 2025 to 27 April
# 2026. In September 2025 it stopped serving 100 results a page, which cut impressions and moved average positions.
BREAKS = (date(2025, 5, 13), date(2025, 9, 12), date(2026, 4, 28))

# --- Whether two lists of positions are one site's
# Judged: each needs so many keywords to tell. This share of the shorter's keywords is in both lists, and
# typically their positions differ by less than this factor.
LEAST_LISTED, SHARED_KEYWORDS, POSITION_FACTOR = 20, 0.05, 1.7

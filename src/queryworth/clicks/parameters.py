"""The numbers that decide a click forecast, each with its origin. Effects and spreads are in log odds."""

# --- Every site
# Judged: click rates by position on a desktop curve of the kind that SEO tools ship, continued past position 30.
GENERIC_RATES = {1: 0.316, 2: 0.158, 3: 0.103, 4: 0.073, 5: 0.058, 6: 0.047, 7: 0.04, 8: 0.034, 9: 0.03, 10: 0.027}
GENERIC_RATES |= {12: 0.021, 15: 0.015, 20: 0.01, 30: 0.005, 50: 0.002, 100: 0.001}
# Measured on a retailer's and a software library's keywords (benchmarks/accuracy_gains.py): one that climbs onto page
# one is shown about 1.2 times as often. Positions are averages, so page one ends in a slope.
SEEN_SHARES = {10: 1.0, 20: 1 / 1.2}
# Judged: the share of a volume that opens the results as far as a position. With the generic rates it gives clicks
# per search that lie among Semrush's and Ahrefs' own estimates for positions 11 to 30.
OPENED_SHARES = {10: 1.0, 15: 0.2, 20: 0.1, 30: 0.05, 100: 0.02}

# --- A site's curve
# Judged: the curve is its level at the pivot, less a drop between each pair of knots, of at least this slope.
PIVOT, KNOT_POSITIONS, LEAST_SLOPE = 5.0, (1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100), 0.1
# Judged: prior standard deviations of the level, and of a drop per square root of log position.
LEVEL_SD, DROP_SD = 0.7, 0.45
# Judged: the keywords and clicks from which a curve counts as fitted.
LEAST_KEYWORDS, LEAST_CLICKS = 20, 30
# Judged: a cut export broke its ties by impressions if this many times more keywords than chance say so.
TIE_EVIDENCE = 3
# Judged: up to this share of a cut export's rows were added by hand, if they have under this share of the
# clicks or impressions of the rows above them.
STRAY_ROWS, STRAY_SHARE = 0.005, 0.6

# --- How keywords differ
# Judged: size is log impressions less the usual. Its effect bends at these knots, and ends at this quantile.
SIZE_KNOTS, LARGEST_SIZE = (-8, -6, -4, -2, 0, 2, 4, 6, 8), 0.995
# Judged: prior standard deviations of size's slope, its bends and its tilt, which leaves at least this steepness.
SIZE_SD, BEND_SD, TILT_SD, LEAST_STEEPNESS = 0.2, 0.3, 0.1, 0.1
# Judged: prior standard deviations of one gram's effect, and of the weight of the wording's score.
GRAM_SD, WORDING_SD = 0.25, 0.4
# Judged: two words at most so far apart count as one more gram. Words alone cannot tell "free trial" from "free pdf".
PAIR_REACH = 4
# Judged: wording is fitted from so many keywords, in so many folds, and in turn with the curve so many times.
LEAST_FOR_WORDING, FOLDS, ROUNDS = 20, 5, 2
# Judged: the prior spread between keywords, the standard deviation of its log, and its floor.
SPREAD, LOG_SPREAD_SD, LEAST_SPREAD = 0.8, 0.3, 0.1
# Judged: this share of keywords are outliers, with so many times the spread. Any keyword drifts between periods.
OUTLIER_SHARE, OUTLIER_SPREAD, DRIFT = 0.01, 3.0, 0.25

# --- Brand searches
# Judged: how much better they click, until the data says.
BRAND_LIFT = 1.0
# Judged: keywords this near the top, clicked this much better and with this share of clicks, look like a brand.
BRAND_POSITION, BRAND_EFFECT, BRAND_SHARE = 3.5, 1.0, 0.25

# --- The paper's line
# Cited from Nagpal and Petersen: the deepest position, and the end of page one.
DEEPEST, PAGE_ONE = 30, 10.5
# Judged: how near a rate may come to 0 or 1, and the limits of the variance between keywords.
LEAST_RATE, LINE_VARIANCES = 1e-4, (0.01, 4)

# --- A keyword's or page's share of later clicks
# Measured on four real histories of three sites, by benchmarks/accuracy_forecast.py. A month's weight falls at this
# rate a month, times the row's latest clicks to this power. Its impressions and position count as so many clicks.
FORGETTING, FORGETTING_POWER, PRIOR_CLICKS = 0.11, 0.46, 0.74
# Measured on the same: the power with which its clicks follow its latest impressions and position.
FOLLOWING = 0.53
# Measured on the same: a row with no clicks loses this much to new rows for each part that it keeps, in a month.
# One with so many clicks loses half as much.
FADING, FADING_CLICKS = 0.33, 3.8
# Judged: the loss grows as this power of the months ahead. A row's level rests on at most so many periods.
FADING_POWER, PERIODS_WEIGHED = 0.5, 12
# Judged: the curve of a forecast is fitted to at most so many rows, with this prior precision for each slope.
CURVE_ROWS, CURVE_PRECISION = 10_000, 10.0

# --- The site's later clicks
# Measured on seven sites' totals, as one of the best of a coarse grid: a month's growth has this weight a month later,
# this share of the mean growth goes on, and that shrinks by this factor each month.
GROWTH_MEMORY, GROWTH_KEPT, DAMPING = 0.85, 0.5, 0.8
# Measured on the three of them with over a year of days, where 0.6 to 1 did best: this share of last year's rises and
# falls comes again.
SEASON_KEPT = 0.8
# Judged: half as much does where clicks changed by this log factor in the year, since launches do not come again.
SEASON_GROWTH = 1.5
# Judged: so many clicks are added to each month before two are compared, and to each period before shares are taken.
FEW_CLICKS = 5.0
# Judged: rows follow their own last year if at least this share of it has come again, with this prior precision.
LEAST_REPEATED, REPEAT_PRECISION = 0.2, 2.0
# Judged: a month's searches are not taken to be under this share of the usual. A span is known if this much of it is.
LOWEST_SEASON, KNOWN_SHARE = 0.25, 0.75

# --- Ranges over time
# Measured on the seven sites: the standard deviation of log clicks a month ahead, and its power of the months ahead.
SITE_DRIFT, SITE_DRIFT_POWER = 0.25, 0.6
# Measured on the four histories: a row's relative variance beside the site a month ahead, and the power of the row's
# clicks by which it shrinks.
ROW_DRIFT, ROW_DRIFT_SIZE = 0.32, 0.3
# Judged: it grows as this power of the months ahead. Fits without one site or another gave 0 to 1.2.
ROW_DRIFT_POWER = 0.6
# Judged: these count as so many months of the site's own errors, and so many of its rows' with so many clicks or more.
OWN_MONTHS, OWN_ROWS, BUSY_CLICKS = 3, 40, 5
# Judged: own errors are those of forecasts from so many earlier periods, of the site and of its rows.
SITE_REPLAYS, ROW_REPLAYS = 18, 6

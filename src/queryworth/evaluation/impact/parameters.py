"""The numbers that decide a verdict, each with its origin. "Real history" is that of docs/accuracy.md."""

# --- The days compared
# Judged: a month is four weeks, so that every weekday counts alike.
MONTH = 28
# Measured on real history: each earlier month says this much of what the next says, and a fourth month adds nothing.
DISCOUNT, MONTHS_BEFORE = 0.55, 3
# Judged: a period may have this share of its days on the wrong side of the change, which understates a lift a little.
OVERLAP = 0.1
# Judged: clicks drift so far in three months that later days blur a verdict more than they add to it.
DAYS_AFTER = 92
# Judged: nobody waits longer than this for a verdict.
LONGEST_WAIT = 182

# --- Which untouched rows are like the changed ones
# Judged: rows with under a click a month, with one or two, and with more are compared apart.
SIZE_BANDS = (0.5, 2.5)
# Measured on real history: rows more than this much smaller (in logs) mislead, unless there are fewer than so many.
REACH, ENOUGH_CONTROLS = 0.3, 20
# Judged: a verdict takes so many rows with at least this share of a typical changed row's clicks, and so many clicks
# a month among all the untouched rows.
LEAST_CONTROLS, LEAST_SIZE, LEAST_CLICKS = 5, 0.1, 10
# Judged: added before a logarithm is taken, so that a row with no clicks or few impressions has one.
SOME_CLICKS, SOME_IMPRESSIONS = 0.5, 10
# Measured on real history: the deviation of each trait's effect on log clicks. Half of it gave more false verdicts,
# and twice it found fewer gains.
EFFECT_SPREAD = 0.2

# --- How far rows stray by chance: the variance is NOISE x clicks + DRIFT x clicks squared
# Judged from real history, a month ahead. They count as so many rows beside the site's own.
NOISE, DRIFT, PRIOR_ROWS = 1.5, 0.04, 10
# Judged: the values of DRIFT that are tried lie between these.
DRIFTS = (0.005, 1.5)
# Judged: a row that strayed by more than so many deviations counts as if by that many.
FURTHEST = 3
# Judged: the deviation of what befalls a whole group alike, which no number of rows averages away.
SHARED = 0.03

# --- Verdicts
# Judged: intervals are 90%, and a lift is detectable with 80% power. These are the normal quantiles.
Z, Z_POWER = 1.645, 0.842
# Judged: new pages have won with so many clicks.
NEW_CLICKS = 10
# Judged: Search Console's tables end at 1,000 rows, some of which may since have been merged. A period with so many
# rows, all of them clicked, was cut.
CUT_ROWS = 900

# --- Designing a test
# Judged: the best balanced of so many random splits is taken.
SPLITS = 200

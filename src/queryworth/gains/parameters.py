"""The numbers behind a gain that are not settings, each with its origin."""

# Judged: draws enough for an 80% range, whose ends these are, and outcomes enough to compare kinds of work.
DRAWS, RANGE, ROUGH_DRAWS = 256, (0.1, 0.9), 16
# Judged: positions wander by this much (the deviation of their logarithm) with or without work. It sets the odds of
# the top 3 and the top 10, and cancels out of the gain.
DRIFT = 0.25
# Judged: at an even chance of ranking, a long shot's mean gain is at most two thirds of its 90th percentile.
# Both scale with that chance: the share of draws that are luck, and the bound.
LUCKY_SHARE, LONG_SHOT_BOUND = 1 / 5, 4 / 3
# Judged: in a total, the largest so many pages have their own luck drawn, in so many simulated outcomes.
PAGES_DRAWN, WORLDS = 200, 4096
# Judged: a keyword's own record says in full how it would be clicked near the top from this position up, and
# nothing from this one down.
RECORD_TELLS = (10, 20)
# Judged: vendors round their estimates of a keyword's clicks, so 0 stands for up to this many.
ROUNDING = 0.5


class Climbing:
    """How a keyword's clicks follow its own position. benchmarks/accuracy_gains.py gives the measured figures."""

    # Measured on a retailer's and a software library's keywords, against 5 and 10: the top is from this position up.
    TOP = 7
    # Measured on the same: the share of the click curve's rise that a climb brings in the top, and below it the rise
    # in the log odds of a click for each fall in log position.
    IN_TOP, BELOW = 0.7, 0.8
    # Judged: the standard deviation of each between sites.
    SITE_SD = 0.2
    # Measured on keywords and pages with 10 clicks or more, 8 in 10 of which move by 0.4 to 1.5 times in a month,
    # net of the site's trend: the standard deviation of the logarithm of that.
    DRIFT = 0.5
    # Judged: a site's own climbs are from so many of its last months, each set beside the next so many.
    MONTHS, MONTHS_APART = 13, 3
    # Judged: the factors on a position that count as a climb, and as staying put.
    CLIMBED, STAYED = (0.3, 0.8), (0.9, 1.11)
    # Judged: a position means little with fewer impressions, and a trend with fewer clicks on keywords that stayed.
    LEAST_IMPRESSIONS, LEAST_CLICKS = 20, 10
    # Judged: fewer keywords that climbed do not show how much they differ.
    LEAST_KEYWORDS = 10


class Strength:
    """What a site's pages get, in clicks a month, which anchors a page that does not rank yet."""

    # Measured on five young sites, whose new pages got a mean of 0.1 to 130 each. A site of which nothing is known is
    # taken for the best of them, and a known one has one more page at their geometric middle.
    UNKNOWN_SITE, YOUNG_PAGE = 130.0, 3.6
    # Measured on one site, whose 18 new pages got this share of the mean clicks that its 42 older ones had before.
    NEW_SHARE = 0.25
    # Judged: so many keywords and pages say nothing of a site, and twice as many count for half.
    TOO_FEW = 5
    # Judged: a page ranks if it has this many clicks. So does this share of a site's at least, as of its new ones, so
    # that pages which get nothing count against it.
    CLICKED, RANKING = 1, 0.5

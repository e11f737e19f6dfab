"""The numbers behind a gain that are not settings, each with its origin."""

# Judged: draws enough for an 80% range, whose ends these are.
DRAWS, RANGE = 256, (0.1, 0.9)
# Judged: positions wander by this much (the deviation of their logarithm) with or without work. It sets the odds of
# the top 3 and the top 10, and cancels out of the gain.
DRIFT = 0.25
# Judged: at an even chance of ranking, a long shot's mean gain is at most two thirds of its 90th percentile.
# Both scale with that chance: the share of draws that are luck, and the bound.
LUCKY_SHARE, LONG_SHOT_BOUND = 1 / 5, 4 / 3
# Judged: in a total, the largest so many pages have their own luck drawn, in so many simulated outcomes.
PAGES_DRAWN, WORLDS = 200, 4096


class Strength:
    """How far a site has shown that it can win a keyword for which it does not rank yet."""

    # Judged: the evidence counts for half with this many keywords whose position is known.
    PRIOR_KEYWORDS = 10
    # Judged: one large keyword on page one may be luck, so the site's reach is that of the one in this place.
    REACH_PLACE = 3
    # Judged: any site may win a keyword with this many searches a month, and one so many times its reach.
    ANY_SITE, STRETCH = 50, 3
    # Judged: beyond that, the chance falls with this power of the searches, so that a larger keyword still gains more.
    SIZE_POWER = 0.75
    # Judged: a page's clicks stand for searches won at about this click rate, that of the middle of page one.
    CLICK_RATE = 0.05
    # Judged: a site in ordinary health has at least this share of the queries that it is shown for on page one.
    USUAL_ON_PAGE_ONE = 0.25
    # Judged: past this quantile of the difficulties that it has won, of at least so many, so many points halve it.
    HARDEST, LEAST_WON, HALVING_POINTS = 0.9, 5, 20

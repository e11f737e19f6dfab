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

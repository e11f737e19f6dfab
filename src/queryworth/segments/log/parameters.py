"""The numbers that decide how a log is counted."""


class Overlapping:
    """When files without search ids are taken to hold the same searches."""

    # Judged: the kinds of row that a file may have more often than the others, for each that it has as often. Clicks
    # that came late change a few. With different searches and Poisson counts, this ratio is above 0.17 wherever the
    # equal kinds are 2% of all.
    CHANGED = 0.1
    # Judged: the fewest equal kinds, and their least share of the file's, of which either bar will do. With different
    # searches that share is at most 0.37.
    BARS = ((60, 0.02), (8, 0.8))
    # Judged: rows that also agree in their time of day say more.
    BAR_WITH_CLOCK = (3, 0.8)
    # Judged: the sample is about as large as a log of this size. Rows with no time are of few kinds, so of those at
    # least one in so many is taken.
    SAMPLED_BYTES, THINNEST_UNTIMED = 2**20, 16

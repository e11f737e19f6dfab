"""The numbers that decide a plan's advice and are not settings, by subject, each with its origin."""


class Work:
    """What to do to a page."""

    # Judged: a page is kept as it is when work would add less than this share to its clicks.
    WORTH_WORK = 0.03
    # Judged: a title is an hour's work, so it is advised alone when it brings this share of what all the work would.
    TITLE_SUFFICES = 0.5
    # Judged: an average position better than this is first place, and from this one up nothing holds a page back.
    FIRST, NEAR_TOP = 1.5, 3
    # Judged: as a page's target, a keyword counts this much if it reads badly in a title, and if it does not rank yet.
    AWKWARD_TARGET, UNRANKED_TARGET = 0.02, 0.3
    # Judged: page one is a long shot below this chance.
    LONG_SHOT = 0.1
    # Judged: a title's worth in points of authority is told only within these.
    CREDIBLE_POINTS = (2, 30)


class Merging:
    """Which pages compete."""

    # Judged: below this share of a keyword's impressions, a page that Search Console lists is no contender.
    LEAST_SHARE = 0.2
    # Judged: two listings from this position up are a success, not a clash.
    NEAR_TOP = 3
    # Judged: pages merge if their headlines share this much of their terms, and they contest this many keywords.
    NEAR_DUPLICATE, LEAST_CONTESTED = 0.75, 2


class Selection:
    """Which pages fill the plan, unless a number is asked for."""

    # Judged: so many at most, none with fewer clicks than this, or less than this share of the best page's.
    PAGES, LEAST_CLICKS, TRIFLE = 20, 1, 0.01


class Channels:
    """What is worth SEO or ads."""

    # Judged: SEO takes this many expected clicks, or else this chance of page one. An ad takes this many searches.
    LEAST_CLICKS, GOOD_ODDS, LEAST_SEARCHES = 0.5, 0.1, 10


class Lists:
    """What the short lists and the checks point out."""

    # Judged: in standard deviations of a count, smaller differences are chance.
    CLEARLY = 2.5
    # Judged: the positions of a quick win.
    WITHIN_REACH = (3.5, 20.5)
    # Judged: few clicks are under this share of the usual. Under this one, of so many expected, they are robots'.
    FEW_CLICKS, NO_CLICKS, MANY_EXPECTED = 0.5, 0.1, 40
    # Judged: a decline keeps under this share of its clicks or searches, or loses this many places.
    KEPT_SHARE, LOST_PLACES = 0.85, 5
    # Judged: it ranks lower if its position grew by this factor, and by this much.
    LOWER_FACTOR, LOWER_PLACES = 1.25, 0.5
    # Judged: keywords should hold this share of the site's clicks.
    FAIR_COVERAGE = 0.5


class Months:
    """The path month by month."""

    # Judged: its least and greatest length.
    LENGTH = (12, 36)


class Reviewing:
    """A plan against what then happened."""

    # Judged: the other pages show the site's trend from this many clicks, and one page its wander from this many.
    CLICKS_FOR_TREND, CLICKS_FOR_WANDER = 30, 5
    # Judged: no page adds more than this to the wander's relative variance.
    MOST_WANDER = 4
    # Judged: a page has moved when its position fell by a tenth more than the others' did. The top has no room to.
    MOVED, NO_ROOM = 0.9, 3
    # Judged: a setting's present value counts as this many pages, so that a few pages change it little.
    PRIOR_PAGES = 10
    # Judged: an export with a smaller share of the plan's keywords is another site's.
    LEAST_OVERLAP = 0.1

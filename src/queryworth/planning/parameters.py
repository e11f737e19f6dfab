"""The numbers that decide a plan's advice and are not settings, by subject, each with its origin."""


class Work:
    """What to do to a page."""

    # Judged: a page is kept as it is when work would add less than this share to its clicks.
    WORTH_WORK = 0.03
    # Judged: a title is an hour's work, so it is advised alone when it brings this share of what all the work would.
    TITLE_SUFFICES = 0.5
    # Judged: an average position better than this is first place, and from this one up nothing holds a page back.
    FIRST, NEAR_TOP = 1.5, 3
    # Judged: as a page's target, a keyword counts this much for a rank not yet won.
    UNRANKED_TARGET = 0.3
    # Judged: with no searches known, a keyword that is near the top already counts this much in the order of pages.
    NEARLY_WON = 0.15
    # Judged: page one is a long shot below this chance.
    LONG_SHOT = 0.1
    # Judged, to bound the time: titles are drafted for so many pages before the work is chosen.
    TITLES_DRAFTED = 60
    # Judged: a reason names so many subtopics.
    PHRASES_NAMED = 2


class Merging:
    """Which pages compete."""

    # Judged: below this share of a keyword's impressions, a page that Search Console lists is no contender.
    LEAST_SHARE = 0.2
    # Judged: two listings from this position up are a success, not a clash.
    NEAR_TOP = 3
    # Judged: pages merge if their headlines share this much of their terms, and they contest this many keywords.
    NEAR_DUPLICATE, LEAST_CONTESTED = 0.75, 2
    # Judged: a pair is told of if so many clicks are at stake, and the second page ranks this well.
    LEAST_CLICKS, CONTENDS = 5, 30


class Faults:
    """What a brief says is wrong with a page."""

    # Judged: it decays if it kept under this share of the clicks that the site's other pages did.
    KEPT_SHARE = 0.75
    # Judged: so many of its duplicates are named.
    NAMED = 2


class Hidden:
    """The searches that an export does not list."""

    # Judged: fewer clicks than this in the export are too few to forecast from, or to give a page a row.
    LEAST_CLICKS = 10
    # Judged: a page's clicks come from no lower than this position, however low its average.
    CLICKED_AT = 7
    # Judged: a whole page averages this position or better only as a link under the site's name.
    BY_NAME = 5
    # Judged: a page's reason tells of them from this share of its clicks.
    TOLD_SHARE = 0.2


class Selection:
    """Which pages fill the plan, unless a number is asked for."""

    # Judged: so many at most, none with fewer clicks than this, or less than this share of the best page's.
    PAGES, LEAST_CLICKS, TRIFLE = 20, 1, 0.01
    # Judged: a page with under this share of the best one's worth must bring a click for every so many hours.
    FAR_BEHIND, HOURS_A_CLICK = 0.33, 3
    # Judged, to bound the time: pages with nothing to do give way to others so many times.
    ROUNDS = 8
    # Judged: quicker pages take the place of larger ones while the set keeps this share of the most that it could earn.
    # None does with under this share of the smallest one's money.
    KEPT_MONEY, TOO_SMALL = 0.9, 0.1


class Values:
    """What a click is worth."""

    # Judged: before the data, pages of a section, and sections, differ as a gamma of this shape, which is by about 70%.
    # Its logarithm has this deviation.
    SHAPE, SHAPE_SPREAD = 2.0, 1.0
    # Judged: a search for the brand converts this many times better. The ads' record counts as much from so many
    # conversions.
    BRAND_ADVANTAGE, BRAND_CONVERSIONS = 3.0, 20
    # Judged: orders differ in size by this share of their mean.
    ORDER_SPREAD = 0.7
    # Judged: where at most this share of the pages earn, one that does has one order.
    SELDOM = 0.25
    # Judged: revenue under this share of what the conversions are said to be worth is not what the site lives on.
    STRAY_REVENUE = 0.1
    # Judged: a value is called the page's own when its record has this weight in it.
    MOSTLY_OWN = 0.5
    # Judged: with fewer conversions than this, chance alone moves the site's value by a fifth.
    FEW_CONVERSIONS = 25
    # Judged: payback is looked for over at least this many months, and returns are summed over the first so many.
    HORIZON, FIRST_YEAR = 24, 12


class Twins:
    """Which rows are the same work."""

    # Judged: so many of the best rows are compared beyond those asked for, so many at most, each by so many keywords.
    LOOKED_AT, MOST_LOOKED_AT, KEYWORDS = 150, 600, 40
    # Judged: a narrower need with under this share of another's searches is a section of its page.
    MINOR = 0.25
    # Judged: a check goes with its likeliest page's own row from this chance.
    PAGE_CHANCE = 0.5
    # Judged: a page's reason names so many of its twins.
    NAMED = 2


class Swings:
    """How far an assumption moves the gain."""

    # Judged: it is tried with so many times its effect, and told of if that moves the gain by this share.
    TIMES, TRIFLE = (0.5, 2), 0.001
    # Judged: so many of the largest keywords are drawn again, and as many of the rest.
    KEYWORDS = 500


class Channels:
    """What is worth SEO or ads."""

    # Judged: SEO takes this many expected clicks, or else this chance of page one. An ad takes this many searches.
    LEAST_CLICKS, GOOD_ODDS, LEAST_SEARCHES = 0.5, 0.1, 10


class Buying:
    """Which keywords to advertise on."""

    # Judged: beside a search that says "buy", one that is likely a buyer's counts this much, and one that may be, this.
    LIKELY, PERHAPS = 0.4, 0.1
    # Judged: a thing for which the site is not on the first two pages, in any wording, counts this much.
    UNRANKED = 0.2
    # Judged: from this many keywords, a word that only one of them has is a sign of junk.
    MANY_KEYWORDS = 200
    # Judged: each kind of advice lists so many keywords, and none to try with under this share of the best one's worth.
    LISTED, TRIFLE = 50, 0.01
    # Judged: one conversion may be luck, so a term to keep has this many.
    PROVEN = 2


class Waste:
    """Which of an account's spend is wasted. benchmarks/accuracy_waste.py measures the false alarms and the power."""

    # Judged: waste brings under this share of the usual conversions for its cost, and is told from this chance.
    SHARE, SURE = 1 / 3, 0.9
    # Judged: with fewer conversions than this, the usual rate is too unsure, and only huge losses could show.
    LEAST_CONVERSIONS = 30
    # Judged: a phrase has at most so many words, and at least so many terms, which should bring so many conversions.
    LONGEST, LEAST_TERMS, LEAST_EXPECTED = 3, 2, 2
    # Judged: a term's conversions count up to this many times the usual, and this many more.
    STAR_TIMES, STAR_MORE = 4, 2
    # Judged: the deviations of terms' and of phrases' log rates that an account may have, each as likely.
    TERM_SPREADS, PHRASE_SPREADS = (0.3, 0.45, 0.6, 0.75, 0.9, 1.1, 1.3), (0.2, 0.3, 0.45, 0.6, 0.8)
    # Judged: junk converts at under this share of the usual. How many terms or phrases may be junk, with the chances.
    JUNK, JUNK_SHARES = 0.2, {0.003: 0.25, 0.01: 0.25, 0.03: 0.25, 0.1: 0.15, 0.2: 0.1}
    # Judged: a phrase that cannot be blocked has at most so many of its terms blocked, since campaigns have a limit.
    MOST_EXACT = 200
    # Judged: a campaign with no conversion where so many were due may not be tracked.
    IDLE_CAMPAIGN = 5
    # Judged: under this share of the account's cost is not worth a row, and a row shows so many of its terms.
    TRIFLE, EXAMPLES = 0.005, 3
    # Judged: another company's name is pointed out from this many clicks.
    NAME_CLICKS = 2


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
    # Judged: a row is worth acting on with this many clicks at stake, and a reader acts on no more rows than these.
    LEAST_STAKE, MOST_ROWS = 1, 12


class Months:
    """The path month by month."""

    # Judged: its least and greatest length.
    LENGTH = (12, 36)


class Reviewing:
    """A plan against what then happened."""

    # Judged: before a review, a site's gains may be off the forecast by this share, as a deviation.
    FACTOR_SPREAD = 0.5
    # Judged: no review suggests a `gain_factor` outside these. At 0, a plan would choose no page.
    FACTORS = (0.1, 3)
    # Judged: a page has moved when its position fell by a tenth more than the others' did. The top has no room to.
    MOVED, NO_ROOM = 0.9, 3
    # Judged: a setting's present value counts as this many pages, so that a few pages change it little.
    PRIOR_PAGES = 10
    # Judged: an export with a smaller share of the plan's keywords is another site's.
    LEAST_OVERLAP = 0.1


class Asking:
    """The questions for the user."""

    # Judged: so many take five minutes. A kind has this many before any has more, and each shows so many keywords.
    MOST, OF_A_KIND, EXAMPLES = 10, 3, 3
    # Judged: a trifle has fewer clicks than this at stake, or less than this share of the chosen pages' gain.
    LEAST_CLICKS, TRIFLE = 1, 0.01
    # Judged: where the gain is unknown, it takes this many keywords that are set aside.
    LEAST_KEYWORDS = 3
    # Judged: a name made of common words has at most this many.
    NAME_WORDS = 3
    # Judged: addresses are offered if their chances add up to this. Otherwise the answer is seldom among them.
    OFFERED = 0.25
    # Judged: an answer lists at most this many keywords, and so many stand for a page in a comparison.
    LISTED = 12
    # Judged, to bound the time: the subjects of a kind that are tried, the off-topic keywords that are grouped, and
    # the pages that are compared.
    TRIED, GROUPED, COMPARED = 40, 2_000, 300


class Themes:
    """The summary by topic. The judgements were made on seven real sites' keywords."""

    # Judged: there are so many topics at most, each with so many keywords and this share of the whole at least.
    MOST, LEAST_KEYWORDS, LEAST_SHARE = 10, 3, 0.015
    # Judged: a topic counts as its size to this power, and each search for topics leaves out those over a share.
    EVENNESS, LARGEST = 0.6, (0.35, 0.25)
    # Judged: a word is no name by itself if this share of its uses are beside one of so many others.
    BOUND, PARTNERS = 0.9, 2
    # Judged: a name takes in the word that follows it this often.
    FOLLOWED = 0.75
    # Judged: what the topics leave of a common word is listed from this share, for so many words.
    GENERAL, MOST_GENERAL = 0.05, 2
    # Judged: a page is about the topic that has more than this share of it.
    MOST_OF_PAGE = 0.5
    # Judged, to bound the time: the keywords and phrases from which topics are chosen, and the rounds of swaps.
    KEYWORDS, PHRASES, ROUNDS = 3_000, 150, 2
    # Judged: so many rivals are shown, in the topics where this share of the searches has known rivals.
    RIVALS, COMPARED = 5, 0.25


class Typing:
    """A page that the user typed, and the plan does not know."""

    # Judged: so many others are offered, down to this ratio of difflib's, which is about one slip in five letters.
    OFFERED, LEAST_ALIKE = 3, 0.8

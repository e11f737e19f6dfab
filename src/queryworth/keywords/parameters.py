"""The numbers that decide what a keyword is taken to be, by subject, each with its origin."""

from typing import Final

# Cited from Google's results pages: the organic results on the first page, and on the first two.
PAGE_ONE, PAGE_TWO = 10, 20


class Brand:
    """Which names are the site's own."""

    # Judged: a site is at least this high for its own name, in at least this share of the searches that hold it.
    NEAR_TOP, TOPPED_SHARE = 5, 0.5
    # Judged: in fewer of the keywords than these shares, the domain's name is no trade's: anywhere, and in a bare list.
    RARE_SHARE, LISTED_SHARE = 0.05, 0.3
    # Judged: a word in this many keywords apart from the site's name is an everyday word of its trade.
    EVERYDAY_USES = 3
    # Judged: the fewest letters of initials, and of a name whose end or misspelling is looked for.
    SHORTEST_INITIALS, SHORTEST_NAME = 3, 4
    # Judged: of the most clicked searches so many are tried. A name has so many pages and keywords, beside others.
    NAMES_TRIED, LEAST_PAGES, LEAST_KEYWORDS, LEAST_OTHERS = 30, 3, 8, 20
    # Judged: it has this many clicks, and this share of all.
    LEAST_CLICKS, LEAST_CLICK_SHARE = 30, 0.1
    # Judged: its typical position is this good, and it is so many times better placed, and more clicked, than the rest.
    TYPICAL_POSITION, POSITION_RATIO, CLICK_RATIO = 4, 2.5, 3
    # Judged: a misspelling is near the top in this share of its searches, and this many times rarer than the name.
    MISSPELLING_TOPPED, MISSPELLING_RARITY = 0.6, 5
    # Judged: a site is at least this high for its short name alone, and for a search for a former name's home page.
    ALONE_WITHIN = 3
    # Judged: a name that leads to the home page is clicked this many times more than other searches near the top.
    HOME_CLICK_RATIO = 2
    # Judged: a former name is in this many keywords. A given term this long is also looked for with spaces in it.
    FORMER_KEYWORDS, SHORTEST_SPACED = 3, 6


class Names:
    """Which searches are for another site. Frequencies are Zipf values: 3 is once in a million words, 4 ten times."""

    # Judged: whoever is this high for a name is where its searchers are going.
    DESTINATION = 2
    # Judged: a word in more than this share of the keywords, and this many, is the list's subject and not a name.
    SUBJECT_SHARE, SUBJECT_COUNT = 0.12, 10
    # Judged: a site's name has this many letters, and is a common phrase once this many other sites' titles use it.
    SHORTEST, COMMON_IN_TITLES = 3, 2
    # Judged: a name this frequent is mostly a subject (a device, a platform). A plain word this rare may be a name.
    HOUSEHOLD, UNUSUAL = 4.0, 3.7
    # Judged: no company's name is more frequent than the first, and no misspelling than the second.
    EVERYDAY, SELDOM = 5.1, 2.0
    # Judged: the share of a word's uses that shows what it is, and of a keyword that a page for it is about.
    MOSTLY = 0.5
    # Judged: a domain written as several words is a name if it is in this share of the keywords of the rarest.
    OFTEN = 0.25
    # Judged: a plain word is also a name if it opens this share of its keywords, and so many, and this share,
    # ask what one asks about a company.
    OPENS, LEAST_ASKED, ASKED_SHARE = 0.8, 2, 0.15
    # Judged: searchers pass a site over if it gets under this share of its usual clicks, of which so many were due.
    PASSED_OVER, CLICKS_DUE = 0.1, 20
    # Judged: a site's name is one of the site's own subjects once this many titles have it.
    LEAST_TITLES = 3
    # Judged: a keyword of at most this many words that a vendor calls navigational is itself the name.
    MOST_WORDS = 2
    # Measured on six sites' rankings, as how often names reach page one over how often the rest do: 0.39 and 0.50 on
    # two that mention schools, and 0.93 to 1.57 on a directory, a dealer and two full of medical terms.
    BEHIND = 0.67
    # Judged: that takes this many ranked keywords of each sort.
    LEAST_RANKED = 20
    # Judged: it takes this many unknown words to show that a list is in a language that the dictionary lacks.
    LEAST_UNKNOWN = 20
    # Judged: a gap in a phrase is for places once this many known ones fill it, and this share of all that do.
    LEAST_PLACES, PLACE_SHARE = 2, 0.2
    # Judged: a word this long is a misspelling of one that is a slip away and in this many times more keywords.
    SHORTEST_MISSPELT, MISSPELLING_RARITY = 6, 3


class Garbling:
    """Which keywords nobody types."""

    # Judged: a doubled word is garbled if this many keywords have it, and under this share of them double it.
    LEAST_USES, USUALLY_DOUBLED = 5, 0.4
    # Judged: a word is out of place at the front if it closes this share of so many keywords, and opens under this.
    CLOSES, LEAST_PLACED, OPENS = 0.5, 20, 0.15
    # Judged: advertisers bid on a search this large, if they do on this share of at least so many others as large.
    BID_ON_VOLUME, USUALLY_PRICED, LEAST_PRICED = 1000, 0.8, 20


class Topics:
    """What a site and its pages are about."""

    # Judged: a page or a site is about a keyword once it has this share of its terms' weight.
    MOST_OF_IT = 0.6
    # Judged: a term is a page's own once it is in this share of its page-one keywords, and this many.
    RECURRING_SHARE, RECURRING_COUNT = 0.1, 2
    # Judged: with fewer known terms, or fewer results pages that list the site this high, its topics are not known.
    LEAST_VOCABULARY, LEAST_RESULTS_PAGES, LISTED_WITHIN = 25, 10, 30
    # Judged: so many titles of a results page are read. With a smaller share of familiar terms it is off topic.
    TITLES_READ, FAMILIAR_SHARE = 6, 0.08
    # Judged: as if the list had this many more keywords, which keeps terms' weights mild where counts say little.
    PRIOR_KEYWORDS = 20


class Variants:
    """Which keywords share one volume."""

    # Judged: below this volume, and this cost per click, equal figures are usually chance.
    TELLING_VOLUME, TELLING_PRICE = 500, 5
    # Judged: synonyms differ in at most this many terms.
    MOST_DIFFERING = 2


class Matching:
    """Which page serves a keyword. The weights of the evidence are in matching_weights.toml."""

    # Judged: a shortlist has so many pages by their words, by where like keywords go, and by their size.
    BY_WORDS, BY_NEIGHBOURS, BY_SIZE = 14, 5, (4, 40)
    # Judged: with many keywords, the largest pages make no more pairs than this.
    PAIRS_BY_SIZE = 300_000
    # Judged: where the files show the site for other keywords only, the odds of having no page grow by this factor if
    # no page is like it at all, and not at all if one fits this well.
    UNSEEN_ODDS, GOOD_FIT = 10, 0.6
    # Judged: a word or gram leads to at most so many of its holders, and a keyword keeps so many pages.
    HOLDERS, KEPT = 60, 3
    # Judged: so many like keywords vote, each by this power of its cosine, against an abstention of this weight.
    NEIGHBOURS, NEARNESS, SILENT_VOTE = 10, 3, 0.1
    # Judged: a word has at most so many other spellings, whose grams have at least this cosine with its own.
    SPELLINGS, LEAST_ALIKE = 8, 0.35
    # Judged: in another script, a word with the same consonants counts this much, if they are so many. So are initials.
    SOUNDS_ALIKE, SHORTEST_SOUND = 0.7, 3
    # Judged: a word counts half once a page's text has it this often. So many letters are read of a page, and of all.
    HALF_SAID, LETTERS_A_PAGE, LETTERS_IN_ALL = 4, 20_000, 20_000_000
    # Judged: more folders side by side than this are items, not kinds.
    MOST_FOLDERS = 12
    # Judged: a word shorter than this is so slight a sign of a language, and the usual one leads by this much.
    SHORTEST_EVERYDAY, SLIGHT_SIGN, USUAL_LEAD = 3, 0.4, 0.55
    # Judged: on a shortlist, the least known page loses this share of its likeness, as does one in another language.
    FAVOUR = 0.25


class Naming:
    """When a guessed page is named, and when a new one is advised."""

    # Measured on eight sites (benchmarks/fit_matching.py): the least chance, on average over a need's keywords.
    LIKELY = 0.75
    # Judged: a keyword goes with them only if the page is at least this likely for it.
    ALONG = 0.65
    # Measured on the same: from this chance of having no page, a new one is advised for under a fifth of the keywords
    # that have one.
    NO_PAGE = 0.33
    # Judged: a less likely page is not worth a look, nor worth naming as the nearest to a new one.
    WORTH_A_LOOK, NEAREST = 0.05, 0.2
    # Judged: a page's keywords may add up to this many times its own clicks, as the two are counted differently.
    ROOM = 1.1
    # Judged: a copy is worth merging once it has this share of its page's impressions.
    COPY_SHARE = 0.1


class Phrasing:
    """Which keyword names a page."""

    # Judged: a keyword counts this much if it reads badly in a title, if it is one word or has a clipped one, and if
    # its words also come in a more usual order.
    AWKWARD, TERSE, SHUFFLED = 0.02, 0.1, 0.5
    # Judged: an order is the more usual by this factor.
    MORE_USUAL = 2
    # Judged: a keyword counts this much if the page's title and address have none of it.
    OFF_PAGE = 0.4
    # Judged: a letter in over this share of a group's keywords is no slip.
    USUAL = 0.5
    # Judged: its likeness to the rest of its group is raised to this power, and to this where size is no guide.
    BY_SIZE, BY_SUBJECT = 3, 6


class Overlap:
    """How far two groups are one need."""

    # Judged: a group insists on a meaning that is in this share of its searches, and says one that is in this.
    # It also insists on what it says in its target.
    INSISTS, SAYS = 0.75, 0.25
    # Judged: a meaning in this share of at least so many keywords is the list's subject.
    SUBJECT, LEAST_KEYWORDS = 0.5, 50


class Grouping:
    """Which keywords one page can serve."""

    # Judged: a cosine of three results in ten, the trade's usual rule, among at least so many results.
    SHARED_RESULTS, LEAST_RESULTS = 0.3, 3
    # Judged: a term finds at most this many leaders. A commoner one still counts in the likeness of those found.
    LEADERS_PER_FEATURE = 12

    # Judged: the fewest letters of a term that may be a typo, and the most of initials and of a clipped word.
    SHORTEST_TYPO, MOST_INITIALS, LONGEST_CLIPPED = 5, 4, 7
    # Judged: a short form stands among the same words as the full one so often, and in this share of its uses.
    INITIALS_CONTEXTS, CLIPPED_CONTEXTS, CONTEXT_SHARE = 2, 3, 0.15
    # Judged: a typo is of a term that the list uses this often.
    USUAL_USES = 3
    # Judged: a clipped word is at most this much commoner in the language than the full one, in powers of ten.
    CLIPPED_LEAD = 0.3

    # Measured on ten sites' rankings (benchmarks/accuracy_grouping.py): the log odds that two keywords share a page,
    # by their cosine, and what each trait adds to the log of a meaning's squared weight.
    INTERCEPT, SLOPE = -4.22, 6.12
    EFFECTS: Final = {
        "rarity": 3.97,
        "uses": 0.89,
        "once": -0.2,
        "commonness": -0.31,
        "neutral": -1.31,
        "number": 0.52,
        "brevity": 1.66,
        "optional": -0.32,
    }
    # Measured on the same: the length of the longest lists.
    MEASURED_LENGTH = 1000
    # Measured on the same: F1 is within 0.01 of its best from 0.25 to 0.4, and the top of that range merges least.
    LEAST_CHANCE = 0.4
    # Judged: whatever a site's own pages suggest, the cosine at which groups join is in this range.
    LIKENESS_RANGE = (0.45, 0.75)
    # Measured on the same, as the best of five tried: prior standard deviations of a site's and a word's own shift.
    SITE_SPREAD, WORD_SPREAD = 0.3, 0.5
    # Judged: a known keyword is paired with so many others a meaning. So many pairs are fitted, in so many steps.
    PARTNERS, MOST_PAIRS, STEPS = 3, 30_000, 30
    # Judged: a site ignores a contrast once this many known pairs differ in it, and this share of them have one page.
    LEAST_CLASHES, IGNORED_SHARE = 10, 0.8
    # Judged: so many points are all compared. More are compared in blocks of this size, cut so many ways.
    WHOLE_BLOCK, BLOCK, TURNS = 2500, 250, 3
    # Judged: groups were nearly joined at this share of the cosine that joins them.
    NEARLY = 0.7

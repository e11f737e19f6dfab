"""The numbers that decide what a keyword is taken to be, by subject, each with its origin."""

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


class Names:
    """Which searches are for another site."""

    # Judged: whoever is this high for a name is where its searchers are going.
    DESTINATION = 2
    # Judged: a word in more than this share of the keywords, and this many, is the list's subject and not a name.
    COMMON_SHARE, COMMON_COUNT = 0.02, 3
    # Judged: a site's name has this many letters, and is a common phrase once this many other sites' titles use it.
    SHORTEST, COMMON_IN_TITLES = 3, 2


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
    """Which keywords share one volume, and which nobody types."""

    # Judged: below this volume, and this cost per click, equal figures are usually chance.
    TELLING_VOLUME, TELLING_PRICE = 500, 5
    # Judged: synonyms differ in at most this many terms.
    MOST_DIFFERING = 2
    # Judged: a doubled word is garbled if this many keywords have it, and under this share of them double it.
    LEAST_USES, USUALLY_DOUBLED = 5, 0.4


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


class Grouping:
    """Which keywords one page can serve."""

    # Judged: a cosine of three results in ten, the trade's usual rule, among at least so many results.
    SHARED_RESULTS, LEAST_RESULTS = 0.3, 3
    # Measured on four sites' rankings (benchmarks/accuracy_grouping.py): the cosine of two keywords' terms.
    SHARED_TEXT = 0.5
    # Judged: a term finds at most this many leaders. A commoner one still counts in the likeness of those found.
    LEADERS_PER_FEATURE = 12

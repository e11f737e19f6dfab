"""The numbers that decide a brief, by subject, each with its origin."""


class Wordings:
    """When a text says a word."""

    # Judged: from this length a word is said by one that is a slip away, as "centre" is by "center".
    SHORTEST_SLIP = 5
    # Judged: a text of up to so many terms is a name, which says a word from this many of its first letters.
    NAME_TERMS, SHORTEST_CLIPPED = 30, 3
    # Judged: a keyword that ranks below this may be about another thing.
    FAR_DOWN = 30
    # Judged: a word that this share of at least so many keywords have is the subject of the whole site.
    SUBJECT_SHARE, MANY_KEYWORDS = 0.15, 100
    # Judged: so is one in the keywords of this share of at least so many pages.
    PAGES_SHARE, MANY_PAGES = 0.25, 24
    # Judged: a page is briefed by so many of its largest keywords, and by so many letters of its text.
    KEYWORDS, LETTERS = 200, 100_000


class Style:
    """The pattern of a site's titles."""

    # Judged: a part that this share of the titles have, and at least so many, is the site's name or slogan.
    USUAL, LEAST_TITLES = 0.2, 3
    # Judged: a word in this share of at least so many titles tells no page from another.
    EVERYWHERE, MANY_TITLES = 0.3, 10
    # Judged: titles are in title case if this share of their later words have a capital.
    CAPITALS = 0.6
    # Judged: a word that the dictionary lacks is initials up to this length.
    LONGEST_INITIALS = 4
    # Judged, to bound the time: spellings are learned from so many titles of results, and the text of so many pages.
    TITLES_READ, PAGES_READ = 5_000, 100


class Titles:
    """When another title is proposed."""

    # Judged: it must have all the words of this much more of the page's searches, as a change has its risk.
    BETTER = 0.1
    # Judged: it is weighed on so many keywords, and drafted for so many.
    WEIGHED, DRAFTED = 30, 4
    # Judged: a title with more characters is cut on a phone too, however narrow they are.
    LONGEST = 70
    # Judged: a smaller rise in its relevance to the target is no rise.
    CLEARLY = 0.005
    # Judged: the share of searches that a good title has whole is worth telling from this one.
    MOST = 0.5


class Subtopics:
    """What a page should also cover."""

    # Judged: so many at most, each with this share of the page's searches and so many searches.
    MOST, LEAST_SHARE, LEAST_SEARCHES = 8, 0.005, 5
    # Judged: a page that ranks this well for a search has answered it, whatever its words.
    ANSWERED = 2.5


class Links:
    """Which links to add."""

    # Judged: so many to a page, and so many from one.
    TO_A_PAGE, FROM_A_PAGE = 3, 4
    # Judged: anchors come from a page's names and so many keywords, and have at most so many words.
    KEYWORDS, WORDS = 10, 5
    # Judged: a shorter paragraph is a heading, a button or a cell.
    LEAST_LETTERS = 40
    # Judged: a lone word makes an anchor from this length.
    SHORTEST_WORD = 4
    # Judged: so many of an anchor's places are looked at, and so many letters around it are quoted.
    PLACES, CONTEXT = 200, 70


class Rivals:
    """What is told of the pages that rank."""

    # Judged: a lead in authority is told from so many points.
    POINTS = 5
    # Judged: a kind of page is the one that ranks when so many of the top ten are of it.
    OF_A_KIND = 3
    # Judged: a page is near a new one if it has this share of the target's words, by their rarity.
    NEAR = 0.4

"""The numbers by which a file is known from its values, where its headers do not tell."""

# Judged: this many rows below a header show what its columns hold.
SAMPLE_ROWS = 50

# Judged: a column is of a kind if this share of its cells is. The rest may be totals, or slips.
MOST_CELLS = 0.9

# Judged: a click rate is written to a whole percent at the coarsest.
RATE_ROUNDING = 0.0051

# Judged: with no click rate to check, so many rows in Search Console's order are not in it by chance.
ROWS_TO_SHOW_AN_ORDER = 10

# Judged: Search Console has fewer devices, kinds of appearance or filters than this.
BREAKDOWN_ROWS = 15

# Judged: Google and ISO 3166 give the same name to at least this share of countries.
KNOWN_COUNTRIES = 0.5

# Judged: titles are mostly shorter than this many letters, and descriptions longer.
TITLE_LETTERS = 100

# Judged: a line with more words than this is a sentence, and no keyword.
KEYWORD_WORDS = 10

# Judged: rank trackers look no further down than this.
DEEPEST_POSITION = 100

# Judged: Search Console's average positions pass 100, but not this.
DEEPEST_AVERAGE = 1000

# Measured on two Semrush exports, all 2,427 of whose volumes over 100 are among these: the steps Google rounds to.
VOLUME_STEPS = """110 140 170 210 260 320 390 480 590 720 880 1000 1300 1600 1900 2400 2900 3600 4400 5400 6600 8100
    9900 12100 14800 18100 22200 27100 33100 40500 49500 60500 74000 90500 110000 135000 165000 201000 246000 301000
    368000 450000 550000 673000 823000 1000000"""

# Judged: so many different steps, and hardly any other number, are not there by chance.
STEPS_TO_SHOW_VOLUMES = 3

# Judged: a header that was missed for its title rows is looked for this far down, to say so.
ROWS_TO_FIND_A_LATE_HEADER = 1000
# Judged: rankings of different folders are of one moment if they were made within so many days.
DAYS_MADE_TOGETHER = 31

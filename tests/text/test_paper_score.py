import numpy as np
import polars as pl
import pytest

import queryworth as qw
from queryworth.text.paper import term_title_matrix
from queryworth.text.tokens import term_tokens, word_tokens

# Nagpal and Petersen's Table A1, and the titles in which Table A2 counts each term.
TITLES = [
    "a culinary program is what",
    "about culinary school",
    "academy of culinary arts",
    "accredited culinary school",
    "advanced culinary techniques and management",
    "bobby flay education",
    "art of baking course",
    "baking school",
    "baker pastry chef schools",
    "bakery and pastry arts",
    "bakery chef college",
    "bakery classes nyc",
    "bakery program",
]
TABLE_A2 = {"academi": [3], "art": [3, 7, 10], "chef": [9, 11], "class": [12], "colleg": [11], "cours": [7]}
TABLE_A2 |= {"culinari": [1, 2, 3, 4, 5], "educ": [6], "flay": [6], "manag": [5], "nyc": [12], "pastri": [9, 10]}
TABLE_A2 |= {"program": [1, 13], "school": [2, 4, 8, 9], "techniqu": [5]}


def score(keywords, titles, **options):
    return qw.relevance({"keyword": keywords, "title": titles}, method="paper", language="english", **options)


@pytest.mark.parametrize(
    ("keyword", "title", "prominence", "proximity"),
    [
        ("Culinary Institute", "Culinary and arts professional institute", 0.75, 0.5),
        ("Culinary Institute", "Culinary Institute and arts academy", 1, 1),
        ("Culinary academy", "Culinary Academy in Pennsylvania state", 1, 1),
        ("Culinary academy", "Art Institute and Culinary academy", 0.5, 1),
    ],
)
def test_the_papers_worked_examples(keyword, title, prominence, proximity):
    row = score([keyword], [title]).select("prominence", "proximity", "query_score").row(0)
    assert row == pytest.approx((prominence, proximity, prominence * proximity))


def test_the_term_title_matrix_is_table_a2():
    documents = term_tokens(word_tokens(pl.Series(TITLES)), "english")
    rows = dict(zip(documents.vocabulary, term_title_matrix(documents).toarray(), strict=True))
    assert {term: list(np.flatnonzero(rows[term]) + 1) for term in TABLE_A2} == TABLE_A2


def literal_scores(keywords, titles, rank, weighting):
    """Equations A1-A9 one pair at a time, with a dense SVD."""
    documents = [text.split() for text in dict.fromkeys(keywords + titles)]
    vocabulary = sorted({term for document in documents for term in document})
    matrix = np.array([[document.count(term) for document in documents] for term in vocabulary], float)
    if weighting == "tf-idf":
        matrix *= 1 + np.log((1 + len(documents)) / (1 + (matrix > 0).sum(axis=1, keepdims=True)))
        matrix /= np.linalg.norm(matrix, axis=0)
    left, strengths, right = np.linalg.svd(matrix, full_matrices=False)
    reduced = left[:, :rank] * strengths[:rank] @ right[:rank]
    unit = dict(zip(vocabulary, reduced / np.linalg.norm(reduced, axis=1, keepdims=True), strict=True))
    for keyword, text in zip(keywords, titles, strict=True):
        query, title = list(dict.fromkeys(keyword.split())), text.split()
        matched, size = {term for term in query if term in title}, len(title)
        offsets = [
            np.mean([max(i - query.index(term), 0) for i in range(size) if title[i] == term]) for term in matched
        ]
        window = min(j - i for i in range(size) for j in range(i + 1, size + 1) if matched <= set(title[i:j]))
        cosines = [unit[term] @ unit[other] for term in query for other in title if other not in query]
        prominence = 1 - np.mean(offsets) / size if matched else 0
        yield prominence, len(matched) ** 2 / window / len(query), np.mean(cosines or [0])


@pytest.mark.parametrize(
    ("rank", "weighting"), [(None, "counts"), (4, "counts"), (None, "tf-idf"), (3, "tf-idf"), (99, "counts")]
)
def test_scores_equal_the_equations_read_literally(rank, weighting, monkeypatch):
    monkeypatch.setattr("queryworth.text.pairs._COMPARISONS_AT_ONCE", 500)
    random, terms = np.random.default_rng(0), [f"t{number}" for number in range(9)]
    keywords, titles = (
        [" ".join(random.choice(terms, random.integers(1, most))) for _ in range(150)] for most in (5, 12)
    )
    scored = score(keywords, titles, rank=rank, weighting=weighting)
    expected = np.array(list(literal_scores(keywords, titles, rank, weighting)))
    assert scored.select("prominence", "proximity", "non_query_score").to_numpy() == pytest.approx(expected, abs=1e-8)
    assert scored["relevance"].to_numpy() == pytest.approx(expected[:, 0] * expected[:, 1] + expected[:, 2], abs=1e-8)


def test_the_summary_has_the_rows_of_table_a4():
    scored = score(["culinary school"] * len(TITLES), TITLES)
    summary = qw.summarise_relevance(scored)
    assert summary["score"].to_list() == ["query_score", "non_query_score", "relevance"]
    whole = scored["relevance"]
    assert summary.row(2)[1:] == pytest.approx((whole.mean(), whole.std(), whole.min(), whole.max()))

import numpy as np
import polars as pl
import pytest

from queryworth.study import likeness
from queryworth.study.likeness import most_alike
from queryworth.text.grams import gram_matrix, gram_weights


@pytest.fixture(scope="module")
def words():
    return np.array(["".join(word) for word in np.random.default_rng(0).choice(list("abcdefghijklmnop"), (300, 6))])


def test_the_title_chosen_is_the_best_of_all_pairs(words):
    rng = np.random.default_rng(1)
    titles, keywords = (pl.Series(map(" ".join, rng.choice(words, size))) for size in ((400, 5), (2500, 2)))
    weights = gram_weights(titles)
    cosines = (gram_matrix(keywords, weights) @ gram_matrix(titles, weights).T).toarray()
    assert cosines[np.arange(2500), most_alike(keywords, titles)] == pytest.approx(cosines.max(axis=1))


def test_rare_words_find_their_title_when_common_ones_are_not_followed(words, monkeypatch):
    monkeypatch.setattr(likeness, "POSTINGS_BUDGET", 0)
    monkeypatch.setattr(likeness, "FEWEST_POSTINGS", 10)
    titles, keywords = pl.Series(words) + " | Buy tea online", "buy " + pl.Series(words)
    assert most_alike(keywords, titles).tolist() == list(range(len(words)))


def test_the_first_title_is_taken_of_those_that_are_the_same_or_all_unlike():
    titles = pl.Series(["Home", "Home", *["Green tea"] * 40, "Oolong"])
    assert most_alike(pl.Series(["green tea", "zzz", "oolong", ""]), titles).tolist() == [2, 0, 42, 0]
    assert most_alike(pl.Series(["zzz"]), titles).tolist() == [0]

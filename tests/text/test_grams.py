from collections import Counter

import numpy as np
import polars as pl
import pytest

from queryworth.text.grams import COLUMNS, gram_matrix, gram_similarity, gram_weights, word_pairs
from queryworth.text.tokens import word_tokens

EVEN = np.ones(COLUMNS, np.float32)


def plain_cosine(one, other):
    def grams(text):
        padded = [f" {word} " for word in text.split()]
        return Counter(word[i : i + size] for word in padded for size in (3, 4) for i in range(len(word) - size + 1))

    a, b = grams(one), grams(other)
    return sum(np.sqrt(a[gram] * b[gram]) for gram in a) / np.sqrt(a.total() * b.total())


def test_similarity_equals_the_plain_formula():
    left = ["garden hose", "gardn hoses", "a banana bandana", "lamp"]
    right = ["garden hose", "hose reel for the garden", "banana a", "quiz"]
    expected = [plain_cosine(*pair) for pair in zip(left, right, strict=True)]
    assert gram_similarity(pl.Series(left), pl.Series(right), EVEN).to_list() == pytest.approx(expected, abs=1e-6)


def test_unknown_is_null_and_empty_is_zero():
    assert gram_similarity(pl.Series(["a", None, ""]), pl.Series([None, "a", ""]), EVEN).to_list() == [None, None, 0]


def test_matrices_from_separate_calls_line_up():
    cosines = gram_matrix(pl.Series(["Café", "烤鸭"]), EVEN) @ gram_matrix(pl.Series(["北京烤鸭", "cafe"]), EVEN).T
    assert cosines.toarray() == pytest.approx(np.array([[0, 1], [np.sqrt(3 / 7), 0]]), abs=1e-6)


def test_weights_favour_the_rare_word():
    weights = gram_weights(pl.Series([f"shop {number}" for number in range(30)] + ["kelp"]))
    rare, common = gram_similarity(pl.Series(["kelp shop"] * 2), pl.Series(["kelp", "shop"]), weights)
    assert rare > 2 * common


def test_word_pairs_are_of_near_words_of_one_text_in_either_order():
    texts = pl.Series(["red tent pegs", "", "tent", "tent red", "red big old tent", "pegs red"])
    pairs = word_pairs(word_tokens(texts), reach=2)
    assert pairs.sum(axis=1).tolist() == [3, 0, 0, 1, 5, 1]
    assert (pairs @ pairs[[0]].T).toarray().ravel().tolist() == [3, 0, 0, 1, 0, 1]

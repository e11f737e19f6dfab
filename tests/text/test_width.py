import pytest

from queryworth.text.width import title_width


def test_width_is_arials():
    # W 944, o 556 twice and l 222, in thousandths of 20 pixels.
    assert title_width("Wool") == pytest.approx(45.56)


def test_accents_add_nothing_and_ideographs_are_square():
    assert title_width("Héroes") == title_width("Heroes")
    assert title_width("登山靴") == title_width("등산화") == 60

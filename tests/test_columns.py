import polars as pl
import pytest

from queryworth.columns import gives, takes

ROWS = pl.DataFrame({"keyword": ["a", "bb"]})


@gives("letters")
@takes()
def counting(rows):
    return rows.with_columns(letters=pl.col("keyword").str.len_chars(), scratch=0)


def test_a_stage_hands_on_only_what_it_gives():
    assert counting(ROWS).to_dict(as_series=False) == {"keyword": ["a", "bb"], "letters": [1, 2]}


def test_a_function_sees_only_what_it_takes():
    rows = counting(ROWS).with_columns(secret=1)
    assert takes()(lambda seen: seen.columns)(rows) == ["keyword"]
    assert takes(counting["letters"])(lambda seen: seen.columns)(rows) == ["keyword", "letters"]


def test_no_column_is_overwritten():
    with pytest.raises(pl.exceptions.DuplicateError):
        counting(counting(ROWS))


def test_a_column_is_taken_from_the_stage_that_gives_it():
    with pytest.raises(KeyError, match="counting does not give scratch"):
        counting["letters scratch"]

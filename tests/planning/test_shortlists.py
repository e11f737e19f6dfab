import polars as pl

from queryworth.planning.shortlists import shortlist


def test_trifles_and_a_pages_further_keywords_are_summed_up():
    rows = pl.DataFrame({"page": ["a", "a", "b", "c", "d", "d"], "gain": [9.0, 4, 1, 0.5, None, None]})
    short = shortlist(rows, pl.col("gain"), one_per="page")
    assert short.worth.to_list() == [True, False, True, False, True, False]
    assert (short.rest, short.rest_clicks, short.unknown) == (3, 4.5, 1)


def test_a_long_list_is_cut_and_an_empty_one_has_no_rest():
    rows = pl.DataFrame({"gain": range(100, 0, -1)})
    short = shortlist(rows, pl.col("gain"))
    assert (short.worth.arg_true().to_list(), short.rest_clicks) == (list(range(12)), sum(range(89)))
    assert shortlist(rows.clear(), pl.lit(None)).rest == 0

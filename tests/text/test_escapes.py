from urllib.parse import quote, unquote

import polars as pl
from hypothesis import given, strategies as st

from queryworth.text.escapes import unescaped


@given(st.lists(st.text(max_size=12), max_size=5))
def test_any_text_comes_back(texts):
    assert unescaped(pl.Series([quote(text, safe="/=_") for text in texts], dtype=pl.String)).to_list() == texts


def test_other_text_is_kept():
    assert unescaped(pl.Series(["m%c3%bcsli?a=41", "a=41", None, "%FF"])).to_list() == ["müsli?a=41", "a=41", None, "�"]


@given(st.text("%=4aC3z \n\r_ü", max_size=10))
def test_faulty_escapes_are_read_as_the_standard_library_reads_them(text):
    assert unescaped(pl.Series([text])).item() == unquote(text)

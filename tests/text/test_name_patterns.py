import polars as pl
import pytest

from queryworth.text.names import name_pattern


@pytest.mark.parametrize(("name", "bare", "language"), [("Żółć", "zolc", "polish"), ("Πλαίσιο", "πλαισιο", "greek")])
def test_a_name_is_found_without_its_accents(name, bare, language):
    searches = pl.Series([name.lower(), f"{bare} laptop", "laptop"])
    assert searches.str.contains(name_pattern(name, language)).to_list() == [True, True, False]

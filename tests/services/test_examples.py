"""The examples in the docstrings of the calls that need a service."""

import doctest

import polars as pl
import pytest

import queryworth as qw


@pytest.mark.parametrize("name", ["pull_search_console", "pull_results"])
def test_the_example_runs(name):
    example = doctest.DocTestParser().get_doctest(getattr(qw, name).__doc__, {"qw": qw, "pl": pl}, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(example)
    assert outcome.attempted and not outcome.failed

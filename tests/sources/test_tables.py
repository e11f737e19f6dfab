from datetime import date

import pandas as pd
import pytest

import queryworth as qw
from queryworth.data.history import traffic_by_period


def test_rows_keep_their_order_and_missing_columns_are_null():
    data = qw.Data(
        traffic=pd.DataFrame({"keyword": ["B ", "a", "b"], "clicks": [1, None, 3], "start": ["2026-01-31"] * 3})
    )
    assert data.traffic.select("keyword", "clicks", "url").rows() == [("b", 1, None), ("a", None, None), ("b", 3, None)]
    assert data.traffic["start"][0] == date(2026, 1, 31)


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("traffic", "clicks", -1.0),
        ("traffic", "position", 0.0),
        ("keywords", "volume", float("inf")),
        ("keywords", "difficulty", 101.0),
        ("results", "position", 1.5),
        ("keywords", "cpc", "cheap"),
    ],
)
def test_impossible_values_are_refused(table, column, value):
    with pytest.raises(qw.InputError, match=f"{table} table's column '{column}'.*row 2"):
        qw.Data(**{table: {"keyword": ["a", "b"], column: [None, value]}})


def test_the_previous_period_is_known_by_its_name():
    traffic = {"keyword": ["a", "a"], "period": ["Previous 3 months", "Last 3 months"], "clicks": [1, 2]}
    assert traffic_by_period(qw.Data(traffic=traffic)).latest.keywords["clicks"].item() == 2

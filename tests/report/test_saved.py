from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from numpy.typing import NDArray

from queryworth import Check, InputError
from queryworth.report.saved import Output


@dataclass(frozen=True)
class Result:
    table: pl.DataFrame
    draws: NDArray[np.float64]
    checks: tuple[Check, ...]
    absent: pl.DataFrame | None = None


OUTPUT = Output("thing", 1, Result, lambda result: {})
TABLE = {"text": ["007", None], "x": [0.1 + 0.2, None], "day": [date(2026, 1, 2), None], "list": [["a"], []]}
RESULT = Result(pl.DataFrame(TABLE), np.array([[np.inf, 1 / 3]]), (Check("a", "pass", "Fine."),))


def test_a_result_comes_back_exactly(tmp_path):
    (file := tmp_path / "thing.json").write_bytes(OUTPUT.encode(RESULT))
    loaded = OUTPUT.decode(file)
    assert loaded.table.equals(RESULT.table) and loaded.table.schema == RESULT.table.schema
    assert np.array_equal(loaded.draws, RESULT.draws)
    assert (loaded.checks, loaded.absent) == (RESULT.checks, None)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [(replace(OUTPUT, version=2).encode(RESULT), "newer queryworth"), (OUTPUT.encode(RESULT)[:80], "not a whole")],
)
def test_a_newer_or_cut_file_is_refused(tmp_path, stored, cause):
    (file := tmp_path / "thing.json").write_bytes(stored)
    with pytest.raises(InputError, match=cause):
        OUTPUT.decode(file)

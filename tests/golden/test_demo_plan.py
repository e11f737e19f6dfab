"""The golden master: the demo's plan, table by table. It detects change, and does not prove the plan right.

`make golden` rewrites it.
"""

from dataclasses import asdict
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

import queryworth as qw
from queryworth.demo.plan import demo_inputs

GOLDEN = Path(__file__).parent


def tables(plan):
    found = {name: getattr(plan, name) for name in ("keywords", "pages", "months", "brand_terms")} | vars(plan.views)
    return found | {
        "totals": pl.DataFrame([asdict(plan.total), asdict(plan.everything)]),
        "curve": plan.curve.rates,
        "accuracy": plan.accuracy.scores,
        "assumptions": plan.assumptions.drop("meaning"),
        "checks": pl.DataFrame([{"name": each.name, "status": each.status} for each in plan.checks]),
    }


def in_fixed_order(rows):
    """Rows that are nearly tied may swap places on another processor."""
    return rows.sort(pl.selectors.string(), maintain_order=True) if pl.String in rows.dtypes else rows


def test_the_demos_plan_is_unchanged(request, tmp_path):
    exports, settings = demo_inputs()
    for name, content in exports.items():
        (tmp_path / name).write_bytes(content)
    made = tables(qw.plan(qw.read(tmp_path), settings=settings))
    if request.config.getoption("--rewrite-golden"):
        for file in GOLDEN.glob("*.csv"):
            file.unlink()
        for name, rows in made.items():
            rows.with_columns(pl.col(pl.Float64).round_sig_figs(5)).write_csv(GOLDEN / f"{name}.csv")

    assert set(made) == {file.stem for file in GOLDEN.glob("*.csv")}
    for name, rows in made.items():
        kept = pl.read_csv(GOLDEN / f"{name}.csv", schema_overrides=rows.schema)
        assert_frame_equal(in_fixed_order(rows), in_fixed_order(kept), rel_tol=1e-3, abs_tol=1e-4)
    for name, key in (("pages", "page"), ("keywords", "keyword")):
        assert made[name][key].head(20).equals(pl.read_csv(GOLDEN / f"{name}.csv")[key].head(20))

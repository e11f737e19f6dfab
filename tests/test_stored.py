"""What a release stored opens whole in every later one. tests/stored has each kind and version, from simulated data."""

import gzip
import json
from pathlib import Path

import altair
import pytest
import vl_convert

import queryworth as qw
from queryworth.report.outputs import KINDS, file_names

STORED = sorted((Path(__file__).parent / "stored").glob("*.json.gz"))


@pytest.fixture
def valid_charts(monkeypatch):
    """Vega-Lite passes over a misspelt property without a word, and its schema does not."""
    draw = vl_convert.vegalite_to_svg

    def validated(spec, **options):
        # The theme's null background is Vega's, which the schema does not know.
        altair.LayerChart.validate({name: part for name, part in spec.items() if name != "config"})
        return draw(spec, **options)

    monkeypatch.setattr(vl_convert, "vegalite_to_svg", validated)


def test_every_kind_has_a_stored_file():
    assert {file.name.partition("-")[0] for file in STORED} == set(KINDS.values())


@pytest.mark.parametrize("file", STORED, ids=lambda file: file.name)
def test_a_stored_result_opens_and_is_written_again_without_loss(file, tmp_path, valid_charts):
    name, stored = file.name.partition("-")[0] + ".json", gzip.decompress(file.read_bytes())
    (tmp_path / name).write_bytes(stored)
    written = qw.write(qw.load(tmp_path), tmp_path / "again")
    assert {each.name for each in written} <= set(file_names(name.removesuffix(".json")))
    before, after = json.loads(stored), json.loads((tmp_path / "again" / name).read_bytes())
    assert (tmp_path / "again" / "report.html").stat().st_size
    assert holds(after["content"], before["content"])


def holds(later, earlier):
    """A later release may add fields."""
    if isinstance(earlier, dict):
        return all(name in later and holds(later[name], value) for name, value in earlier.items())
    if isinstance(earlier, list):
        return len(later) == len(earlier) and all(map(holds, later, earlier))
    return later == earlier

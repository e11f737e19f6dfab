"""What a release stored opens whole in every later one. tests/stored has each kind and version, from simulated data."""

import gzip
import json
from pathlib import Path

import pytest

import queryworth as qw
from queryworth.report.outputs import KINDS

STORED = sorted((Path(__file__).parent / "stored").glob("*.json.gz"))


def test_every_kind_has_a_stored_file():
    assert {file.name.partition("-")[0] for file in STORED} == {kind for kind, _ in KINDS.values()}


@pytest.mark.parametrize("file", STORED, ids=lambda file: file.name)
def test_a_stored_result_opens_and_is_written_again_without_loss(file, tmp_path):
    name, stored = file.name.partition("-")[0] + ".json", gzip.decompress(file.read_bytes())
    (tmp_path / name).write_bytes(stored)
    qw.write(qw.load(tmp_path), tmp_path / "again")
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

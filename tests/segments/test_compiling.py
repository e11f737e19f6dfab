"""Where compiled kernels are kept, tried on a copy of the module that compiles them."""

import os
import shutil
import subprocess
import sys

import pytest

from queryworth.segments.sampler import compiling

KERNEL = """
from compiling import kernel
from factor import FACTOR

@kernel
def scaled(number):
    return FACTOR * number

print(scaled(1), len(scaled.stats.cache_hits))
"""


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "sampler").mkdir()
    shutil.copy(compiling.__file__, folder)
    (tmp_path / "evidence.py").touch()
    (folder / "factor.py").write_text("FACTOR = 2")
    (folder / "scaling.py").write_text(KERNEL)
    return folder


def result_and_cache_hits(package, home):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment = inherited | {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}
    ran = subprocess.run([sys.executable, "-B", package / "scaling.py"], env=environment, capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")
    return tuple(map(int, ran.stdout.split()))


def test_a_kernel_is_kept_until_any_of_its_sources_changes(package, tmp_path):
    # A file in the way stops even an administrator from writing there.
    (package / "__pycache__").touch()
    assert [result_and_cache_hits(package, tmp_path / "home") for _ in range(2)] == [(2, 0), (2, 1)]
    (package / "factor.py").write_text("FACTOR = 3")
    assert result_and_cache_hits(package, tmp_path / "home") == (3, 0)


def test_a_kernel_runs_with_nowhere_to_be_kept(package, tmp_path):
    (package / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert result_and_cache_hits(package, tmp_path / "home") == (2, 0)

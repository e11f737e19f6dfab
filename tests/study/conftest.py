import polars as pl
import pytest

import queryworth as qw
from queryworth.demo.site import write_site


@pytest.fixture(scope="session")
def paper_data(tmp_path_factory):
    """Outcomes that follow the paper's equations exactly."""
    site = write_site(tmp_path_factory.mktemp("paper"), seed=1, keywords=2500, paper=True)
    return qw.Data(**{file.stem: pl.read_csv(file, try_parse_dates=True) for file in site.files})


@pytest.fixture(scope="session")
def shop_data(tmp_path_factory):
    return qw.read(*write_site(tmp_path_factory.mktemp("shop")).files)

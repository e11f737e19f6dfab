import numpy as np
import pytest
from scipy import sparse

from queryworth.keywords.matching_pairs import cells, largest


@pytest.fixture
def dense():
    """More cells than are sorted at once, with empty rows at both ends and between."""
    rng = np.random.default_rng(0)
    values = rng.permuted(np.tile(np.arange(500.0), (700, 1)), axis=1)
    values[[0, 300, 699]] = 0
    return values


def test_the_largest_cells_of_every_row_are_kept(dense):
    np.testing.assert_allclose(largest(sparse.csr_array(dense), 3).toarray(), dense * (dense >= 497), rtol=1e-5)


def test_a_few_cells_of_a_large_matrix_are_looked_up(dense):
    rows, columns = np.array([5, 0, 698]), np.array([7, 3, 499])
    assert cells(sparse.csr_array(dense), rows, columns).tolist() == dense[rows, columns].tolist()

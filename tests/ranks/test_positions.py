import numpy as np
import pytest
from hypothesis import given, strategies as st

from queryworth.ranks.positions import (
    CUTS,
    chance_within,
    lifted,
    mean_position,
    position_at,
    smoothed,
    within_depth,
)

distributions = st.lists(st.floats(0, 1), min_size=len(CUTS), max_size=len(CUTS)).map(
    lambda chances: smoothed(np.sort([chances]))
)
EVEN = (CUTS / 100)[None, :]


@given(distributions, st.floats(1, 100))
def test_position_at_undoes_chance_within(cumulative, position):
    assert position_at(cumulative, chance_within(cumulative, np.array([position]))) == pytest.approx(position)


@given(distributions, st.floats(0.25, 4))
def test_a_lift_moves_every_chance_one_way_and_leaves_a_distribution(cumulative, lift):
    moved = lifted(cumulative, np.array([lift]))
    assert ((moved - cumulative) * np.sign(lift - 1) >= 0).all()
    assert (np.diff(moved) > 0).all()
    assert moved[0, 0] > 0
    assert moved[0, -1] == 1


def test_mapping_through_a_lifted_distribution_divides_the_position():
    before, today = smoothed(EVEN), np.array([[4.0, 12.0, 30.0, 60.0]])
    after = position_at(lifted(before, np.array([1.5])), chance_within(before, today))
    assert after == pytest.approx(today / 1.5, rel=0.04)


def test_mean_positions_of_even_chances():
    for depth in (10.0, 100.0):
        depths = np.array([depth])
        assert mean_position(within_depth(EVEN, depths), depths) == pytest.approx((depth + 1) / 2)

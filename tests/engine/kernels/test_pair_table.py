import numba
import numpy as np
import pytest

from app.engine.kernels.pair_table import ABSENT, pair_table, pair_value


@numba.njit
def values_of(table, pairs):
    return [pair_value(table, left, right) for left, right in pairs]


@pytest.mark.parametrize("size", [0, 1, 3, 13, 54, 900, 50_000])
def test_a_table_is_a_dictionary(size):
    dice = np.random.default_rng(size)
    for _ in range(200 if size < 1000 else 1):
        pairs, others = dice.integers(0, 300, (size, 2)), dice.integers(-1, 300, (50, 2))
        expected = {(left, right): at for at, (left, right) in enumerate(pairs.tolist())}
        asked = np.concatenate([pairs, others])
        found = values_of(pair_table(*pairs.T, np.arange(size)), asked)
        assert found == [expected.get(tuple(pair), ABSENT) for pair in asked.tolist()]

"""Vector primitives against NumPy's indexing."""

import numba
import numpy as np
import pytest

from lapcraft.compiler.lanes import LANES, load, load_own, store


@numba.njit
def _load_own(array, rows, results):
    for at in range(len(rows)):
        store(load_own(array, load(rows, at)), results, at)


@pytest.mark.parametrize("kind", [np.float32, np.int32])
def test_each_lane_loads_its_own_number_from_its_own_row(kind):
    array = np.arange(40 * LANES, dtype=kind).reshape(40, LANES)
    rows = np.random.default_rng(0).integers(40, size=(20, LANES), dtype=np.int32)
    rows[:2] = [[0], [39]]
    _load_own(array, rows, results := np.full(rows.shape, -1, kind))
    np.testing.assert_array_equal(results, np.take_along_axis(array, rows, axis=0))

"""Primitives whose instructions depend on the CPU, against NumPy, as each kind of CPU has them."""

import os
import subprocess
import sys

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest

from lapcraft.compiler.lanes import LANES, load, store
from lapcraft.compiler.shuffles import greater_bits, pick


@numba.njit
def _apply(rows, xs, floats, greater, picked):
    for at in range(len(rows)):
        store(greater_bits(rows[at], load(xs, at)), greater, at)
        store(pick(load(floats, at), load(xs, at)), picked, at)


def test_on_this_cpu():
    random = np.random.default_rng(0)
    rows, xs = random.integers(2**31, size=(2, 200, LANES), dtype=np.int32)
    rows[100:], xs[100:] = random.choice([0, 1, 2**30, 2**31 - 2, 2**31 - 1], (2, 100, LANES))
    rows[0], xs[0] = 1, 0
    floats = random.normal(size=xs.shape).astype(np.float32)
    _apply(rows, xs, floats, greater := np.zeros_like(xs), picked := np.zeros_like(floats))
    expected = (rows[:, None] > xs[..., None]) @ (1 << np.arange(LANES))
    np.testing.assert_array_equal(greater & 0xFFFF, expected)
    np.testing.assert_array_equal(picked, np.take_along_axis(floats, xs % LANES, axis=1))


@pytest.mark.parametrize("features", ["", "+avx2"])
def test_on_a_cpu_with_less(features):
    if not llvm.get_host_cpu_features().get("avx2"):
        features = ""
    lesser = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    code = f"import runpy; runpy.run_path({__file__!r})['test_on_this_cpu']()"
    subprocess.run([sys.executable, "-c", code], env=os.environ | lesser, check=True)

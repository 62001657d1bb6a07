"""Our shortened compiler against plain Python, and beside other users of Numba."""

import gc
from typing import NamedTuple

import numba
import numpy as np
import pytest

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.pipeline import KernelCompiler
from lapcraft.sim.engine.setup import Limits, Rebound

uncached = numba.njit(pipeline_class=KernelCompiler, _nrt=False)


@inlined
def halved(x):
    return max(x, 0) // 2


@routine
def quartered(x):
    return halved(halved(x))


def test_variables_keep_their_values_across_branches_and_loops():
    def wander(x, rounds):
        first, total, earlier = x + 1, 0, 0
        for count in range(rounds):
            twice = 2 * x
            if count:
                total += earlier
            if twice % 3:
                odd = twice + first
                x, first = first, odd
            earlier = twice
            while x > 50:
                x -= 7
        return total + x + first

    compiled = uncached(wander)
    for x, rounds in np.ndindex(12, 6):
        assert compiled(x, rounds) == wander(x, rounds)


def test_arrays_in_a_record_have_their_shapes_and_places():
    records = np.zeros(2, np.dtype([("a", "u2", 3), ("b", "f8", (2, 5))], align=True))

    @uncached
    def fill(records):
        record = records[1]
        record.a[-1] = record.b.size
        record.b[1][2] = len(record.a) + 10 * record.b.shape[1]

    expected = records.copy()
    expected["a"][1, 2], expected["b"][1, 1, 2] = 10, 53
    fill(records)
    assert np.array_equal(records, expected)


@pytest.mark.parametrize("kind", ["f4", "i8", "u1", "?"])
@pytest.mark.parametrize("index", [0, np.uint32(2), np.int8(-2)])
def test_elements_are_read_and_written_as_numpy_does(kind, index):
    def swap(row, index):
        old = row[index]
        row[index] = 7.9
        return old

    ours, theirs = np.arange(5).astype(kind), np.arange(5).astype(kind)
    assert uncached(swap)(ours, index) == swap(theirs, index)
    assert np.array_equal(ours, theirs)


def test_our_named_tuples_are_passed_and_returned_whole():
    @routine
    def changed(limits):
        old = limits.rebound
        return Limits(*limits[:6], not limits.one_way_line, *limits[7:9], Rebound(*old[::-1]))

    limits = Limits(1, 2, 3, 4.5, 5, 6, False, True, 7.5, Rebound(0.1, 0.2, 0.3))
    assert uncached(lambda limits: changed(limits))(limits) == changed.py_func(limits)


def test_other_code_compiles_as_usual_even_after_a_fault_and_can_call_ours():
    with pytest.raises(numba.TypingError):
        uncached(lambda x: quartered(x) + "text")(1)
    assert gc.isenabled()

    class Theirs(NamedTuple):
        values: np.ndarray
        count: int

    @numba.njit
    def theirs(given):
        return (given.values * 2).sum() + sum([quartered(given.count) for _ in range(3)])

    assert theirs(Theirs(np.ones(4), 41)) == 38

"""A translated function gives what Python gives, in every language."""

import math
from itertools import product

import numpy as np
import pytest

from lapcraft.compiler.flatten.flattened import flattened
from lapcraft.compiler.lanes import below, bits, load, store
from lapcraft.compiler.translate.functions import translate
from lapcraft.compiler.translate.primitives import Dialect
from lapcraft.compiler.translate.program import Given, Local, Member
from lapcraft.compiler.translate.values import RecordField, Untranslatable
from lapcraft.exports.source import printer_of
from tests.exports.runners import TARGETS, run, target_of


def _split(value):
    whole = int(value)
    return whole, value - whole, value < 0.0


def _spread(low, high):
    return (high - low) * (high + low), _split(high)[1] - low


def awkward(values, new):
    """It swaps, shadows reserved words, divides integers, and leans on precedence."""
    low, high, count = 0.0, 1.0, 0
    for at in range(len(values)):
        whole, _, negative = _split(values[at])
        if not negative and not (whole == 2 or whole > 4):
            continue
        low, high = high - (low - values[at]), low * -1.0 - -new
        count += 1
        if count > 5:
            break
    for at in range(1, len(values), 3):
        high += values[at]
    low, high = _spread(low / 8 + new, high / 8)
    while count > 2:
        count >>= 1
    var = (low if low < high else high) / (2.0 * new) + (1 if 0.0 < low < 3.0 else -1)
    return (
        var,
        count / 4,
        -(low + high) * (low - high) + low * high * var - new * (low - var) * high,
    )


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("inlines", [False, True])
def test_it_gives_what_python_gives(target, inlines):
    public = {awkward: (Given("values"), Local("new", "float"))}
    program = translate(public, dialect=Dialect(inlines=inlines))
    assert ("spread" in [each.name for each in program.functions]) != inlines
    rows = np.random.default_rng(1).integers(-28, 28, (40, 9)) / 4
    calls = [("awkward", row[: at % 10].tolist(), 0.5 + at) for at, row in enumerate(rows)]
    results = run(target, printer_of(target)(program).file("Driver", []), calls)
    np.testing.assert_allclose(results, [awkward(*given) for _, *given in calls], atol=1e-9)


def _signed(x, limit):
    if x > limit:
        _tally(32)
        return 1.0, x
    if x < -limit:
        if x < -2.0 * limit:
            return -2.0, limit
        _tally(16)
    return 0.0, -x


def ordered(values, new):
    """It reads state before, between and after the calls that change it, some of them skipped."""
    store(0, TALLY)
    total, before = 0.0, load(TALLY)
    for turn in range(3):
        sign, size = _signed(new - 9.0 * turn, 4.0)
        total += sign * size + load(TALLY) * (1.0 if new > 9.0 and _tally(2) else 0.5)
    for at in range(len(values)):
        earlier, before = before, load(TALLY)
        if values[at] > 1.0 or _tally(4):
            total += earlier * _signed(values[at], 2.0)[1]
    return total, float(before), float(load(TALLY))


@pytest.mark.parametrize("target", ["python", "gdscript in Godot 4"])
def test_a_flattened_program_gives_the_same(target):
    arguments = Given("values"), Local("new", "float")
    program = translate({awkward: arguments, ordered: arguments})
    rows = np.random.default_rng(2).integers(-28, 28, (40, 9)) / 4
    given = [(row[: at % 10].tolist(), 0.5 + at) for at, row in enumerate(rows)]
    calls = [(name, *each) for each in given for name in ("awkward", "ordered")]
    expected = run("js", printer_of("js")(program).file("Driver", []), calls)
    flat = flattened(program)
    assert [each.name for each in flat.functions] == ["awkward", "ordered"]
    results = run(target, printer_of(target_of(target))(flat).file("Driver", []), calls)
    np.testing.assert_allclose(results, expected, atol=1e-9)


TALLY = RecordField(Member("tally", "int"))


def _tally(amount):
    store(load(TALLY) + amount, TALLY)
    return amount > 1


def on_one_lane(x, y):
    """It leans on calls that change state, on a loop over lanes, and on unsigned numbers."""
    store(0, TALLY)
    _tally(1)
    met = x > 0.0
    met |= _tally(2)
    met &= _tally(4) | _tally(8)
    for _ in range(3):
        left = bits(x > y)
        while left:
            left &= left - 1
            if left or y < 0.0:
                continue
            _tally(16)
        _tally(64)
    lower = below(int(x) * 2**26, int(y) * 2**26), below(int(x), 3 * 2**30)
    return float(load(TALLY)), float(met), math.floor(x), float(lower[0] + 2 * lower[1])


@pytest.mark.parametrize("target", TARGETS)
def test_one_lane_gives_what_sixteen_would(target):
    program = translate({on_one_lane: (Local("x", "float"), Local("y", "float"))})
    pairs = list(product((-20.5, -1.5, 0.5, 3.0, 25.5), repeat=2))
    calls = [("on_one_lane", *pair) for pair in pairs]
    results = run(target, printer_of(target)(program).file("Driver", []), calls)
    expected = [
        [15 + 3 * (64 + 16 * (x > y >= 0)), 1, x // 1, (int(x) % 64 < int(y) % 64) + 2 * (x > 0)]
        for x, y in pairs
    ]
    np.testing.assert_array_equal(results, expected)


def remainder(x):
    return x % 2.0


def stepped(x):
    for at in range(9, 0, -2):
        x += at
    return x


@pytest.mark.parametrize("function", [remainder, stepped])
def test_what_languages_differ_over_is_refused(function):
    with pytest.raises(Untranslatable):
        translate({function: (Local("x", "float"),)})

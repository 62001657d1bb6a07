"""The polynomials and bit tricks against NumPy in float64."""

import numba
import numpy as np

from lapcraft.compiler.lanes import LANES, load, store
from lapcraft.compiler.maths import angle_of, bearing, bell_noise, decay, sin_cos, tanh


@numba.njit
def _apply(floats, ints, results, bearings):
    for row in range(len(floats)):
        sine, cosine = sin_cos(load(floats, row))
        store(sine, results, 0, row)
        store(cosine, results, 1, row)
        store(tanh(load(floats, row)), results, 2, row)
        store(bell_noise(load(ints, row)), results, 3, row)
        store(decay(abs(load(floats, row))), results, 4, row)
        store(angle_of(3 * cosine, 3 * sine), results, 5, row)
        store(bearing(cosine, sine / (abs(sine) + abs(cosine))), bearings, row)


def apply(values):
    """Each function of the values; noise is of their indices."""
    floats = np.asarray(values, np.float32).reshape(-1, LANES)
    ints = np.arange(floats.size, dtype=np.int32).reshape(floats.shape)
    results, bearings = np.full((6, *floats.shape), np.nan, np.float32), np.zeros_like(ints)
    _apply(floats, ints, results, bearings)
    names = "x", "sin", "cos", "tanh", "noise", "decay", "angle"
    made = {
        name: a.ravel().astype(float) for name, a in zip(names, [floats, *results], strict=True)
    }
    return {**made, "bearing": bearings.ravel()}


def test_sine_and_cosine_over_a_few_turns():
    made = apply(np.linspace(-20, 20, 2**20))
    assert np.abs(made["sin"] - np.sin(made["x"])).max() < 2e-7
    assert np.abs(made["cos"] - np.cos(made["x"])).max() < 2e-7


def test_small_angles_keep_their_own_precision():
    made = apply(np.r_[0, np.geomspace(1e-20, 0.5, 255)])
    np.testing.assert_allclose(made["sin"], np.sin(made["x"]), rtol=2e-7)
    assert made["cos"][0] == 1


def test_tanh_is_accurate_and_odd():
    x = np.r_[np.linspace(0, 12, 2**20), np.geomspace(1e-30, 1e38, 63), np.inf]
    made = apply(x)
    assert np.abs(made["tanh"] - np.tanh(made["x"])).max() < 5e-7
    np.testing.assert_array_equal(apply(-x)["tanh"], -made["tanh"])


def test_decay_and_angles():
    made = apply(np.r_[np.linspace(0, 100, 2**16 - 1), 1e30])
    assert np.abs(made["decay"] - np.exp(-made["x"])).max() < 6e-5
    made = apply(np.linspace(-3.14, 3.14, 2**16))
    assert np.abs(made["angle"] - made["x"]).max() < 2e-6


def test_bearings_rise_with_the_angle_and_wrap_once_a_turn():
    angles = np.linspace(-np.pi, np.pi, 2**14, endpoint=False)
    bearings = apply(angles)["bearing"]
    steps = np.roll(bearings, -1) - bearings
    assert steps.min() > 0
    assert steps.sum(dtype=np.int64) == 2**32
    opposite = np.roll(bearings, 2**13) - bearings + np.int32(-(2**31))
    assert np.abs(opposite).max() < 1000


def test_noise_from_a_plain_count_is_a_bell_without_memory():
    noise = apply(np.zeros(2**20))["noise"]
    assert abs(noise.mean()) < 0.004
    assert abs(noise.std() - 1) < 0.003
    assert abs(np.mean(np.abs(noise) < 2) - 0.9545) < 0.005
    assert np.abs(noise).max() < 3.5
    for lag in (1, 2, 16, 256, 65536):
        assert abs(np.mean(noise[lag:] * noise[:-lag])) < 0.004

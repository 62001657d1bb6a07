"""The compiled reflexes against plain arithmetic."""

import numba
import numpy as np
import pytest

from lapcraft.compiler.lanes import LANES, store
from lapcraft.model.cars.presets import PRESETS
from lapcraft.model.drivers import reflexes
from lapcraft.model.drivers.reflexes import INPUTS, ODD, WEIGHTS, react
from tests.oracle import reflexes as oracle
from tests.sim.engine import rigs

FIRST_WEIGHT, FIRST_INPUT = 5, 3


@numba.njit
def _react(parameters, signals, outputs):
    turn, slide, push = react(parameters, FIRST_WEIGHT, signals, FIRST_INPUT)
    store(turn, outputs, 0)
    store(slide, outputs, 1)
    store(push, outputs, 2)


def reactions(weights, inputs):
    """A row for each car. NaN lies round the rows that are given, so that a stray read shows."""
    parameters, signals = (
        np.pad(rows.T, [(first, 2), (0, 0)], constant_values=np.nan).astype(np.float32, order="C")
        for rows, first in ((weights, FIRST_WEIGHT), (inputs, FIRST_INPUT))
    )
    _react(parameters, signals, outputs := np.full((3, LANES), np.nan, np.float32))
    return outputs.T


@pytest.fixture
def cars():
    random = np.random.default_rng(0)
    return random.normal(size=(LANES, WEIGHTS)), random.normal(size=(LANES, INPUTS))


def test_each_car_reacts_as_its_own_weights_say(cars):
    expected = [oracle.react(inputs, weights, ODD) for weights, inputs in zip(*cars, strict=True)]
    np.testing.assert_allclose(reactions(*cars), expected, atol=1e-4)


def test_any_weights_steer_the_other_way_in_a_mirror_and_push_the_same(cars):
    weights, inputs = cars
    mirrored = inputs * np.where(np.arange(INPUTS) < ODD, -1, 1)
    np.testing.assert_allclose(
        reactions(weights, mirrored), reactions(weights, inputs) * [-1, -1, 1], atol=1e-5
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_has_trained_reflexes_that_steer_back_to_the_line(preset):
    weights = reflexes.trained_weights(rigs.make_car(preset).model)
    inputs = np.zeros(INPUTS)
    inputs[[reflexes.BIAS, reflexes.OFFSET]] = 1
    assert len(weights) == WEIGHTS
    assert oracle.react(inputs, weights, ODD)[:2].sum() < 0

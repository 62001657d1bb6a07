"""What the models share: their result, a stopwatch, and min-max scaling."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from lapcraft.learn.imitation.dataset import Examples
from lapcraft.learn.imitation.senses import inputs_from
from lapcraft.learn.logs.log import Values
from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.track import Floats

_LEAST_SPAN = 1e-4
"""An input that varies less than this is left out, since its weight would magnify rounding."""


class ModelFit(NamedTuple):
    table: dict[str, Any]
    """The `driver` table of a driver's file."""
    predict: Callable[[Values], Floats]
    """The library's own (rows, outputs) for (rows, inputs) readings, not yet cut off at ±1."""
    seconds: float
    """Spent in the library's fitting."""


class Stopwatch:
    """Adds up the time spent inside `with` blocks."""

    seconds = 0.0

    def __enter__(self) -> None:
        self.seconds -= time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter()


class MinMax(NamedTuple):
    """Brings each of a car's inputs to 0..1."""

    car: Body
    low: Values
    factor: Values

    @classmethod
    def of(cls, examples: Examples) -> Self:
        ends = np.array([examples.readings.min(axis=0), examples.readings.max(axis=0)])
        low, high = np.sort(inputs_from(examples.car, ends), axis=0)  # Responses are monotonic.
        varies = high - low >= _LEAST_SPAN
        return cls(examples.car, low, varies / np.where(varies, high - low, 1))

    def scaled(self, readings: Values) -> Values:
        inputs = inputs_from(self.car, readings)
        inputs -= self.low
        inputs *= self.factor
        return inputs

    def folded(self, biases: Floats, weights: Floats) -> Floats:
        """(sums, 1 + inputs) on the car's own inputs, from (sums, inputs) on scaled ones."""
        weights = weights.astype(float) * self.factor
        return np.column_stack([biases - weights @ self.low, weights])


def for_both_controls(sums: Floats, outputs: tuple[int, ...]) -> Floats:
    """A row for steering and one for the pedal. That of a control that was not learnt is zeros."""
    both = np.zeros((2, sums.shape[1]))
    both[list(outputs)] = sums
    return both


def short(numbers: Floats) -> list[float]:
    """As the float32s that the engine uses, in the fewest digits."""
    return [float(str(number)) for number in np.asarray(numbers, np.float32).ravel()]

"""The `linear` driver: each control is a weighted sum of the inputs."""

from collections.abc import Mapping
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, clamp, fma, load
from lapcraft.compiler.stages import Plug
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.kind import MAX_WEIGHTS, Kind, Mind, Mirror, Weight, filled

INPUTS, SPLIT = range(2)
"""The entries of its shape."""
DRIVE, BRAKE, LEFT, RIGHT = range(4)


@inlined
def _weighed(mind: Mind, number: int) -> Lanes:
    inputs = mind.shape[INPUTS]
    row = mind.row + number * (1 + inputs)
    total = load(mind.parameters, row)
    for index in range(inputs):
        total = fma(load(mind.parameters, row + 1 + index), load(mind.signals, index), total)
    return clamp(total, 0.0 if mind.shape[SPLIT] else -1.0, 1.0)


@Plug
def decide_linear(mind: Mind) -> tuple[Lanes, Lanes]:
    if mind.shape[SPLIT]:
        steering = _weighed(mind, LEFT) - _weighed(mind, RIGHT)
        return steering, _weighed(mind, DRIVE) - _weighed(mind, BRAKE)
    return _weighed(mind, 0), _weighed(mind, 1)


class Linear(Kind):
    PARAMETERS: ClassVar[tuple[str, ...]] = ("weights",)
    DECIDE: ClassVar[Plug] = decide_linear

    kind: Literal["linear"] = "linear"
    split: bool = False
    """The sums are drive, brake, left and right, each 0..1, instead of steering and pedal."""
    weights: tuple[Weight, ...] = Field((), max_length=MAX_WEIGHTS)
    """Sum by sum: the bias, and a weight for each input. Empty is all zeros."""

    def fitted_to(self, car: Body) -> Self:
        count = self.input_weights(car).size
        return self.model_copy(update={"weights": filled(self.weights, count)})

    def shape(self, car: Body, rows: Mapping[str, slice]) -> list[int]:
        return [len(car.input_names), self.split]

    def input_weights(self, car: Body) -> NDArray[np.int64]:
        sums = 4 if self.split else 2
        return np.arange(sums * (1 + len(car.input_names))).reshape(sums, -1)

    def mirror(self, car: Body) -> Mirror | None:
        inputs = car.mirrored_sensors()
        if inputs is None:
            return None
        sums, signs = ([DRIVE, BRAKE, RIGHT, LEFT], [1] * 4) if self.split else ([0, 1], [-1, 1])
        partners = self.input_weights(car)[sums][:, np.append(0, 1 + inputs[0])]
        return partners.ravel(), np.outer(signs, np.append(1.0, inputs[1])).ravel()

"""The `linear` driver: each control is a weighted sum of the inputs."""

from collections.abc import Mapping
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, clamp, fma, load
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.kind import MAX_WEIGHTS, DecisionInputs, DriverKind, Weight, filled
from lapcraft.model.drivers.tunables import WEIGHTS_GENE, UsualGene
from lapcraft.model.sensors.sensor import Mirror

INPUTS, SPLIT = range(2)
"""The entries of its shape."""
DRIVE, BRAKE, LEFT, RIGHT = range(4)


@inlined
def _weighed(given: DecisionInputs, number: int) -> Lanes:
    inputs = given.shape[INPUTS]
    row = given.row + number * (1 + inputs)
    total = load(given.parameters, row)
    for index in range(inputs):
        total = fma(load(given.parameters, row + 1 + index), load(given.signals, index), total)
    return clamp(total, 0.0 if given.shape[SPLIT] else -1.0, 1.0)


@Stage
def decide_linear(given: DecisionInputs) -> tuple[Lanes, Lanes]:
    if given.shape[SPLIT]:
        steering = _weighed(given, LEFT) - _weighed(given, RIGHT)
        return steering, _weighed(given, DRIVE) - _weighed(given, BRAKE)
    return _weighed(given, 0), _weighed(given, 1)


class Linear(DriverKind):
    PARAMETERS: ClassVar[tuple[str, ...]] = ("weights",)
    DECIDE: ClassVar[Stage] = decide_linear
    GENES: ClassVar[tuple[UsualGene, ...]] = (WEIGHTS_GENE,)
    TRAINS_ON_GPU: ClassVar[bool] = True

    kind: Literal["linear"] = "linear"
    split: bool = False
    """There are four sums instead, each within 0..1: drive, brake, left and right."""
    weights: tuple[Weight, ...] = Field((), max_length=MAX_WEIGHTS)
    """For each sum: its bias, and a weight for each input. Empty is all zeros."""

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

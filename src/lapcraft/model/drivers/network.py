"""The `network` driver: layers of any depth, and optional links from inputs to outputs."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, ClassVar, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Array, Lanes, fma, load, maximum, store
from lapcraft.compiler.maths import tanh
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.kind import MAX_WEIGHTS, DecisionInputs, DriverKind, Weight, filled
from lapcraft.model.drivers.tunables import WEIGHTS_GENE, UsualGene
from lapcraft.model.sensors.sensor import Mirror

OUTPUTS = 2

Activation = Literal["tanh", "sigmoid", "relu", "linear"]
TANH, SIGMOID, RELU, LINEAR = range(len(get_args(Activation)))

DIRECT_LINKS, SPEED_INPUT, ACTIVATION, OUTPUT, SHARED_BIAS_ROW, FIRST_SIZE = range(6)
"""The entries of a network's `shape`. The sizes of the inputs and the hidden layers follow."""


@inlined
def _activate(activation: int, x: Lanes) -> Lanes:
    if activation == TANH:
        return tanh(x)
    if activation == SIGMOID:
        return tanh(0.5 * x)  # The same as 2 / (1 + e^−x) − 1.
    return maximum(x, 0.0) if activation == RELU else x


@inlined
def _weigh_pair(
    sums: tuple[Lanes, Lanes],
    parameters: Array,
    rows: tuple[int, int],
    signals: Array,
    first: int,
    count: int,
) -> tuple[Lanes, Lanes]:
    """Add `count` weighted signals to two units at once, which share each load."""
    one, other = sums
    for index in range(count):
        signal = load(signals, first + index)
        one = fma(load(parameters, rows[0] + index), signal, one)
        other = fma(load(parameters, rows[1] + index), signal, other)
    return one, other


@Stage
def decide_network(given: DecisionInputs) -> tuple[Lanes, Lanes]:
    shape, parameters, signals = given.shape, given.parameters, given.signals
    taper, row = load(parameters, given.row), given.row + 1
    shared, activation = shape[SHARED_BIAS_ROW], shape[ACTIVATION]
    own = 0 if shared else 1  # The biases that a unit has before its weights.
    first, fed = 0, shape[FIRST_SIZE]
    for layer in range(FIRST_SIZE + 1, len(shape)):
        units = shape[layer]
        for pair in range((units + 1) >> 1):
            unit, partner = 2 * pair, min(2 * pair + 1, units - 1)
            a, b = row + unit * (fed + own), row + partner * (fed + own)
            biases = (
                load(parameters, shared + unit if shared else a),
                load(parameters, shared + partner if shared else b),
            )
            sums = _weigh_pair(biases, parameters, (a + own, b + own), signals, first, fed)
            store(sums[0], signals, first + fed + unit)
            store(sums[1], signals, first + fed + partner)
        row += units * (fed + own)
        first, fed = first + fed, units
        for unit in range(first, first + units):
            store(_activate(activation, load(signals, unit)), signals, unit)

    direct = shape[DIRECT_LINKS] * shape[FIRST_SIZE]
    a, b = row, row + own + fed + direct
    biases = (
        load(parameters, shared if shared else a),
        load(parameters, shared + 1 if shared else b),
    )
    sums = _weigh_pair(biases, parameters, (a + own, b + own), signals, first, fed)
    sums = _weigh_pair(sums, parameters, (a + own + fed, b + own + fed), signals, 0, direct)
    steering, pedal = _activate(shape[OUTPUT], sums[0]), _activate(shape[OUTPUT], sums[1])
    if shape[SPEED_INPUT] >= 0:
        speed = load(signals, shape[SPEED_INPUT])
        steering = steering / fma(taper * speed, speed, 1.0)
    return steering, pedal


class Network(DriverKind):
    PARAMETERS: ClassVar[tuple[str, ...]] = ("steering_taper", "weights")
    DECIDE: ClassVar[Stage] = decide_network
    GENES: ClassVar[tuple[UsualGene, ...]] = (WEIGHTS_GENE,)
    TRAINS_ON_GPU: ClassVar[bool] = True

    kind: Literal["network"] = "network"
    hidden: tuple[Annotated[int, Field(ge=1, le=1024)], ...] = Field((12,), max_length=8)
    """The size of each hidden layer."""
    activation: Activation = "tanh"
    """The hidden units' function. The sigmoid is scaled to −1..1."""
    output: Literal["tanh", "sigmoid", "linear"] = "tanh"
    """The outputs' function."""
    shared_biases: bool = False
    """One array of biases serves every layer, and comes last in `weights`."""
    direct_links: bool = False
    """Whether the inputs are also linked straight to the outputs."""
    steering_taper: float = Field(0.0, ge=0, le=1e4)
    """Steering is divided by 1 + this × the speed input squared, so that it is finer at speed."""
    weights: tuple[Weight, ...] = Field((), max_length=MAX_WEIGHTS)
    """For each unit, layer by layer: its bias, a weight for each unit of the layer before, and then
    any direct links. Empty is all zeros."""

    def layer_shapes(self, car: Body) -> list[tuple[int, int]]:
        """For each layer, its units and the numbers that each unit has in `weights`."""
        inputs, own = len(car.input_names), int(not self.shared_biases)
        shapes = [(units, own + fed) for fed, units in pairwise((inputs, *self.hidden, OUTPUTS))]
        if self.direct_links and self.hidden:
            shapes[-1] = (OUTPUTS, shapes[-1][1] + inputs)
        return shapes

    @property
    def _shared_count(self) -> int:
        return max((*self.hidden, OUTPUTS)) * self.shared_biases

    def fitted_to(self, car: Body) -> Self:
        count = sum(units * numbers for units, numbers in self.layer_shapes(car))
        weights = filled(self.weights, count + self._shared_count)
        if self.steering_taper and "speed_mps" not in car.input_names:
            raise ValueError("steering_taper needs a speed_mps gauge. Add one, or set it to 0.")
        return self.model_copy(update={"weights": weights})

    def shape(self, car: Body, rows: Mapping[str, slice]) -> list[int]:
        names, activations = car.input_names, get_args(Activation)
        return [
            self.direct_links and bool(self.hidden),
            names.index("speed_mps") if "speed_mps" in names else -1,
            activations.index(self.activation),
            activations.index(self.output),
            (rows["driver.weights"].stop - self._shared_count) * self.shared_biases,
            len(names),
            *self.hidden,
        ]

    def mirror(self, car: Body) -> Mirror | None:
        """Hidden units mirror each other in pairs."""
        inputs = car.mirrored_sensors()
        if inputs is None or self.shared_biases:
            return None
        layers = [inputs]
        for units in self.hidden:
            layers.append((np.minimum(np.arange(units) ^ 1, units - 1), np.ones(units)))
        layers.append((np.arange(OUTPUTS), np.array([-1.0, 1.0])))
        bias = np.zeros(1, np.int64), np.ones(1)
        partners, signs, start = [], [], 0
        for (units, numbers), (fed, own) in zip(
            self.layer_shapes(car), pairwise(layers), strict=True
        ):
            sources = [bias, fed, inputs][: 2 if numbers == 1 + len(fed[0]) else 3]
            offsets = np.cumsum([0, *(len(source[0]) for source in sources)])
            columns = np.concatenate([s[0] + at for s, at in zip(sources, offsets, strict=False)])
            partners.append((start + own[0][:, None] * numbers + columns).ravel())
            signs.append(np.outer(own[1], np.concatenate([s[1] for s in sources])).ravel())
            start += units * numbers
        return np.concatenate(partners), np.concatenate(signs)

    def input_weights(self, car: Body) -> NDArray[np.int64] | None:
        if self.shared_biases:
            return None
        shapes, inputs = self.layer_shapes(car), len(car.input_names)
        units, numbers = shapes[0]
        places = np.arange(units * numbers).reshape(units, numbers)
        if self.direct_links and self.hidden:
            start = sum(units * numbers for units, numbers in shapes[:-1])
            last = start + np.arange(OUTPUTS * shapes[-1][1]).reshape(OUTPUTS, -1)
            places = np.vstack([places, np.hstack([last[:, :1], last[:, -inputs:]])])
        return places

    def pedal_weights(self, car: Body) -> slice:
        shapes = self.layer_shapes(car)
        end = sum(units * numbers for units, numbers in shapes)
        return slice(end - shapes[-1][1], end)

    def signal_count(self, car: Body) -> int:
        return len(car.input_names) + sum(self.hidden)

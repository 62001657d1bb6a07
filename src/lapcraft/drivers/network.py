"""The `network` driver: tanh layers, with optional links straight from inputs to outputs."""

from itertools import pairwise
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from lapcraft.cars.body import Body
from lapcraft.compiled.jit import inlined
from lapcraft.compiled.lanes import Array, Lanes, fma, load, store
from lapcraft.compiled.maths import tanh
from lapcraft.schema import Schema

MAX_WEIGHTS = 200_000
OUTPUTS = 2

DIRECT_LINKS, SPEED_INPUT, FIRST_SIZE = range(3)
"""The entries of a network's `shape`. The sizes of the inputs and the hidden layers follow."""


class Network(Schema):
    PARAMETERS: ClassVar[tuple[str, ...]] = ("steering_taper", "weights")

    kind: Literal["network"] = "network"
    hidden: tuple[Annotated[int, Field(ge=1, le=1024)], ...] = Field((12,), max_length=8)
    """The size of each hidden layer."""
    direct_links: bool = False
    steering_taper: float = Field(0.0, ge=0, le=1e4)
    """Steering is divided by 1 + this × the speed input squared, so it is finer at speed."""
    weights: tuple[Annotated[float, Field(ge=-1e6, le=1e6)], ...] = Field(
        (), max_length=MAX_WEIGHTS
    )
    """Layer by layer and unit by unit: the bias, a weight for each unit of the layer before and,
    for the two outputs, one for each input if there are direct links. Empty is all zeros."""

    def layer_shapes(self, car: Body) -> list[tuple[int, int]]:
        """For each layer, its units and the numbers that each unit has in `weights`."""
        inputs = len(car.sensor_names)
        shapes = [(units, 1 + fed) for fed, units in pairwise((inputs, *self.hidden, OUTPUTS))]
        if self.direct_links and self.hidden:
            shapes[-1] = (OUTPUTS, shapes[-1][1] + inputs)
        return shapes

    def fitted_to(self, car: Body) -> "Network":
        """This network with its weights filled in. Raises ValueError if it cannot drive `car`."""
        count = sum(units * numbers for units, numbers in self.layer_shapes(car))
        if count > MAX_WEIGHTS:
            raise ValueError(f"{count} weights; the limit is {MAX_WEIGHTS}. Use smaller layers.")
        if self.steering_taper and "speed_mps" not in car.sensor_names:
            raise ValueError("steering_taper needs a speed_mps gauge. Add one, or set it to 0.")
        if not self.weights:
            return self.model_copy(update={"weights": (0.0,) * count})
        if len(self.weights) != count:
            raise ValueError(
                f"{len(self.weights)} weights, but these sensors and layers need {count}. "
                "Restore the sensors and layers that it was trained with, or train it again."
            )
        return self

    def shape(self, car: Body) -> NDArray[np.int64]:
        """What `decide_network` needs to know besides the parameters."""
        names = car.sensor_names
        speed = names.index("speed_mps") if "speed_mps" in names else -1
        direct = self.direct_links and bool(self.hidden)
        return np.array([direct, speed, len(names), *self.hidden], dtype=np.int64)

    def mirror(self, car: Body) -> tuple[NDArray[np.int64], NDArray[np.float64]] | None:
        """For each weight, its partner and sign in a network that treats left and right alike.

        Hidden units mirror each other in pairs. None if the car's sensors are not symmetric.
        """
        inputs = car.mirrored_sensors()
        if inputs is None:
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

    def input_weights(self, car: Body) -> NDArray[np.int64]:
        """(units fed by the inputs, 1 + inputs): where in `weights` their bias and weights are."""
        shapes, inputs = self.layer_shapes(car), len(car.sensor_names)
        units, numbers = shapes[0]
        places = np.arange(units * numbers).reshape(units, numbers)
        if self.direct_links and self.hidden:
            start = sum(units * numbers for units, numbers in shapes[:-1])
            last = start + np.arange(OUTPUTS * shapes[-1][1]).reshape(OUTPUTS, -1)
            places = np.vstack([places, np.hstack([last[:, :1], last[:, -inputs:]])])
        return places

    def signal_count(self, car: Body) -> int:
        """The rows of working space that a decision needs, the inputs included."""
        return len(car.sensor_names) + sum(self.hidden)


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


@inlined
def decide_network(
    shape: Array, parameters: Array, row: int, signals: Array
) -> tuple[Lanes, Lanes]:
    """Steering and pedal from the inputs, which are the first rows of `signals`."""
    taper = load(parameters, row)
    row += 1
    first, fed = 0, shape[FIRST_SIZE]
    for layer in range(FIRST_SIZE + 1, len(shape)):
        units = shape[layer]
        for pair in range((units + 1) >> 1):
            unit, partner = 2 * pair, min(2 * pair + 1, units - 1)
            a, b = row + unit * (fed + 1), row + partner * (fed + 1)
            biases = load(parameters, a), load(parameters, b)
            sums = _weigh_pair(biases, parameters, (a + 1, b + 1), signals, first, fed)
            store(sums[0], signals, first + fed + unit)
            store(sums[1], signals, first + fed + partner)
        row += units * (fed + 1)
        first, fed = first + fed, units
        for unit in range(first, first + units):
            store(tanh(load(signals, unit)), signals, unit)

    direct = shape[DIRECT_LINKS] * shape[FIRST_SIZE]
    a, b = row, row + 1 + fed + direct
    biases = load(parameters, a), load(parameters, b)
    sums = _weigh_pair(biases, parameters, (a + 1, b + 1), signals, first, fed)
    sums = _weigh_pair(sums, parameters, (a + 1 + fed, b + 1 + fed), signals, 0, direct)
    steering, pedal = tanh(sums[0]), tanh(sums[1])
    if shape[SPEED_INPUT] >= 0:
        speed = load(signals, shape[SPEED_INPUT])
        steering = steering / fma(taper * speed, speed, 1.0)
    return steering, pedal

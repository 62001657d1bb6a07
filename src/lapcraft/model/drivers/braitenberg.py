"""The `braitenberg` driver: reflexes wired straight from rays to controls.

Braitenberg, "Vehicles: Experiments in Synthetic Psychology", 1984. Each ray that meets something
adds its weight over its distance to one of four totals: left, right, ahead or behind. A table of
signed weights leads from those to the two controls.
"""

from collections.abc import Mapping
from typing import ClassVar, Literal, Self

from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, every, load, maximum, minimum, rounded, where
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.kind import DecisionInputs, DriverKind, Weight
from lapcraft.model.drivers.tunables import Knob, UsualGene

TOTALS = ("left", "right", "ahead", "behind")
IN_LINE_DEG = 0.5
"""A ray this near to straight ahead or behind is on neither side."""
NEAREST_M = 1e-4

STEERING, PEDAL, REST_STEERING, REST_PEDAL, GAIN, WEIGHT_AHEAD, WEIGHT_ABEAM = 0, 4, *range(8, 13)
"""Its rows."""


@inlined
def _totals(given: DecisionInputs) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The shape holds two rows for each ray: those of its angle and its range."""
    parameters = given.parameters
    front = load(parameters, given.row + WEIGHT_AHEAD)
    per_degree = (load(parameters, given.row + WEIGHT_ABEAM) - front) * (1 / 90)
    left = right = ahead = behind = every(0.0)
    for ray in range(len(given.shape) >> 1):
        angle = load(parameters, given.shape[2 * ray])
        angle -= rounded(angle * (1 / 360)) * 360.0
        distance = load(given.readings, ray)
        hit = distance < load(parameters, given.shape[2 * ray + 1])
        nearness = where(hit, 1.0 / maximum(distance, NEAREST_M), 0.0)
        forwards, backwards = abs(angle) < IN_LINE_DEG, abs(angle) > 180 - IN_LINE_DEG
        weight = where(forwards | backwards, 0.0, front + per_degree * minimum(abs(angle), 90.0))
        left += where(angle > 0.0, weight * nearness, 0.0)
        right += where(angle < 0.0, weight * nearness, 0.0)
        ahead += where(forwards, nearness, 0.0)
        behind += where(backwards, nearness, 0.0)
    return left, right, ahead, behind


@Stage
def decide_braitenberg(given: DecisionInputs) -> tuple[Lanes, Lanes]:
    parameters, row, totals = given.parameters, given.row, _totals(given)
    steering = pedal = every(0.0)
    for total in range(len(totals)):
        steering += load(parameters, row + STEERING + total) * totals[total]
        pedal += load(parameters, row + PEDAL + total) * totals[total]
    gain = load(parameters, row + GAIN)
    return (
        load(parameters, row + REST_STEERING) + gain * steering,
        load(parameters, row + REST_PEDAL) + gain * pedal,
    )


class Braitenberg(DriverKind):
    PARAMETERS: ClassVar[tuple[str, ...]] = (
        "steering",
        "pedal",
        "rest_steering",
        "rest_pedal",
        "gain",
        "weight_ahead",
        "weight_abeam",
    )
    DECIDE: ClassVar[Stage] = decide_braitenberg
    GENES: ClassVar[tuple[UsualGene, ...]] = (
        UsualGene("steering", -10, 10, unit=0.5),
        UsualGene("pedal", -10, 10, unit=0.5),
        UsualGene("rest_pedal", -1, 1),
        UsualGene("gain", 0, 4),
        UsualGene("weight_ahead", -10, 10, unit=2),
        UsualGene("weight_abeam", -10, 10, unit=2),
    )
    KNOBS: ClassVar[tuple[Knob, ...]] = (
        Knob("driver.rest_pedal", "Pedal at rest", -1, 1, 0.05, "When its rays meet nothing"),
        Knob("driver.rest_steering", "Steering at rest", -1, 1, 0.05, "Left is positive"),
    )
    TRAINS_ON_GPU: ClassVar[bool] = True

    kind: Literal["braitenberg"] = "braitenberg"
    steering: tuple[Weight, ...] = Field((-1.0, 1.0, 0.0, 0.0), min_length=4, max_length=4)
    """The weights of the left, right, ahead and behind totals in the steering."""
    pedal: tuple[Weight, ...] = Field((0.0, 0.0, -1.0, 1.0), min_length=4, max_length=4)
    """Their weights in the pedal."""
    rest_steering: float = Field(0.0, ge=-1, le=1)
    """The steering when the rays meet nothing."""
    rest_pedal: float = Field(1.0, ge=-1, le=1)
    """The pedal when the rays meet nothing."""
    gain: float = Field(1e6, ge=0, le=1e6)
    """It multiplies the totals. The default is so large that each control is all or nothing."""
    weight_ahead: Weight = 1.0
    """A side ray's weight at 0°."""
    weight_abeam: Weight = 1.0
    """A side ray's weight at 90° and beyond. In between, it changes evenly."""

    def fitted_to(self, car: Body) -> Self:
        if not car.rays:
            raise ValueError("a braitenberg driver is wired to rays. Give the car some.")
        return self

    def shape(self, car: Body, rows: Mapping[str, slice]) -> list[int]:
        return [row for pair in car.ray_rows(rows) for row in pair]

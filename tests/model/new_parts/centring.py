"""A made-up kind of driver: it steers for the side where its first or last ray has more room."""

from typing import ClassVar, Literal

from pydantic import Field

from lapcraft.compiler.lanes import load
from lapcraft.compiler.stages import Stage
from lapcraft.model.drivers.kind import DriverKind
from lapcraft.model.drivers.tunables import Knob, UsualGene


@Stage
def decide_centring(given):
    right_m, left_m = load(given.readings, 0), load(given.readings, given.shape[0])
    gain, pedal = load(given.parameters, given.row), load(given.parameters, given.row + 1)
    return gain * (left_m - right_m) / (left_m + right_m), pedal


class Centring(DriverKind):
    PARAMETERS: ClassVar[tuple[str, ...]] = ("gain", "pedal")
    DECIDE: ClassVar[Stage] = decide_centring
    GENES: ClassVar[tuple[UsualGene, ...]] = (UsualGene("gain", 0, 2), UsualGene("pedal", 0, 1))
    KNOBS: ClassVar[tuple[Knob, ...]] = (Knob("driver.gain", "Gain", 0, 2, 0.1, "How keenly"),)
    TRAINS_ON_GPU: ClassVar[bool] = True

    kind: Literal["centring"] = "centring"
    gain: float = Field(0.5, ge=0, le=2)
    pedal: float = Field(0.1, ge=0, le=1)

    def shape(self, car, rows):
        return [car.ray_count - 1]

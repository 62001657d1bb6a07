"""Working a car's controls, for a driver whose table begins with `car_table.table_head`."""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, clamp, gather, load, maximum, sqrt, to_int, where
from lapcraft.model.cars.body import BRAKE, DRIVE, TOP_SPEED, TRACTION
from lapcraft.model.drivers.car_table import GRIP, TURN_SPEEDS, TURNS, beat
from lapcraft.model.drivers.kind import DecisionInputs

PEDAL_BEATS = 0.1
"""The pedal is pressed so as to reach the speed that is wanted in this long."""


@inlined
def own_value(given: DecisionInputs, row: int) -> Lanes:
    """One of `DriverKind.PARAMETERS`."""
    return load(given.parameters, given.row + row)


@inlined
def grip_of(given: DecisionInputs) -> Lanes:
    grip: Lanes = given.table[GRIP] * load(given.parameters, TRACTION)
    return grip


@inlined
def full_lock(given: DecisionInputs, speed: Lanes) -> Lanes:
    """As a curvature."""
    share = speed / load(given.parameters, TOP_SPEED)
    return gather(given.table, to_int(clamp(share * TURN_SPEEDS, 0.0, TURN_SPEEDS - 1.0)) + TURNS)


@inlined
def press(given: DecisionInputs, wanted_mps: Lanes, speed: Lanes, turning_radps: Lanes) -> Lanes:
    """The pedal for a speed, within the grip that turning at this rate leaves."""
    grip = grip_of(given)
    used = speed * turning_radps / grip
    spare = grip * sqrt(maximum(1.0 - used * used, 0.01))
    push = clamp((wanted_mps - speed) / (PEDAL_BEATS * beat(given)), -spare, spare)
    most = where(push * speed < 0.0, load(given.parameters, BRAKE), load(given.parameters, DRIVE))
    return push / maximum(most, 1e-3)

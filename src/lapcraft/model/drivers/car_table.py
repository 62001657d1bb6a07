"""The head of a driver's table, which says how its car handles. A path may follow it."""

import math

import numpy as np

from lapcraft.compiler.jit import inlined
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.tracks.track import Floats

TURN_SPEEDS = 32
"""The table gives full lock's curvature at this many speeds, evenly up to the top speed."""
COUNT, SPACING, CLOSED, GRIP, BEAT, ASTERN, TURNS = range(7)
"""The first three describe the path. `ASTERN` is the sign of the turn that steering gives in
reverse. The curvatures begin at `TURNS`."""


def table_head(car: Body) -> Floats:
    """A table with no path, which only says how the car handles."""
    speeds, turns = full_locks(car)
    head = [0.0, 0.0, 0.0, planned_grip_mps2(car) / car.traction, _beat_s(car)]
    # In reverse, steering turns a car the other way, unless it can turn on the spot.
    head.append(-1.0 if turns[0] < 1.5 * turns[1] else 1.0)
    held = turns / (1 + car.handling.understeer_s2pm2 * speeds**2)
    return np.concatenate([head, held])


def full_locks(car: Body) -> tuple[Floats, Floats]:
    """Speeds, and the curvature of full steering at each if the tyres did not slip."""
    speeds = car.top_speed_mps * (np.arange(TURN_SPEEDS) + 0.5) / TURN_SPEEDS
    return speeds, np.maximum([car.curvature_radpm(speed) for speed in speeds], 1e-9)


def planned_grip_mps2(car: Body) -> float:
    """An arcade car may have no limit to its grip, but slides wide long before it uses it all."""
    return min(car.cornering_mps2, 1.3 * max(car.brake_mps2, car.drive_mps2, 1e-3))


def _beat_s(car: Body) -> float:
    """The driver's unit of time: a second in a road car, less in a model, more in a lorry."""
    agility_mps2 = min(4.7, max(1.2 * car.drive_mps2, 0.01))
    return max(math.sqrt(car.length_m / agility_mps2), 8 * (car.step_s + car.delay_s))


@inlined
def beat(given: DecisionInputs) -> float:
    """In seconds. A driver that decides seldom takes everything more slowly."""
    return float(max(given.table[BEAT], 6 * given.period_s))

"""The fastest speeds along a line, for a point mass with a car's limits."""

import math
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.surfaces import MOST_BOOSTED
from lapcraft.model.tracks.track import Floats

_MOST_LAPS = 20
"""A car that is slow to gather speed takes several laps to reach its flying lap."""
_SPEEDS_TRIED = 200
_SLOWEST = 0.01
"""Of the top speed."""
_BOOSTED_BRAKING = 0.4
"""The share of its brakes that a driver counts on against a boost, which it does not feel."""


class Ground(NamedTuple):
    """The figures of the `Surface` at each point of a line."""

    grip: Floats
    drag_per_s: Floats
    boost_mps2: Floats


def with_grip(car: Body, grip: float) -> Body:
    """The car as it is on a surface with this multiple of its grip."""
    return car.model_copy(update={"traction": car.traction * grip})


def speed_profile(
    steps_m: Floats,
    curvature: Floats,
    car: Body,
    *,
    closed: bool,
    to_drive: bool = False,
    ground: Ground | None = None,
) -> Floats:
    """The speed at each point. An open line does not brake for its end.

    A yardstick is for a point mass, and starts an open line from rest. Speeds that a car is
    `to_drive` allow for its tyres' slip, its weight moving between axles and any starting speed.

    Step `i` leads from point `i` to the next. Each speed is the least of what the bend allows,
    what can be gained since the last bend, and what can be lost before the next.
    """
    if not car.push_mps2(0.0, 0.0, braking=False) > 0:
        raise InputError(f'The car "{car.name}" has no drive, so it has no ideal lap.')
    curvature = curvature / car.steady_grip_share if to_drive else curvature
    bends, count = np.abs(curvature).tolist(), len(curvature)
    cars, top_mps, drag_per_s = [car] * count, car.top_speed_mps, car.response.drag_per_s
    if ground is None:
        squared = (bend_speeds(np.abs(curvature), car) ** 2).tolist()
    else:
        cars, squared = _limits_on(ground, np.abs(curvature), car)
    least = (_SLOWEST * car.top_speed_mps) ** 2
    # With drag k v² and a steady push a, v² after a step h is v² e^(−2kh) + a (1 − e^(−2kh)) / k.
    drag = max(car.response.drag_per_m, 1e-12)
    loss = np.minimum(2 * drag * steps_m, 20)
    kept, gain = np.exp(-loss).tolist(), (-np.expm1(-loss) / drag).tolist()

    def push(at: int, braking: bool) -> float:
        most_push = cars[at].steady_push_mps2 if to_drive else cars[at].push_mps2
        speed = math.sqrt(squared[at])
        own = most_push(speed, squared[at] * bends[at], braking=braking)
        if ground is None:
            return own
        extra = float(ground.boost_mps2[at] - ground.drag_per_s[at] * speed)
        if braking:
            return own * (_BOOSTED_BRAKING if to_drive and extra > 0 else 1.0) - extra
        # The engine takes a car only as far as its top speed, and beyond that it coasts.
        to_top = (top_mps**2 - squared[at] * kept[at]) / gain[at]
        return min(own, max(to_top, -drag_per_s * speed)) + extra

    if not closed and not to_drive:
        squared[0] = 0.0
    first = int(np.argmin(squared)) if closed else 0
    steps = [(first + step) % count for step in range(len(steps_m))]
    for _ in range(_MOST_LAPS):
        began = squared[first]
        for here in steps:
            reached = max(squared[here] * kept[here] + push(here, False) * gain[here], least)
            squared[(here + 1) % count] = min(squared[(here + 1) % count], reached)
        if squared[first] >= began * (1 - 1e-6):
            break
    for here in reversed(steps * 2 if closed else steps):
        ahead = (here + 1) % count
        if squared[here] > squared[ahead] or (ground and ground.boost_mps2[here]):
            reachable = (squared[ahead] + push(ahead, True) * gain[here]) / kept[here]
            squared[here] = min(squared[here], max(reachable, least))
    return np.asarray(np.sqrt(squared))


def _limits_on(ground: Ground, bends: Floats, car: Body) -> tuple[list[Body], list[float]]:
    """At each point, the car with the grip that it has there, and the most speed² for the bend."""
    cars = {grip: with_grip(car, grip) for grip in set(ground.grip.tolist())}
    top = {"top_speed_mps": car.top_speed_mps * (MOST_BOOSTED if ground.boost_mps2.any() else 1)}
    speeds = np.zeros(len(bends))
    for grip, each in cars.items():
        speeds[ground.grip == grip] = bend_speeds(
            bends[ground.grip == grip], each.model_copy(update=top)
        )
    return [cars[grip] for grip in ground.grip.tolist()], (speeds**2).tolist()


def bend_speeds(bends: Floats, car: Body) -> Floats:
    """A bend that is too tight at any speed gets the speed of the tightest that is not."""
    speeds = np.geomspace(1, _SLOWEST, _SPEEDS_TRIED) * car.top_speed_mps
    tightest = np.maximum.accumulate([max(car.tightest_radpm(v), 1e-12) for v in speeds.tolist()])
    useful = np.append(True, np.diff(tightest) > 1e-6 * tightest[1:])
    logs = np.log(np.maximum(bends, 1e-12)), np.log(tightest[useful]), np.log(speeds[useful])
    return np.asarray(np.exp(np.interp(*logs)))

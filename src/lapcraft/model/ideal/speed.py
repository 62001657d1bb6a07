"""The fastest speeds along a line, for a point mass with a car's limits."""

import math

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.track import Floats

_MOST_LAPS = 20
"""A car that is slow to gather speed takes several laps to reach its flying lap."""
_SPEEDS_TRIED = 200
_SLOWEST = 0.01
"""Of the top speed."""


def speed_profile(
    steps_m: Floats, curvature: Floats, car: Body, *, closed: bool, to_drive: bool = False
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
    squared = (bend_speeds(np.abs(curvature), car) ** 2).tolist()
    least = (_SLOWEST * car.top_speed_mps) ** 2
    # With drag k v² and a steady push a, v² after a step h is v² e^(−2kh) + a (1 − e^(−2kh)) / k.
    drag = max(car.response.drag_per_m, 1e-12)
    loss = np.minimum(2 * drag * steps_m, 20)
    kept, gain = np.exp(-loss).tolist(), (-np.expm1(-loss) / drag).tolist()

    most_push = car.steady_push_mps2 if to_drive else car.push_mps2

    def push(at: int, braking: bool) -> float:
        return most_push(math.sqrt(squared[at]), squared[at] * bends[at], braking=braking)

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
        if squared[here] > squared[ahead]:
            reachable = (squared[ahead] + push(ahead, True) * gain[here]) / kept[here]
            squared[here] = min(squared[here], reachable)
    return np.asarray(np.sqrt(squared))


def bend_speeds(bends: Floats, car: Body) -> Floats:
    """A bend that is too tight at any speed gets the speed of the tightest that is not."""
    speeds = np.geomspace(1, _SLOWEST, _SPEEDS_TRIED) * car.top_speed_mps
    tightest = np.maximum.accumulate([max(car.tightest_radpm(v), 1e-12) for v in speeds.tolist()])
    useful = np.append(True, np.diff(tightest) > 1e-6 * tightest[1:])
    logs = np.log(np.maximum(bends, 1e-12)), np.log(tightest[useful]), np.log(speeds[useful])
    return np.asarray(np.exp(np.interp(*logs)))

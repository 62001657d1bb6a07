"""The fastest speeds along a line, for a point mass with a car's limits."""

import math

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.cars.bicycle import GRAVITY, Bicycle
from lapcraft.model.tracks.track import Floats

_MOST_LAPS = 20
"""A car that is slow to gather speed takes several laps to reach its flying lap."""


def speed_profile(steps_m: Floats, curvature: Floats, car: Bicycle, *, closed: bool) -> Floats:
    """The speed at each point. An open line starts from rest, and does not brake for its end.

    Step `i` leads from point `i` to the next. Each speed is the least of what the bend allows,
    what can be gained since the last bend, and what can be lost before the next.
    """
    if not car.drive_mps2 * max(car.front_drive, car.rear_drive) > 0:
        raise InputError(f'The car "{car.name}" has no drive, so it has no ideal lap.')
    grip, count = car.cornering_mps2, len(curvature)
    driven, shift = _traction(car)
    bends = np.abs(curvature).tolist()
    squared = (grip / np.maximum(bends, grip / car.top_speed_mps**2)).tolist()
    # With drag k v² and a steady push a, v² after a step h is v² e^(−2kh) + a (1 − e^(−2kh)) / k.
    drag = max(car.drag_kgpm / car.mass_kg, 1e-12)
    loss = np.minimum(2 * drag * steps_m, 20)
    kept, gain = np.exp(-loss).tolist(), (-np.expm1(-loss) / drag).tolist()

    def spare_grip(point: int) -> float:
        return math.sqrt(max(grip * grip - (squared[point] * bends[point]) ** 2, 0.0))

    if not closed:
        squared[0] = 0.0
    first = int(np.argmin(squared))
    steps = [(first + step) % count for step in range(len(steps_m))]
    for _ in range(_MOST_LAPS):
        began = squared[first]
        for here in steps:
            spare, ahead = spare_grip(here), (here + 1) % count
            push = min(car.drive_mps2, spare, spare * driven / max(1 + spare * shift, 1e-9))
            squared[ahead] = min(squared[ahead], squared[here] * kept[here] + push * gain[here])
        if squared[first] >= began * (1 - 1e-6):
            break
    for here in reversed(steps * 2 if closed else steps):
        ahead = (here + 1) % count
        brake = min(car.brake_mps2, spare_grip(ahead))
        squared[here] = min(squared[here], (squared[ahead] + brake * gain[here]) / kept[here])
    return np.asarray(np.sqrt(squared))


def _traction(car: Bicycle) -> tuple[float, float]:
    """The share of the weight that drives at rest, and the share lost per m/s² of push.

    A push p needs p ≤ spare × (driven − shift × p), so p ≤ spare × driven / (1 + spare × shift).
    """
    most, wheelbase_m = max(car.front_drive, car.rear_drive), car.front_axle_m + car.rear_axle_m
    front, rear = car.front_drive / most, car.rear_drive / most
    driven = (front * car.rear_axle_m + rear * car.front_axle_m) / wheelbase_m
    return driven, (front - rear) * car.mass_height_m / (GRAVITY * wheelbase_m)

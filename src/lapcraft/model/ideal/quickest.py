"""From the smoothest line towards the quickest, which turns in late and straightens its exits.

Each round finds what every point's curvature and length cost in time, and moves the line down that
slope. The step is limited by the grip that it would take, so a fast stretch changes little.
"""

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.cars.body import Body
from lapcraft.model.ideal.barriers import Barriers
from lapcraft.model.ideal.line import Weights, fits, reweighed
from lapcraft.model.ideal.patches import ground_under
from lapcraft.model.ideal.speed import bend_speeds, speed_profile
from lapcraft.model.ideal.stations import Stations
from lapcraft.model.tracks.track import Floats, Track

_ROUNDS = 10
_CAUTION, _SLOWING = 2.5, 0.25
"""The cost in seconds of changing the grip in use by all of it for a second, and its growth."""
_BLUR = np.array([1, 2, 3, 2, 1]) / 9
_NUDGE = 0.98


def quickened(line: Stations, track: Track, car: Body) -> Stations:
    """The quickest of this line and those found from it. None is tighter than the car can steer."""
    best, least_s, barriers = line, np.inf, Barriers(track)
    lock = max(
        0.9 * car.tightest_radpm(0.1 * car.top_speed_mps), np.abs(line.curvature_radpm).max()
    )
    for round_ in range(_ROUNDS + 1):
        ground = ground_under(track, line, car)
        bends, grip = line.curvature_radpm, 1.0 if ground is None else ground.grip
        speeds = speed_profile(
            line.steps_m, bends, car, closed=line.closed, to_drive=True, ground=ground
        )
        time_s = float(np.sum(line.steps_m / speeds[: len(line.steps_m)]))
        steerable = np.abs(line.curvature_radpm).max() <= lock
        if time_s < least_s and (not round_ or (steerable and fits(line, barriers, car))):
            best, least_s = line, time_s
        if round_ == _ROUNDS:
            break
        by_bend, by_length = _derivatives(line, speeds, car, grip)
        by_bend = np.convolve(np.pad(by_bend * np.sign(bends) / grip, 2, "wrap"), _BLUR, "valid")
        stiffness = _CAUTION * (1 + _SLOWING * round_) * speeds**3 / car.response.grip_mps2**2
        stiffness /= grip**2
        aim = line.curvature_radpm - by_bend / (2 * stiffness)
        line = reweighed(line, barriers, car, Weights(stiffness, by_length, aim))
    return best


def _derivatives(
    line: Stations, speeds: Floats, car: Body, grip: Floats | float
) -> tuple[Floats, Floats]:
    """The derivatives of the time for each metre: by the size of its curvature, and by its length.

    Each point's speed² is set by its own bend, by the point before, or by the point after. The
    worth of a point's speed is passed back along those chains to the bend that it comes from.
    """
    step_m, count = float(line.steps_m.mean()), len(speeds)
    squared, bends = speeds**2, np.abs(line.curvature_radpm).clip(min=1e-9) / car.steady_grip_share
    bends /= grip  # On less grip, a bend is as good as a tighter one.
    drag = car.response.drag_per_m

    def pushes(share: float, braking: bool, at: NDArray[np.bool_] | slice) -> Floats:
        pairs = zip(speeds[at].tolist(), (share * squared * bends)[at].tolist(), strict=True)
        return np.array([car.steady_push_mps2(v, across, braking=braking) for v, across in pairs])

    limits = bend_speeds(bends, car) ** 2
    by_limit = (bend_speeds(bends / _NUDGE, car) ** 2 - limits) / (bends / _NUDGE - bends)
    worth = -0.5 * step_m / speeds**3
    by_bend, by_length = np.zeros(count), 1 / speeds
    held = squared > limits * (1 - 1e-6)
    for braking, onward in ((False, 1), (True, -1)):
        push = pushes(1.0, braking, slice(None))
        gain = 2 * (push - onward * drag * squared)
        # Whether the next point along the chain has just the speed that this one gives it.
        following = np.roll(squared, -onward)
        sets = np.abs(squared + step_m * gain - following) < 0.02 * step_m * car.response.grip_mps2
        sets &= ~np.roll(held, -onward)
        sets[-1 if onward > 0 else 0] &= line.closed
        nudged = push.copy()
        nudged[sets] = pushes(_NUDGE, braking, sets)
        by_across = (push - nudged) / ((1 - _NUDGE) * squared * bends)
        carried = np.maximum(1 + 2 * step_m * (by_across * bends - onward * drag), 0.0) * sets
        own, factors, totals, total = worth.tolist(), carried.tolist(), [0.0] * count, 0.0
        for at in [*range(count)][::-onward] * 2:
            totals[at] = total = own[at] + factors[at] * total
        passed = np.roll(totals, -onward) * sets
        by_bend += passed * 2 * step_m * by_across * squared + held * carried * passed * by_limit
        by_length += passed * gain
    by_bend += held * worth * by_limit
    return np.maximum(by_bend, 0) / step_m, by_length.clip(min=0)

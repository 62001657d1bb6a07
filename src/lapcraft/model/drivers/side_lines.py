"""What a plan needs for racing others: a line along each edge of the road, and where corners are.

All of it follows from the racing line, its room and the patches, so a plan stores none of it.
"""

import numpy as np

from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.plan import Plan
from lapcraft.model.tracks.geometry import bends, norm, path_of
from lapcraft.model.tracks.track import Floats

_BAND = 0.1
"""An edge line keeps within this share of the road's spare width from its edge."""
_LEAST_MARGIN = 0.25
"""In car widths. An edge line keeps the driver's own margin if that is more."""
_OPENING_LENGTHS = 4.0
"""An edge line need not follow the wall into an opening that is shorter than twice this."""
_FOLDING = 0.6
_CORNER_GRIP = 0.5
"""A corner is a stretch that takes more than this share of the grip."""


def curvature_of(points: Floats, closed: bool) -> Floats:
    """At each point, smoothed a little."""
    steps_m = norm(np.diff(path_of(points, closed), axis=0))
    after_m = steps_m if closed else np.append(steps_m, steps_m[-1])
    sharp = 2 * bends(points, closed)[1] / (after_m + np.roll(after_m, 1))
    return np.convolve(np.pad(sharp, 1, "wrap" if closed else "edge"), [0.25, 0.5, 0.25], "valid")


def kept_from_walls_m(car: Body, margin: float) -> float:
    """By the car's middle, off the racing line."""
    half_m = (0.5 + max(margin, _LEAST_MARGIN)) * car.width_m
    return half_m + 0.5 * min(car.response.slip_rad, 0.3) * car.length_m


def edge_line(
    plan: Plan, car: Body, margin: float, side: int, leftward: Floats
) -> tuple[Floats, Floats, Floats]:
    """The smoothest line near the left edge if `side` is 1, or the right if it is −1.

    Gives its distance from each station, its curvature, and its speed squared.
    """
    from scipy.ndimage import minimum_filter1d, uniform_filter1d

    from lapcraft.model.ideal.line import Weights, moves_for

    points, closed, mode = plan.points, plan.closed, "wrap" if plan.closed else "nearest"
    spacing_m = float(norm(np.diff(points, axis=0)).mean())
    curvature = curvature_of(points, closed)
    inwards = side * curvature
    own_m, other_m = np.array(plan.room_m[::side]) - kept_from_walls_m(car, margin)
    own_m -= np.minimum(np.abs(curvature) * car.length_m**2 / 8, car.length_m / 4)
    tightest_m = 1 / max(0.85 * car.tightest_radpm(0.1 * car.top_speed_mps), 1e-9)
    radius_m = 1 / np.maximum(inwards, 1e-9)
    most_m = np.minimum(own_m, np.minimum(_FOLDING * radius_m, radius_m - tightest_m).clip(0))
    far_m = -other_m.clip(0)
    most_m = np.maximum(most_m, far_m / 2)
    span = 2 * round(_OPENING_LENGTHS * car.length_m / spacing_m) + 1
    beside_m = most_m - far_m
    width_m = uniform_filter1d(minimum_filter1d(beside_m, span, mode=mode), span, mode=mode)
    least_m = np.minimum((1 - _BAND) * width_m + far_m, most_m - _BAND * width_m)
    least_m = np.maximum(minimum_filter1d(least_m, 3, mode=mode), far_m)

    ones, slack_m = np.ones(len(points)), 1e-4 * spacing_m
    weights = Weights(ones, ones * 1.5 * float(np.mean(curvature**2)))
    low_m, high_m = least_m - slack_m, most_m + slack_m
    away_m = moves_for(inwards, spacing_m, closed, low_m, high_m, weights)
    line = points + side * away_m[:, None] * leftward
    bending = curvature_of(line, closed)
    return away_m, bending, plan.speeds_along(line, bending, car) ** 2


def next_corners(curvature: Floats, squared: Floats, car: Body, closed: bool) -> Floats:
    """The stations to the next apex, negative if that turns right; 0 if there is none."""
    count = len(curvature)
    turning = np.sign(curvature) * (
        np.abs(curvature) * squared > _CORNER_GRIP * car.response.grip_mps2
    )
    stretches = np.split(np.arange(count), np.flatnonzero(np.diff(turning)) + 1)
    apexes = np.array([at[np.abs(curvature[at]).argmax()] for at in stretches if turning[at[0]]])
    if not len(apexes):
        return np.zeros(count)
    following = np.searchsorted(apexes, np.arange(count), "right")
    apex = apexes[following % len(apexes)]
    away = (apex - np.arange(count) - 1) % count + 1
    return np.asarray(away * turning[apex] * (closed | (following < len(apexes))))

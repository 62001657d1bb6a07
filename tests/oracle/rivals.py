"""Every body's place on a finely sampled curve, and each car's nearest, by comparing all pairs.

Places and velocities are complex numbers.
"""

import numpy as np

_REACH_M = 12.0


def obstacle_at(obstacle, time_s):
    """Its place and velocity."""
    way = complex(*obstacle.travel_m)
    gone_m = (obstacle.phase * 2 * abs(way) + obstacle.speed_mps * time_s) % (2 * abs(way))
    out_m, sign = (gone_m, 1) if gone_m < abs(way) else (2 * abs(way) - gone_m, -1)
    unit = way / abs(way)
    return complex(obstacle.x_m, obstacle.y_m) + out_m * unit, sign * obstacle.speed_mps * unit


def in_the_roads_frame(curve, closed, place, velocity, near_m):
    """Along, left, and the speeds along and to the left, on the stretch that is about `near_m`."""
    along_m = np.r_[0, np.abs(np.diff(curve)).cumsum()]
    apart_m = np.abs(along_m - near_m)
    if closed:
        apart_m = np.minimum(apart_m, along_m[-1] - apart_m)
    at = np.where(apart_m < _REACH_M, np.abs(curve - place), np.inf).argmin()
    road = np.exp(1j * np.angle(np.gradient(curve)[at]))
    velocity /= road
    return along_m[at], ((place - curve[at]) / road).imag, velocity.real, velocity.imag


def nearest_first(own, others, lap_m):
    """(others, 4) each less the car's own. `lap_m` is None on an open road."""
    rows = np.reshape(others, (-1, 4)) - own
    if lap_m:
        rows[:, 0] = (rows[:, 0] + lap_m / 2) % lap_m - lap_m / 2
    return rows[np.abs(rows[:, 0]).argsort()]

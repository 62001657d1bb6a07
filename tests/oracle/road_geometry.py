"""The road as one car sees it along its path, from a finely sampled smooth curve.

Places are complex numbers. The car's own place on the curve is the nearest within a few metres of
its last, so the oracle needs no gates.
"""

import numpy as np

_REACH_M = 5.0


def readings(curve, half_m, closed, poses, start_m, distances_m, car_width_m):
    """A row for each pose of one path, which begins `start_m` along the curve.

    A closed curve repeats its first point last. An open one must reach as far as the car looks.
    """
    along_m = np.r_[0, np.abs(np.diff(curve)).cumsum()]
    headings = np.unwrap(np.angle(np.gradient(curve)))
    curvatures = np.gradient(headings, along_m)

    def at(values, place_m):
        return np.interp(place_m % along_m[-1] if closed else place_m, along_m, values)

    rows, here_m = [], start_m
    for x, y, heading in poses:
        car, near_m = complex(x, y), here_m + np.linspace(-_REACH_M, _REACH_M, 501)
        here_m = near_m[np.abs(at(curve, near_m) - car).argmin()]
        road = np.exp(1j * at(headings, here_m))
        offset_m = ((car - at(curve, here_m)) / road).imag
        room_m = at(half_m, here_m) - car_width_m / 2
        row = [
            offset_m,
            np.angle(np.exp(1j * heading) / road),
            room_m - offset_m,
            room_m + offset_m,
        ]
        for place_m in here_m + np.array(distances_m):
            point = (at(curve, place_m) - car) * np.exp(-1j * heading)
            row += [point.real, point.imag, at(curvatures, place_m), 2 * at(half_m, place_m)]
        rows.append(row)
    return np.array(rows)

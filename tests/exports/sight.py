"""A car whose rays see different things, among things that tell them apart."""

import numpy as np

import lapcraft as lc

RANGE_M = 60
_FAN = {"angles_deg": [-90, -20, 0, 20, 90], "range_m": RANGE_M}
_RAYS = [_FAN | {"sees": sees} for sees in ("all", "walls", "bodies")]
_CAR = {"preset": "gt", "rays": _RAYS, "gauges": []}


def choosy_driver():
    return lc.Driver(car=lc.Simulation("oval", car=_CAR).car, driver={"kind": "linear"})


def among_bodies(track):
    """Two boxes are in line ahead, one is to the left, and a wall hides one to the right."""
    simulation = lc.Simulation(track, car=_CAR, threads=1)
    x, y, heading = simulation.poses[0]
    places = complex(x, y) + np.exp(1j * heading) * np.array([12, 20, -40j, 5j])
    simulation.obstacles = [{"x_m": p.real, "y_m": p.imag, "length_m": 2} for p in places]
    everything, walls, bodies = simulation.readings.reshape(3, -1)
    assert list(everything < walls) == list(bodies < RANGE_M) == [False, False, True, False, True]
    return simulation

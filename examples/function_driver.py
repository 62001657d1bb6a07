"""A function as a driver: it aims at the open road, and races a built-in driver."""

import numpy as np

import lapcraft as lc

ANGLES_DEG = np.linspace(-60, 60, 13)
CAR = {
    "preset": "gt",
    "rays": [{"angles_deg": ANGLES_DEG.tolist(), "range_m": 120}],
    "gauges": [{"reads": "speed_mps"}],
}


def open_road(readings):
    """From (cars, sensors) in SI units to (cars, 2): steering and pedal."""
    rays_m, speed_mps = readings[:, :-1], readings[:, -1]
    weights = rays_m**2
    aim_deg = weights @ ANGLES_DEG / weights.sum(axis=1)
    ahead_m = rays_m[:, len(ANGLES_DEG) // 2]
    safe_mps = np.sqrt(2 * 4.0 * ahead_m)  # It could stop before the wall, braking at 4 m/s².
    return np.column_stack([aim_deg / (15 + 2 * speed_mps), safe_mps - speed_mps])


mine = lc.Policy(open_road, car=CAR, observations="readings", decision_steps=3)
for result in lc.race([mine, "steady"], track="parkland", laps=1, ghosts=True):
    print(result)

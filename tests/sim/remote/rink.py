"""A ring that takes two seconds to lap, and a driver that laps it however late its answers are."""

import numpy as np

import lapcraft as lc
from lapcraft.model.cars.presets import PRESETS
from tests.view.scripted import ring

RINK = ring(1.0, width_m=1.6)
AZURE = "/workspaces/w/services/s/execute?api-version=2.0&details=true"
PATIENT = {"patience_s": 20}
COLUMNS = {
    "inputs": [
        {"name": "left cm", "means": "ray_0_m", "scale": 100},
        {"name": "right cm", "means": "ray_1_m", "scale": 100, "offset": 5},
    ],
    "outputs": [
        {"name": "gas", "means": "throttle", "scale": 100},
        {"name": "stop", "means": "brake", "scale": 100},
        {"name": "stering", "means": "steering", "scale": -3},
    ],
}
CAR = PRESETS["arcade"] | {
    "length_m": 0.3,
    "width_m": 0.15,
    "step_s": 0.02,
    "drive_mps2": 10,
    "brake_mps2": 10,
    "top_speed_mps": 4,
    "turn_degpm": 115,
    "turning_degps2": 0,
    "sideways_friction_per_s": 40,
    "rays": [{"angles_deg": [60, -60], "range_m": 2}],
    "gauges": [],
}


def circler(**changes):
    keys = {
        "car": CAR,
        "held_speed_mps": 3,
        "rules": {"walls": "bounce", "stall_s": 30},
        "driver": {"kind": "linear", "weights": [0.45, 0.2, -0.2, 0.5, 0.1, -0.1]},
    }
    return lc.Driver(**keys | changes)


def traced(drivers, folder, **options):
    """The results of a lap, and its trace by column."""
    path = folder / "trace.csv"
    results = lc.race(drivers, **{"track": RINK, "laps": 1, **options}, trace=path)
    return results, np.genfromtxt(path, delimiter=",", names=True)

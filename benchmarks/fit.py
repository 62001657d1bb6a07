"""Fit to two minutes of a car with hidden figures, train on the fit, and race the true car."""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import lapcraft as lc
from lapcraft.learn.fitting.fit import fit_car
from lapcraft.learn.fitting.options import FitOptions
from lapcraft.model.cars.load import build_car

LOG_S, LAPS, GENERATIONS, SEEDS = 120, 5, 500, (1, 2, 3)
LOGGER_GENERATIONS = 20
HIDDEN: dict[str, dict[str, Any]] = {
    "bicycle": {"preset": "gt", "friction": 1.0, "drive_mps2": 6.5, "brake_mps2": 9}
    | {"lock_deg": 24, "front_axle_m": 1.2, "rear_axle_m": 1.6, "drag_kgpm": 1.4},
    "arcade": {"preset": "arcade", "drive_mps2": 15, "turning_degps2": 480, "grip_mps2": 22}
    | {"sideways_friction_per_s": 5, "linear_friction_per_s": 0.4},
    "rear drive": {"preset": "gt", "friction": 1.4, "drive_mps2": 7, "front_drive": 0}
    | {"delay_s": 0.04, "top_speed_mps": 55, "steering_rate_degps": 80, "mass_height_m": 0.45},
}
TRACKS = {"bicycle": "parkland", "arcade": "parkland", "rear drive": "flyover"}


def write_log(table: dict[str, Any], track: str, path: Path) -> None:
    """A half-trained driver's laps, as a 2D game writes them: pixels, y down, two decimals."""
    driver = lc.train(track=track, car=table, generations=LOGGER_GENERATIONS, seed=99, threads=1)
    lc.race(driver.driver, track=track, laps=20, trace=path)
    time_s, _, x, y, heading, _, steering, pedal = np.loadtxt(
        path, delimiter=",", skiprows=1, usecols=range(8), unpack=True
    )
    rows = np.column_stack([1e3 * time_s, 16 * x, -16 * y, -np.degrees(heading), -steering, pedal])
    header = "time_ms,x,y,rotation,steer,pedal"
    np.savetxt(path, rows[time_s < LOG_S], "%.2f", ",", header=header, comments="")


def main() -> None:
    for name, table in HIDDEN.items():
        true, track = build_car(table, None, name), TRACKS[name]
        size = {"length_m": true.length_m, "width_m": true.width_m}
        with tempfile.TemporaryDirectory() as folder:
            write_log(table, track, log := Path(folder, "log.csv"))
            began = time.process_time()
            fit = fit_car(log, FitOptions(scale=1 / 16, axes="x,-y", **size))
        car, drift = fit.best.car, fit.best.drift
        print(
            f"{name}: fitted as {car.model} in {time.process_time() - began:.1f} s of CPU; "
            f"{drift.median_m:.3f} m adrift; never exercised: "
            f"{', '.join(fit.never_exercised)}"
        )
        # The fit's sensors go with its driver, as they would into a game.
        sensing = true.model_copy(update={"rays": car.rays, "gauges": car.gauges})
        for seed in SEEDS:
            options: dict[str, Any] = {
                "track": track,
                "generations": GENERATIONS,
                "seed": seed,
                "threads": 1,
            }
            own = lc.train(car=table, **options).driver
            moved = lc.train(car=car.model_dump(), **options).driver
            moved = moved.model_copy(update={"car": sensing})
            best, result = (lc.race(each, track=track, laps=LAPS)[0] for each in (own, moved))
            gap = f"{result.time_s / best.time_s - 1:+.1%}" if result.time_s and best.time_s else ""
            print(
                f"  seed {seed}: {result.ended}, {result.contacts} contacts, "
                f"{result.time_s or 0:.1f} s; trained on it {best.time_s or 0:.1f} s {gap}",
                flush=True,
            )

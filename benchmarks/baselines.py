"""Pure pursuit and follow-the-gap: three laps of every real circuit, with no contact allowed."""

import numpy as np

import lapcraft as lc
from benchmarks.laps import reference_laps
from benchmarks.standard_job import DATA, circuit
from lapcraft.model.cars.load import build_car
from lapcraft.model.drivers.builtin import sized_for
from lapcraft.model.ideal import ideal_lap
from lapcraft.model.tracks.track import Track

NAMES = ("pure-pursuit", "follow-the-gap")


def in_the_f1tenth(built_in: lc.Driver) -> lc.Driver:
    """The kind's default values, and the built-in driver's rays."""
    car = build_car({"preset": "f1tenth"}, None, "f1tenth")
    car = car.model_copy(update={"rays": built_in.car.rays})
    return lc.Driver(car=car, decision_steps=2, driver=type(built_in.driver)())


def report(label: str, jobs: list[tuple[lc.Driver, Track]]) -> None:
    ratios = []
    for driver, track in jobs:
        (result,) = lc.race(driver, track=track, laps=3)
        if result.ended == "finished" and not result.contacts:
            ratios.append(min(result.laps_s[1:]) / ideal_lap(track, driver.car).time_s)
    print(
        f"{label:44}three clean laps on {len(ratios)} of {len(jobs)}; over the ideal lap: "
        f"median {np.median(ratios or np.nan):.2f}, worst {max(ratios, default=np.nan):.2f}",
        flush=True,
    )


def main() -> None:
    full_size = [lc.load_track(circuit(name)) for name in reference_laps()]
    small = [lc.load_track(path) for path in sorted(DATA.glob("f1tenth/*/*_centerline.csv"))]
    maps = [lc.load_track(path) for path in sorted(DATA.glob("f1tenth/*/*_map.yaml"))]
    for name in NAMES:
        driver = lc.load_driver(name)
        for label, tracks in {"TUM": full_size, "F1TENTH lines": small, "maps": maps}.items():
            report(f"{name}, {label}", [(sized_for(driver, track), track) for track in tracks])
        report(f"{name}, defaults in the f1tenth", [(in_the_f1tenth(driver), t) for t in small])

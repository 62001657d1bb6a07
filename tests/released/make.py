"""Stores a file of each format as this version writes it: `python -m tests.released.make 2`.

Run it once for a release that raises a format's version, or adds a format. A folder that has been
released is never made again: it stands for the files that users already have.
"""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import lapcraft as lc
from lapcraft.learn.fitting.output import car_toml
from lapcraft.model.cars.load import build_car
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.tracks.native import save_track
from lapcraft.model.tracks.surfaces import GRASS, Patch
from lapcraft.model.tracks.track import Frame
from tests.tuning import toy
from tests.tuning.test_tune import command

TRACK = "oval"
RAYS = [{"angles_deg": [-70, -30, -10, 0, 10, 30, 70], "range_m": 120, "response": "sqrt"}]
CAR = {"preset": "gt", "rays": RAYS, "gauges": [{"reads": "speed_mps", "full_scale": 70}]}

SHORT_RECIPE = """\
# As a user writes one: with no version, and leaving most to racer.
tracks = [{{ source = "oval", reverse = true }}]
generations = 2

[driver]
weights = {weights}

[optimiser]
population = 8
covariance_speed = 4
"""
_TRAITS = [
    {"name": "driver.weights", "low": -100, "high": 100, "unit": 1, "spread": 1},
    {"name": "car.rays.0.range_m", "low": 60, "high": 150},
    {"name": "car.hue_deg", "kind": "passenger", "low": 0, "high": 360},
]
RUNS = {
    "cma": {"generations": 30, "driver.hidden": [3], "trials.margin": 1},
    "genetic": {
        "generations": 4,
        "driver.hidden": [],
        "optimiser.kind": "genetic",
        "optimiser.population": 8,
        "genes": _TRAITS,
        "randomised": [{"name": "car.friction", "low": 0.9, "high": 1.1, "relative": True}],
        "opponents": ["cautious"],
        "rules.time_limit_s": 5,
        "trials.check_laps": 1,
        "trials.check_starts": 1,
        "schedule.stages": [{"generation": 2, "settings": {"car.traction": 0.9}}],
        "schedule.changes": [{"generation": 3, "obstacles": [{"x_m": 0, "y_m": 0, "length_m": 2}]}],
    },
    "plus": {
        "generations": 3,
        "driver.kind": "linear",
        "optimiser.kind": "plus",
        "optimiser.population": 8,
        "rules.time_limit_s": 5,
    },
}
"""A run for each optimiser, since each keeps its own arrays in the checkpoint."""


def write_track() -> None:
    """With every key that a track file may have."""
    track = lc.load_track("arena-1")
    moving = {"shape": "circle", "travel_m": (0.1, 0), "speed_mps": 0.1, "phase": 0.5, "level": 0}
    whole = replace(
        track,
        walls=(replace(track.walls[0], level=0), *track.walls[1:]),
        frame=Frame((0.01, -0.01), (1.0, 2.0), ("x", "z"), game=True),
        obstacles=(
            lc.Obstacle(x_m=9, y_m=9, length_m=0.2, width_m=0.1, heading_deg=30),
            lc.Obstacle(x_m=8, y_m=8, length_m=0.1, **moving),
        ),
        paths=(track.route,),
        warnings=("A warning is kept.",),
        off_road=GRASS,
        patches=(Patch(points=((0, 0), (0.2, 0), (0, 0.2)), grip=0.5, drag_per_s=0.1, level=0),),
    )
    save_track(whole, "track.json")


def write_cars() -> None:
    game = {"scale": 0.0625, "axes": "x,-y", "steering": "right", "origin_x_m": -0.5}
    fitted = {"game": game, "spread": [{"name": "drive_mps2", "share": 0.1}], "hue_deg": 200}
    fitted["gauges"] = [{"reads": "road_geometry"}, {"reads": "rivals", "count": 2}]
    Path("cars").mkdir()
    for preset in ("gt", "arcade"):
        car = build_car({"preset": preset, **fitted}, None, preset)
        Path(f"cars/{car.model}.toml").write_text(car_toml(car, []), encoding="utf-8")


def write_runs() -> None:
    for name, settings in RUNS.items():
        lc.train(track=TRACK, car=CAR, settings=settings, threads=1, out=f"runs/{name}")
    lc.train("ace", track=TRACK, generations=2, threads=1, out="runs/ace")
    wary = lc.train(track=TRACK, generations=30, settings={"trials.margin": 1}, threads=1).driver
    weights = wary.driver.weights
    text = SHORT_RECIPE.format(weights=[round(weight, 3) for weight in weights])
    Path("recipe.toml").write_text(text, encoding="utf-8")


def write_imitation() -> None:
    changes = {"decision_steps": 5, "pace": 0.6}
    lc.record("runs/cma", "log.csv", minutes=1, nudges=20, settings=changes)
    lc.imitate("log.csv", model=["linear", "network"], held_speed_mps=12, laps=1, out="imitation")


def write_drivers() -> None:
    drivers = [lc.load_driver(name) for name in ("vehicle", "pure-pursuit", "follow-the-gap")]
    path = lc.load_track(TRACK).route.points[::8].round(2).tolist()
    drivers.append(with_settings(lc.load_driver("steady"), {"driver.path": path}))
    drivers.append(with_settings(lc.load_driver("runs/cma"), {"pace": 0.8, "recovery": True}))
    late = {"driver.kind": "linear", "latency_s": 0.04, "trials.margin": 1}
    drivers.append(lc.train(track=TRACK, car=CAR, generations=30, settings=late, threads=1).driver)
    forest = lc.imitate("log.csv", model="trees", held_speed_mps=12, laps=1).driver
    few = forest.model_dump(mode="json")["driver"]["trees"][:12]
    drivers.append(with_settings(forest, {"driver.trees": few}))
    for driver in drivers:
        driver.save(f"drivers/{driver.driver.kind}.json")
    with tempfile.TemporaryDirectory() as folder:
        without_notes = shutil.copy("log.csv", folder)
        lc.imitate(without_notes, model="linear").driver.save("foreign-driver.json")
    lc.export("drivers/network.json", "onnx", "model.onnx", scale=0.0625, axes="x,-y")


def tuned_game() -> list[str]:
    """The command of the game that a stored tuning is for."""
    return command(
        sends={"track": toy.level_of(0), "scale": 1, "axes": "x,y", "car_length": 4, "car_width": 2}
    )


def write_tuning() -> None:
    lc.tune(game=tuned_game(), game_minutes=5, out="tuning")


def write_laps() -> None:
    names = [*sorted(path.as_posix() for path in Path("drivers").iterdir()), "model.onnx"]
    names += ["imitation", "runs/cma", "runs/ace"]
    results = lc.race(names, track="runs/cma/tracks/1.json", laps=1, ghosts=True)
    unfinished = [result for result in results if result.ended != "finished"]
    assert not unfinished, unfinished
    laps_s = {name: round(result.time_s, 2) for name, result in zip(names, results, strict=True)}
    Path("laps_s.json").write_text(json.dumps(laps_s, indent=1) + "\n", encoding="utf-8")


def main(release: str) -> None:
    folder = Path(__file__).with_name(release)
    folder.mkdir()
    with chdir(folder):
        write_track()
        write_cars()
        write_runs()
        write_imitation()
        write_drivers()
        write_tuning()
        write_laps()
    for page in folder.rglob("*.html"):  # Nothing reads a report, and each is large.
        page.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])

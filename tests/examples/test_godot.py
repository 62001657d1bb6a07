"""The Godot example, run for real in headless Godot 3."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.model.cars.game import Game
from tests.conftest import unavailable
from tests.exports import test_ace
from tests.exports.fields import cached_source, field, race_exports
from tests.exports.sight import RANGE_M, among_bodies, choosy_driver

SCRIPT = Path(__file__).resolve().parents[2] / "examples" / "godot" / "run.py"
EXAMPLE = runpy.run_path(str(SCRIPT))
TRACKS = EXAMPLE["TRACKS"]


@pytest.fixture
def steps(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    godot = shutil.which("godot3-server") or unavailable("needs godot3-server")
    return EXAMPLE["Steps"](godot, tmp_path)


def run(*words):
    command = [sys.executable, SCRIPT, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)


def test_the_dumped_walls_are_read_in_metres_with_y_up(steps):
    steps.dump()
    for name in TRACKS:
        path = steps.folder / f"{name}.json"
        track, dumped = lc.load_track(path), np.array(json.loads(path.read_text())["route"])
        assert track.closed
        assert not track.warnings
        assert (track.width_min_m, track.width_max_m) == pytest.approx((12, 12), abs=0.2)
        drawn = shapely.LineString(dumped * (1, -1) / 16)
        assert drawn.hausdorff_distance(shapely.LinearRing(track.route.points)) < 0.1


def test_the_game_counts_the_laps_and_contacts_that_its_log_shows(steps):
    walls, log = steps.folder / "walls.json", steps.folder / "log.csv"
    result = steps.game(track="lakeside", driver="pilot", seconds=120, walls=walls, log=log)
    scene, rows = json.loads(walls.read_text()), np.loadtxt(log, delimiter=",", skiprows=1)
    time_s, places, headings = rows[:, 0], rows[:, 1:3], rows[:, 3]

    route = shapely.LineString(scene["route"])
    shares = shapely.line_locate_point(route, shapely.points(places), normalized=True)
    laps = np.unwrap(np.r_[0, shares], period=1)[1:]
    ends_s = [time_s[np.argmax(laps >= lap + 1)] for lap in range(int(laps.max()))]
    assert len(ends_s) >= 3
    assert np.cumsum(result["laps_s"]) == pytest.approx(ends_s, abs=0.05)

    body = np.array([32 + 16j, 32 - 16j, -32 - 16j, -32 + 16j])
    corners = (places @ (1, 1j))[:, None] + np.exp(1j * headings)[:, None] * body
    bodies = shapely.polygons(np.stack([corners.real, corners.imag], axis=-1))
    barriers = shapely.MultiLineString([[*w["points"], w["points"][0]] for w in scene["walls"]])
    touching = shapely.distance(bodies, barriers) < 0.25
    assert result["contacts"] == np.sum(np.diff(touching.astype(int)) == 1) > 0


@pytest.mark.parametrize("wiring", ["example", "manual"])
def test_each_ray_meets_only_what_it_sees(steps, wiring):
    track, folder = lc.load_track("oval"), steps.folder
    simulation, pixels = among_bodies(track), np.array([16, -16])
    x, y, heading = simulation.poses[0]
    scene = {
        "pose": [*(pixels * (x, y)), -heading],
        "walls": [(pixels * wall.points[:-1]).tolist() for wall in track.walls],
        "bodies": [(pixels * each.outline()).tolist() for each in simulation.obstacles],
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    (folder / "project.godot").write_text("config_version=4\n")
    lc.export(choosy_driver(), "gdscript", folder / "rays.gd", scale=1 / 16, axes="x,-y")
    # This driver gives back the distances that it is passed.
    (folder / "driver.gd").write_text(
        'extends "res://rays.gd"\nfunc decide(distances, _a, _b, _c):\n'
        '\tprint("CAST ", to_json(distances))\n\treturn [0, 0]\n'
    )
    car = "extends KinematicBody2D\nvar velocity = Vector2()\nvar steering\nvar pedal\n"
    if wiring == "manual":
        manual = (SCRIPT.parents[2] / "docs/exporting.md").read_text("utf-8")
        car += manual.split("```gdscript")[1].split("```")[0]
        car += "func _physics_process(_delta):\n\tthink(0)\n"
    else:
        shutil.copy(SCRIPT.with_name("game") / "lapcraft/wire_driver.gd", folder)
        car += 'func _ready():\n\tvar wire = load("res://wire_driver.gd").new()\n'
        car += '\twire.driver = load("res://driver.gd").new()\n\tadd_child(wire)\n'
    (folder / "car.gd").write_text(car)
    words = [steps.godot, "--path", folder, "-s", Path(__file__).with_name("bodies.gd")]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60, check=False)
    assert "CAST" in done.stdout, done.stderr
    cast = np.array(json.loads(done.stdout.split("CAST")[-1].splitlines()[0])) / 16
    assert np.where(cast < 0, RANGE_M, cast) == pytest.approx(simulation.readings[0], abs=0.01)


def test_the_manuals_wiring_of_a_field_gives_the_controls_of_a_race(steps):
    """Its dials are null, and so are the driver's own."""
    ace, game, folder = test_ace.ace(), Game(scale=1 / 16, axes="x,-y"), steps.folder
    raced = race_exports(ace, field(ace, test_ace.TRACK, 3), 8, {"pace": [0.5, 1, 1]}, game)
    given = np.array([[call[1:] for call in own if call[0] == "decide"] for own in raced.calls])
    speed, sideways, turn_rate, x, y, forward_x, forward_y = given.T
    frames = np.stack([x, y, np.arctan2(forward_y, forward_x), speed, sideways, turn_rate], axis=-1)
    manual = (
        (SCRIPT.parents[2] / "docs/exporting.md").read_text("utf-8").split("## Exporting `ace`")
    )
    (folder / "think.gd").write_text(manual[1].split("```gdscript")[1].split("```")[0])
    (folder / "driver.gd").write_text(cached_source(ace, "gdscript", game), "utf-8")
    (folder / "scene.json").write_text(json.dumps(frames.tolist()))
    (folder / "project.godot").write_text("config_version=4\n")
    words = [steps.godot, "--path", folder, "-s", Path(__file__).with_name("field.gd")]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60, check=False)
    assert "SCRIPT ERROR" not in done.stderr, done.stderr[:2000]
    controls = json.loads(done.stdout.split("CONTROLS")[-1].splitlines()[0])
    assert np.quantile(np.abs(controls - raced.controls[:, 1]), 0.95) < 0.01


@pytest.mark.parametrize(
    ("options", "said"),
    [({"track": "moon"}, "no tracks/moon.tscn"), ({"driver": "gone.gd"}, "Cannot load gone.gd")],
)
def test_the_game_stops_on_a_bad_option(steps, options, said):
    with pytest.raises(SystemExit, match=said):
        steps.game(**options)


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "car.toml").write_text("mine")
    done = run("--out", tmp_path)
    assert done.returncode == 2
    assert "is in use" in done.stderr
    assert (tmp_path / "car.toml").read_text() == "mine"


def test_one_command_gives_five_clean_laps_as_predicted(steps):
    out = steps.folder / "out"
    done = run("--out", out, "--fitted-only", "--generations", 80, "--threads", 1)
    assert done.returncode == 0, done.stderr
    rows = json.loads((out / "results.json").read_text())
    assert [row["track"] for row in rows] == list(TRACKS)
    for row in rows:
        assert (len(row["laps_s"]), row["contacts"]) == (5, 0)
        assert row["laps_s"] == pytest.approx(row["predicted_s"], rel=0.1)

"""The wiring that the manual gives for an exported class, run for real in headless Godot 3."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.model.cars.game import Game
from tests.exports import test_ace
from tests.exports.fields import cached_source, field, race_exports
from tests.exports.runners import program
from tests.exports.sight import RANGE_M, among_bodies, choosy_driver

MANUAL = Path(__file__).parents[2] / "docs/exporting.md"


def test_each_ray_meets_only_what_it_sees(tmp_path):
    track, folder = lc.load_track("oval"), tmp_path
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
    car += MANUAL.read_text("utf-8").split("```gdscript")[1].split("```")[0]
    car += "func _physics_process(_delta):\n\tthink(0)\n"
    (folder / "car.gd").write_text(car)
    words = [
        program("godot3-server"),
        "--path",
        folder,
        "-s",
        Path(__file__).with_name("bodies.gd"),
    ]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60, check=False)
    assert "CAST" in done.stdout, done.stderr
    cast = np.array(json.loads(done.stdout.split("CAST")[-1].splitlines()[0])) / 16
    assert np.where(cast < 0, RANGE_M, cast) == pytest.approx(simulation.readings[0], abs=0.01)


def test_the_manuals_wiring_of_a_field_gives_the_controls_of_a_race(tmp_path):
    """Its dials are null, and so are the driver's own."""
    ace, game, folder = test_ace.ace(), Game(scale=1 / 16, axes="x,-y"), tmp_path
    raced = race_exports(ace, field(ace, test_ace.TRACK, 3), 8, {"pace": [0.5, 1, 1]}, game)
    given = np.array([[call[1:] for call in own if call[0] == "decide"] for own in raced.calls])
    speed, sideways, turn_rate, x, y, forward_x, forward_y = given.T
    frames = np.stack([x, y, np.arctan2(forward_y, forward_x), speed, sideways, turn_rate], axis=-1)
    manual = MANUAL.read_text("utf-8").split("## Exporting `ace`")
    (folder / "think.gd").write_text(manual[1].split("```gdscript")[1].split("```")[0])
    (folder / "driver.gd").write_text(cached_source(ace, "gdscript", game), "utf-8")
    (folder / "scene.json").write_text(json.dumps(frames.tolist()))
    (folder / "project.godot").write_text("config_version=4\n")
    words = [program("godot3-server"), "--path", folder, "-s", Path(__file__).with_name("field.gd")]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60, check=False)
    assert "SCRIPT ERROR" not in done.stderr, done.stderr[:2000]
    controls = json.loads(done.stdout.split("CONTROLS")[-1].splitlines()[0])
    assert np.quantile(np.abs(controls - raced.controls[:, 1]), 0.95) < 0.01

"""The wiring that the manual gives for an exported class, run for real in headless Godot 3."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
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

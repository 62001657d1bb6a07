"""Scenes and meshes that Godot 4 saves, against the paths that it bakes."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import shapely

import lapcraft as lc
from tests.exports.runners import program


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("levels")
    shutil.copy(Path(__file__).with_name("levels.gd"), folder)
    (folder / "project.godot").write_text("config_version=5\n")
    command = [program("godot4"), "--headless", "--path", folder, "-s", "levels.gd"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    return folder


def baked(folder, name):
    points = np.array(json.loads((folder / "baked.json").read_text())[name])
    return shapely.LineString(points[:, [0, -1]])


def line_of(track):
    return shapely.LineString(track.frame.to_file(track.route.path))


def apart(track, line):
    return shapely.distance(shapely.points(line_of(track).coords), line).max()


@pytest.mark.parametrize(("suffix", "within"), [("tscn", 0.02), ("glb", 0.4)])
@pytest.mark.parametrize("name", ["hills", "banked", "eight", "open"])
def test_a_swept_road_follows_its_path(saved, name, suffix, within):
    track, path = lc.load_track(saved / f"{name}.{suffix}"), baked(saved, name)
    assert apart(track, path) < within
    assert track.length_m == pytest.approx(path.length, abs=15 if name == "open" else 3)
    assert track.route.widths_m == pytest.approx(10, abs=1)
    assert (track.closed, track.route.levels.max()) == (name != "open", name == "eight")
    assert (track.frame.scale, track.frame.axes) == ((1, -1), ("x", "z"))
    assert not track.warnings


def test_a_road_to_one_side_of_its_path_is_where_its_mesh_is(saved):
    scene, mesh = (lc.load_track(saved / f"offset.{suffix}") for suffix in ("tscn", "gltf"))
    assert apart(scene, line_of(mesh)) < 0.15 * 1.25
    assert scene.route.widths_m == pytest.approx(8 * 1.25, abs=1e-4)


def test_a_shape_that_is_drawn_away_from_its_path_gets_a_warning(saved):
    path = saved / "moved.tscn"
    path.write_text((saved / "hills.tscn").read_text().replace("path_local = true", ""))
    assert "not placed as its path" in lc.load_track(path).warnings[0]


def test_a_path2d_is_placed_by_its_parents_and_chosen_by_name(saved):
    track = lc.load_track(saved / "flat.tscn", scale=0.05)
    assert apart(track, baked(saved, "Lap")) < 0.2
    assert track.closed
    assert track.frame.scale == (0.05, -0.05)
    assert track.route.widths_m == pytest.approx(4.5)
    assert "--pick" in track.guesses[0]
    assert apart(lc.load_track(saved / "flat.tscn", pick="pit"), baked(saved, "Pit")) < 0.3


def test_a_curve_saved_alone_has_its_width_guessed(saved):
    track = lc.load_track(saved / "pit.tres")
    assert track.frame.to_file(track.route.points[0]) == pytest.approx([200, 0])
    assert "--width-m" in " ".join(track.guesses)
    assert lc.load_track(saved / "pit.tres", width_m=3).route.widths_m == pytest.approx(3)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[gd_scene", "[scene", "does not begin with"),
        ("rotation = 0.4", "rotation = half", r"line \d+: rotation is 'half'"),
        ("Array(0, ", "Array(", "expected 6 for each point"),
        ("res://pit.tres", "res://../pit.tres", "not a .tres file in the scene's folder"),
        ("curve = ", "line = ", "holds no Path2D or Path3D"),
    ],
)
def test_mistakes_are_named(saved, old, new, words):
    (saved / "inner").mkdir(exist_ok=True)
    shutil.copy(saved / "pit.tres", saved / "inner")
    path = saved / "inner" / "changed.tscn"
    path.write_text((saved / "flat.tscn").read_text().replace(old, new))
    with pytest.raises(lc.InputError, match=words):
        lc.load_track(path)

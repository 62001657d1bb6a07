"""A driver that learnt a game's track is exported in that game's units and axes."""

import json
import shutil

import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageDraw

import lapcraft as lc
from lapcraft.apps.cli.main import run as command
from tests.exports.pixel_game import MIDDLE, WALLS, play, points
from tests.exports.runners import live, run

PIXELS = {"scale": 0.1, "axes": "x,-y"}


def written(path):
    """The game's track, in the form that the file's name calls for."""
    walls = [points(wall) for wall in WALLS]
    if path.suffix == ".png":
        image = Image.new("RGB", (1600, 1200), "white")
        for wall, colour in zip(walls, ("black", "white"), strict=True):
            ImageDraw.Draw(image).polygon(wall.ravel().tolist(), colour)
        image.save(path)
    elif path.suffix == ".json":
        path.write_text(json.dumps({"walls": [wall.tolist() for wall in walls]}))
    elif path.suffix == ".svg":
        line = " ".join(f"{x},{y}" for x, y in points(MIDDLE))
        path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><polygon points="{line}"/></svg>')
    elif path.stem == "line":
        path.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in points(MIDDLE)))
    else:
        rows = (f"wall,{n},{x},{y}\n" for n, wall in enumerate(walls) for x, y in wall)
        path.write_text("kind,id,x,y\n" + "".join(rows))
    return path


def trained(folder, file, options, generations=1, **keys):
    track, out = written(folder / file), folder / "run"
    keys = {"car": "arcade", "generations": generations, "threads": 1, "out": out} | keys
    return lc.train("game", track=track, track_options=options, **keys)


def units(driver, folder, **flags):
    """The metres to a unit, and the side to which angles grow."""
    wiring = lc.export(driver, "onnx", folder / "units.onnx", overwrite=True, **flags)[1]
    wiring = json.loads(wiring.read_text())
    # The presets' first ray points right, and the arcade car's are 100 m long.
    return round(100 / wiring["ray_ranges"][0], 6), "right" if wiring["ray_angles"][
        0
    ] > 0 else "left"


@pytest.fixture(scope="module")
def walled(tmp_path_factory):
    settings = {"variety.reversed": True, "trials.margin": 0.5}
    return trained(tmp_path_factory.mktemp("game"), "walls.csv", PIXELS, 30, settings=settings)


def in_node(driver, folder, **flags):
    [path] = lc.export(driver, "js", folder / "driver.mjs", overwrite=True, **flags)
    source = path.read_text("utf-8")
    [gd] = lc.export(driver, "gdscript", folder / "driver.gd", overwrite=True, **flags)
    angles, [period_s] = run("gdscript", gd.read_text("utf-8"), [("RAY_ANGLES",), ("PERIOD_S",)])
    with live(source, 1) as each:
        return play(lambda *given: each("decide", [given])[0], angles, period_s, 30)


def test_every_language_laps_the_game_with_no_flags(walled, tmp_path):
    laps, calls = in_node(walled.folder, tmp_path)
    assert laps > 1.5
    given, controls = zip(*calls, strict=True)
    for target in ("gdscript", "csharp"):
        [path] = lc.export(walled.folder, target, tmp_path / target)
        decided = run(target, path.read_text("utf-8"), [("decide", *each) for each in given])
        np.testing.assert_allclose(decided, controls, atol=1e-3)
    assert in_node(walled.folder, tmp_path, scale=1, axes="x,y")[0] < 0.5


def test_a_model_laps_the_game_with_no_flags(walled, tmp_path):
    model, wiring = lc.export(walled.folder, "onnx", tmp_path / "driver.onnx")
    session, wiring = onnxruntime.InferenceSession(model), json.loads(wiring.read_text())

    def decide(distances, *speeds):
        return session.run(None, {"readings": np.float32([[*distances, *speeds]])})[0][0].tolist()

    assert play(decide, np.array(wiring["ray_angles"]), wiring["period_s"], 30)[0] > 1.5


def test_the_command_says_what_it_exported_for_and_a_flag_changes_one(walled, tmp_path, capsys):
    out = str(tmp_path / "driver.gd")
    assert command(["export", str(walled.folder), "--to", "gdscript", "--out", out]) == 0
    assert "--scale 0.1 --axes x,-y --steering left" in capsys.readouterr().err
    assert units(walled.folder, tmp_path, scale=0.05) == (0.05, "right")
    assert units(walled.folder, tmp_path, axes="x,y") == (0.1, "left")


@pytest.mark.parametrize(
    ("file", "options", "expected"),
    [
        ("walls.json", {"scale": 0.1, "axes": "x,-z"}, (0.1, "left")),
        ("walls.json", {"scale": 0.1}, (0.1, "right")),
        ("line.csv", PIXELS | {"width_m": 16}, (0.1, "right")),
        ("level.png", {"scale": 0.1}, (0.1, "right")),
        ("level.png", {"scale": 0.1, "axes": "x,y"}, (0.1, "left")),
        ("level.svg", {"scale": 0.1}, (0.1, "right")),
        ("line.csv", {"scale": 0.1, "width_m": 16}, (1, "left")),
        ("circuit.svg", {"length_m": 400}, (1, "left")),
    ],
)
def test_only_a_games_track_gives_units(file, options, expected, tmp_path):
    assert units(trained(tmp_path, file, options).folder, tmp_path) == expected


def test_a_driver_keeps_its_game_away_from_its_run_until_it_learns_another(walled, tmp_path):
    walled.driver.save(tmp_path / "alone.json")
    assert units(tmp_path / "alone.json", tmp_path) == (0.1, "right")
    other = {"scale": 0.2, "axes": "x,y"}
    made = trained(tmp_path, "level.png", other, car=None, start_from=walled.driver)
    resumed = lc.train(out=made.folder, resume=True, generations=2, threads=1)
    assert units(made.driver, tmp_path) == units(resumed.driver, tmp_path) == (0.2, "left")


def test_a_run_whose_driver_remembers_no_game_has_its_tracks(walled, tmp_path):
    folder = shutil.copytree(walled.folder, tmp_path / "run")
    document = walled.driver.to_document()
    del document["car"]["game"]
    (folder / "driver.json").write_text(json.dumps(document))
    assert units(folder, tmp_path) == (0.1, "right")


def test_a_fitted_cars_own_game_wins(tmp_path):
    car = {"preset": "arcade", "game": {"scale": 0.1, "axes": "x,y"}}
    made = trained(tmp_path, "level.png", {"scale": 0.1}, car=car)
    assert units(made.folder, tmp_path) == (0.1, "left")

"""Walls from games that cross, narrow or have no names."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely

from lapcraft import InputError, load_driver, load_track
from lapcraft.apps.cli.main import run
from lapcraft.model.tracks.geometry import along_route_m

CASES = Path(__file__).parent / "cases"
EIGHT, LONG = (
    json.loads((CASES / f"{n}.json").read_text()) for n in ("eight_walls", "long_narrow")
)


def load(tmp_path, document, **options):
    (path := tmp_path / "level.json").write_text(json.dumps(document, default=np.ndarray.tolist))
    return load_track(path, **options)


@pytest.mark.parametrize(
    ("name", "options", "length_m", "closed"),
    [
        ("eight_walls.json", {}, 1103, True),
        ("long_narrow.json", {}, 15842, False),
        ("mid_only.json", {}, 739, True),
        ("walls_and_route_no_names.csv", {"scale": 0.1}, 496, True),
    ],
)
def test_the_cases(name, options, length_m, closed):
    track = load_track(CASES / name, **options)
    assert track.length_m == pytest.approx(length_m, rel=0.003)
    assert (track.closed, track.warnings) == (closed, ())


def test_the_third_loop_is_the_route():
    track = load_track(CASES / "walls_and_route_no_names.csv", scale=0.1)
    rows = np.loadtxt(CASES / "walls_and_route_no_names.csv", delimiter=",", skiprows=1)
    route = shapely.LineString(track.frame.to_file(track.route.path))
    assert len(track.walls) == 2
    assert shapely.distance(route, shapely.points(rows[120:])).max() < 1e-6


def test_a_lone_line_keeps_the_width_beside_it(tmp_path):
    line = json.loads((CASES / "mid_only.json").read_text())["line_mid"]
    track = load(tmp_path, {"data": [{"pts": line, "width": 9}]})
    assert track.width_text == "9 m"
    assert any('"data.0.pts" are the middle' in guess for guess in track.guesses)


@pytest.mark.parametrize("given_route", [False, True])
@pytest.mark.parametrize("crossing", [None, "flat"])
def test_a_car_laps_walls_that_cross(tmp_path, capsys, given_route, crossing):
    route = {"route": np.add(EIGHT["inner"], EIGHT["outer"]) / 2} if given_route else {}
    track = load(tmp_path, EIGHT | route, crossing=crossing)
    assert {wall.level for wall in track.walls} == ({None} if crossing else {None, 0, 1})
    assert np.hypot(*track.starts[0][:2]) > 20
    drawn = shapely.MultiLineString([EIGHT["inner"], EIGHT["outer"]])
    assert all(drawn.buffer(0.05).covers(shapely.LineString(wall.points)) for wall in track.walls)
    assert not track.warnings
    flags = ["--crossing", crossing] if crossing else []
    level = str(tmp_path / "level.json")
    assert run(["race", "ace", "--track", level, "--laps", "1", "--json", *flags]) == 0
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert (result["ended"], result["contacts"]) == ("finished", 0)


@pytest.mark.parametrize("shift", [0, 3, 4, 20])
def test_crossing_walls_that_do_not_repeat_their_first_point_are_closed(tmp_path, shift):
    walls = {key: np.roll(EIGHT[key][:-1], shift, axis=0) for key in ("inner", "outer")}
    track = load(tmp_path, EIGHT | walls)
    whole = shapely.MultiLineString([EIGHT["inner"], EIGHT["outer"]]).length
    assert shapely.MultiLineString([w.points for w in track.walls]).length == pytest.approx(
        whole, 1e-4
    )


@pytest.mark.parametrize("way", [1, -1])
def test_heights_say_which_pass_is_on_top(tmp_path, way):
    heights = way * 4 * np.cos(np.linspace(0, 2 * np.pi, len(EIGHT["inner"])))
    walls = {key: np.insert(EIGHT[key], 1, heights, axis=1) for key in ("inner", "outer")}
    route = load(tmp_path, walls, scale=1, axes="x,z").route
    before_the_crossing = np.mean([EIGHT["inner"][-5], EIGHT["outer"][-5]], axis=0)
    assert route.levels_at(along_route_m(route, before_the_crossing[None])) == (way > 0)


def test_a_wall_across_a_circuit_is_pointed_out(tmp_path):
    ring = np.exp(1j * np.linspace(0, 2 * np.pi, 90)).round(9)
    walls = [np.column_stack([ring.real, ring.imag]) * radius for radius in (200, 212)]
    level = {"units": "m", "walls": [*walls, [[0, 199], [0, 213]]]}
    with pytest.raises(
        InputError, match=r"ends at \(-?\d+\.\d, 20\d\.\d\), though the walls go on"
    ):
        load(tmp_path, level)
    assert not load(tmp_path, level, closed=False).warnings


def test_a_long_road_as_one_outline(tmp_path):
    outline = [*LONG["inner"], *LONG["outer"][::-1], LONG["inner"][0]]
    track = load(tmp_path, {"units": "m", "walls": [outline]})
    assert (track.length_m, track.closed) == (pytest.approx(15842, rel=0.003), False)


def test_a_run_on_walls_in_pixels_exports_in_them(tmp_path):
    flags = ["--track", str(CASES / "game_walls_px.csv"), "--scale", "0.1", "--axes", "x,-y"]
    assert run(["train", *flags, "--generations", "1", "--out", str(tmp_path / "run")]) == 0
    game = load_driver(tmp_path / "run").car.game
    assert (game.scale, game.axes) == (0.1, "x,-y")
    exports = []
    for told in ([], flags[2:], ["--scale", "1", "--axes", "x,y"]):
        out = tmp_path / str(len(told) + len(exports)) / "driver.py"
        assert (
            run(["export", str(tmp_path / "run"), "--to", "python", "--out", str(out), *told]) == 0
        )
        exports.append(out.read_text())
    assert exports[0] == exports[1] != exports[2]

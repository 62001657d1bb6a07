"""Obstacles and further paths stay with a track, whatever is done to it."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely import affinity

from lapcraft.io.errors import InputError
from lapcraft.model.cars.load import build_car, car_table
from lapcraft.model.ideal import ideal_lap
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.native import to_document
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.placing import on_each_path
from lapcraft.model.tracks.transform import mirrored
from lapcraft.model.tracks.writers import write_track
from tests.model.tracks.shapes import is_anticlockwise
from tests.model.tracks.test_game import DUMPS, LINE, PARTS, load, table

TOWN = load_track("town")
X, Y = LINE[30].tolist()
BOX = affinity.rotate(shapely.box(X - 2, Y - 0.5, X + 2, Y + 0.5), 30)


def assert_covers_the_same(obstacle, shape):
    assert (obstacle.ground() ^ shape).area < 0.01 * shape.area


def test_a_file_holds_them_exactly_and_a_centre_line_says_that_it_does_not(tmp_path):
    assert not write_track(TOWN, tmp_path / "t.json").warnings
    again = load_track(tmp_path / "t.json")
    assert (again.obstacles, again.warnings) == (TOWN.obstacles, ())
    for old, new in zip(TOWN.paths, again.paths, strict=True):
        np.testing.assert_array_equal([old.left_m, *old.points.T], [new.left_m, *new.points.T])
    (warning,) = write_track(TOWN, tmp_path / "t.csv").warnings
    assert "obstacles" in warning
    assert "paths" in warning


@pytest.mark.parametrize(("across", "up"), [(1, -1), (0.1, 0.1)])
def test_they_follow_the_walls_into_a_mirror_or_another_size(across, up):
    other = mirrored(TOWN) if up < 0 else load_track("town", scale=across)
    for old, new in zip(TOWN.obstacles, other.obstacles, strict=True):
        assert_covers_the_same(new, affinity.scale(old.ground(), across, up, origin=(0, 0)))
        assert new.trips_per_s == pytest.approx(old.trips_per_s)
    for old, new in zip(TOWN.paths, other.paths, strict=True):
        np.testing.assert_allclose(new.points, old.points * [across, up])
        np.testing.assert_allclose(new.left_m, across * (old.right_m if up < 0 else old.left_m))


def test_reversing_turns_every_path_and_moves_nothing():
    other = load_track("town", reverse=True, start=(100, 170))
    assert other.obstacles == TOWN.obstacles
    for old, new in zip(TOWN.paths, other.paths, strict=True):
        assert is_anticlockwise(new.points) != is_anticlockwise(old.points)


def test_the_ideal_line_goes_round_fixed_obstacles_only():
    bare, car = load_track("oval"), build_car(car_table("gt"), 24, "car")
    free = ideal_lap(bare, car)
    x, y = free.points[len(free.points) // 3]
    rock = Obstacle(shape="circle", x_m=x, y_m=y, length_m=6)
    lap = ideal_lap(replace(bare, obstacles=(rock,)), car)
    assert shapely.LineString(lap.points).distance(shapely.Point(x, y)) > 3 + 0.45 * car.width_m
    for change in ({"travel_m": (1, 0), "speed_mps": 1}, {"level": 1}):
        absent = replace(bare, obstacles=(rock.model_copy(update=change),))
        assert ideal_lap(absent, car).time_s == free.time_s


def test_each_of_the_towns_paths_is_crossed_and_obstructed_but_never_shut():
    lines = [shapely.LineString(each.route.path) for each in on_each_path(TOWN)]
    walls = shapely.MultiLineString([wall.points for wall in TOWN.walls])
    fixed = shapely.union_all([each.ground() for each in TOWN.obstacles if not each.moves])
    moving = shapely.union_all([each.ground() for each in TOWN.obstacles if each.moves])
    for line in lines:
        assert line.distance(walls) > 4
        assert sum(line.crosses(other) for other in lines) >= 1
        assert max(line.distance(fixed), line.distance(moving)) < 1
    assert len(shapely.get_parts(shapely.union_all([walls, fixed]).buffer(4))) == len(TOWN.walls)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"obstacles": [{"x_m": 0, "y_m": 0}]}, r"obstacles\.0\.length_m"),
        ({"obstacles": [{"x_m": 0, "y_m": 0, "length_m": 1, "speed_mps": 2}]}, "travel_m"),
        ({"paths": [{"closed": True, "points": [[0, 0], [9, 0]]}]}, r"paths\.0.*at least 3"),
    ],
)
def test_bad_ones_are_refused(tmp_path, change, message):
    (tmp_path / "t.json").write_text(json.dumps(to_document(TOWN) | change))
    with pytest.raises(InputError, match=message):
        load_track(tmp_path / "t.json")


def test_a_blocked_start_or_path_gets_a_warning(tmp_path):
    x, y, _ = TOWN.starts[0]
    change = {
        "obstacles": [{"x_m": x, "y_m": y, "length_m": 1}],
        "paths": [{"closed": False, "points": [[0, 30], [72, 30]]}],
    }
    assert load(tmp_path, to_document(TOWN) | change).warnings == (
        "Path 1 runs into a wall at (8.0, 30.0).",
        "The start at (54.0, -3.5) is inside an obstacle.",
    )


PLAN, UNITY = DUMPS["named"], DUMPS["unity"]
HALF_TURN = math.radians(-15)
QUATERNION = {"x": 0, "y": math.sin(HALF_TURN), "z": 0, "w": math.cos(HALF_TURN)}
IN_SPACE = {"position": {"x": X, "y": 1, "z": Y}}
GAMES = {
    "size": PLAN | {"obstacles": [{"x": X, "y": Y, "size": [4, 1], "rotation": 30}]},
    "sides": PLAN | {"crates": [{"centre": [X, Y], "w": 4, "h": 1, "angle": math.pi / 6}]},
    "ours": PLAN
    | {"obstacles": [{"x_m": X, "y_m": Y, "length_m": 4, "width_m": 1, "heading_deg": 30}]},
    "by type": PLAN
    | {"nodes": [{"type": "Crate", "pos": f"({X}, {Y})", "extents": "(2, 0.5)", "rot": 30}]},
    "euler": UNITY | {"Props": [IN_SPACE | {"localScale": [4, 9, 1], "eulerAngles": [0, 330, 0]}]},
    "quaternion": UNITY
    | {"Props": [IN_SPACE | {"size": [2, 1, 1], "scale": [2, 1, 1], "rotation": QUATERNION}]},
    "csv": [
        *table("kind,x,y,width,height,radius,rotation", "{name},{x},{y},,,,"),
        f"obstacle,{X},{Y},4,1,0,30",
    ],
    "csv in space": [
        *table("name,x,y,z,size_x,size_y,size_z,yaw", "{name},{x},0,{y},0,0,0,0"),
        f"Crate_1,{X},1,{Y},4,9,1,-30",
    ],
    "csv with no walls": [
        *table("kind,x,y,length,width,heading", "{name},{x},{y},,,", {"route": LINE}),
        f"box,{X},{Y},4,1,30",
    ],
}


@pytest.mark.parametrize("kind", GAMES)
def test_every_game_gives_the_same_box(tmp_path, kind):
    track = load(tmp_path, GAMES[kind])
    assert (len(track.walls), len(track.obstacles), track.warnings) == (2, 1, ())
    assert_covers_the_same(track.obstacles[0], BOX)


def test_a_games_obstacles_are_scaled_and_turned_over_with_its_walls(tmp_path):
    dump = {name: (points * 12).tolist() for name, points in PARTS.items()}
    dump["obstacles"] = [
        {"position": [12 * X, 12 * Y], "size": [48, 12], "rotation": math.pi / 6},
        {"position": [0, 24], "radius": 20},
    ]
    track = load(tmp_path, dump | {"engine": "Godot"})
    assert_covers_the_same(track.obstacles[0], affinity.scale(BOX, 1.2, -1.2, origin=(0, 0)))
    assert_covers_the_same(track.obstacles[1], shapely.Point(0, -2.4).buffer(2, quad_segs=8))
    assert "radians" in track.guesses[-1]


def test_walls_may_be_boxes_and_obstacles_outlines(tmp_path):
    sides = [(0, 35, 122, 2), (0, -35, 122, 2), (60, 0, 2, 72), (-60, 0, 2, 72), (0, 0, 98, 48)]
    track = load(tmp_path, {"walls": [dict(zip("xywh", side, strict=True)) for side in sides]})
    assert (track.closed, track.obstacles) == (True, ())
    assert track.width_min_m == pytest.approx(10, rel=0.05)
    outline = np.array(BOX.exterior.coords) + np.array([0, 300])
    assert len(load(tmp_path, PLAN | {"obstacles": [outline.tolist()]}).walls) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAN | {"obstacles": [{"x": 0, "y": 0, "radius": "big"}]}, r"obstacles\.0: its radius"),
        (PLAN | {"obstacles": [{"x": 0, "y": 0, "size": [-1, 2]}]}, "not above zero"),
        (PLAN | {"obstacles": [{"x": 0, "y": None, "size": 2}]}, r"obstacles\.0: got"),
        (PLAN | {"obstacles": [{"x": 0, "y": 0, "r": 1}, {"x": 1, "y": 1}]}, r"\.1: has no size"),
        (PLAN | {"obstacles": [{"x": 0, "y": 0, "r": 1e9}]}, r"obstacles\.0.*length_m"),
        ([*GAMES["csv"], "obstacle,0,0,,,wide,"], "line 243: radius"),
        (["kind,x,y,radius", "obstacle,0,0,1", "obstacle,9,5,1"], "only obstacles"),
    ],
)
def test_a_games_bad_obstacle_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)

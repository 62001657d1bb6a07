"""One circuit, dumped in the many ways that games' scripts would."""

import json

import numpy as np
import pytest
import shapely

from lapcraft.io.errors import InputError
from lapcraft.io.tables import read_table
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.readers import game_csv
from lapcraft.model.tracks.writers import write_track
from tests.model.tracks.shapes import assert_same, bean, beside, farthest, is_anticlockwise

LINE = bean(80)
WALLS = {"inner": beside(LINE, 5), "outer": beside(LINE, -5)}
PARTS = {**WALLS, "route": LINE}


def load(tmp_path, content, name="t", **options):
    is_table = isinstance(content, list) and isinstance(content[0], str)
    path = tmp_path / f"{name}.{'csv' if is_table else 'json'}"
    path.write_text("\n".join(content) if is_table else json.dumps(content))
    return load_track(path, **options)


def vectors(points):
    return [{"x": x, "y": 0.5, "z": z} for x, z in points.tolist()]


def steps(points):
    return zip(points.tolist(), np.roll(points, -1, axis=0).tolist(), strict=True)


def table(header, row, parts=PARTS):
    rows = [
        row.format(name=name, wall=wall, i=i, x=x, y=y)
        for wall, (name, points) in enumerate(parts.items())
        for i, (x, y) in enumerate(points)
    ]
    return [header, *rows] if header else rows


DUMPS = {
    "lists": {"walls": [w.tolist() for w in WALLS.values()], "route": LINE.tolist()},
    "only lists": [w.tolist() for w in WALLS.values()],
    "named": {name: points.tolist() for name, points in PARTS.items()},
    "unity": {
        "Walls": [
            {"points": vectors(w), "closed": True, "color": [1, 0, 0]} for w in WALLS.values()
        ],
        "Waypoints": [{"position": vector} for vector in vectors(LINE)],
    },
    "strings": {name: [f"({x}, {y})" for x, y in points] for name, points in PARTS.items()},
    "packed": {name: str([tuple(p) for p in points.tolist()]) for name, points in PARTS.items()},
    "nodes": {"objects": [{"name": name, "points": p.tolist()} for name, p in PARTS.items()]},
    "segments": {
        "walls": [{"a": a, "b": b} for wall in WALLS.values() for a, b in steps(wall)],
        "path": LINE.tolist(),
    },
    "csv": table("kind,id,x,y", "{name},{wall},{x},{y}"),
    "csv numbered": table("wall_id,point,x,y,z", "{wall},{i},{x},0.5,{y}", WALLS),
    "csv by id": table("id,x,z", "{wall},{x},{y}", WALLS),
    "csv headless": table("", "{name};{x};{y}"),
    "csv headless numbers": table("", "{wall},{x},{y}", WALLS),
    "csv blocks": [row for w in WALLS.values() for row in [*(f"{x},{y}" for x, y in w), ""]],
    "csv segments": ["x1,y1,x2,y2"]
    + [",".join(map(str, a + b)) for wall in WALLS.values() for a, b in steps(wall)],
    "csv edges": ["inner_x,inner_y,outer_x,outer_y"]
    + [",".join(map(str, row)) for row in np.hstack(list(WALLS.values()))],
}
REPEATING = {name: np.vstack([points, points[:1]]) for name, points in WALLS.items()}
UNNAMED = {
    "run together": table("x,y", "{x},{y}", WALLS),
    "run together, headless": table("", "{x},{y}", WALLS),
    "run together, in 3D": table("x,y,z", "{x},0.5,{y}", WALLS),
    "opposite ways": table(
        "x,y", "{x},{y}", WALLS | {"outer": np.roll(WALLS["outer"], 30, 0)[::-1]}
    ),
    "repeating": table("x,y", "{x},{y}", REPEATING),
    "counted": table("index,x,y", "{i},{x},{y}", WALLS),
    "an odd heading": table("ring,x,y", "{wall},{x},{y}", WALLS),
    "turn about": ["x,y", *(f"{x},{y}" for x, y in np.hstack(list(WALLS.values())).reshape(-1, 2))],
    "headless segments": DUMPS["csv segments"][1:],
    "headless edges": DUMPS["csv edges"][1:],
}
DUMPS |= UNNAMED | {"csv with a thickness": table("wall,x,y,width", "{wall},{x},{y},0.4", WALLS)}


@pytest.mark.parametrize("kind", DUMPS)
def test_every_dump_is_the_same_circuit(tmp_path, kind):
    track = load(tmp_path, DUMPS[kind])
    assert (track.closed, len(track.walls), track.warnings) == (True, 2, ())
    assert track.frame.scale == (1, 1)
    assert farthest(track.route.points, LINE) < 1.5
    assert (track.width_min_m, track.width_max_m) == pytest.approx((10, 10), rel=0.05)
    assert kind not in UNNAMED or " no names" in track.guesses[0] or "no header" in track.guesses[0]


def test_godots_pixels_are_scaled_turned_over_and_given_back(tmp_path):
    pixels = {name: points * 12 + [2000, 1500] for name, points in PARTS.items()}
    dump = {name: points.tolist() for name, points in pixels.items()}
    track = load(tmp_path, dump | {"spawn": pixels["route"][20].tolist()})
    assert track.frame.scale == (0.1, -0.1)
    assert not is_anticlockwise(track.route.points)
    assert track.frame.to_file(track.starts[0][:2]) == pytest.approx(pixels["route"][20])
    assert is_anticlockwise(load(tmp_path, dump, axes="x,y").route.points)
    assert load(tmp_path, dump, width_m=2).width_max_m == pytest.approx(2, rel=0.02)
    assert load(tmp_path, dump, length_m=500).length_m == pytest.approx(500)

    write_track(track, tmp_path / "saved.json")
    saved = load_track(tmp_path / "saved.json")
    assert_same(saved, track)
    assert saved.frame == track.frame
    write_track(saved, tmp_path / "line.csv")
    assert farthest(np.loadtxt(tmp_path / "line.csv", delimiter=",")[:, 4:], pixels["route"]) < 1e-6
    assert load_track(tmp_path / "line.csv").length_m == pytest.approx(track.length_m)


def test_an_arena_with_one_wall_is_sized_by_that_wall(tmp_path):
    track = load(tmp_path, {"outer": WALLS["outer"].tolist(), "route": beside(LINE, 9).tolist()})
    assert track.frame.scale == (1, 1)


def test_the_sides_swap_in_a_mirror(tmp_path):
    dump = DUMPS["named"] | {"route": beside(LINE, 3).tolist()}
    assert load(tmp_path, dump).route.left_m.max() < 2.1
    assert load(tmp_path, dump, axes="x,-y").route.right_m.max() < 2.1


def test_godots_z_points_the_other_way_from_unitys(tmp_path):
    assert load(tmp_path, DUMPS["unity"]).frame.axes == ("x", "z")
    assert load(tmp_path, DUMPS["unity"] | {"engine": "Godot 4"}).frame.scale == (1, -1)


def test_checkpoints_that_cut_corners_only_give_the_start_and_direction(tmp_path):
    track = load(tmp_path, DUMPS["named"] | {"route": LINE[70::-10].tolist()})
    assert not track.warnings
    assert not is_anticlockwise(track.route.points)
    assert track.starts[0][:2] == pytest.approx(LINE[70], abs=1.5)


@pytest.mark.parametrize("end", [0, 40])
def test_an_open_road_runs_from_its_spawn(tmp_path, end):
    walls = [wall[:41].tolist() for wall in WALLS.values()]
    track = load(tmp_path, {"walls": walls, "start": LINE[end].tolist()})
    assert not track.closed
    assert track.route.points[[0, -1]] == pytest.approx(LINE[[end, 40 - end]], abs=12)


def test_unnamed_walls_of_an_open_road_and_of_a_square_arena(tmp_path):
    halves = {name: wall[:41] for name, wall in WALLS.items()}
    road = load(tmp_path, table("x,y", "{x},{y}", halves))
    assert (road.closed, len(road.walls)) == (False, 2)
    assert farthest(road.route.points, LINE) < 1.5
    rows = ["x,y", "0,0", "190,0", "190,100", "0,100", "20,20", "170,20", "170,80", "20,80"]
    areas = sorted(shapely.Polygon(wall.points).area for wall in load(tmp_path, rows).walls)
    assert areas == pytest.approx([150 * 60, 190 * 100])


def test_a_centre_line_is_not_parted_into_walls(tmp_path):
    turn = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    wobble = np.random.default_rng(1).normal(0, 0.3, (160, 2))
    lines = {
        "stadium": [(0, 0), (400, 0), (415, 15), (400, 30), (0, 30), (-15, 15)],
        "hairpin": [*((x, 0) for x in range(0, 400, 5)), *((x, 30) for x in range(395, 0, -5))],
        "eight": np.c_[300 * np.sin(turn), 100 * np.sin(2 * turn)],
        "two laps": np.vstack([LINE, LINE]) + wobble,
        "one lap twice": np.vstack([LINE, LINE]),
    }
    for name, line in lines.items():
        path = tmp_path / f"{name}.csv"
        path.write_text("\n".join(["x,y", *(f"{x},{y}" for x, y in line)]))
        assert not game_csv.fits(read_table(path, lambda heading: True, 1000)), name


def test_a_line_with_sectors_is_no_set_of_walls(tmp_path):
    for names in (range(4), ["straight", "left_turn", "Inner loop", "right"]):
        rows = [f"{names[i // 20]},{x},{y}" for i, (x, y) in enumerate(LINE)]
        assert not load(tmp_path, ["name,x,y", *rows]).frame.game


@pytest.mark.parametrize(
    "dump",
    [
        table("id,x,y", "{wall},{x},{y}"),
        table("", "{wall},{x},0.5,{y}"),
        table("id,x,y", "{wall},{x},{y}", {name: line[:41] for name, line in PARTS.items()}),
        [row for line in PARTS.values() for row in [*(f"{x},{y}" for x, y in line), ""]],
        [line.tolist() for line in PARTS.values()],
    ],
)
def test_an_unnamed_line_between_two_others_is_the_route(tmp_path, dump):
    track = load(tmp_path, dump)
    assert (len(track.walls), track.warnings) == (2, ())
    assert farthest(track.route.points, LINE) < 0.01
    assert "number 3" in track.guesses[0]


def test_a_wall_between_two_others_stays_one_if_it_is_called_one(tmp_path):
    assert len(load(tmp_path, table("wall,x,y", "{wall},{x},{y}")).walls) == 3


def test_other_things_in_a_scene_are_not_taken_for_walls_or_starts(tmp_path):
    extras = {
        "spawn_rotation": [0, 90],
        "bounding_box": {"position": [0, 0], "size": [300, 200]},
        "car_size": [2, 4],
        "wall_color": [1, 0, 0, 1],
        "obstacles": [{"x": 0, "y": 0}, {"x": 200, "y": 0}],
    }
    track = load(tmp_path, DUMPS["named"] | extras)
    assert_same(track, load(tmp_path, DUMPS["named"]))
    assert "obstacles" in track.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"score": 3}, "no walls and no route in the keys"),
        ({"walls": [[[0, 0], [9, None], [9, 9]]]}, r"walls\.0\.1"),
        ({"walls": [[[0, 0], [9, 0]]]}, "in line"),
        ({"walls": [[[0, 0], [9, 1]], [[0, 0, 1], [9, 0, 1]]]}, "two coordinates and some three"),
        ({"walls": [[[0, 0], [9, float("nan")]]]}, r"walls\.0\.1"),
        (table("x,y,width,height,rotation", "{x},{y},8,1,0.3", WALLS), "as boxes do"),
        (table("kind,x,y,width,height", "wall,{x},{y},8,1", WALLS), "as boxes do"),
        ([*DUMPS["csv"], "iner,0,1,2"], "line 242.*one point"),
    ],
)
def test_what_is_no_track_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)

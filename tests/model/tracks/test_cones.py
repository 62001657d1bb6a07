"""Cones set out beside known lines, and the real layouts."""

import csv
from pathlib import Path

import numpy as np
import pytest
import shapely
import yaml

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.folders import track_files
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.measure import first_blockage
from tests.model.tracks.shapes import bean, beside, eight, farthest, is_anticlockwise, walls_on

CASES = Path(__file__).parent / "cases"
HEADER = "tag,x,y,direction"


def rows_beside(line, part=slice(None), seed=0):
    rng = np.random.default_rng(seed)
    rows = [
        f"{tag},{x:.3f},{y:.3f},0"
        for tag, side, every in (("blue", 1.75, 5), ("yellow", -1.75, 6))
        for x, y in (beside(line, side) + rng.normal(0, 0.05, line.shape))[part][::every]
    ]
    return rng.permutation(rows).tolist()


def load(tmp_path, rows, **options):
    (tmp_path / "t.csv").write_text("\n".join(rows))
    return load_track(tmp_path / "t.csv", **options)


@pytest.mark.parametrize("header_at", [[], [0], [0, 30], [30]])
@pytest.mark.parametrize("way", [1, -1])
def test_shuffled_cones_with_a_header_anywhere(tmp_path, header_at, way):
    line = 0.3 * bean()[::way]
    rows = [*rows_beside(line), f"car_start,{line[50, 0]},{line[50, 1]},0"]
    for index in header_at:
        rows.insert(index, HEADER)
    track = load(tmp_path, rows)
    assert track.closed
    assert not track.notes
    assert farthest(track.route.points, line) < 0.5
    assert is_anticlockwise(track.route.points) == (way == 1)
    assert track.starts[0][:2] == pytest.approx(line[50], abs=0.5)


def test_an_open_road_that_bends_back(tmp_path):
    line = 0.3 * bean()
    track = load(tmp_path, rows_beside(line, slice(181)))
    assert not track.closed
    assert track.route.points[[0, -1]] == pytest.approx(line[[0, 180]], abs=1)


def test_a_figure_of_eight_goes_straight_over(tmp_path):
    line = eight(360) / 6
    track = load(tmp_path, rows_beside(line))
    assert track.closed
    assert track.length_m == pytest.approx(shapely.LinearRing(line).length, rel=0.02)
    assert not shapely.LineString(track.route.path).is_simple
    assert not track.route.levels.any()


@pytest.mark.parametrize(
    "name", ["B_shape_02_03_2023", "QR_Nov_2022", "acceleration", "skidpad", "small_track"]
)
def test_real_cones_stand_on_the_walls(data, name):
    path = data / "cones" / f"{name}.csv"
    track = load_track(path)
    rows = csv.reader(path.read_text().splitlines())
    cones = [(float(row[1]), float(row[2])) for row in rows if row[0] in ("blue", "yellow")]
    assert shapely.distance(shapely.points(cones), walls_on(track)).max() < 0.6
    assert track.closed == (name != "acceleration")
    assert first_blockage(track.route, track.walls) is None


def test_cones_that_only_mark_a_line_get_a_width(data):
    track = load_track(data / "cones/track_created.csv")
    assert (track.closed, track.width_min_m) == (True, 3)
    assert "--width-m" in track.guesses[-1]


def test_what_is_no_road_is_refused(tmp_path):
    with pytest.raises(InputError, match="0 yellow"):
        load(tmp_path, [HEADER, "blue,0,0,0", "blue,4,0,0", "blue,8,1,0"])
    places = np.random.default_rng(0).uniform(0, 60, (200, 2))
    scattered = [f"{('blue', 'yellow')[i % 2]},{x},{y}" for i, (x, y) in enumerate(places)]
    with pytest.raises(InputError, match="no road"):
        load(tmp_path, scattered)


@pytest.mark.parametrize("coloured", [True, False])
@pytest.mark.parametrize("error_m", [0, 0.1])
def test_the_skidpad_is_once_round_each_ring(tmp_path, coloured, error_m):
    rows = [line.split(",") for line in (CASES / "skidpad.csv").read_text().split()[1:]]
    places = np.array([row[1:] for row in rows], float)
    places += np.random.default_rng(0).normal(0, error_m, places.shape)
    tags = [row[0] if coloured else "unknown" for row in rows]
    rows = [f"{tag},{x},{y}" for tag, (x, y) in zip(tags, places, strict=True)]
    track = load(tmp_path, rows + ["car_start,0,-15"] * (not coloured))
    assert (track.closed, track.warnings) == (True, ())
    assert track.length_m == pytest.approx(2 * np.pi * 18.25, rel=0.01)
    assert track.starts[0] == pytest.approx((0, 0, np.pi / 2), abs=0.3)
    quarters = track.route.points_at(track.length_m * np.array([0.25, 0.75]))
    assert quarters == pytest.approx(np.array([[18.25, 0], [-18.25, 0]]), abs=0.5)
    assert first_blockage(track.route, track.walls) is None


@pytest.mark.parametrize("name", ["B_shape_02_03_2023", "QR_Nov_2022", "skidpad", "small_track"])
def test_real_cones_give_the_same_road_without_their_colours(data, tmp_path, name):
    known = load_track(path := data / "cones" / f"{name}.csv")
    rows = [
        row for row in csv.reader(path.read_text().splitlines()) if row[0] in ("blue", "yellow")
    ]
    track = load(
        tmp_path, [f"{x},{y}" for _, x, y, *_ in np.random.default_rng(0).permutation(rows)]
    )
    assert track.closed
    assert track.length_m == pytest.approx(known.length_m, rel=0.01)
    assert farthest(track.route.points, known.route.points) < 0.5


def test_false_cones_and_wrong_colours_are_named_and_do_not_move_the_road(tmp_path):
    line = 0.3 * bean()
    false = [line[20], beside(line, 3.5)[90], beside(line, -4)[150], (0, 0)]
    rows = [*rows_beside(line), *(f"yellow,{x},{y},0" for x, y in false)]
    rows[0] = rows[0].replace(*(("blue", "yellow") if "blue" in rows[0] else ("yellow", "blue")))
    track = load(tmp_path, rows)
    assert track.closed
    assert farthest(track.route.points, line) < 0.5
    assert track.width_min_m > 3
    assert track.warnings[0].startswith("4 of the cones stand in neither edge")
    assert track.warnings[1].startswith("1 of the cones have the other edge's colour")


def test_the_case_in_yaml():
    track = load_track(CASES / "cones.yaml")
    assert (track.closed, track.length_m) == (True, pytest.approx(125, rel=0.01))


_LINE = 0.3 * bean()[::-1]
_LEFT, _RIGHT = (beside(_LINE, side)[::5].round(3).tolist() for side in (1.75, -1.75))
_START = [*_LINE[50].tolist(), 0]
_TAGGED = [("blue", p) for p in _LEFT] + [("yellow", p) for p in _RIGHT] + [("car_start", _START)]
LAYOUTS = {
    "FSSIM": {
        **{"cones_left": _LEFT, "cones_right": _RIGHT, "cones_orange": [[0, 0]]},
        **{"tk_device": [[6, 3], [6, -3]], "starting_pose_front_wing": _START},
    },
    "PacSim": {
        "track": {
            "start": {"position": _START, "orientation": [0, 0, 1]},
            "earthToTrack": {"position": [47.5, 19.2, 0]},
            "left": [{"position": [*p, 0], "class": "unknown"} for p in _LEFT],
            "right": [{"position": [*p, 0], "class": "yellow"} for p in _RIGHT],
            "time_keeping": [{"position": [0, 0, 0], "class": "timekeeping"}],
            "unknown": [{"position": [1, 1, 0], "class": "small-orange"}],
        }
    },
    "EUFS": {
        f"{tag}_cones": [{"point": {"x": p[0], "y": p[1]}, "covariance": [1, 0]} for p in points]
        for tag, points in (("blue", _LEFT), ("yellow", _RIGHT), ("start", [_START]))
    },
    "a list": [{"x": p[0], "y": p[1], "color": tag} for tag, p in _TAGGED],
    "columns": {
        "cones": {"x": [p[0] for _, p in _TAGGED], "y": [p[1] for _, p in _TAGGED]}
        | {"color": [tag for tag, _ in _TAGGED]}
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_in_yaml(tmp_path, layout):
    (tmp_path / "t.yaml").write_text(yaml.safe_dump(LAYOUTS[layout]))
    track = load_track(tmp_path / "t.yaml")
    assert not track.notes
    assert farthest(track.route.points, _LINE) < 0.5
    assert not is_anticlockwise(track.route.points)
    assert track.starts[0][:2] == pytest.approx(_START[:2], abs=0.5)


def test_a_map_of_ids_takes_its_sides_from_the_boundaries_beside_it(tmp_path):
    false = np.random.default_rng(0).uniform(-40, 40, (200, 2)).tolist()
    cones, sides = tmp_path / "cone_map_3.yaml", tmp_path / "boundaries_3.yaml"
    sides.write_text(yaml.safe_dump({"left": [*range(48)], "right": [*range(48, 96)]}))
    with pytest.raises(InputError, match="but not their places"):
        load_track(sides)
    cones.write_text(yaml.safe_dump(dict(enumerate(_LEFT + _RIGHT + false))))
    assert track_files(tmp_path) == [cones]
    for track in map(load_track, (cones, sides)):
        assert farthest(track.route.points, _LINE) < 0.5
        assert not is_anticlockwise(track.route.points)
    cones.write_text(yaml.safe_dump(dict(enumerate(_LEFT))))
    with pytest.raises(InputError, match='names the cone "48"'):
        load_track(cones)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("left: [[0, 1], [4, x]]", r"left\.1: got \['4', 'x'\]"),
        ("left: [[0, 1]]\nleft: [[0, 2]]", 'line 2: the key "left" is given twice'),
        ("speed: 3", "lists no cones"),
        (
            "a0: &a0 [[]]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 20}]\n" for n in range(6)),
            "entries",
        ),
    ],
    ids=["a word", "a key twice", "no cones", "aliases"],
)
def test_bad_yaml_is_named(tmp_path, text, words):
    (tmp_path / "t.yaml").write_text(text)
    with pytest.raises(InputError, match=words):
        load_track(tmp_path / "t.yaml")

"""Cones set out beside known lines, and the real layouts."""

import csv

import numpy as np
import pytest
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.measure import first_blockage
from tests.model.tracks.shapes import bean, beside, eight, farthest, is_anticlockwise, walls_on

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

"""Walls against closed forms and shapely's buffer."""

import time

import numpy as np
import pytest
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.load import load_track
from tests.model.tracks.shapes import (
    angles,
    assert_no_gaps,
    assert_road_is_clear,
    build,
    circle,
    eight,
    walls_on,
)


def distance_from_buffer(track, width_m):
    """The furthest that either the walls or the buffer's outline strays from the other."""
    outline = shapely.LineString(track.route.path).buffer(width_m / 2, quad_segs=32).boundary
    pair = [walls_on(track), outline]
    furthest = 0
    for a, b in (pair, pair[::-1]):
        tree = shapely.STRtree(shapely.get_parts(b))
        points = shapely.points(shapely.get_coordinates(a.segmentize(width_m)))
        furthest = max(furthest, tree.query_nearest(points, return_distance=True)[1].max())
    return furthest


def test_a_ring_has_its_left_wall_inside_and_within_the_tolerance():
    track = build(circle(100, 600), np.tile([3.0, 7.0], (600, 1)))
    radii = sorted(
        (np.hypot(*shapely.get_coordinates(shapely.LineString(w.points).segmentize(1)).T)
         for w in track.walls),
        key=np.mean,
    )  # fmt: skip
    assert len(radii) == 2
    assert np.abs(radii[0] - 97).max() <= 0.003 * 10 + 0.002
    assert np.abs(radii[1] - 107).max() <= 0.003 * 10 + 0.002
    assert sum(len(wall.points) for wall in track.walls) < 600
    assert_no_gaps(track)


def test_square_corners_keep_the_full_width():
    track = build([(0, 0), (100, 0), (100, 100), (0, 100)], width_m=10)
    assert track.closed
    assert track.starts[0] == (0, 0, 0)
    assert distance_from_buffer(track, 10) < 0.06


@pytest.mark.parametrize("seed", range(6))
def test_bends_tighter_than_the_road_leave_no_folds(seed):
    random, t = np.random.default_rng(seed), angles(900)
    radius = 100 + sum(6 * np.sin(k * t + random.uniform(0, 6)) for k in (3, 7, 12, 19))
    track = build(circle(1, 900) * radius[:, None], width_m=16)
    assert walls_on(track).is_simple
    assert distance_from_buffer(track, 16) < 0.3
    assert_no_gaps(track)


def test_a_dense_line_with_rounded_coordinates_has_smooth_walls():
    track = build(circle(60, 20_000).round(2), width_m=12)
    assert (len(track.walls), track.warnings, track.closed) == (2, (), True)
    assert (
        np.abs(np.abs(np.hypot(*shapely.get_coordinates(walls_on(track)).T) - 60) - 6).max() < 0.05
    )


def test_an_open_road_has_side_walls_past_its_ends_and_no_caps():
    track = build([(0, 0), (50, 0), (100, 0)], np.tile([2.0, 3.0], (3, 1)))
    ends = sorted(sorted(wall.points.round(9).tolist()) for wall in track.walls)
    assert ends == [[[-5, -3], [105, -3]], [[-5, 2], [105, 2]]]


def test_overlapping_legs_merge_with_a_warning():
    t = angles(400)
    waist = np.column_stack([200 * np.cos(t), np.sin(t) * (4 + 120 * np.cos(t) ** 2)])
    track = build(waist, width_m=12)
    assert "overlap near" in track.warnings[0]
    assert len(track.walls) == 3
    assert_road_is_clear(track)
    assert not build(waist, width_m=6).warnings


@pytest.mark.parametrize("offset", [(0, 0), (500_000, 5_200_000)])
@pytest.mark.parametrize("phase", [1.0, 0.0, 0.01], ids=["plain", "start on it", "start by it"])
def test_a_bridge_shuts_out_the_other_road(offset, phase):
    track = build(eight(phase=phase) + offset, width_m=12)
    assert sorted(w.level for w in track.walls if w.level is not None) == [0, 0, 1, 1]
    assert "bridge" in track.guesses[0]
    assert not track.warnings
    assert_road_is_clear(track, 0.99)
    assert_no_gaps(track)
    route = track.route
    ahead = np.roll(route.points, -1, axis=0) - np.roll(route.points, 1, axis=0)
    across = 6.1 * ahead[:, ::-1] * [-1, 1] / np.hypot(*ahead.T)[:, None]
    for level in (0, 1):
        for side in (across, -across):
            rays = np.stack([route.points, route.points + side], axis=1)[route.levels == level]
            assert shapely.intersects(walls_on(track, level), shapely.linestrings(rays)).all()


def test_a_flat_crossing_is_open_to_all():
    track = build(eight(), width_m=12, crossing="flat")
    assert {wall.level for wall in track.walls} == {None}
    assert not track.route.levels.any()
    assert (track.guesses, track.warnings) == ((), ())
    assert distance_from_buffer(track, 12) < 0.06


def test_three_roads_through_one_point_get_three_levels():
    t = angles(600) / 2
    track = build(
        300 * np.cos(3 * t)[:, None] * np.column_stack([np.cos(t), np.sin(t)]), width_m=10
    )
    assert set(track.route.levels.tolist()) == {0, 1, 2}
    assert_road_is_clear(track)


@pytest.mark.parametrize("seed", [*range(10, 21), 62, 64, 107])
@pytest.mark.parametrize("count", [20, 60, 300])
def test_tangled_roads_are_never_blocked(seed, count):
    random, t = np.random.default_rng(seed), angles(count)
    knots = sum(random.normal(size=2) @ [1, 1j] * np.exp(1j * k * t) for k in (-3, -2, -1, 1, 2, 3))
    track = build(70 * np.column_stack([knots.real, knots.imag]), width_m=12, closed=seed % 3 > 0)
    assert_road_is_clear(track, 0.85)
    if track.closed:
        assert_no_gaps(track)


def test_a_road_with_no_infield_is_refused():
    with pytest.raises(InputError, match="no infield"):
        build(circle(5), width_m=12)


def test_time_is_about_linear_in_length():
    def seconds(scale):
        t = angles(800 * scale)
        line = circle(1, len(t)) * (500 * scale + 40 * np.sin(10 * scale * t))[:, None]
        start = time.process_time()
        build(line, width_m=12)
        return time.process_time() - start

    assert min(seconds(10), seconds(10)) < 25 * min(seconds(1), seconds(1))


def test_every_real_line_gives_a_clear_sealed_circuit(data):
    paths = sorted([*data.glob("tum/*/*.csv"), *data.glob("f1tenth/*/*.csv")])
    assert len(paths) >= 37
    for path in paths:
        track = load_track(path)
        assert track.closed, path
        assert walls_on(track).is_simple, path
        assert_road_is_clear(track, 0.8)  # Widths change quickly in some hairpins.
        assert_no_gaps(track)
        assert track.route.levels.any() == (path.stem == "Suzuka"), path
        if "raceline" in str(path.relative_to(data)):
            assert track.width_max_m == (12 if path.parent.name == "racelines" else 2.2)
            assert "--width-m" in track.guesses[0]


def test_real_walls_pass_through_the_edges_that_the_file_gives(data):
    path = data / "tum/tracks/Spielberg.csv"
    rows, track = np.loadtxt(path, delimiter=","), load_track(path)
    ahead = np.roll(rows[:, :2], -1, axis=0) - np.roll(rows[:, :2], 1, axis=0)
    rightward = ahead[:, ::-1] * [1, -1] / np.hypot(*ahead.T)[:, None]
    edges = np.vstack(
        [rows[:, :2] + rows[:, [2]] * rightward, rows[:, :2] - rows[:, [3]] * rightward]
    )
    assert (
        shapely.distance(walls_on(track), shapely.points(edges)).max() < 0.0031 * track.width_min_m
    )
    assert (track.guesses, track.warnings) == ((), ())


def test_real_folds_match_the_buffer(data):
    for path in data.glob("f1tenth/*/*_centerline.csv"):
        if not (track := load_track(path)).warnings:
            assert distance_from_buffer(track, 2.2) < 0.1, path

"""Lapcraft's own JSON: exact round trips, and files written by hand."""

import copy
import json
import math

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.builtin import NAMES
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.native import save_track
from tests.model.tracks.shapes import assert_same

ARENA = {
    "format": "lapcraft-track",
    "version": 1,
    "route": {"closed": True, "points": [[20, 4], [55, 4], [55, 35], [5, 35], [5, 4]]},
    "walls": [
        {"points": [[0, 0], [60, 0], [60, 40], [0, 40], [0, 0]]},
        {"points": [[10, 10], [50, 10], [50, 30], [10, 30], [10, 10]]},
    ],
}
START = {"x_m": 30, "y_m": 5, "heading_deg": 0}


@pytest.fixture
def arena(tmp_path):
    def load(route=(), options=(), **changes):
        document = copy.deepcopy(ARENA) | changes
        document["route"].update(route)
        path = tmp_path / "arena.json"
        path.write_text(json.dumps(document))
        return load_track(path, **dict(options))

    return load


@pytest.mark.parametrize("name", NAMES)
def test_a_round_trip_is_exact(tmp_path, name):
    track = load_track(name, reverse=True)
    save_track(track, tmp_path / "a.json")
    again = load_track(tmp_path / "a.json")
    assert_same(track, again)
    assert (again.name, again.warnings) == (name, ())
    save_track(again, tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


def test_an_arena_gets_its_widths_and_start_from_its_walls_and_route(arena):
    track = arena()
    assert (track.name, track.starts, track.warnings) == ("arena", ((20, 4, 0),), ())
    assert track.length_m == pytest.approx(162)
    assert (track.route.left_m[0], track.route.right_m[0]) == (6, 4)
    assert 10 <= track.width_min_m <= track.width_max_m < 13
    assert [wall.points.tolist() for wall in track.walls] == [w["points"] for w in ARENA["walls"]]


def test_a_room_with_no_inner_wall_and_a_two_point_route(arena):
    track = arena({"closed": False, "points": [[5, 20], [55, 20]]}, walls=ARENA["walls"][:1])
    assert track.width_max_m == pytest.approx(40)


def test_a_repeated_first_point_is_dropped(arena):
    assert_same(arena({"points": [*ARENA["route"]["points"], [20, 4]]}), arena())


def test_headings_are_in_degrees(arena):
    assert arena(starts=[START | {"heading_deg": 30}]).starts == ((30, 5, math.radians(30)),)


def test_a_wall_across_the_route_matters_only_on_its_level(arena):
    def barrier(level):
        return arena(walls=[*ARENA["walls"], {"points": [[30, 0], [30, 10]], "level": level}])

    assert barrier(0).warnings == ("The route runs into a wall at (30.0, 4.0).",)
    assert not barrier(1).warnings
    np.testing.assert_array_equal(barrier(1).route.left_m[0], 6)


def test_odd_starts_are_pointed_out(arena):
    assert "faces against" in arena(starts=[START | {"heading_deg": 180}]).warnings[0]
    assert "far from" in arena(starts=[START | {"y_m": -50}]).warnings[0]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"format": "lapcraft-driver"}, 'not a "lapcraft-track" file'),
        ({"version": 2}, "newer"),
        ({"wals": []}, 'Did you mean "walls"'),
        ({"walls": []}, "walls"),
        ({"walls": [{"points": [[0, 0], [0, 0]]}]}, "walls.0: all its points"),
        ({"walls": [{"points": [[0, 0], [1, math.nan]]}]}, "walls.0.points.1.1: .*finite"),
        ({"walls": [{"points": [[0, 0], [1, True]]}]}, "walls.0.points.1.1"),
        ({"walls": [{"points": [[0, 0], [1, 2, 3]]}]}, "walls.0.points.1"),
        ({"walls": [{"points": [[0, 0], [1, 10**400]]}]}, "walls.0.points.1.1"),
        ({"walls": [{"points": [[0, 0], [1, 1]], "level": 8}]}, "less than 8"),
        ({"walls": [{"points": [[0, 0], [1e6, 1]]}]}, "50 km"),
        ({"starts": [{"x_m": 1, "y_m": 1, "heading_rad": 0}]}, "heading_deg"),
        ({"route": {"points": [[0, 0], [9, 9]]}}, "at least 3"),
        ({"route": {"closed": "no"}}, "route.closed"),
        ({"route": {"left_m": [5] * 5}}, "both, or neither"),
        ({"route": {"levels": [0, 1]}}, "2 values for 5 points"),
        ({"route": {"left_m": [0] * 5, "right_m": [0] * 5}}, "0 m wide"),
        ({"options": {"width_m": 8}}, "own walls, which --width-m"),
        ({"options": {"closed": False}}, "own walls, which --open"),
    ],
)
def test_mistakes_are_named(arena, changes, words):
    with pytest.raises(InputError, match=words):
        arena(**changes)

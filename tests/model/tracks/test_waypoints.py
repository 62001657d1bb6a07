"""A track's own waypoints, through files and every change that a track can undergo."""

import json

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.transform import mirrored
from lapcraft.model.tracks.writers import write_track

CORNERS = [[55, 5], [55, 35], [5, 35], [5, 5]]


@pytest.fixture
def ring(tmp_path):
    def ring(waypoints=CORNERS, closed=True, **options):
        document = {
            "format": "lapcraft-track",
            "version": 1,
            "route": {"closed": closed, "points": [[20, 5], *CORNERS]},
            "walls": [
                {"points": [[0, 0], [60, 0], [60, 40], [0, 40], [0, 0]]},
                {"points": [[10, 10], [50, 10], [50, 30], [10, 30], [10, 10]]},
            ],
            "waypoints": waypoints,
        }
        (tmp_path / "ring.json").write_text(json.dumps(document))
        return load_track(tmp_path / "ring.json", **options)

    return ring


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, CORNERS),
        ({"reverse": True}, [[5, 5], [5, 35], [55, 35], [55, 5]]),
        ({"scale": 2}, [[110, 10], [110, 70], [10, 70], [10, 10]]),
        ({"start": (30, 35)}, [[5, 35], [5, 5], [55, 5], [55, 35]]),
        ({"start": (55, 35)}, [[5, 35], [5, 5], [55, 5], [55, 35]]),
        ({"start": (30, 35), "reverse": True}, [[55, 35], [55, 5], [5, 5], [5, 35]]),
        ({"start": (30, 35), "closed": False}, [[5, 35], [5, 5]]),
    ],
)
def test_options_carry_them_along(ring, tmp_path, options, expected):
    track = ring(**options)
    assert track.waypoints.tolist() == expected
    write_track(track, tmp_path / "again.json")
    again = load_track(tmp_path / "again.json")
    assert (again.waypoints.tolist(), again.warnings) == (expected, ())


def test_a_mirror_flips_them(ring):
    np.testing.assert_array_equal(mirrored(ring()).waypoints, np.multiply(CORNERS, [1, -1]))


def test_with_none_left_they_follow_the_route(ring):
    assert ring([]).waypoints is None
    assert ring([[55, 5]], closed=False, start=(30, 35)).waypoints is None


def test_a_centre_line_says_that_it_loses_them(ring, tmp_path):
    assert "waypoints" in write_track(ring(), tmp_path / "line.csv").warnings[-1]


@pytest.mark.parametrize(
    ("waypoints", "warning"),
    [(CORNERS[::-1], "not in the order"), ([[55, 5], [500, 35]], "(500.0, 35.0) is far")],
)
def test_doubtful_ones_get_a_warning(ring, waypoints, warning):
    assert warning in ring(waypoints).warnings[0]


@pytest.mark.parametrize(
    ("waypoints", "message"),
    [
        ([[55, 5]], "at least 2"),
        ([*CORNERS, CORNERS[0]], "twice in a row"),
        ([[55, 5], [55]], "waypoints.1"),
        ([[55, 5], [1e30, 5]], "coordinate"),
        (CORNERS * 251, "waypoints"),
    ],
)
def test_bad_ones_are_refused(ring, waypoints, message):
    with pytest.raises(InputError, match=message):
        ring(waypoints)

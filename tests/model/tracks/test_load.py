"""Names, options and the built-in tracks."""

import subprocess
import sys

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.builtin import DESIGNS
from lapcraft.model.tracks.builtin.rounded import RoundedRoad
from lapcraft.model.tracks.geometry import bends
from lapcraft.model.tracks.load import load_track
from tests.model.tracks.shapes import assert_road_is_clear, assert_same, build, circle


@pytest.mark.parametrize("name", [n for n, d in DESIGNS.items() if isinstance(d, RoundedRoad)])
def test_built_in_tracks_are_clean_and_no_tighter_than_designed(name):
    track = load_track(name)
    assert (track.closed, track.guesses, track.warnings) == (DESIGNS[name].closed, (), ())
    assert_road_is_clear(track, 0.98)
    step_m = track.length_m / len(track.route.points)
    tightest_m = step_m / np.abs(bends(track.route.points, track.closed)[1]).max()
    assert tightest_m > 0.97 * min(radius for _, _, radius, _ in DESIGNS[name].corners if radius)


def test_options_apply_to_built_in_tracks():
    track = load_track("Flyover", width_m=9, crossing="flat")
    assert (track.width_min_m, track.width_max_m, track.route.levels.max()) == (9, 9, 0)


@pytest.mark.parametrize("name", ["flyover", "hillclimb"])
def test_reversing_keeps_the_road(name):
    track = load_track(name)
    back = load_track(track, reverse=True)
    assert_road_is_clear(back)
    assert back.starts[0][:2] == tuple(track.route.points[0 if track.closed else -1])
    assert_same(load_track(back, reverse=True), track)


def test_reversing_swaps_left_and_right():
    back = load_track(build(circle(100), np.tile([3.0, 7.0], (200, 1))), reverse=True)
    assert (back.route.left_m[0], back.route.right_m[0]) == (7, 3)
    assert back.starts[0].heading_rad == pytest.approx(-np.pi / 2, abs=0.02)


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("parklnd", {}, 'Did you mean "parkland"'),
        ("", {}, "Choose from: parkland"),
        ("missing.csv", {}, "no such file"),
        (__file__, {}, r'from a "\.py" file'),
        (".", {}, "cannot be read"),
        (7, {}, "got int"),
        ("parkland", {"width": 5}, 'Did you mean "width_m"'),
        ("parkland", {"width_m": 0}, "width_m: got 0"),
        ("parkland", {"width_m": float("nan")}, "finite"),
        ("parkland", {"crossing": "tunnel"}, "'bridge' or 'flat'"),
    ],
)
def test_mistakes_are_named(source, options, words):
    with pytest.raises(InputError, match=words):
        load_track(source, **options)


def test_help_and_loading_import_only_what_they_need(tmp_path):
    (tmp_path / "line.csv").write_text("x,y\n0,0\n50,0\n100,9\n")
    script = """
import sys
import lapcraft.apps.cli.track
assert not {"numpy", "pydantic", "shapely", "numba"} & set(sys.modules)
from lapcraft.model.tracks.load import load_track
load_track("flyover"), load_track("line.csv")
assert not {"scipy", "matplotlib", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)

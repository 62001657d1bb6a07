"""A game's middle line with a width, in two or three dimensions."""

import json

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.learn.recipes.games import game_of

TURN = np.linspace(0, 2 * np.pi, 200, endpoint=False)
RING = 100 * np.column_stack([np.cos(TURN), np.sin(TURN)])
EIGHT = np.column_stack([200 * np.cos(TURN), 90 * np.sin(2 * TURN)])
"""It crosses itself a quarter and three quarters of the way round."""


@pytest.fixture
def load(tmp_path):
    def load(document, **options):
        path = tmp_path / "level.json"
        path.write_text(json.dumps(document, default=np.ndarray.tolist))
        return lc.load_track(path, **options)

    return load


def raised(line, heights):
    return np.column_stack([line[:, 0], heights, line[:, 1]])


def test_pixels_keep_the_games_frame(load):
    pixels = RING * 10 + [1500, 1200]
    track = load({"middle": pixels, "width": 80, "closed": True}, scale=0.1, axes="x,-y")
    assert track.closed
    assert not track.notes
    assert track.length_m == pytest.approx(200 * np.pi, rel=1e-3)
    assert track.route.widths_m == pytest.approx(8)
    assert track.frame.to_file(track.route.points) == pytest.approx(pixels)
    assert (game_of(track).scale, game_of(track).axes) == (0.1, "x,-y")


def test_the_file_may_give_the_scale_and_axes_and_flags_override_them(load):
    document = {"middle": RING, "width": 8, "scale": 2, "axes": "x,-y"}
    assert load(document).frame.scale == (2, -2)
    assert load(document, scale=3, axes="x,y").frame.scale == (3, 3)


def test_width_m_scales_pixels_but_only_narrows_metres(load):
    pixels = load({"middle": RING * 10, "width": 80}, width_m=4)
    metres = load({"middle": RING, "width": 8}, width_m=4)
    assert (pixels.width_max_m, metres.width_max_m) == pytest.approx((4, 4))
    assert (pixels.length_m, metres.length_m) == pytest.approx((314, 628), abs=1)


WIDTHS = 10 + 3 * np.sin(TURN)
POINTS = [{"x": x, "y": y, "width": w} for (x, y), w in zip(RING, WIDTHS, strict=True)]


@pytest.mark.parametrize(
    "document",
    [
        {"middle": RING, "width": WIDTHS},
        {"half_widths": WIDTHS / 2, "line_mid": RING},
        {"middle": POINTS, "width": 5},
        {"width": 1920, "height": 1080, "route": {"points": RING, "roadWidth": WIDTHS}},
        POINTS,
    ],
)
def test_each_point_may_have_a_width(load, document):
    assert load(document).route.widths_m == pytest.approx(WIDTHS)


def test_a_windows_width_is_not_the_roads(load):
    assert "no widths" in " ".join(load({"width": 1920, "height": 1080, "route": RING}).guesses)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"width": [8, 9]}, "2 widths for 200 points"),
        ({"width": -3}, "width: got -3"),
        ({"width": "wide"}, "width: got 'wide'"),
        ({"middle": [*POINTS[:5], {"x": 0, "y": 0}]}, "point 6, width"),
        ({"axes": "up"}, "axes"),
    ],
)
def test_mistakes_are_named(load, keys, words):
    with pytest.raises(lc.InputError, match=words):
        load({"middle": RING} | keys)


@pytest.mark.parametrize("first_on_top", [True, False])
def test_the_higher_pass_is_the_bridge(load, first_on_top):
    heights = (3 if first_on_top else -3) * np.sin(TURN)
    track = load({"middle": raised(EIGHT, heights), "width": 12}, scale=1, axes="x,-z")
    assert not track.notes
    assert track.route.levels[[50, 150]].tolist() == [first_on_top, not first_on_top]
    assert track.frame.to_file(track.route.points) == pytest.approx(EIGHT)


def test_passes_at_one_height_are_a_crossroads(load):
    document = {"middle": raised(EIGHT, 9 * np.cos(TURN)), "width": 12}
    track = load(document)
    assert all(wall.level is None for wall in track.walls)
    assert "crossroads" in " ".join(track.guesses)
    assert not track.warnings
    assert load(document, crossing="bridge").route.levels.max() == 1


def test_a_road_that_overhangs_another_is_kept_apart_from_it(load):
    waist = np.column_stack([200 * np.cos(TURN), np.sin(TURN) * (4 + 150 * np.cos(TURN) ** 2)])
    track = load({"middle": raised(waist, 3 * np.sin(TURN)), "width": 12})
    assert not track.warnings
    assert track.route.levels[[50, 150]].tolist() == [1, 0]


def test_a_spiral_ramp_is_refused(load):
    spiral = raised(np.vstack([RING, RING]) * 0.3, np.linspace(0, 12, 400))
    with pytest.raises(lc.InputError, match="spiral"):
        load({"middle": spiral, "width": 8, "closed": False})

"""Open edges and patches in track files, flags and pictures."""

import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

from lapcraft import load_track
from lapcraft.io.errors import InputError
from lapcraft.model.tracks.native import save_track, to_document
from lapcraft.model.tracks.surfaces import GRASS, Patch, Surface
from lapcraft.model.tracks.transform import mirrored

PATCH = Patch(points=[(0, 1), (9, 1), (9, 5)], grip=0.2, level=0)
ICY = replace(load_track("oval"), off_road=Surface(drag_per_s=2), patches=(PATCH,))


def test_they_are_saved_scaled_and_mirrored_with_the_track(tmp_path):
    save_track(ICY, tmp_path / "icy.json")
    same, larger = (load_track(tmp_path / "icy.json", scale=scale) for scale in (1, 2))
    assert (same.off_road, same.patches) == (ICY.off_road, ICY.patches)
    assert larger.patches[0].points == ((0, 2), (18, 2), (18, 10))
    assert mirrored(ICY).patches[0].points == ((0, -1), (9, -1), (9, -5))
    assert mirrored(ICY).off_road == ICY.off_road
    assert not {"off_road", "patches"} & to_document(load_track("oval")).keys()


def test_flags_open_and_close_the_edges():
    assert load_track("oval", edges="open").off_road == GRASS
    assert load_track(ICY, edges="open").off_road == ICY.off_road
    assert load_track(ICY, edges="walls").off_road is None
    assert load_track("oval", off_road="mud,grip=0.5").off_road.figures == (0.5, 1, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"off_road": "gras"}, "grass"),
        ({"off_road": "grip=9"}, "5 or less"),
        ({"off_road": "mud", "edges": "walls"}, "Leave out --edges"),
        ({"surfaces": "blue:ice"}, "such as aaddff:ice"),
        ({"surfaces": "aaddff:ice"}, "only a painted picture"),
    ],
)
def test_a_wrong_flag_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        load_track("oval", **options)


def test_a_patch_that_crosses_itself_is_refused(tmp_path):
    crossed = {"patches": [{"points": [[0, 0], [9, 9], [9, 0], [0, 9]]}]}
    (tmp_path / "bad.json").write_text(json.dumps(to_document(ICY) | crossed))
    with pytest.raises(InputError, match=r"patches\.0: .*crosses itself"):
        load_track(tmp_path / "bad.json")


@pytest.fixture
def painted(tmp_path):
    """Ice across the top straight, a pad on the bottom one, and a ring of mud on the grass."""
    image = Image.new("RGB", (550, 350), "#288c32")
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((50, 50, 500, 300), 100, outline="#5a5a5a", width=50)
    pen.rectangle((250, 48, 309, 102), "#aaddff")
    pen.rectangle((260, 265, 289, 284), "#ffa000")
    pen.ellipse((200, 140, 270, 210), outline="#704020", width=15)
    image.save(tmp_path / "painted.png")
    return tmp_path / "painted.png"


def test_named_colours_become_patches_on_an_unbroken_road(painted):
    track = load_track(painted, scale=0.2, surfaces="#aaddff:ice ffa000:boost_mps2=7 704020:mud")
    ice, boost, *mud = track.patches
    assert track.closed and len(track.walls) == 2 and track.width_min_m > 9.5
    assert ice.polygon.bounds == pytest.approx((50, 49.4, 62, 60.4))
    assert (ice.grip, boost.boost_mps2, boost.polygon.area) == (0.3, 7, pytest.approx(24))
    area = shapely.union_all([each.polygon for each in mud]).area
    assert area == pytest.approx(np.pi * (7.1**2 - 4.1**2), rel=0.05)
    assert not any("--surfaces" in guess for guess in track.guesses)


def test_a_colour_on_the_road_that_is_not_named_is_pointed_out(painted):
    guesses = " ".join(load_track(painted, scale=0.2).guesses)
    assert "--surfaces aaddff:ice" in guesses and "--surfaces ffa000:" in guesses
    with pytest.raises(InputError, match="no area has the colour ff00ff"):
        load_track(painted, surfaces="ff00ff:ice")

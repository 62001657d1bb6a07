"""The size and start options, on every sort of source."""

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.measure import first_blockage
from lapcraft.model.tracks.writers import write_track
from tests.model.tracks.shapes import assert_same, bean


@pytest.fixture(params=["hangar", "random:3", "saved.json", "line.csv"])
def source(request, tmp_path):
    if "." not in request.param:
        return request.param
    write_track(load_track("hangar"), tmp_path / request.param)
    return tmp_path / request.param


def test_size_and_start_work_on_every_source_and_are_saved(source, tmp_path):
    plain = load_track(source)
    assert load_track(source, length_m=2000).length_m == pytest.approx(2000, rel=1e-3)
    x, y = plain.route.points_at(np.array([60.3]))[0]
    track = load_track(source, scale=2, start=f"{x}, {y}", reverse=True)
    assert track.length_m == pytest.approx(2 * plain.length_m)
    assert track.width_max_m == pytest.approx(2 * plain.width_max_m)
    assert track.starts[0][:2] == pytest.approx((2 * x, 2 * y), abs=0.3)
    write_track(track, tmp_path / "out.json")
    assert_same(load_track(tmp_path / "out.json"), track)


@pytest.mark.parametrize(
    "name", ["geojson/jp-1962.geojson", "gpx/mettet/sample_output.gpx", "cones/skidpad.csv"]
)
def test_real_files_convert_to_both_formats(data, tmp_path, name):
    track = load_track(data / name)
    for out in ("out.json", "out.csv"):
        write_track(track, tmp_path / out)
        again = load_track(tmp_path / out)
        assert again.closed == track.closed
        np.testing.assert_array_equal(again.route.points, track.route.points)
    assert load_track(tmp_path / "out.json").frame == track.frame


def test_a_new_start_keeps_the_bridge():
    plain = load_track("flyover")
    track = load_track(plain, start=tuple(plain.route.points_at(np.array([1500.0]))[0]))
    assert track.length_m == pytest.approx(plain.length_m)
    assert first_blockage(track.route, track.walls) is None


def test_an_open_road_is_cut_short_at_its_start():
    plain = load_track("hillclimb")
    start = tuple(plain.route.points_at(np.array([500.0]))[0])
    assert load_track(plain, start=start).length_m == pytest.approx(plain.length_m - 500, abs=0.2)
    assert load_track(plain, start=start, reverse=True).length_m == pytest.approx(500, abs=0.2)
    with pytest.raises(InputError, match="--reverse"):
        load_track(plain, start=tuple(plain.route.points[-1]))


def test_a_start_far_from_the_road_is_pointed_out():
    assert "far from the road" in load_track("hangar", start="900,900").warnings[0]


def test_a_line_in_pixels_or_in_unitys_axes(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("x_px,y_px,width_px\n" + "".join(f"{x},{y},1200\n" for x, y in bean() * 100))
    assert load_track(path, scale=0.01).width_max_m == pytest.approx(12)
    path.write_text("x,y,z\n" + "".join(f"{x},1,{z}\n" for x, z in bean()))
    np.testing.assert_allclose(load_track(path, axes="x,z").route.points, bean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "12"}, "two numbers"),
        ({"start": "1,nan"}, "two numbers"),
        ({"scale": 2, "length_m": 100}, "only one"),
        ({"scale": 1e6}, "--scale"),
        ({"axes": "y,x"}, "x,-y"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        load_track("hangar", **options)

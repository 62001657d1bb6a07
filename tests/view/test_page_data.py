"""What Python puts in a page: packed numbers, the track's shapes, and the file's size."""

import base64
import dataclasses
import subprocess
import sys
import zlib

import numpy as np
import pytest
import shapely

from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Wall
from lapcraft.view.reports.replay import replay_data, write_replay
from lapcraft.view.reports.training import write_report
from lapcraft.view.web.packing import pack
from lapcraft.view.web.scene import scene_data
from tests.view.scripted import drive, figure_of_eight, history, ring, straight


def unpack(packed):
    planes = np.frombuffer(zlib.decompress(base64.b64decode(packed["data"])), np.uint8)
    unsigned = 256 ** np.arange(4, dtype=np.int64) @ planes.reshape(4, -1)
    return np.cumsum(np.where(unsigned % 2, -(unsigned + 1), unsigned) // 2) * packed["step"]


def lines_of(lines):
    points = np.column_stack([unpack(lines["x"]), unpack(lines["y"])])
    return np.split(points, np.cumsum(unpack(lines["sizes"])).astype(int)[:-1])


def surface_m2(track):
    """Holes wind against their shells, so they count as negative."""
    rings = map(shapely.LinearRing, lines_of(scene_data(track)["surface"]))
    return abs(sum(shapely.Polygon(r).area * (1 if r.is_ccw else -1) for r in rings))


def test_rounding_does_not_build_up():
    values = np.cumsum(np.random.default_rng(1).normal(size=10_000) * 100)
    assert np.abs(unpack(pack(values, 0.01)) - values).max() <= 0.00501


def test_numbers_that_are_not_finite_spoil_no_others():
    assert unpack(pack([1, np.inf, -np.inf, np.nan, 2], 1))[[0, 3, 4]].tolist() == [1, 0, 2]


def test_the_surface_is_what_the_walls_enclose():
    circuit = ring()
    assert surface_m2(circuit) == pytest.approx(circuit.length_m * 12, rel=0.01)

    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)], dtype=float)
    arena = dataclasses.replace(circuit, walls=(Wall(80 * square), Wall(10 * square)))
    assert surface_m2(arena) == pytest.approx(160**2 - 20**2, rel=0.001)


def test_an_open_road_is_paved_as_far_as_its_walls_go():
    road = load_track("hillclimb", width_m=10)
    walls_m = sum(shapely.LineString(wall.points).length for wall in road.walls)
    assert walls_m / 2 > road.length_m + 10
    assert surface_m2(road) == pytest.approx(walls_m / 2 * 10, rel=0.003)


def test_where_walls_enclose_nothing_the_surface_follows_the_route():
    assert surface_m2(straight()) == pytest.approx(200 * 12, rel=0.01)
    assert surface_m2(dataclasses.replace(straight(), walls=())) == pytest.approx(2400, rel=0.01)


def test_a_deck_spans_the_crossing_and_not_the_ramps():
    (bridge,) = scene_data(figure_of_eight())["bridges"]
    assert bridge["level"] == 1
    assert 12 < np.hypot(*np.vstack(lines_of(bridge["sides"])).T).max() < 30
    assert scene_data(ring(levels=np.arange(120) // 60))["bridges"] == []


def test_suzuka_has_one_bridge_and_no_paved_infield(data):
    track = load_track(data / "tum" / "tracks" / "Suzuka.csv")
    assert len(scene_data(track)["bridges"]) == 1
    width_m = np.mean(track.route.left_m + track.route.right_m)
    assert surface_m2(track) == pytest.approx(track.length_m * width_m, rel=0.03)


def test_thinning_keeps_the_place_of_a_crash():
    track = ring()
    wreck = drive(track, crash_s=1.02)
    series = replay_data(track, [drive(track, (100.0,) * 50), wreck])["drives"][1]["series"]
    assert unpack(series["timeS"])[-1] == pytest.approx(1.02)
    assert unpack(series["y"])[-1] == pytest.approx(wreck.y_m[-1], abs=0.01)


@pytest.mark.parametrize(("cars", "laps"), [(1, 50), (20, 3)])
def test_long_and_crowded_races_make_small_files(tmp_path, cars, laps):
    track = ring(700)
    car = drive(track, (100.0,) * laps)
    noise = np.random.default_rng(1).uniform(0, 20, car.rays_m.shape)
    write_replay(tmp_path / "r.html", track, [dataclasses.replace(car, rays_m=noise)] * cars)
    assert (tmp_path / "r.html").stat().st_size < 2e6


def test_a_long_history_with_gaps_makes_a_small_file(tmp_path):
    track, rows = ring(), history(50_000)
    rows[0]["best_score"] = -np.inf
    write_report(tmp_path / "r.html", track, [drive(track)], rows, [])
    assert (tmp_path / "r.html").stat().st_size < 250e3


def test_writing_pages_does_not_load_matplotlib():
    code = "import sys, lapcraft.view.reports.training; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

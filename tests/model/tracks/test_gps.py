"""GeoJSON, GPX and logged latitudes, against a sphere's geometry and official lengths."""

import json

import numpy as np
import pytest
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.measure import first_blockage
from tests.model.tracks.shapes import bean, farthest, is_anticlockwise

LAP = 3 * bean(2000)
LAP_M = shapely.LinearRing(LAP).length


def degrees(points, lon=7.0, lat=46.0):
    angles = np.degrees(points / 6_378_000 / [np.cos(np.radians(lat)), 1]) + np.array([lon, lat])
    return np.column_stack([(angles[:, 0] + 180) % 360 - 180, angles[:, 1]])


def feature(points, kind="LineString", **properties):
    line = degrees(points).tolist()
    geometry = {"type": kind, "coordinates": [line] if kind == "Polygon" else line}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def geojson(tmp_path, *features, name="t.geojson"):
    (tmp_path / name).write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return tmp_path / name


def gpx(tmp_path, places, tag="trk"):
    rows = "".join(f'<{tag}pt lat="{lat:.7f}" lon="{lon:.7f}"/>' for lon, lat in places)
    (tmp_path / "t.gpx").write_text(f'<gpx><wpt lat="1" lon="1"/><{tag}>{rows}</{tag}></gpx>')
    return tmp_path / "t.gpx"


def ring(points):
    return np.vstack([points, points[:1]])


def test_real_circuits_have_their_official_lengths(data):
    paths = sorted((data / "geojson").glob("??-????.geojson"))
    assert len(paths) == 8
    for path in paths:
        track = load_track(path)
        official_m = json.loads(path.read_text())["features"][0]["properties"]["length"]
        assert track.length_m == pytest.approx(official_m, rel=0.02)
        assert track.closed
        assert not track.warnings
        assert first_blockage(track.route, track.walls) is None


def test_real_recordings(data):
    ring = load_track(data / "gpx/nordschleife/nordschleife.gpx")
    assert ring.closed
    assert ring.length_m == pytest.approx(20_832, rel=0.01)
    road = load_track(data / "gpx/mettet/sample_output.gpx")
    assert (road.closed, road.width_min_m) == (False, 12)
    assert road.length_m == pytest.approx(153, rel=0.02)
    with pytest.raises(InputError, match="40 of type Point"):
        load_track(data / "geojson/f1-locations.geojson")


def test_uneven_steps_are_rounded_without_overshoot(tmp_path):
    corners = np.array([[0, 0], [860, 0], [863, 2], [866, 9], [866, 300], [0, 300], [0, 0]])
    track = load_track(geojson(tmp_path, feature(corners)))
    hull = shapely.Polygon(track.frame.from_file(degrees(corners)))
    assert hull.buffer(0.001).covers(shapely.LineString(track.route.path))
    assert farthest(track.route.points, hull.exterior.coords) < 4
    headings = np.unwrap(np.arctan2(*np.diff(track.route.path, axis=0).T[::-1]))
    assert np.abs(np.diff(headings)).max() < np.radians(25)


def test_one_of_many_circuits_is_picked(tmp_path):
    small, large = ring(LAP[::20]), ring(2 * LAP[::20] + 5000)
    circuits = feature(small, "Polygon", Name="Club"), feature(large, name="Grand Prix")
    path = geojson(tmp_path, *circuits, name="many.json")
    assert load_track(path).name == "Grand Prix"
    assert "--pick" in load_track(path).guesses[0]
    for pick in ("club", 1, "lu"):
        assert load_track(path, pick=pick).length_m == pytest.approx(LAP_M, rel=0.01)
    with pytest.raises(InputError, match='Choose from: 1 "Club", 2 "Grand Prix"'):
        load_track(path, pick="oval")


def test_ways_are_joined_past_a_pit_lane(tmp_path):
    lap = ring(LAP[::20])[::-1]
    ways = lap[60:], lap[:31], lap[30:61], np.vstack([lap[0], lap[1:8] * 0.9, lap[8]])
    track = load_track(geojson(tmp_path, *map(feature, ways)))
    assert track.closed
    assert track.length_m == pytest.approx(LAP_M, rel=0.01)
    assert not is_anticlockwise(track.route.points)


@pytest.mark.parametrize(("every", "noise_m"), [(2, 0.0), (2, 1.0), (1, 2.5), (25, 1.5)])
@pytest.mark.parametrize("laps", [1.0, 1.3, 3.6])
def test_one_lap_is_taken_from_a_noisy_recording(tmp_path, every, noise_m, laps):
    driven = LAP[np.arange(0, int(laps * len(LAP)), every) % len(LAP)]
    if laps > 1:  # A wait in the paddock, and the way out of it.
        paddock = LAP[0] + [60, -150]
        way_out = np.linspace(paddock, LAP[0], 150 // every, endpoint=False)
        driven = np.vstack([np.tile(paddock, (100, 1)), way_out, driven])
    driven = driven + np.random.default_rng(1).normal(0, noise_m, driven.shape)
    driven[len(driven) // 2] += 400
    track = load_track(gpx(tmp_path, degrees(driven)))
    assert track.closed
    assert not track.warnings
    assert track.length_m == pytest.approx(LAP_M, rel=0.01)
    assert farthest(track.route.points, track.frame.from_file(degrees(LAP))) < 6


def test_an_endurance_race_on_a_kart_track(tmp_path):
    driven = np.tile(LAP[::20] / 3, (90, 1))
    driven += np.random.default_rng(2).normal(0, 0.7, driven.shape)
    track = load_track(gpx(tmp_path, degrees(driven)))
    assert track.length_m == pytest.approx(LAP_M / 3, rel=0.02)
    assert track.width_max_m == 8


def test_a_parked_receiver_is_no_track(tmp_path):
    with pytest.raises(InputError, match="scattered"):
        load_track(gpx(tmp_path, degrees(np.random.default_rng(3).normal(0, 4, (500, 2)))))


def test_a_route_across_the_date_line(tmp_path):
    track = load_track(gpx(tmp_path, degrees(ring(LAP[::10]), 180, -17), "rte"))
    assert track.length_m == pytest.approx(LAP_M, rel=0.01)


def test_a_loggers_csv_and_a_start_in_degrees(tmp_path):
    rows = [f"{i},{lat},{lon}" for i, (lon, lat) in enumerate(degrees(LAP[::10]))]
    (tmp_path / "log.csv").write_text("\n".join(["Time,Latitude,Longitude", "0,0,0", *rows]))
    start = degrees(LAP)[700]
    track = load_track(tmp_path / "log.csv", start=tuple(start))
    assert track.length_m == pytest.approx(LAP_M, rel=0.01)
    assert track.frame.to_file(track.starts[0][:2]) == pytest.approx(start, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.gpx", '<!DOCTYPE gpx [<!ENTITY a "b">]><gpx>&a;</gpx>', "entities"),
        ("t.gpx", '<gpx><wpt lat="1" lon="1"/></gpx>', "1 waypoints"),
        ("t.gpx", "<gpx>\n<trk>", "line 2: not valid XML"),
        ("t.gpx", "<kml/>", "holds <kml>"),
        ("t.gpx", '<gpx><rte><rtept lat="1" lon="1"/><rtept lon="1"/></rte></gpx>', "2: lat is m"),
        ("t.geojson", '{"type":"LineString","coordinates":[[5e5,5e6],[5e5,6e6]]}', "WGS 84"),
        ("t.geojson", '{"type":"LineString","coordinates":[[0,1],[9,1]]}', "m across"),
        ("t.geojson", '{"type":"LineString","coordinates":[[0,1],null]}', "point 2"),
        ("t.geojson", "[]", "no line"),
    ],
)
def test_what_is_no_track_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_track(tmp_path / name)

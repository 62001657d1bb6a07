"""Borders, loggers' files and recorded paths, as the programs that write them do."""

import json
import zipfile

import numpy as np
import pytest
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.folders import track_files
from lapcraft.model.tracks.load import load_track
from tests.model.tracks.drawings.paths import degrees, nmea_lines, vbo_lines
from tests.model.tracks.shapes import bean, beside, farthest, is_anticlockwise

LAP = bean(300)
LAP_M = shapely.LinearRing(LAP).length
SMALL = LAP / 10
ORIGIN = np.array([-58.46, -34.69])
PLACES = degrees(LAP, ORIGIN)


def save(path, *lines):
    path.write_text("\n".join(lines) + "\n")
    return path


def rows_of(*columns):
    return [",".join(f"{value:.8f}" for value in row) for row in np.column_stack(columns)]


def logged(row):
    return [
        row.format(i=i, lon=lon, lat=lat, w=-lon, s=-lat) for i, (lon, lat) in enumerate(PLACES)
    ]


def coordinates(places, comma=","):
    text = "\n\t".join(f"{lon}{comma}{lat}{comma}0" for lon, lat in places)
    return f"<coordinates>{text}</coordinates>"


def kml(body):
    return [
        f'<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="g"><Folder>{body}</Folder></kml>'
    ]


def gx_track(places):
    return f"<gx:Track>{''.join(f'<gx:coord>{a} {b} 9</gx:coord>' for a, b in places)}</gx:Track>"


def line_string(places, comma=","):
    return f"<Placemark><LineString>{coordinates(places, comma)}</LineString></Placemark>"


@pytest.mark.parametrize(
    ("name", "length_m", "width_m", "words"),
    [
        ("two_edges.geojson", 739, 14, '"left" and "right"'),
        ("borders.csv", 739, 8, ""),
        ("lap_and_half.csv", 58.4, 2.2, "laps long"),
        ("source_row.csv", 739, 8, ""),
        ("two_tables.csv", 739, 8, ""),
        ("xy_speed.csv", 58.1, 2.2, "3, a speed"),
        ("xy_speed_yaw.csv", 58.1, 2.2, "3, a speed or the like; 4, a heading"),
        ("oval.kml", 739, 8, ""),
        ("oval.vbo", 739, 8, ""),
        ("oval.nmea", 739, 8, ""),
    ],
)
def test_the_cases(data, name, length_m, width_m, words):
    track = load_track(data.parent / "cases" / name)
    assert track.closed
    assert is_anticlockwise(track.route.points)
    assert track.length_m == pytest.approx(length_m, rel=0.006)
    assert track.route.widths_m == pytest.approx(width_m, rel=0.015)
    assert words in " ".join(track.guesses)
    assert not track.warnings


NMEA = nmea_lines(PLACES)
LOGS = {
    "aim.csv": [
        '"Format","AiM CSV File"',
        '"Sample Rate","20"',
        '"Beacon Markers","61.2","122.0","183.1"',
        "",
        *['"Time","GPS LatAcc","GPS Latitude","GPS Longitude"'] * 2,
        '"s","g","deg","deg"',
        '"","1","2","3"',
        "",
        *logged('"{i}","0.1","{lat}","{lon}"'),
    ],
    "racecapture.csv": [
        '"Interval"|"ms"|0|0|1,"Latitude"|"Degrees"|-180|180|10,"Longitude"|"Degrees"|-180|180|10',
        "0,,",
        *logged("{i},{lat},{lon}\n{i}.5,,"),
    ],
    "racerender.csv": [
        "# RaceRender Data",
        "Time,Latitude,Longitude,X,Y",
        *logged("{i},{lat},{lon},0.{i},-0.{i}\n{i}.5,{lat},{lon},0.3,0.2"),
        "# Session End",
    ],
    "two_receivers.csv": [
        "t,Lat (g),Long (g),latitude,longitude,latitude,longitude",
        *logged("{i},0.1,0.2,,,{lat},{lon}"),
    ],
    "hemisphere_columns.csv": ["INDEX,LATITUDE,N/S,LONGITUDE,E/W", *logged("{i},{s},S,{w},W")],
    "hemisphere_letters.csv": [
        "INDEX,TAG,LATITUDE N/S,LONGITUDE E/W,HEIGHT",
        *logged("{i},T,{s}S,{w}W,12"),
    ],
    "lap_table.csv": [
        "lap,time,best",
        *(f"{lap},61.{lap},60.2" for lap in range(20)),
        "",
        "time,lat,lon",
        *logged("{i},{lat},{lon}"),
    ],
    "long_lap_table.csv": [
        "Session,Endurance",
        "lap,time,s1,s2,s3",
        *(f"{lap},61.{lap},20.2,20.3,20.4" for lap in range(150)),
        "time,lat,lon",
        *logged("{i},{lat},{lon}"),
    ],
    "spaced.kml": kml(line_string(PLACES, ", ")),
    "pieces.kml": kml(line_string(PLACES[:100]) + line_string(PLACES[99:])),
    "laps.kml": kml(
        "".join(
            line_string(degrees(beside(LAP, np.sin(np.arange(300)[:, None] / 9 + lap)), ORIGIN))
            for lap in (0, 2, 4)
        )
    ),
    "polygon.kml": kml(
        f"<Placemark><Polygon><outerBoundaryIs><LinearRing>{coordinates([*PLACES, PLACES[0]])}"
        "</LinearRing></outerBoundaryIs></Polygon></Placemark>"
    ),
    "paused.kml": kml(
        f"<Placemark><gx:MultiTrack>{gx_track(PLACES[:90])}{gx_track(PLACES[90:])}"
        "</gx:MultiTrack></Placemark>"
    ),
    "points.kml": kml(
        "".join(f"<Placemark><Point>{coordinates([p])}</Point></Placemark>" for p in PLACES)
    ),
    "racebox.vbo": [line.replace("long", "lng") for line in vbo_lines(PLACES)] + ["009 1 -0208"],
    "damaged.nmea": [*NMEA[:30], NMEA[30].replace(",34", ",35"), NMEA[31][:30], *NMEA[32:]],
    "unchecked.log": [line.partition("*")[0] for line in NMEA],
    "android.txt": [f"NMEA,{line},1577872800000" for line in NMEA],
}


@pytest.mark.parametrize("name", LOGS)
def test_a_log_gives_the_lap_where_it_is_on_earth(tmp_path, name):
    track = load_track(save(tmp_path / name, *LOGS[name]))
    assert track.closed
    assert track.length_m == pytest.approx(LAP_M, rel=0.01)
    assert farthest(track.route.points, track.frame.from_file(PLACES)) < 2
    assert is_anticlockwise(track.route.points) == is_anticlockwise(LAP)


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        (
            "t.kml",
            kml("<NetworkLink><Link><href>a.kml</href></Link></NetworkLink>"),
            "not followed",
        ),
        ("t.kml", kml(line_string([(1, 2), (3, "x")])), 'line 1, point 2: got "3,x,0"'),
        ("t.csv", rows_of(PLACES), "degrees, in an unknown order"),
        ("t.kmz", ["PK and no zip"], "cannot be unzipped"),
        ("t.vbo", ["[data]", "1 2 3"], "column names"),
        ("t.vbo", [*vbo_lines(PLACES), "009 1 oops 2"], 'line 305: cell 3 is "oops"'),
        ("t.vbo", vbo_lines(PLACES / 60), "seem to be degrees"),
        ("t.nmea", NMEA[:1], "has 0 RMC"),
        ("t.nmea", [line[:-2] + "00" for line in NMEA], "checksum"),
        (
            "t.csv",
            ["left_edge_x,left_edge_y,right_edge_x,right_edge_y", *rows_of(LAP, LAP[:, ::-1])],
            "side by side",
        ),
    ],
)
def test_what_holds_no_road_is_refused(tmp_path, name, lines, message):
    with pytest.raises(InputError, match=message):
        load_track(save(tmp_path / name, *lines))


def test_a_kmz_is_not_unzipped_without_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.kmz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("doc.kml", b" " * (65 << 20))
    with pytest.raises(InputError, match="limit of 64 MB"):
        load_track(tmp_path / "t.kmz")


AHEAD = np.roll(SMALL, -1, axis=0) - SMALL
YAW = np.arctan2(AHEAD[:, 1], AHEAD[:, 0])
SPEED, CLOCK = 3 + np.cos(3 * YAW), np.arange(len(SMALL)) / 20
PATHS = {
    "compass degrees": rows_of(SMALL, (90 - np.degrees(YAW)) % 360, SPEED),
    "a quaternion": rows_of(SMALL, np.abs(np.sin(YAW / 2)), np.abs(np.cos(YAW / 2))),
    "a clock first": rows_of(CLOCK + 7, SMALL),
    "a stamp and a pose": rows_of(CLOCK + 1.7e9, SMALL, 0 * YAW, np.sin(YAW / 2), np.cos(YAW / 2)),
    "a date first": [f"2024-05-01T10:00:00,{row}" for row in rows_of(SMALL)],
    "rostopic": [
        "%time,field.pose.pose.position.x,field.pose.pose.position.y,field.pose.pose.orientation.x",
        *rows_of(CLOCK, SMALL, 0 * YAW),
    ],
    "a first row of zeros": ["0,0", *rows_of(SMALL)],
    "numbered laps that drift": [
        "lap,x,y",
        *(
            row
            for n in (0, 1)
            for row in rows_of(0 * YAW + n, beside(SMALL, CLOCK[:, None] / 300 + n / 20))
        ),
    ],
    "a jump in the position": rows_of(np.vstack([SMALL, SMALL[:50], [[900, 0]], SMALL[50:150]])),
    "thirty laps": rows_of(np.tile(SMALL, (30, 1))),
    "reversing at the end": rows_of(np.vstack([SMALL, SMALL[:4], SMALL[:3][::-1] + 0.01])),
}


@pytest.mark.parametrize("name", PATHS)
def test_a_recorded_path_gives_one_lap(tmp_path, name):
    track = load_track(save(tmp_path / "t.csv", *PATHS[name]))
    assert track.closed
    assert track.length_m == pytest.approx(LAP_M / 10, rel=0.01)
    assert farthest(track.route.points, SMALL) < 0.3
    assert (track.width_min_m, track.width_max_m, track.warnings) == (2.2, 2.2, ())


def test_laps_keep_their_widths(tmp_path):
    rows = rows_of(LAP, 0 * YAW + 3, 0 * YAW + 5)
    path = save(tmp_path / "t.csv", "x,y,right,left", *rows, *rows[:200])
    track = load_track(path)
    assert track.length_m == pytest.approx(LAP_M, rel=0.005)
    assert (set(track.route.right_m), set(track.route.left_m)) == ({3}, {5})


def test_an_open_road_along_x_is_not_taken_for_a_clock(tmp_path):
    x = np.arange(5.0, 300)
    for more in ([3 + np.cos(x / 9)], [0 * x + 4, 0 * x + 5]):
        track = load_track(save(tmp_path / "t.csv", *rows_of(x, 30 * np.sin(x / 40), *more)))
        np.testing.assert_allclose(track.route.points[:, 0], x)


@pytest.mark.parametrize("name", ["Suzuka", "Monza", "Shanghai"])
def test_a_real_circuit_from_its_borders_in_two_files(tmp_path, data, name):
    rows = np.loadtxt(data / f"tum/tracks/{name}.csv", delimiter=",")
    line, real = rows[:, :2], load_track(data / f"tum/tracks/{name}.csv")
    left, right = beside(line, rows[:, 3:]), beside(line, -rows[:, 2:3])
    save(tmp_path / "LeftBorder.csv", *rows_of(left))
    path = save(tmp_path / "RightBorder.csv", *rows_of(np.roll(right, 400, axis=0)[::-1]))
    track = load_track(path)
    assert track.closed
    assert not track.warnings
    assert track.length_m == pytest.approx(real.length_m, rel=0.003)
    assert track.route.levels.max() == real.route.levels.max()
    assert is_anticlockwise(track.route.points) == is_anticlockwise(line)
    walls = shapely.MultiLineString([wall.points for wall in track.walls])
    assert np.percentile(shapely.distance(walls, shapely.points([*left, *right])), 99) < 0.5
    assert load_track(path, pick=1).width_min_m == 12


def test_files_that_are_only_named_like_borders_are_read_alone(tmp_path):
    save(tmp_path / "turn_right.csv", *rows_of(LAP * [1, -1]))
    track = load_track(save(tmp_path / "turn_left.csv", *rows_of(LAP)))
    np.testing.assert_allclose(track.route.points, LAP, atol=1e-7)
    assert "turn_left.csv alone" in track.warnings[0]
    save(tmp_path / "turn_right.csv", "Nothing yet")
    with pytest.raises(InputError, match=r"(?s)turn_right.csv: found no rows.*--pick 1"):
        load_track(tmp_path / "turn_left.csv")


def test_borders_in_columns_of_other_kinds(tmp_path):
    left, right = beside(LAP, 4), beside(LAP, -4)
    uneven = [
        f"{a},{b}" for a, b in zip(rows_of(left), rows_of(right[::2]) + [","] * 150, strict=True)
    ]
    tables = {
        "left_lon,left_lat,right_lon,right_lat": rows_of(
            *(degrees(b, ORIGIN) for b in (left, right))
        ),
        "x_left_bound,y_left_bound,x_right_bound,y_right_bound": uneven,
        ",".join(f"{side}_edge_{axis}" for side in ("left", "right") for axis in "xzy"): rows_of(
            left, SPEED, right, SPEED
        ),
        "left_x,left_y,right_x,right_y,x,y": rows_of(left, right, beside(LAP, 3)),
    }
    for header, rows in tables.items():
        track = load_track(save(tmp_path / "t.csv", header, *rows))
        assert track.length_m == pytest.approx(LAP_M, rel=0.005), header
        assert track.route.widths_m == pytest.approx(8, abs=0.3), header


def test_a_polygon_with_a_hole_is_a_road_but_two_laps_are_not(tmp_path):
    for gap_m, width_m in ((10, 10), (1, 8)):
        rings = [degrees(beside(LAP, side * gap_m / 2), ORIGIN).tolist() for side in (-1, 1)]
        polygon = {"type": "Polygon", "coordinates": [ring + ring[:1] for ring in rings]}
        track = load_track(save(tmp_path / "t.geojson", json.dumps(polygon)))
        assert track.route.median_width_m == pytest.approx(width_m, abs=0.1)


def test_a_mistyped_point_of_a_border_is_left_out_and_named(tmp_path):
    left, right = beside(LAP, 4), beside(LAP, -4)
    right[70] = 9000, 12
    header = "left_edge_x,left_edge_y,right_edge_x,right_edge_y"
    track = load_track(save(tmp_path / "t.csv", header, *rows_of(left, right)))
    assert track.length_m == pytest.approx(LAP_M, rel=0.005)
    assert "(9000.0, 12.0)" in track.guesses[0]


def test_a_folder_offers_loggers_files_but_not_every_log(tmp_path):
    names = ["a.kml", "b.kmz", "c.nmea", "d.vbo"]
    for name in (*names, "training.log"):
        save(tmp_path / name)
    assert [path.name for path in track_files(tmp_path)] == names

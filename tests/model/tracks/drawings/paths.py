"""Recorded paths, loggers' files and borders."""

import json
import zipfile
from functools import reduce
from operator import xor

import numpy as np

from tests.model.tracks.drawings.harness import Drawing, Writer


def driven(road, random, step_m, error_m):
    """(n, 2) a drive that wanders, waits and may reverse, and on a circuit is of any length."""
    laps = random.choice([0.99, 1.01, random.uniform(1, 1.5), random.uniform(1.5, 4)])
    length_m = road.length_m * (laps if road.closed else 1)
    count = round(length_m / step_m) * road.detail
    share = np.linspace(0, 1, count)
    at_m = length_m * (share + 0.02 * np.sin(6 * np.pi * share))
    wait = np.zeros(random.choice([0, 40]) * road.detail)
    back_m = np.linspace(0, road.width_m, random.choice([0, 10]) * road.detail)
    at_m = np.r_[wait, at_m, length_m - back_m]
    left_m = road.width_m / 8 * np.sin(at_m / random.uniform(6, 12) / road.width_m)
    points = road.at(at_m, left_m)
    if road.closed and laps > 1.2 and random.random() < 0.4:  # Out of the pits.
        way_m = np.linspace(4 * road.width_m, 0, round(5 * road.width_m / step_m) * road.detail)
        points = np.vstack([road.at(-way_m[:-1], way_m[:-1] * 0.75), points])
    return points + random.normal(0, random.choice([0, error_m]), points.shape)


def degrees(points, origin):
    """By the length of a degree on the WGS 84 ellipsoid, as a series."""
    phi = np.radians(origin[1])
    east_m = 111_412.84 * np.cos(phi) - 93.5 * np.cos(3 * phi)
    return origin + points / [east_m, 111_132.92 - 559.82 * np.cos(2 * phi)]


def _anywhere(random):
    return random.uniform([-170, 5], [170, 60]) * [1, random.choice([1, -1])]


def _fixes(road, random):
    return degrees(driven(road, random, random.uniform(1, 8), 0.5), _anywhere(random))


def _saved(path, lines):
    path.write_text("\n".join([*lines, ""]))
    return Drawing(path)


def path_table(road, random, folder):
    points = driven(road, random, random.uniform(0.05, 0.4), 0.01)
    points += random.uniform(-20, 20, 2)
    yaw = np.arctan2(*np.gradient(points, axis=0).T[::-1])
    columns = {"x": points[:, 0], "y": points[:, 1], "yaw": yaw % (2 * np.pi), "z": 0 * yaw}
    columns |= {"t": np.arange(len(yaw)) / 40, "speed": 3 + np.cos(np.linspace(0, 40, len(yaw)))}
    columns |= {"qz": np.sin(yaw / 2), "qw": np.cos(yaw / 2)}
    layouts = ["x,y", "x,y,speed", "x,y,yaw,speed", "x,y,speed,yaw", "x,y,z,speed", "x,y,qz,qw"]
    header = random.choice([*layouts, "t,x,y,yaw,speed"])
    rows = np.column_stack([columns[name] for name in header.split(",")])
    lines = [",".join(f"{value:.4f}" for value in row) for row in rows]
    return _saved(folder / "path.csv", [header] * random.integers(2) + lines)


def lap_timer(road, random, folder):
    top = ["Format,3", 'Session title,"Practice, dry"', "Lap times,61.2,60.8,60.9", ""]
    top += ["time,lap,latitude,longitude,x,y", "s,,deg,deg,G,G", ",,1: gps,1: gps,2: acc,2: acc"]
    rows = []
    for number, (lon, lat) in enumerate(_fixes(road, random)):
        forces = "{:.2f},{:.2f}".format(*random.normal(0, 0.6, 2))
        rows += [f"{number / 10},1,{lat:.7f},{lon:.7f},{forces}"]
        rows += [f"{number / 10 + 0.05:.2f},1,,,{forces}"] * (number % 3 == 0)
    return _saved(folder / "session.csv", top + rows)


def _placemark(places, name=""):
    text = " ".join(f"{lon:.8f},{lat:.8f},0" for lon, lat in places)
    line = f"<LineString><coordinates>{text}</coordinates></LineString>"
    return f"<Placemark><name>{name}</name>{line}</Placemark>"


def kml(road, random, folder):
    places = _fixes(road, random)
    coords = "".join(f"<gx:coord>{lon:.7f} {lat:.7f} 0</gx:coord>" for lon, lat in places)
    recorded = f"<Placemark><gx:Track>{coords}</gx:Track></Placemark>"
    body = recorded if random.integers(2) else _placemark(places)
    text = f'<kml xmlns:gx="http://www.google.com/kml/ext/2.2"><Document>{body}</Document></kml>'
    if random.integers(2):
        return _saved(folder / "lap.kml", [text])
    with zipfile.ZipFile(folder / "lap.kmz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("doc.kml", text)
    return Drawing(folder / "lap.kmz")


def vbo_lines(places):
    top = ["File created on 01/01/2020 @ 10:00", "[column names]", "sats time lat long", "[data]"]
    return top + [f"009 100000.00 {60 * lat:+012.5f} {-60 * lon:+012.5f}" for lon, lat in places]


def nmea_lines(places):
    def angle(value, digits, sides):
        whole, minutes = divmod(round(abs(value) * 60, 5), 60)
        return f"{whole:0{digits}.0f}{minutes:08.5f},{sides[int(value < 0)]}"

    bodies = ["GNRMC,095959.00,V,,,,,,,010120,,,N"]
    for lon, lat in places:
        place = f"{angle(lat, 2, 'NS')},{angle(lon, 3, 'EW')}"
        bodies += [f"GNGGA,100000.00,{place},1,09,0.9,50.0,M,47.0,M,,", "GNVTG,,T,,M,24,N,44,K,A"]
        bodies += [f"GNRMC,100000.00,A,{place},24.0,,010120,,,A"]
    return [f"${body}*{reduce(xor, body.encode()):02X}" for body in bodies]


def _borders(road, random):
    """Each with its own spacing, start and direction, and perhaps its first point repeated."""
    lines = []
    for side in (1, -1):
        line = road.line(random.uniform(1, 6), side)
        if road.closed:
            line = np.roll(line, random.integers(len(line)), axis=0)
            line = np.vstack([line, line[: random.integers(2)]])
        lines.append(line[:: random.choice([1, 1, -1])])
    return lines


def border_lines(road, random, folder):
    origin = _anywhere(random)
    names = [("left", "right"), ("Track inner", "Track outer"), ("a", "b")][random.integers(3)]
    lines = dict(zip(names, (degrees(b, origin) for b in _borders(road, random)), strict=True))
    kind = random.choice(["geojson", "kml", "gpx"])
    if kind == "kml":
        parts = ["<kml>", *(_placemark(line, name) for name, line in lines.items()), "</kml>"]
    elif kind == "gpx":
        parts = ["<gpx>"]
        for name, line in lines.items():
            points = "".join(f'<trkpt lat="{lat}" lon="{lon}"/>' for lon, lat in line)
            parts.append(f"<trk><name>{name}</name><trkseg>{points}</trkseg></trk>")
        parts.append("</gpx>")
    else:
        features = [
            {"properties": {"name": n}, "geometry": {"type": "LineString", "coordinates": c}}
            for n, c in ((name, line.tolist()) for name, line in lines.items())
        ]
        parts = [json.dumps({"type": "FeatureCollection", "features": features})]
    return _saved(folder / f"borders.{kind}", parts)


def border_columns(road, random, folder):
    step_m = random.uniform(1, 6)
    racing = road.line(step_m, random.uniform(-0.8, 0.8))
    rows = np.hstack([road.line(step_m, 1), road.line(step_m, -1), racing])
    header = "left_border_x,left_border_y,right_border_x,right_border_y,pos_x,pos_y"
    return _saved(folder / "borders.csv", [header, *(",".join(map(str, row)) for row in rows)])


def border_files(road, random, folder):
    drawings = [
        _saved(folder / f"ring_{name}_bound.csv", [f"{x:.3f},{y:.3f},-34.1" for x, y in line])
        for name, line in zip(("inner", "outer"), _borders(road, random), strict=True)
    ]
    return drawings[random.integers(2)]


def _logger(name, lines_of):
    return Writer(lambda road, random, to: _saved(to / name, lines_of(_fixes(road, random))))


WRITERS = {
    "recorded x, y": Writer(path_table, (100, 400), (1.5, 2.5)),
    "lap timer": Writer(lap_timer),
    "kml": Writer(kml),
    "vbo": _logger("lap.vbo", vbo_lines),
    "nmea": _logger("lap.nmea", nmea_lines),
    "border lines": Writer(border_lines),
    "border columns": Writer(border_columns),
    "border files": Writer(border_files),
}

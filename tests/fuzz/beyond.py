"""Files that are just beyond each limit that the docs state, and a word of the refusal of each."""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

import lapcraft as lc
from lapcraft.io.settings import merged
from tests.fuzz import samples
from tests.fuzz.mutants import as_json, as_toml
from tests.fuzz.readers import use_fitting_log, use_log
from tests.fuzz.samples import NATIVE, OBSTACLES, table
from tests.learn.fitting.games import COLUMNS, tutorial_drive

MB = 2**20


def _file(suffix, use, contents):
    """`contents` is a size, or makes the bytes."""

    def attempt():
        with (path := Path(f"beyond.{suffix}")).open("wb") as file:
            if isinstance(contents, int):
                file.truncate(contents)
            else:
                file.write(contents())
        try:
            use(path)
        finally:
            path.unlink()

    return attempt


def _track(suffix, contents):
    return _file(suffix, lc.load_track, contents)


def _native(**keys):
    return _track("json", lambda: as_json(merged(NATIVE, keys), indent=None))


def _line(points, **keys):
    return {"points": points, "left_m": None, "right_m": None, "levels": None, **keys}


def _svg(inside):
    return _track("svg", lambda: b'<svg xmlns="http://www.w3.org/2000/svg">%b</svg>' % inside)


def _driver(**keys):
    return _file("json", lc.load_driver, lambda: as_json(samples.driver("waypoint") | keys, None))


def _recipe(**keys):
    return _file("toml", lc.train, lambda: as_toml(merged(samples.RECIPES["cma"], keys)))


def _chain():
    for number in range(1, 10):
        base = f"beyond{number + 1}.toml" if number < 9 else ""
        Path(f"beyond{number}.toml").write_text(f'extends = "{base}"')
    return b'extends = "beyond1.toml"'


def _png_that_claims(width, height):
    data = samples.encoded(samples.picture(0, 255), "png")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def _islands(count):
    """A ring road round one island, with the others in rows along its top."""
    road = np.full((900, 1500), 255, np.uint8)
    road[20:-20, 20:-20], road[420:-100, 100:-100] = 0, 255
    for number in range(count - 1):
        row, column = (40 + 14 * place for place in divmod(number, 100))
        road[row : row + 8, column : column + 8] = 255
    return samples.encoded(Image.fromarray(road), "png")


def _tree(nodes):
    """Each node has a leaf on its left."""
    return {
        "sensors": [0] * nodes,
        "thresholds": [0] * nodes,
        "left": [-1 - node for node in range(nodes)],
        "right": [*range(1, nodes), -1 - nodes],
        "leaves": [0] * (nodes + 1),
    }


def _crossing(times):
    """A straight, and then a wave back across it."""
    x = np.linspace(100 * (times + 1), 0, 12 * (times + 1) + 1)[3:-3]
    wave = np.c_[x, 80 * np.sin(np.pi * x / 100)]
    return table("x,y,width", [[-50, 0, 4], [100 * times + 200, 0, 4], *([*p, 4] for p in wave)])


def _log(rows, sensors, name="ray"):
    def contents():
        header = ",".join(["steering", *(f"{name}{number}" for number in range(sensors))])
        return table(header, np.random.default_rng(1).integers(1, 99, (rows, 1 + sensors)) / 100)

    return _file("csv", use_log, contents)


_FAN = {"angles_deg": {"first": -90, "last": 90, "count": 2048}, "range_m": 9}
_RAY = {"angles_deg": [0], "range_m": 9}
_TO_AND_FRO = [[0, 0], [40_000, 1]]
LIMITS = {
    "a track file": ("64 MB", _track("csv", 64 * MB + 1)),
    "XML entities": (
        "entit",
        _track("gpx", lambda: b'<!DOCTYPE a [<!ENTITY b "c">]><gpx>&b;</gpx>'),
    ),
    "an SVG file": ("8 MB", _track("svg", 8 * MB + 1)),
    "SVG elements": ("20,000", _svg(b"<g/>" * 20_000)),
    "SVG curves": ("50,000", _svg(b'<path stroke="red" d="M0 0%b"/>' % (b"c1 0 2 0 3 0" * 50_001))),
    "cones": (
        "20,000",
        _track(
            "csv",
            lambda: table(
                "tag,x,y", [[("blue", "yellow")[n % 2], n, n % 2] for n in range(20_001)]
            ),
        ),
    ),
    "a game's walls": (
        "20,000",
        _track("json", lambda: as_json({"walls": [[[n, 0], [n, 1]] for n in range(20_001)]}, None)),
    ),
    "rows of a centre line": ("200,000", _track("csv", lambda: b"x,y\n" + b"1,2\n" * 200_001)),
    "route points": ("200,000", _native(route=_line([[0, 0]] * 200_001))),
    "wall points": ("500,000", _native(walls=[{"points": [[0, 0]] * 500_001}])),
    "route length": ("1,000 km", _native(route=_line(_TO_AND_FRO * 13))),
    "wall length": ("4,000 km", _native(walls=[{"points": _TO_AND_FRO * 51}])),
    "obstacles": ("10,000", _native(obstacles=OBSTACLES[:1] * 10_001)),
    "paths": ("32", _native(paths=NATIVE["paths"] * 33)),
    "extent": ("50 km", _native(waypoints=[[x, 0] for x in range(0, 50_002, 2381)])),
    "coordinates": ("1e+08", _native(waypoints=[[0, 0], [10**8 + 1, 0]])),
    "a wide road": ("1000", _native(route={"left_m": [1001] * 24})),
    "a narrow road": ("0.05", _native(route={"left_m": [0.049] * 24, "right_m": [0] * 24})),
    "crossings": ("32", _track("csv", lambda: _crossing(33))),
    "levels": ("8", _native(route={"levels": [8] * 24})),
    "starts": ("1,000", _native(starts=NATIVE["starts"] * 1001)),
    "waypoints": ("1,000", _native(waypoints=[[0, 0]] * 1001)),
    "pixels": ("36", _track("png", lambda: _png_that_claims(6000, 6001))),
    "islands": ("speckled", _track("png", lambda: _islands(2001))),
    "a tiny picture": (
        "too few",
        _track("png", lambda: samples.encoded(Image.new("L", (15, 99)), "png")),
    ),
    "a picture file": ("64 MB", _track("png", 64 * MB + 1)),
    "a map's YAML": ("64 kB", _track("yaml", lambda: samples.MAP + b"#" * 64 * 1024)),
    "a driver file": ("64 MB", _file("json", lc.load_driver, 64 * MB + 1)),
    "path nodes": ("100,000", _driver(driver={"kind": "waypoint", "path": [[0, 0]] * 100_001})),
    "trees": ("10,000", _driver(driver={"kind": "trees", "trees": [{"leaves": [0]}] * 10_001})),
    "leaves": ("4,096", _driver(driver={"kind": "trees", "trees": [{"leaves": [0] * 4097}]})),
    "tree nodes": (
        "1,000,000",
        _driver(driver={"kind": "trees", "trees": [_tree(101)] * 9901}),
    ),
    "decision steps": ("100", _driver(decision_steps=101)),
    "an ONNX file": ("256 MB", _file("onnx", lc.Policy, 256 * MB + 1)),
    "a recipe file": ("8 MB", _file("toml", lc.Problem, 8 * MB + 1)),
    "a car file": ("8 MB", _file("toml", lambda car: lc.Problem(car=car), 8 * MB + 1)),
    "extends": ("8", _file("toml", lc.Problem, _chain)),
    "tracks": ("1000", _recipe(tracks=["oval"] * 1001)),
    "opponents": ("255", _recipe(opponents=[{"source": "steady", "count": 255}, "steady"])),
    "random obstacles": ("1000", _recipe(trials={"obstacles": 1001})),
    "changes": ("1,000", _recipe(schedule={"changes": [{"generation": 1}] * 1001})),
    "a delay": ("1 or less", _recipe(car={"delay_s": 1.001})),
    "rays": ("2048", _recipe(car={"rays": [_FAN, _RAY]})),
    "fans": ("64", _recipe(car={"rays": [_RAY] * 65})),
    "layers": ("8", _recipe(driver={"hidden": [1] * 9})),
    "units": ("1024", _recipe(driver={"hidden": [1025]})),
    "weights": ("200000", _recipe(driver={"hidden": [1024, 189]})),
    "genes for CMA-ES": ("3000", _recipe(driver={"hidden": [600]})),
    "a score's weight": ("1e+12", _recipe(rules={"score": {"pace": 1.001e12}})),
    "runs": ("4000000", _recipe(optimiser={"population": 401}, trials={"starts": 9976})),
    "memory": (
        "4 GB",
        _recipe(optimiser={"population": 400}, trials={"starts": 10_000}, rules={"laps": 99}),
    ),
    "a log file": ("1 GB", _file("csv", use_log, 1024 * MB + 1)),
    "a log's rows": ("50", _log(49, 3)),
    "a log's columns": ("4,096", _log(3, 4096)),
    "a log's inputs": ("2,048", _log(50, 2049)),
    "a column's name": ("180", _log(50, 1, "r" * 180)),
    "a fitting log": (
        "15",
        _file("csv", use_fitting_log, lambda: table(",".join(COLUMNS), tutorial_drive(14.9))),
    ),
}

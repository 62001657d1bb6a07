"""A small, sound file of each kind, with every optional key in use."""

import base64
import io
import json

import numpy as np
from PIL import Image, ImageDraw

from lapcraft.learn.recipes.load import load_job
from lapcraft.model.cars.load import build_car
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.native import from_document
from tests.model.tracks import road_meshes
from tests.model.tracks.drawings.paths import nmea_lines, vbo_lines

_TURN = np.linspace(0, 2 * np.pi, 25)[:-1]


def ring(extra_m=0.0):
    return np.c_[(60 + extra_m) * np.cos(_TURN), (40 + extra_m) * np.sin(_TURN)].round(2)


def loop(extra_m=0.0):
    return [*ring(extra_m).tolist(), ring(extra_m)[0].tolist()]


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""]).encode()


OBSTACLES = [
    {"x_m": 50, "y_m": 20, "length_m": 2, "width_m": 1, "heading_deg": 10, "level": 0},
    {"shape": "circle", "x_m": 58, "y_m": 9, "length_m": 1, "travel_m": [4, 0], "speed_mps": 1},
]
NATIVE = {
    "format": "lapcraft-track",
    "version": 1,
    "name": "Ring",
    "warnings": ["Slippery."],
    "frame": {"scale": [1, -1], "offset_m": [0, 5], "axes": ["x", "z"], "game": True},
    "starts": [{"x_m": 60, "y_m": 0, "heading_deg": 90}],
    "waypoints": ring()[3::6].tolist(),
    "obstacles": OBSTACLES,
    "route": {
        "closed": True,
        "points": ring().tolist(),
        "left_m": [6] * 24,
        "right_m": [6] * 24,
        "levels": [0] * 4 + [3] * 20,
    },
    "paths": [{"closed": False, "points": ring(2)[:9].tolist()}],
    "walls": [{"points": loop(6)}, {"points": loop(-6), "level": 0}],
}
RING = from_document(NATIVE, "ring.json")
CENTRE_LINE = table("# x_m,y_m,w_tr_right_m,w_tr_left_m", [[*point, 5, 6] for point in ring()])
CONES = table(
    "tag,x,y",
    [
        *(["blue", *point] for point in ring(-6) / 3),
        *(["yellow", *point] for point in ring(6) / 3),
        ["car_start", 20, 0],
    ],
)
CONES_YAML = {
    "track": {
        "start": {"position": [20, 0, 0]},
        "left": [{"position": point, "class": "blue"} for point in (ring(-6) / 3).tolist()],
        "right": (ring(6) / 3).tolist(),
        "unknown": {"x": [0, 1], "y": [0, 3]},
    }
}
_BARRIER = {"id": 0, "objectgroup": {"objects": [{"x": 0, "y": 0, "width": 32, "height": 32}]}}
TILED = {
    **{"width": 7, "height": 7, "tilewidth": 32, "tileheight": 32},
    "tilesets": [{"firstgid": 1, "tiles": [_BARRIER]}],
    "layers": [
        {
            **{"type": "tilelayer", "width": 7, "height": 7},
            "data": np.pad(np.zeros((5, 5), int), 1, constant_values=1).ravel().tolist(),
        },
        {
            **{"type": "objectgroup", "name": "walls", "offsetx": 4},
            "objects": [
                {"x": 66, "y": 70, "width": 84, "height": 84, "rotation": 2, "ellipse": True},
                {"x": 100, "y": 50, "name": "start"},
            ],
        },
    ],
}
_DEGREES = (np.array(loop()) * 4e-5 + [9.28, 45.62]).round(6).tolist()
GPS_LOG = table("lon,lat", _DEGREES)
GEOJSON = {
    "type": "FeatureCollection",
    "features": [
        {
            "type": "Feature",
            "properties": {"name": "Ring", "length": 1200},
            "geometry": {"type": "LineString", "coordinates": _DEGREES},
        }
    ],
}
GPX = "\n".join(
    [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><name>Ring</name><trkseg>',
        *(f'<trkpt lat="{lat}" lon="{lon}"/>' for lon, lat in _DEGREES),
        "</trkseg></trk></gpx>",
    ]
).encode()
KML = "\n".join(
    [
        '<kml xmlns="http://www.opengis.net/kml/2.2"><Placemark><name>Ring</name>',
        "<LineString><coordinates>",
        *(f"{lon},{lat},0" for lon, lat in _DEGREES),
        "</coordinates></LineString></Placemark></kml>",
    ]
).encode()
VBO = "\n".join(vbo_lines(_DEGREES)).encode()
NMEA = "\n".join(nmea_lines(_DEGREES)).encode()
WAYPOINTS = table("", [[x, y, 3, 0] for x, y in loop()])
BORDERS = table(
    "left_border_x,left_border_y,right_border_x,right_border_y",
    np.hstack([np.array(loop()), np.array(loop()) * 1.15]).round(2).tolist(),
)
SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200" viewBox="0 0 300 200">
<defs><circle id="dot" cx="5" cy="5" r="2"/></defs>
<rect x="0" y="0" width="300" height="200" rx="3" fill="white"/>
<g transform="translate(10, 5) rotate(3) scale(0.9)">
<path fill="none" stroke="black" stroke-width="4" d="M 60 20 h 150
a 60 60 0 0 1 0 120
C 170 140 150 170 110 160
Q 20 150 25 80
T 60 20 z"/>
</g>
<use href="#dot" x="9" y="9"/>
</svg>"""
GAME = {
    "units": "m",
    "walls": [loop(6), {"points": [{"x": x, "y": y} for x, y in ring(-6)], "closed": True}],
    "route": [f"({x}, {y})" for x, y in ring()],
    "start": [60, 0],
    "obstacles": [
        {"position": [50, 20], "size": [2, 1], "rotation": 0.5, "scale": 1},
        {"x": 0, "y": 40, "radius": 1},
    ],
}
GAME_TABLE = table(
    "kind,id,x,y,radius",
    [
        *(["wall", side, *point, ""] for side in (-6, 6) for point in loop(side)),
        ["obstacle", 0, 0, 40, 1],
    ],
)
DEEPRACER = (np.hstack([loop(), loop(-5), loop(5)]) / 10).tolist()
SPLINE = {
    "knots": [
        {"position": [x, 0, z], "in": [z / 2, 0, -x / 2], "out": [-z / 2, 0, x / 2], "width": 8}
        | {"rotation": [0, 0, 0, 1]}
        for x, z in [(60, 0), (0, 60), (-60, 0), (0, -60)]
    ],
    "closed": True,
}
GODOT_SCENE = b"""[gd_scene format=3]
[sub_resource type="Curve3D" id="lap"]
closed = true
_data = {
"points": PackedVector3Array(0, 0, -30, 0, 0, 30, 60, 0, 0, 30, 0, 0, -30, 0, 0, 0, 2, 60,
0, 0, 30, 0, 0, -30, -60, 0, 0, -30, 0, 0, 30, 0, 0, 0, 1, -60)
}
[node name="Level" type="Node3D"]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 5, 0, 9)
[node name="Path" type="Path3D" parent="."]
curve = SubResource("lap")
[node name="Road" type="CSGPolygon3D" parent="Path"]
polygon = PackedVector2Array(-4, -1, -4, 0, 4, 0, 4, -1)
mode = 2
path_node = NodePath("..")
path_local = true
"""
_QUADS = road_meshes.swept(np.insert(ring(), 1, 0, axis=1)).round(2).reshape(-1, 4, 3)
OBJ = b"o Road\n" + b"".join(
    b"v %g %g %g\n" * 4 % tuple(quad.flat) + b"f -4 -3 -2 -1\n" for quad in _QUADS
)
GLTF, _BUFFER = road_meshes.gltf({"Road": {"Asphalt": _QUADS}})
GLTF["nodes"][0] |= {"translation": [5, 0, 9], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
GLTF["buffers"][0]["uri"] = "data:;base64," + base64.b64encode(_BUFFER).decode()
MAP = b"""image: map.png
resolution: 0.1
origin: [-3.0, -2.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""


def picture(road, ground):
    image = Image.new("L", (96, 72), ground)
    ImageDraw.Draw(image).ellipse((6, 6, 90, 66), outline=road, width=12)
    return image


def encoded(image, kind):
    image.save(file := io.BytesIO(), kind)
    return file.getvalue()


CAR = {
    "preset": "gt",
    "delay_s": 0.06,
    "position_noise_m": 0.01,
    "rays": [
        {"angles_deg": [-80, -40, 0, 40, 80], "range_m": 40, "noise": 0.01, "count": 5},
        {"angles_deg": [-170, 170], "range_m": [9, 9], "sees": "bodies", "response": "none"},
    ],
    "gauges": [
        {"reads": "speed_mps", "full_scale": 30},
        {"reads": "waypoint_bearing_rad"},
    ],
    "spread": [{"name": "mass_kg", "share": 0.1}],
    "game": {"scale": 0.1},
}
LIDAR = {"angles_deg": {"first": -135, "last": 135, "count": 65}, "range_m": 30}
_TREE = {"sensors": [0, 7], "thresholds": [9, 5], "left": [-1, -2], "right": [1, -3]}
KINDS = {
    "network": {"hidden": [3, 2], "direct_links": True, "steering_taper": 1},
    "linear": {"split": True, "weights": [0.3] * 8 + [0.0] * 24},
    "braitenberg": {},
    "waypoint": {"path": ring()[::3].tolist()},
    "pure-pursuit": {"path": ring()[:4].tolist(), "loop": False},
    "follow-the-gap": {},
    "ace": {},
    "trees": {"trees": [_TREE | {"leaves": [1, 0, -1]}, {"control": "pedal", "leaves": [1]}]},
}
WORDS = (
    *KINDS,
    *("none", "bodies", "walls", "proximity", "centred", "feeler_ratio", "bounce", "three_way"),
    *(
        "integer",
        "passenger",
        "plus",
        "genetic",
        "cma",
        "rehearsal",
        "proportional",
        "score",
        "line",
        "arcade",
    ),
    *("car.delay_s", "car.rays.0.count", "car.rays.0.angles_deg", "car.rays.1.range_m", "pace"),
    *("car.length_m", "car.hue_deg", "latency_s", "driver.weights", "car.rays.0", "oval", "steady"),
)


def driver(kind):
    car = CAR | ({"preset": "arcade"} if kind == "braitenberg" else {})
    car |= {"rays": [LIDAR]} if kind == "follow-the-gap" else {}
    keys = {"pace": 0.8, "recovery": True, "latency_s": 0.05, "rules": {"walls": "bounce"}}
    if kind == "trees":
        named = {"name": "a", "means": "ray_0_m"}, {"name": "b", "means": "steering"}
        keys = {"columns": {"inputs": named[:1], "outputs": named[1:]}, "held_speed_mps": 9}
    body, own = build_car(car, None, "car"), {"kind": kind, **KINDS[kind]}
    if kind == "ace":
        own = Ace().prepared_for([RING], body)
    document = Driver(car=body, driver=own, **keys).to_document()
    if kind == "network":
        document["driver"]["weights"] = [0.1] * len(document["driver"]["weights"])
    return document


_WEIGHTS = {"name": "driver.weights", "low": -5, "high": 5}
_NOTES = ("offsets", "speeds")
_SHORT = {
    "extends": "",
    "tracks": ["ring.json"],
    "generations": 2,
    "car": CAR,
    "driver": {"hidden": [2], "direct_links": True},
    "rules": {"time_limit_s": 0.5, "stall_s": 0.5},
    "trials": {"starts": 1, "check_laps": 1, "check_starts": 1},
}
RECIPES = {
    "cma": _SHORT
    | {
        "genes": [_WEIGHTS | {"mirrored": True, "whitened": True, "pedal_unit": 2}],
        "optimiser": {"population": 4},
        "variety": {"mirrored": True},
    },
    "rehearsal": _SHORT
    | {
        "driver": {"kind": "ace"},
        "genes": [{"name": f"driver.{key}", "low": -0.5, "high": 0.5} for key in _NOTES],
        "optimiser": {"kind": "rehearsal", "population": 4, "sigma": 0.1},
        "trials": _SHORT["trials"] | {"wall_cost": 20},
    },
    "genetic": _SHORT
    | {
        "genes": [
            _WEIGHTS,
            {"name": "car.rays.0.count", "kind": "integer", "low": 0, "high": 5},
            {"name": "car.delay_s", "low": 0, "high": 0.2},
            {
                "name": "car.mass_kg",
                "low": 0.5,
                "high": 2,
                "relative": True,
                "also": ["car.inertia_kgm2"],
            },
            {"name": "car.hue_deg", "kind": "passenger", "low": 0, "high": 360},
        ],
        "randomised": [{"name": "latency_s", "low": 0, "high": 0.1}],
        "opponents": [{"source": "steady", "path": 1, "settings": {"pace": 0.5}}],
        "optimiser": {"kind": "genetic", "population": 4, "elites": 1, "best_pair": True},
        "schedule": {
            "stages": [
                {
                    "generation": 2,
                    "tracks": [1],
                    "free": ["car.rays.0"],
                    "settings": {"car.step_s": 0.01, "trials.obstacles": 2},
                }
            ],
            "changes": [
                {"generation": 2, "settings": {"car.friction": 0.5}, "obstacles": OBSTACLES}
            ],
        },
    },
}


def whole_recipe(path):
    """With every key written out, so that each can be changed."""
    settings = load_job(path).recipe.as_settings()
    return json.loads(json.dumps(settings)) | {
        "extends": "",
        "tracks": [{"source": "ring.json", "scale": 1.0}],
    }

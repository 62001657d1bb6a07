from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw, ImageOps

from lapcraft import InputError, load_track
from tests.model.tracks.pictures.painting import BLACK, CIRCUIT, WHITE, assert_drivable, paint

GREY = (205, 205, 205)
ROAD = CIRCUIT.buffer(25)
YAML = "image: map.pgm\nresolution: 0.05\norigin: [-3.0, 2.0, 0.0]\nnegate: 0\n"


@pytest.fixture(scope="module")
def scan():
    return paint([(CIRCUIT.buffer(27), BLACK), (ROAD, WHITE)], ground=GREY).convert("L")


@pytest.fixture
def load(tmp_path, scan):
    def load(text=YAML, image=scan, **options):
        image.save(tmp_path / "map.pgm")
        (tmp_path / "map.yaml").write_text(text)
        return load_track(tmp_path / "map.yaml", **options)

    return load


def assert_on_circuit(track, yaw=0.0, within_m=0.1):
    column, row = shapely.get_coordinates(CIRCUIT).T
    places = (-3 + 2j) + 0.05 * (column + 1j * (540 - row)) * np.exp(1j * yaw)
    truth = shapely.LineString(np.c_[places.real, places.imag])
    assert track.closed
    assert shapely.distance(truth, shapely.points(track.route.points)).max() < within_m
    assert track.length_m == pytest.approx(truth.length, rel=0.02)
    assert_drivable(track)


@pytest.mark.parametrize("name", ["Montreal", "Monza", "Spielberg", "YasMarina"])
def test_an_outline_map_matches_its_centre_line(data, name):
    track = load_track(data / "f1tenth" / name / f"{name}_map.yaml")
    points = np.loadtxt(data / "f1tenth" / name / f"{name}_centerline.csv", delimiter=",")[:, :2]
    truth = shapely.LinearRing(points)
    assert track.length_m == pytest.approx(truth.length, rel=0.01)
    assert shapely.distance(truth, shapely.points(track.route.points)).max() < 0.5
    assert np.hypot(*track.starts[0][:2]) < 0.5
    assert shapely.LinearRing(track.route.points).is_ccw == truth.is_ccw
    assert sum(len(wall.points) for wall in track.walls) < 600
    assert_drivable(track)


@pytest.mark.parametrize(
    "name",
    ["ros_maps/berlin.png", "ros_maps/skirk.png", "ros_maps/stata_basement.png",
     "ros_maps/vegas.png", "slam_maps/columbia.pgm", "slam_maps/porto.pgm"],
)  # fmt: skip
def test_a_real_map_named_by_its_picture_has_a_lap_on_free_pixels(data, name):
    track = load_track(data / name)
    assert track.closed
    assert ".yaml" in track.guesses[0]
    assert_drivable(track)
    keys = dict(
        line.split(": ")
        for line in (data / name).with_suffix(".yaml").read_text().split("\n")
        if line
    )
    origin = np.array(keys["origin"].strip("[]").split(","), float)[:2]
    column, row = ((track.route.points - origin) / float(keys["resolution"])).astype(int).T
    assert (np.asarray(Image.open(data / name))[::-1][row, column] > 205).mean() > 0.99


def test_a_lobby_is_refused_unless_raced_from_end_to_end(data):
    path = data / "slam_maps" / "levinelobby.yaml"
    with pytest.raises(InputError, match=r"like a room: it has no loop.*--open"):
        load_track(path)
    assert_drivable(load_track(path, closed=False))


def test_the_direction_is_that_of_the_centre_line_beside_it():
    path = Path(__file__).parents[1] / "cases" / "cw_map.yaml"
    track, back = load_track(path), load_track(path, reverse=True)
    assert not shapely.LinearRing(track.route.points).is_ccw
    assert shapely.LinearRing(back.route.points).is_ccw
    assert "direction from cw_centerline.csv" in " ".join(track.guesses)


@pytest.mark.parametrize(
    ("name", "shift_m", "used"),
    [("Map_RaceLine.CSV", 0.5, True), ("waypoints.txt", 0, True), ("map.csv", 0, True),
     ("map_centerline.csv", 4, False), ("crashes.csv", 0, False)],
)  # fmt: skip
def test_only_a_line_that_follows_the_road_gives_the_start(tmp_path, load, name, shift_m, used):
    line = [-3 + shift_m, 29] + shapely.get_coordinates(CIRCUIT)[:-1] * [0.05, -0.05]
    line = np.roll(line, 200, axis=0)[::-1]
    np.savetxt(tmp_path / name, line, delimiter=",", header="x,y")
    (tmp_path / "a_centre.csv").write_text("No table.")
    track = load(length_m=500)
    assert shapely.LinearRing(track.route.points).is_ccw != used
    assert (np.hypot(*track.frame.to_file(track.starts[0][:2]) - line[0]) < 0.7) == used


def test_poses_are_in_the_frame_of_the_map(load):
    assert_on_circuit(load())
    assert_on_circuit(load(YAML.replace("0.0]", "0.7]")), yaw=0.7)


def test_negate_raw_and_a_threshold_that_would_free_the_unknown(load, scan):
    assert_on_circuit(load(YAML.replace("negate: 0", "negate: true"), ImageOps.invert(scan)))
    chances = paint([(ROAD, BLACK)]).convert("L").point(lambda value: 100 * (value > 128))
    assert_on_circuit(load(YAML + "mode: Raw\n", chances))
    unwalled = paint([(ROAD, WHITE)], ground=GREY).convert("L")
    assert_on_circuit(load(YAML + "free_thresh: 0.25\n", unwalled))


def test_speckle_unseen_patches_and_dead_ends(load):
    dead_end = shapely.box(560, 330, 600, 470)
    unseen = shapely.Point(300, 470).buffer(7)
    image = paint([(ROAD, WHITE), (dead_end, WHITE), (unseen, GREY)], ground=GREY).convert("L")
    pixels = np.array(image)
    pixels[np.random.default_rng(2).random(pixels.shape) < 0.004] = 0
    track = load(image=Image.fromarray(pixels))
    assert_on_circuit(track, within_m=0.4)
    assert len(track.walls) == 2


def test_a_deep_dead_end_is_walled_off_and_an_alcove_is_not(load):
    corridor, alcove = shapely.box(700, 200, 740, 470), shapely.box(380, 410, 420, 470)
    image = paint([(shapely.union_all([ROAD, corridor, alcove]), WHITE)], ground=GREY)
    track = load(image=image.convert("L"))
    assert_on_circuit(track, within_m=0.4)
    assert "Walled off 1 side road" in " ".join(track.guesses)
    road = shapely.Polygon(track.walls[0].points, [wall.points for wall in track.walls[1:]])
    in_alcove, in_corridor = shapely.points([-3, 2] + 0.05 * np.array([[400, 120], [720, 240]]))
    assert road.contains(in_alcove)
    assert not road.contains(in_corridor)


def test_a_floor_plan_with_text_on_a_grey_ground(load):
    room = shapely.box(650, 250, 780, 380).boundary.buffer(1)
    image = paint([(ROAD.boundary.buffer(1.5), BLACK), (room, BLACK)], ground=GREY).convert("L")
    ImageDraw.Draw(image).text((180, 300), "ROOM 80", fill=0, font_size=50)
    assert_on_circuit(load(image=image))


def test_an_ascii_picture(tmp_path, scan):
    rows = "\n".join(" ".join(map(str, row)) for row in np.asarray(scan.reduce(3)).tolist())
    (tmp_path / "map.pgm").write_text(f"P2\n# made by hand\n320 180\n255\n{rows}\n")
    (tmp_path / "map.yaml").write_text(YAML.replace("0.05", "15e-2"))
    assert_on_circuit(load_track(tmp_path / "map.yaml"), within_m=0.2)
    (tmp_path / "map.pgm").write_text(f"P2\n320 180\n255\n{rows[:999]}\n")
    with pytest.raises(InputError, match="ends early"):
        load_track(tmp_path / "map.yaml")


@pytest.mark.parametrize("named", ["/home/me/maps/map.pgm", r"C:\maps\map.pgm", "old.png"])
def test_a_moved_picture_is_found_beside_the_file(load, named):
    assert "used map.pgm" in load(YAML.replace("map.pgm", named)).guesses[0]


def test_a_resized_map_still_knows_its_own_coordinates(load):
    own, large = load(), load(length_m=1000)
    assert large.length_m == pytest.approx(1000)
    assert large.frame.to_file(large.route.points[0]) == pytest.approx(own.route.points[0])
    assert load(scale=0.1).length_m == pytest.approx(2 * own.length_m)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("name: build\non: push\n", {}, 'not a ROS map, as it has no "image"'),
        ("- 1\n- 2\n", {}, "not a ROS map"),
        ("image: [map.pgm\nresolution: 1\n", {}, "line 2: not valid YAML"),
        ("[" * 20, {}, "not valid YAML"),
        (YAML.replace("0.05", "0,05"), {}, "\"resolution\" is '0,05'"),
        (YAML.replace("0.05", "-1"), {}, '"resolution" is'),
        (YAML.replace("0.05", "!!python/name:math.pi x"), {}, '"resolution" is'),
        (YAML.replace("[-3.0, 2.0, 0.0]", "7"), {}, '"origin" should be'),
        (YAML.replace("negate: 0", "negate: maybe"), {}, '"negate" should be'),
        (YAML + "mode: rare\n", {}, '"mode" should be'),
        (YAML.replace("0.05", "0.001"), {}, "too narrow"),
        (YAML, {"width_m": 3}, "--width-m cannot change"),
        (YAML, {"road": "500,500"}, "off the map"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_the_place(load, text, options, words):
    with pytest.raises(InputError, match=words):
        load(text, **options)


def test_a_missing_picture(tmp_path):
    (tmp_path / "map.yaml").write_text(YAML)
    with pytest.raises(InputError, match=r'"map\.pgm" is missing'):
        load_track(tmp_path / "map.yaml")


def test_a_dead_end_is_left_open_when_asked(load):
    image = paint([(ROAD | shapely.box(700, 200, 740, 470), WHITE)], ground=GREY).convert("L")
    track = load(image=image, side_roads=True)
    road = shapely.Polygon(track.walls[0].points, [wall.points for wall in track.walls[1:]])
    assert road.contains(shapely.Point([-3, 2] + 0.05 * np.array([720, 240])))

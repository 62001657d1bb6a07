import struct
import zlib

import numpy as np
import pytest
import shapely
import shapely.affinity
from matplotlib import cbook
from PIL import Image, ImageDraw
from scipy import ndimage

from lapcraft import InputError, load_track
from tests.model.tracks.pictures.painting import (
    BLACK,
    CIRCUIT,
    EIGHT,
    GREEN,
    SNAKE,
    WHITE,
    assert_drivable,
    chequers,
    dashes,
    kerbed,
    off_line,
    paint,
)

ROAD = CIRCUIT.buffer(30)


@pytest.fixture
def load(tmp_path):
    def load(image, name="track.png", **options):
        image.save(tmp_path / name)
        return load_track(tmp_path / name, **options)

    return load


@pytest.fixture(scope="module")
def plain():
    return paint([(ROAD, BLACK)])


def assert_follows(track, line, zoom=1, within=3):
    assert track.closed
    assert off_line(track, line, zoom) < within
    assert track.length_m / track.frame.scale[0] / zoom == pytest.approx(line.length, rel=0.02)
    assert_drivable(track)


def test_a_tutorial_picture_with_soft_edges_and_a_green_line(load):
    line = chequers(470, 436, 506, [GREEN, WHITE])
    track = load(paint([(ROAD, BLACK), *line], zoom=2, blur=2))
    assert_follows(track, CIRCUIT, zoom=2)
    assert len(track.walls) == 2
    assert sum(len(wall.points) for wall in track.walls) < 300
    assert 11 < track.width_min_m <= track.width_max_m < 13
    assert track.frame.to_file(track.starts[0][:2]) == pytest.approx([964, 940], abs=15)
    assert abs(track.starts[0].heading_rad) < 0.1
    for flag in ("--scale", "--road", "--start", "--reverse"):
        assert flag in " ".join(track.guesses)


def test_walls_lie_on_the_painted_edge(load, plain):
    track = load(plain)
    for wall in track.walls:
        dense = shapely.segmentize(shapely.LineString(track.frame.to_file(wall.points)), 2)
        points = shapely.points(shapely.get_coordinates(dense))
        assert shapely.distance(ROAD.boundary, points).max() < 1.5


@pytest.mark.parametrize(
    "colours",
    [(GREEN, BLACK), (GREEN, (0, 90, 0)), (WHITE, BLACK), ((230, 0, 0),) * 2],
    ids=["green and black", "two greens", "black and white", "plain red"],
)
def test_a_start_line_does_not_cut_the_circuit(load, colours):
    track = load(paint([(ROAD, BLACK), *chequers(470, 438, 500, colours)], blur=0.6))
    assert_follows(track, CIRCUIT)
    assert len(track.walls) == 2
    assert track.frame.to_file(track.starts[0][:2]) == pytest.approx([482, 470], abs=15)


def test_gantries_do_not_cut_the_circuit_or_move_its_start(load):
    gantries = shapely.box(10, 260, 100, 272) | shapely.box(810, 260, 950, 272)
    shapes = [
        (ROAD, (80, 80, 80)),
        *chequers(470, 438, 500, [WHITE, BLACK]),
        (gantries, (250, 200, 0)),
    ]
    track = load(paint(shapes, ground=(50, 160, 60)))
    assert_follows(track, CIRCUIT, within=4)
    assert track.frame.to_file(track.starts[0][:2]) == pytest.approx([482, 470], abs=20)


def test_grain_and_uneven_light_leave_no_obstacles_on_a_road_near_the_trees_colour(load):
    shapes = [(shapely.box(300, 320, 700, 400), (50, 100, 40)), (ROAD, (70, 72, 78))]
    pixels = np.asarray(paint(shapes, ground=(86, 150, 62))) * np.linspace(1.15, 0.85, 960)[:, None]
    pixels += np.random.default_rng(1).normal(0, 8, (540, 960, 1))
    track = load(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)))
    assert_follows(track, CIRCUIT)
    assert len(track.walls) == 2


def test_a_gap_of_ground_is_a_wall_unless_told_otherwise(load):
    image = paint([(ROAD, BLACK), (shapely.box(470, 400, 480, 540), WHITE)])
    assert not load(image).closed
    assert_follows(load(image, closed=True), CIRCUIT)


@pytest.mark.parametrize("name", ["a.jpg", "a.gif", "a.webp", "a.tif"])
def test_other_formats(load, name):
    assert_follows(
        load(paint([(ROAD, BLACK), *chequers(470, 438, 500, [GREEN, WHITE])]), name), CIRCUIT
    )


def test_sixteen_bits_and_one_bit(load, plain):
    grey = np.asarray(plain.convert("L"))
    assert_follows(load(Image.fromarray(grey.astype(np.uint16) * 200 + 5000)), CIRCUIT)
    assert_follows(load(Image.fromarray(grey > 128)), CIRCUIT)


def test_a_kerbed_road_on_a_transparent_ground(load):
    track = load(kerbed(CIRCUIT), scale=1)
    assert_follows(track, CIRCUIT)
    assert len(track.walls) == 2
    assert 53 < track.width_min_m <= track.width_max_m < 58


@pytest.mark.parametrize("thickness", [1, 6])
def test_an_outline_drawing(load, thickness):
    track = load(paint([(ROAD.boundary.buffer(thickness), BLACK)]))
    assert_follows(track, CIRCUIT)
    assert "white" in " ".join(track.guesses)


def test_a_road_on_noisy_grass_with_lettering(load):
    image = paint([(ROAD, (90, 90, 95)), (dashes(CIRCUIT, 16, 40, 2), WHITE)], ground=(60, 150, 50))
    ImageDraw.Draw(image).text((180, 300), "GO 808", fill=WHITE, font_size=70)
    noise = np.random.default_rng(1).normal(0, 8, (540, 960, 3))
    track = load(Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8)))
    assert_follows(track, CIRCUIT)
    assert len(track.walls) == 2


def test_a_solid_centre_line_does_not_split_the_road(load):
    line = chequers(470, 440, 500, [BLACK, WHITE], cell=6)
    shapes = [(ROAD, (80, 80, 80)), (CIRCUIT.buffer(1.2), (250, 220, 0)), *line]
    assert_follows(load(paint(shapes, ground=(50, 160, 60))), CIRCUIT)


def test_a_photograph():
    with pytest.raises(InputError, match="photograph"):
        load_track(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))


def test_a_thin_divider_and_a_narrow_neck(load):
    hall = shapely.box(60, 150, 900, 390)
    dividers = shapely.MultiLineString([[(180, 270), (780, 270)], [(480, 150), (480, 240)]])
    track = load(paint([(hall, BLACK), (dividers.buffer(0.8), WHITE)]))
    assert track.closed
    assert_drivable(track)
    assert not dividers.intersects(shapely.LineString(track.frame.to_file(track.route.path)))
    assert track.width_min_m > 6, "a full-size car must fit the neck"
    assert track.width_min_m / track.frame.scale[0] == pytest.approx(29, abs=4)


def test_obstacles_are_closed_walls_and_passed_on_the_wider_side(load):
    white, red = shapely.Point(400, 482).buffer(8), shapely.Point(600, 458).buffer(8)
    track = load(paint([(ROAD, BLACK), (white, WHITE), (red, (230, 20, 20))]), scale=1)
    assert len(track.walls) == 4
    assert all(np.array_equal(wall.points[0], wall.points[-1]) for wall in track.walls)
    assert_drivable(track)
    route = shapely.LineString(track.frame.to_file(track.route.path))
    assert min(route.distance(white), route.distance(red)) > 10
    assert "2 obstacles" in " ".join(track.guesses)
    assert not track.warnings


@pytest.mark.parametrize("cap", ["round", "flat"])
def test_an_open_road_is_raced_from_end_to_end(load, cap):
    track = load(paint([(SNAKE.buffer(25, cap_style=cap), BLACK)]), scale=1)
    assert not track.closed
    assert off_line(track, SNAKE) < 3
    assert SNAKE.length - 130 < track.length_m < SNAKE.length
    assert track.starts[0].x_m < 120
    assert_drivable(track)


def test_a_road_that_runs_off_the_picture(load):
    track = load(paint([(shapely.box(0, 240, 960, 300), BLACK)]), scale=1)
    assert track.width_max_m == pytest.approx(60, abs=2)
    assert track.length_m > 800


@pytest.mark.parametrize("squash", [1, 0.5])
def test_a_figure_of_eight_goes_straight_over(load, squash):
    line = shapely.affinity.scale(EIGHT, 1, squash)
    track = load(paint([(line.buffer(20), BLACK)]))
    assert_follows(track, line, within=6)
    assert not shapely.LineString(track.route.path).is_simple
    assert not track.warnings


@pytest.mark.parametrize("half_width", [15, 36])
def test_a_short_cut_is_left_out(load, half_width):
    cut = shapely.LineString([(480, 285), (480, 470)]).buffer(half_width, cap_style="flat")
    assert_follows(load(paint([(ROAD, BLACK), (cut, BLACK)])), CIRCUIT, within=16)


def test_each_guess_has_an_override(load, plain):
    plain = plain.reduce(2)
    assert load(plain, length_m=1000).length_m == pytest.approx(1000)
    assert load(plain, width_m=2).width_max_m == pytest.approx(2, rel=0.05)
    assert load(plain, scale=1).width_max_m == pytest.approx(30, rel=0.05)
    assert not load(plain, closed=False).closed
    moved = load(plain, start="330,240")
    assert moved.frame.to_file(moved.starts[0][:2]) == pytest.approx([330, 235], abs=3)
    with pytest.raises(InputError, match="--scale and --length-m"):
        load(plain, scale=1, length_m=100)


def test_road_chooses_between_two_circuits(load):
    small = shapely.Point(730, 330).buffer(60).exterior
    image = paint([(ROAD, BLACK), (small.buffer(12), BLACK)])
    assert_follows(load(image), CIRCUIT)
    assert_follows(load(image, road="790,330"), small)
    with pytest.raises(InputError, match="outside the picture's 960 × 540"):
        load(image, road="2000,10")


def clouds(seed, channels, sigma):
    noise = np.random.default_rng(seed).normal(size=(300, 400, channels))
    noise = ndimage.gaussian_filter(noise, (sigma, sigma, 0))
    return Image.fromarray((128 + 60 * noise / noise.std()).clip(0, 255).astype(np.uint8).squeeze())


@pytest.mark.parametrize(
    ("make", "found"),
    [
        (lambda: clouds(1, 3, 8), "photograph"),
        (lambda: clouds(2, 1, 12), "photograph"),
        (lambda: clouds(3, 1, 0), "photograph"),
        (lambda: Image.radial_gradient("L"), "photograph"),
        (lambda: paint([]), "one colour"),
        (lambda: paint([], ground=(0, 0, 0, 0)), "one colour"),
        (lambda: paint([(shapely.box(200, 100, 700, 400), BLACK)]), "black area like a room"),
        (lambda: Image.new("L", (4, 4)), "4 × 4 pixels"),
    ],
)
def test_what_is_no_track_says_what_was_found(load, make, found):
    with pytest.raises(InputError, match=found):
        load(make())


def test_a_damaged_file(tmp_path, plain):
    path = tmp_path / "a.png"
    plain.save(path)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match="damaged"):
        load_track(path)
    path.write_text("<html>Not found</html>")
    with pytest.raises(InputError, match="not a picture"):
        load_track(path)


@pytest.mark.parametrize("side", [7000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b"no pixels"))
    with pytest.raises(InputError, match="the limit is 36 million"):
        load_track(tmp_path / "a.png")

"""Roads in several colours, and surfaces that nobody has named."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image
from shapely.ops import substring

from lapcraft import InputError, load_track
from tests.model.tracks.pictures.painting import BLACK, CIRCUIT, EIGHT, SNAKE, off_line, paint

CASES = Path(__file__).parents[1] / "cases"
COLOURS = [(225, 6, 0), (0, 160, 222), (255, 211, 0)]
GREY, ORANGE = (90, 90, 90), (255, 160, 0)


def load(tmp_path, shapes, **options):
    paint(shapes).save(tmp_path / "t.png")
    return load_track(tmp_path / "t.png", scale=1, **options)


def sectors(line, half_width, gap=0, colours=COLOURS):
    ends = line.length * np.array([0, 0.6, 0.85, 1])
    parts = [substring(line, a + gap, b) for a, b in pairwise(ends)]
    return list(zip(shapely.buffer(parts, half_width, cap_style="flat"), colours, strict=True))


def test_a_thin_line_in_two_colours_is_the_road():
    track = load_track(CASES / "two_colour_line.png", scale=1)
    painted = np.asarray(Image.open(CASES / "two_colour_line.png").convert("RGB")).min(axis=2) < 128
    columns, rows = track.frame.to_file(track.route.points).astype(int).T
    assert track.closed and painted[rows, columns].all()
    assert track.length_m * np.median(track.route.widths_m) == pytest.approx(painted.sum(), rel=0.1)


@pytest.mark.parametrize(
    ("line", "half_width", "gap"),
    [(CIRCUIT, 2.5, 0), (CIRCUIT, 4, 5), (CIRCUIT, 25, 0), (EIGHT, 5, 0), (SNAKE, 4, 0)],
    ids=["thin", "gaps", "wide", "eight", "open"],
)
def test_sectors_make_one_road(tmp_path, line, half_width, gap):
    track = load(tmp_path, sectors(line, half_width, gap))
    assert track.closed == (line is not SNAKE)
    assert track.length_m == pytest.approx(line.length, rel=0.02)
    assert off_line(track, line) < 3


def test_sectors_round_a_coloured_infield(tmp_path):
    track = load(tmp_path, [(shapely.Polygon(CIRCUIT), (150, 220, 150)), *sectors(CIRCUIT, 8)])
    assert track.closed and off_line(track, CIRCUIT) < 3


@pytest.mark.parametrize(
    "shapes",
    [
        sectors(CIRCUIT, 4, colours=[(225, 0, 0), (0, 200, 0), (0, 0, 220)]),
        [(CIRCUIT.buffer(8), BLACK), *sectors(CIRCUIT, 6)],
    ],
    ids=["green", "bordered"],
)
def test_sectors_that_look_like_a_start_line_or_kerbs(tmp_path, shapes):
    track = load(tmp_path, shapes)
    assert track.closed and off_line(track, CIRCUIT) < 3


def test_one_edge_of_a_broken_outline_is_warned_of(tmp_path):
    edges = CIRCUIT.buffer(25).boundary.buffer(4) - shapely.box(400, 485, 440, 520)
    assert "uses only" in " ".join(load(tmp_path, [(edges, BLACK)]).warnings)


@pytest.mark.parametrize("length", [60, 120])
def test_ice_on_a_bend_neither_ends_nor_narrows_an_open_road(tmp_path, length):
    ice = substring(SNAKE, 600, 600 + length).buffer(20, cap_style="flat")
    track = load(tmp_path, [(SNAKE.buffer(20), GREY), (ice, (100, 180, 255))])
    assert track.length_m > SNAKE.length - 60 and track.width_min_m > 38
    assert len(track.patches) == 1


def test_a_road_that_goes_on_past_two_gaps_is_refused(tmp_path):
    shapes = sectors(CIRCUIT, 15, gap=10, colours=[BLACK] * 3)
    with pytest.raises(InputError, match=r"more paint.*--closed"):
        load(tmp_path, shapes)
    assert load(tmp_path, shapes, closed=True).closed


def test_the_inside_of_a_hairline_is_no_road(tmp_path):
    wedge = shapely.LinearRing([(50, 245), (900, 200), (900, 270), (50, 270)])
    with pytest.raises(InputError, match="too thin"):
        load(tmp_path, sectors(shapely.LineString(wedge), 0.5, colours=[BLACK, (0, 0, 200), BLACK]))


@pytest.mark.parametrize(
    ("name", "colour", "area_m2"), [("ice", "aadcff", 12.1 * 10), ("boost", "ffa000", 6.1 * 4.1)]
)
def test_a_painted_surface_is_a_patch_until_it_is_named(name, colour, area_m2):
    track = load_track(CASES / f"{name}.png", scale=0.1)
    (patch,) = track.patches
    assert track.closed and len(track.walls) == 2 and track.width_min_m > 9.8
    assert (patch.grip, patch.boost_mps2) == (1, 0)
    assert patch.polygon.area == pytest.approx(area_m2, rel=0.03)
    assert patch.polygon.distance(shapely.Point(track.starts[0][:2])) > 10
    assert f"--surfaces {colour}:" in " ".join(track.guesses)
    (named,) = load_track(CASES / f"{name}.png", scale=0.1, surfaces=f"{colour}:{name}").patches
    assert (named.grip, named.boost_mps2) == {"ice": (0.3, 0), "boost": (1, 15)}[name]


def test_a_pad_can_be_called_a_wall():
    track = load_track(CASES / "boost.png", scale=0.1, surfaces="ffa000:wall")
    assert (len(track.walls), track.patches) == (3, ())


def test_a_pad_at_the_edge_is_road_and_a_run_off_area_is_not(tmp_path):
    pad, run_off = shapely.box(450, 470, 500, 500), shapely.box(300, 480, 400, 530)
    track = load(tmp_path, [(run_off, ORANGE), (CIRCUIT.buffer(30), GREY), (pad, ORANGE)])
    assert (track.width_min_m, track.width_max_m) == pytest.approx((60, 60), abs=3)
    (patch,) = track.patches
    assert patch.polygon.area == pytest.approx(pad.area, rel=0.1)

"""Drawings in which the road is filled, in pieces, or among things that are not drawn."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import shapely
from shapely.ops import substring

from lapcraft import InputError, load_track
from tests.model.tracks.pictures.painting import CIRCUIT, EIGHT, SNAKE, off_line
from tests.model.tracks.test_svg import PEN, data_of, drawing

CASES = Path(__file__).parent / "cases"
SMALL = f'<circle cx="400" cy="400" r="100" {PEN}/>'
LARGE = 'circle cx="400" cy="400" r="300"'


def outline(shape, attributes=""):
    rings = shapely.get_rings(shapely.get_parts(shape))
    data = "".join(data_of(ring.coords[:-1]) + "z" for ring in rings)
    return f'<path {attributes} d="{data}"/>'


def pieces(line, count, gap=0.0):
    ends = np.linspace(0, line.length, count + 1)
    return [substring(line, a + gap, b) for a, b in pairwise(ends)]


def strips(line, count, gap=0.0, attributes=""):
    shapes = shapely.buffer(pieces(line, count, gap), 6, cap_style="flat")
    return "".join(outline(shape, attributes) for shape in shapes)


def test_a_kinked_edge_is_still_an_edge():
    track = load_track(CASES / "kinked_edge.svg")
    assert track.closed and not track.warnings
    assert track.length_m == pytest.approx(260, rel=0.02)
    assert (track.width_min_m, track.width_max_m) == pytest.approx((12, 12), rel=0.03)


def test_filled_sectors_make_the_whole_oval():
    track = load_track(CASES / "filled_sectors.svg", scale=1)
    assert track.closed and not track.warnings
    assert track.length_m == pytest.approx(1276.3, rel=0.005)  # An ellipse of 250 by 150.
    assert np.median(track.route.widths_m) == pytest.approx(6, rel=0.03)


@pytest.mark.parametrize(
    ("line", "body"),
    [
        (CIRCUIT, strips(CIRCUIT, 1, gap=10)),
        (CIRCUIT, strips(CIRCUIT, 3, gap=8, attributes='fill="red" stroke="black"')),
        (CIRCUIT, strips(CIRCUIT, 3, attributes=PEN)),
        (CIRCUIT, strips(CIRCUIT, 20, gap=1) + '<circle cx="700" cy="300" r="90" fill="blue"/>'),
        (EIGHT, strips(EIGHT, 3)),
        (EIGHT, outline(EIGHT.buffer(6))),
        (SNAKE, strips(SNAKE, 1)),
        (SNAKE, strips(SNAKE, 3, gap=6)),
    ],
    ids=["one", "stroked", "hollow", "twenty and a lake", "eight", "holes", "open", "open gaps"],
)
def test_filled_strips_are_the_road(tmp_path, line, body):
    track = drawing(tmp_path, body, scale=1)
    assert track.closed == (line is not SNAKE)
    assert track.length_m == pytest.approx(line.length, rel=0.02)
    assert off_line(track, line) < 3
    assert track.route.levels.any() == (line is EIGHT)
    assert not track.warnings


def test_a_filled_circuit_is_its_own_outline(tmp_path):
    assert off_line(drawing(tmp_path, outline(shapely.Polygon(CIRCUIT))), CIRCUIT) < 1


@pytest.mark.parametrize("edges", [PEN, 'fill="grey"'])
def test_a_line_between_two_edges_is_a_marking(tmp_path, edges):
    body = outline(CIRCUIT.buffer(8), edges) + outline(shapely.Polygon(CIRCUIT), PEN)
    assert drawing(tmp_path, body, scale=1).width_min_m == pytest.approx(16, rel=0.03)


@pytest.mark.parametrize(
    "scenery",
    [
        outline(shapely.box(0, 0, 840, 800).exterior.buffer(2)),
        f'<path d="{data_of(np.random.default_rng(0).random((3000, 2)))}z"/>',
    ],
    ids=["frame", "scribble"],
)
def test_filled_scenery_does_not_displace_a_stroked_circuit(tmp_path, scenery):
    body = outline(shapely.Polygon(CIRCUIT), PEN) + scenery
    assert off_line(drawing(tmp_path, body), CIRCUIT) < 1


def test_a_style_sheet_that_would_take_for_ever_is_refused(tmp_path):
    sheet = f"<style>a {'g ' * 30} {{ opacity: 1 }}</style>"
    with pytest.raises(InputError, match="limit of 5,000,000 steps"):
        drawing(tmp_path, sheet + "<g>" * 60 + SMALL + "</g>" * 60)


@pytest.mark.parametrize("kind", ["strips", "strokes"])
def test_sectors_too_far_apart_are_refused(tmp_path, kind):
    strokes = (f'<path {PEN} d="{data_of(each.coords)}"/>' for each in pieces(CIRCUIT, 3, 20))
    body = strips(CIRCUIT, 3, gap=36) if kind == "strips" else "".join(strokes)
    with pytest.raises(InputError, match="--pick"):
        drawing(tmp_path, body)


@pytest.mark.parametrize(
    "hidden",
    [
        f"<symbol><{LARGE} {PEN}/></symbol>",
        f"<defs><{LARGE} {PEN}/></defs>",
        f"<clipPath><{LARGE} {PEN}/></clipPath>",
        f'<g opacity="0"><{LARGE} {PEN} opacity="1"/></g>',
        f'<{LARGE} {PEN} style="OPACITY: 0.0 !important"/>',
        f'<g visibility="collapse"><{LARGE} {PEN} visibility="inherit"/></g>',
        f'<g display="None"><{LARGE} {PEN} display="inline"/></g>',
        f'<g fill="none"><{LARGE}/></g>',
        f'<{LARGE} fill="transparent" stroke="red" stroke-width="0px"/>',
        f'<{LARGE} fill-opacity="0" stroke="rgba(9, 9, 9, 0)"/>',
        f'<{LARGE} fill="#ff000000" stroke="red" stroke-opacity="0%"/>',
        f'<g class="a b"><{LARGE} {PEN}/></g><style>.a.b circle {{ display: none }}</style>',
        f"<style>#a {{opacity: 0}} .b {{opacity: 1}} ?? {{opacity: 0}}</style>"
        f'<{LARGE} id="a" class="b"/>',
        f'<defs><{LARGE} {PEN} id="a"/></defs><use href="#a" opacity="0"/>',
        f'<{LARGE} {PEN} transform="translate(2000)"/>',
    ],
)
def test_what_is_not_drawn_is_no_track(tmp_path, hidden):
    track = drawing(tmp_path, hidden + SMALL, scale=1)
    assert track.length_m == pytest.approx(200 * np.pi, rel=0.01)


@pytest.mark.parametrize(
    "body",
    [
        f'<g visibility="hidden"><{LARGE} {PEN} visibility="visible"/></g>',
        f'<style>g * {{ stroke: url(#a) }}</style><g><{LARGE} fill="none" opacity=".05"/></g>',
        f"<style>@media print {{ circle {{ display: none }} }}</style><{LARGE} {PEN}/>",
        f'<symbol id="a"><{LARGE}/></symbol><use href="#a" {PEN}/>',
        '<symbol id="a" viewBox="0 0 8 8"><circle cx="4" cy="4" r="3"/></symbol>'
        f'<use href="#a" x="5" width="800" height="800" {PEN}/>',
    ],
)
def test_what_is_drawn_counts(tmp_path, body):
    assert drawing(tmp_path, body, scale=1).length_m == pytest.approx(600 * np.pi, rel=0.01)


def test_a_drawing_that_shows_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match="draws no line"):
        drawing(tmp_path, f'<{LARGE} fill="none"/>')

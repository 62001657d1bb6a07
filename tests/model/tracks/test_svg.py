"""Drawings of shapes whose size is known."""

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.measure import first_blockage
from tests.model.tracks.shapes import bean, beside, farthest, is_anticlockwise

PEN = 'fill="none" stroke="black"'
STADIUM_M = 400 + 100 * np.pi


def drawing(tmp_path, body, **options):
    head = '<svg xmlns="http://www.w3.org/2000/svg" width="90mm" viewBox="-50 -50 900 900">'
    (tmp_path / "t.svg").write_text(f"{head}{body}</svg>")
    return load_track(tmp_path / "t.svg", **options)


def data_of(points):
    return "M" + " ".join(f"{x:.3f},{y:.3f}" for x, y in points)


@pytest.mark.parametrize(
    "body",
    [
        f'<path {PEN} d="M100 0H300A50 50 0 0 1 300 100H100A50 50 0 0 1 100 0z"/>',
        f'<path {PEN} d="m100 0h200a50 50 0 0 1 0 100h-200a50 50 0 0 1 0-100"/>',
        f'<path {PEN} d="m100 0h200a50 50 0 0 1 0 100M100 0a50 50 0 0 0 0 100H299.6"/>',
        f'<g transform="translate(100) scale(2)" {PEN}><path d="m0 0h100a25 25 0 0 1 0 50h-100"/>'
        '<path d="m0 50a25 25 0 0 1 0-50"/></g>',
        f'<rect width="100%" height="100%"/><rect x="50" width="300" height="100" rx="50" {PEN}/>'
        f'<text>Oval</text><circle r="900" {PEN} style="display:none"/>',
        '<defs><rect id="a" width="300" height="100" rx="50"/></defs>'
        f'<use href="#a" x="50" {PEN}/>',
    ],
)
def test_every_way_to_draw_a_stadium(tmp_path, body):
    track = drawing(tmp_path, body, scale=1)
    assert track.closed
    assert track.length_m == pytest.approx(STADIUM_M, rel=0.002)
    assert track.route.points.min(axis=0) == pytest.approx([50, -100], abs=0.2)
    assert not is_anticlockwise(track.route.points)  # As it looks on the page.


def test_the_scale_is_guessed_until_it_is_given(tmp_path):
    body = f'<path {PEN} d="{data_of(bean())}z"/>'
    assert any("--length-m" in guess for guess in drawing(tmp_path, body).guesses)
    track = drawing(tmp_path, body, length_m=300, start=tuple(bean()[60]))
    assert track.length_m == pytest.approx(300)
    assert not any("--length-m" in guess or "--start" in guess for guess in track.guesses)
    assert track.frame.to_file(track.starts[0][:2]) == pytest.approx(bean()[60], abs=0.3)


@pytest.mark.parametrize(
    "body", ['<path d="{}z{}z"/>', f'<g {PEN}><path d="{{}}z"/><path d="{{}}z"/></g>']
)
def test_two_outlines_are_the_edges(tmp_path, body):
    track = drawing(tmp_path, body.format(*(data_of(beside(bean(), d)) for d in (5, -5))))
    assert farthest(track.frame.to_file(track.route.points), bean()) < 0.7
    assert (track.width_min_m, track.width_max_m) == pytest.approx((12, 12), rel=0.03)


def test_an_open_path_is_picked_by_its_id(tmp_path):
    body = f'<circle r="400" {PEN}/><path id="climb" {PEN} d="M0 0Q100 0 100 100T200 200"/>'
    assert drawing(tmp_path, body).closed
    assert not drawing(tmp_path, body, pick="climb").closed


def test_real_drawings_are_clear_circuits(data):
    for path in sorted((data / "svg").glob("*.svg")):
        track = load_track(path)
        assert (track.closed, track.warnings) == (True, ())
        assert track.length_m == pytest.approx(4000)
        assert first_blockage(track.route, track.walls) is None
        assert track.route.levels.any() == (path.stem == "suzuka")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<image href="photo.png"/>', "no line.*1 <image>"),
        ('<path d="M0 0L5 5C"/>', "cannot be read"),
        ('<g id="a"><use href="#a"/></g>', "limit"),
    ],
)
def test_what_is_no_track_is_refused(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        drawing(tmp_path, body)


def test_entities_are_refused(tmp_path):
    (tmp_path / "t.svg").write_text('<!DOCTYPE svg [<!ENTITY a "b">]><svg>&a;</svg>')
    with pytest.raises(InputError, match="entities"):
        load_track(tmp_path / "t.svg")

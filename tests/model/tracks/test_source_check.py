"""The check of a road against its file, and the naming of a mistyped point."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from lapcraft import InputError, load_track
from lapcraft.apps.cli.main import run
from lapcraft.model.tracks.centre_line import track_from_line
from lapcraft.model.tracks.native import to_document
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.source_check import first_fitting
from lapcraft.model.tracks.track import Source

TURN = np.linspace(0, 2 * np.pi, 121)
CIRCLE = np.column_stack([np.cos(TURN), np.sin(TURN)])
WALLS = Source("walls", "Pass --road X,Y.", (95 * CIRCLE, 105 * CIRCLE))


def reading(points, source=WALLS, width_m=10, closed=True):
    options = TrackOptions(width_m=width_m, closed=closed)
    return replace(track_from_line("t", points, None, options, "t"), source=source)


def checked(readings, **options):
    return first_fitting(readings, TrackOptions(**options), "t.json")


RIGHT = reading(100 * CIRCLE)
SHORT = reading(100 * CIRCLE[:110], closed=False)
THERE_AND_BACK = np.array([(0, 0), (150, 0), (300, 0), (300, 2), (150, 2), (0, 2.0)])


@pytest.mark.parametrize(
    ("track", "cause"),
    [
        (SHORT, r"ends at \(83\.9, -54\.5\), where the file has more walls"),
        (reading(140 * CIRCLE, width_m=68), "runs round the outside of the walls"),
        (
            reading(100 * CIRCLE, replace(WALLS, lines=(*WALLS.lines, *np.add(WALLS.lines, 300)))),
            r"uses only 50% of the walls, and nothing near \(37\d\.\d, 37\d\.\d\)",
        ),
        (
            reading(THERE_AND_BACK, Source("points", "Pass --road.", (THERE_AND_BACK,)), 10, False),
            "runs there and back",
        ),
        (
            reading(100 * CIRCLE, Source("paint", "Pass --road.", points=100 * CIRCLE), 150),
            "is 150 m wide, which is not believable",
        ),
    ],
)
def test_a_wrong_road_is_refused_until_the_flag_is_given(track, cause):
    with pytest.raises(InputError, match=rf"t\.json: found .* m, but it {cause}.*Pass --road"):
        checked(track, reverse=True)
    assert checked(track, road=(0, 0)).warnings[-1].startswith(f"The road {cause[:4]}")


def test_the_first_reading_that_fits_is_taken_and_no_later_one_is_made():
    readings = iter([SHORT, RIGHT, SHORT])
    track = checked(readings)
    assert track.closed
    assert (track.warnings, len(track.source.unused), next(readings)) == ((), 0, SHORT)


def test_a_little_that_is_unused_is_a_warning_unless_it_may_be_scenery():
    source = replace(WALLS, lines=(*WALLS.lines, 20 * CIRCLE))
    assert "uses only 91% of the walls" in checked(replace(RIGHT, source=source)).warnings[0]
    track = checked(replace(RIGHT, source=replace(source, scenery=True)))
    assert not track.warnings
    assert np.hypot(*load_track(track, scale=2).source.unused.T) == pytest.approx(40, abs=0.1)


def test_the_picture_marks_what_a_refused_road_left_unused(tmp_path, capsys):
    def marks(walls, status):
        (path := tmp_path / "t.json").write_text(json.dumps({"units": "m", "walls": walls}))
        assert run(["track", "show", str(path), "--png", str(tmp_path / "t.png")]) == status
        pixels = np.asarray(Image.open(tmp_path / "t.png").convert("RGB")).astype(int)
        return np.nonzero(np.abs(pixels - (0xE8, 0x59, 0x0C)).sum(axis=2) < 20)[1]

    sides = [[[0, y], [600, y]] for y in (0, 14)]
    columns = marks([*sides, [[400, -1], [400, 15]]], 2)
    assert "where the file has more walls" in capsys.readouterr().err
    assert len(columns) > 200
    assert np.percentile(columns, 10) > 900


def write(path, line):
    """The line as a middle or an outer wall, in the format that the name gives."""
    if path.name == "walls.json":
        path.write_text(json.dumps({"walls": [(90 * CIRCLE).tolist(), line.tolist()]}))
    elif path.suffix == ".json":
        path.write_text(json.dumps({"middle": line.tolist(), "width": 10}))
    elif path.suffix == ".npy":
        np.save(path, np.hstack([95 * CIRCLE, 90 * CIRCLE, line]))
    else:
        np.savetxt(path, line, delimiter=",", header="x,y")
    return path


@pytest.mark.parametrize("name", ["walls.json", "middle.json", "edge.npy", "line.csv"])
@pytest.mark.parametrize("y", [250.0, 10000.0, 1e6])
def test_a_mistyped_point_is_named(tmp_path, name, y):
    line = 100 * CIRCLE
    line[30] = 1.5, y
    with pytest.raises(InputError, match=rf"{name}: the point \(1\.5, {y:.0f}\) is far from its"):
        load_track(write(tmp_path / name, line))


@pytest.mark.parametrize("y", [-100.0, 10.0])
def test_so_is_one_that_takes_a_wall_across_the_road(tmp_path, y):
    line = 100 * CIRCLE
    line[30] = 1.5, y
    try:
        said = load_track(write(tmp_path / "walls.json", line)).warnings[0]
    except InputError as error:
        said = str(error)
    assert f"point (1.5, {y:.0f}) is far from its neighbours" in said


def test_a_stored_track_with_a_mistyped_point_still_opens(tmp_path):
    document = to_document(RIGHT)
    document["walls"][0]["points"][5] = [7.5, 9000]
    (path := tmp_path / "t.json").write_text(json.dumps(document))
    track = load_track(path)
    assert track.walls[0].points.tolist() == document["walls"][0]["points"]
    assert "point (7.5, 9000) is far from its neighbours" in track.warnings[-1]

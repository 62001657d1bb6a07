"""DeepRacer's arrays, written here from their description."""

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.load import load_track
from tests.model.tracks.shapes import bean, beside, farthest, is_anticlockwise

LINE = bean(120) / 30
ROWS = np.hstack([LINE, beside(LINE, 0.25), beside(LINE, -0.45)])[np.r_[:40, 39:120, 0]]


def load(tmp_path, rows, **options):
    np.save(tmp_path / "t.npy", rows)
    return load_track(tmp_path / "t.npy", **options)


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("stored", [np.array, np.asfortranarray, lambda rows: rows.astype(">f4")])
def test_the_walls_are_the_borders_whichever_way_it_runs(tmp_path, way, stored):
    track = load(tmp_path, stored(ROWS[::way]))
    assert track.closed
    assert not track.notes
    assert is_anticlockwise(track.route.points) == (way == 1)
    inner, outer = sorted(track.walls, key=lambda wall: np.ptp(wall.points))
    assert farthest(inner.points, ROWS[:, 2:4]) < 0.01
    assert farthest(outer.points, ROWS[:, 4:]) < 0.01


def test_an_open_road_and_a_bare_line(tmp_path):
    assert not load(tmp_path, ROWS[:60]).closed
    assert load(tmp_path, ROWS[:, :2], width_m=0.6).width_max_m == 0.6


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (np.array([{"x": 1}]), "pickled"),
        (np.zeros((4, 4, 3)), r"shape \(4, 4, 3\)"),
        (np.zeros((9, 6)), "only 1 different"),
        (np.where(ROWS > 4, np.nan, ROWS), "row 0"),
        (np.roll(ROWS, 2, axis=1), "between"),
    ],
)
def test_other_arrays_are_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, rows)


def test_the_header_is_checked_before_any_numbers_are_read(tmp_path):
    path = tmp_path / "t.npy"
    for rows, message in ((10**12, "the limit"), (100, "ends before")):
        with path.open("wb") as file:
            header = {"descr": "<f8", "fortran_order": False, "shape": (rows, 6)}
            np.lib.format.write_array_header_1_0(file, header)
        with pytest.raises(InputError, match=message):
            load_track(path)
    path.write_text("<html>Not found</html>")
    with pytest.raises(InputError, match="not a NumPy"):
        load_track(path)

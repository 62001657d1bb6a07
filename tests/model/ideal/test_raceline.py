"""Racelines, held to the conventions of F1TENTH's own files."""

import numpy as np
import pytest

from lapcraft.model.ideal import ideal_lap
from lapcraft.model.ideal.raceline import write_raceline
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Frame
from tests.model.ideal.courses import car


def assert_conventional(path, metres_per_unit=1.0):
    s, x, y, psi, kappa, speed, acceleration = np.loadtxt(path, delimiter=";").T
    steps, pointing = np.diff(x + 1j * y), np.exp(1j * psi)
    assert (x[0], y[0]) == pytest.approx((x[-1], y[-1]))
    assert 0 <= psi.min() <= psi.max() <= 2 * np.pi
    assert np.abs(steps) * metres_per_unit == pytest.approx(np.diff(s), rel=0.01)
    assert np.angle(steps / (pointing[1:] + pointing[:-1])) == pytest.approx(0, abs=0.02)
    turns = np.angle(pointing[1:] / pointing[:-1])
    assert turns == pytest.approx(np.diff(s) * (kappa[1:] + kappa[:-1]) / 2, abs=0.01)
    assert np.diff(speed**2) / 2 == pytest.approx(np.diff(s) * acceleration[:-1], abs=0.01)


@pytest.fixture(scope="module")
def lap():
    return ideal_lap(load_track("hangar"), car("f1tenth"))


def test_ours_is_laid_out_like_a_published_one(data, lap, tmp_path):
    published, ours = data / "f1tenth" / "Monza" / "Monza_raceline.csv", tmp_path / "line.csv"
    write_raceline(lap, ours)
    assert ours.read_text().splitlines()[2] == published.read_text().splitlines()[2]
    assert_conventional(published)
    assert_conventional(ours)
    assert load_track(ours).length_m == pytest.approx(lap.length_m)


def test_a_frame_with_y_down_turns_the_headings_too(lap, tmp_path):
    write_raceline(lap, tmp_path / "line.csv", Frame((0.05, -0.05), (3, 4), ("x", "z")))
    assert "# s_m; x; z;" in (tmp_path / "line.csv").read_text()
    assert_conventional(tmp_path / "line.csv", 0.05)
    first = np.loadtxt(tmp_path / "line.csv", delimiter=";")[0, 1:3]
    assert first * [0.05, -0.05] + [3, 4] == pytest.approx(lap.points[0], abs=1e-6)

"""Generated circuits, judged by shapely."""

import subprocess
import sys

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.generator import generate_track
from lapcraft.model.tracks.load import load_track
from tests.model.ideal.courses import road
from tests.oracle.circuits import character, faults


@pytest.fixture(scope="module")
def circuits():
    return [generate_track(seed) for seed in range(80)]


def test_every_circuit_is_valid(circuits):
    assert not [(track.name, faults(track)) for track in circuits if faults(track)]


def test_the_judge_notices_a_road_that_overlaps_itself():
    angles = np.linspace(0, 2 * np.pi, 600, endpoint=False)
    x, y = np.cos(angles), np.sin(angles)
    waisted = np.column_stack([300 * x, y * (4 + 300 * x**2)])
    assert not faults(road(waisted, 2))
    assert faults(road(waisted, 12))


def test_circuits_cover_what_real_ones_contain(circuits):
    rows = [character(track) for track in circuits]
    figures = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    assert 2000 <= figures["length (m)"].min() < 2800 < 6000 < figures["length (m)"].max() <= 7000
    assert 7.49 < figures["narrowest (m)"].min() < 8 < 19 < figures["widest (m)"].max() < 20.01
    assert 7.5 < figures["least radius (m)"].min() < 9
    assert (figures["longest straight (m)"] > 1000).mean() > 0.1
    assert 0.3 < figures["clockwise"].mean() < 0.7


def test_a_seed_names_one_circuit(circuits):
    assert np.array_equal(load_track("random:7").route.points, circuits[7].route.points)
    assert len({round(track.length_m, 2) for track in circuits}) == len(circuits)


def test_difficulty_adds_tight_bends_and_narrows_the_road():
    def mean(difficulty, figure):
        tracks = (generate_track(seed, length_m=3000, difficulty=difficulty) for seed in range(10))
        return np.mean([character(track)[figure] for track in tracks])

    assert mean(1, "bends under 30 m") > 2 * mean(0, "bends under 30 m")
    assert mean(1, "narrowest (m)") < mean(0, "narrowest (m)") - 3


@pytest.mark.parametrize(
    ("length_m", "width_m"),
    [(10, None), (24, 0.6), (300, 2.2), (500, None), (1200, 30), (4000, 6), (50_000, None)],
)
@pytest.mark.parametrize("difficulty", [0, 1])
def test_length_and_width_are_as_asked(length_m, width_m, difficulty):
    track = generate_track(3, length_m=length_m, width_m=width_m, difficulty=difficulty)
    assert not faults(track)
    assert track.length_m == pytest.approx(length_m, rel=1e-4)
    assert width_m is None or track.width_min_m == track.width_max_m == width_m


@pytest.mark.parametrize(
    ("asked", "named"),
    [
        ({"seed": -1}, "seed"),
        ({"length_m": float("nan")}, "--length-m"),
        ({"difficulty": 2}, "--difficulty"),
        ({"width_m": 0}, "--width-m"),
        ({"length_m": 100, "width_m": 12}, "480"),
    ],
)
def test_the_impossible_is_refused(asked, named):
    with pytest.raises(InputError, match=named):
        generate_track(**{"seed": 1} | asked)


def test_generating_does_not_import_scipy():
    code = (
        "import sys; from lapcraft.model.tracks.generator import generate_track; "
        "generate_track(1); "
        "sys.exit('scipy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

"""The ideal lap, against closed forms, published racing lines and shapely."""

import csv
import math

import numpy as np
import pytest
import shapely
from scipy.optimize import lsq_linear

from lapcraft.io.errors import InputError
from lapcraft.model.ideal import ideal_lap
from lapcraft.model.ideal.quadratic import minimise
from lapcraft.model.tracks.generator import generate_track
from lapcraft.model.tracks.load import load_track
from tests.model.ideal.courses import AWKWARD, arena, box, car, circle, clearance_m, road, walled

STRAIGHT = [(0, 0), (50, 0), (100, 0)]


def test_real_circuits_are_within_two_per_cent_of_the_reference(data):
    with (data / "reference_laps.csv").open() as file:
        for row in csv.DictReader(file):
            lap = ideal_lap(load_track(data / "tum" / "tracks" / f"{row['track']}.csv"), car())
            assert lap.time_s == pytest.approx(float(row["reference_lap_s"]), rel=0.02), row


def test_a_ring_is_taken_on_the_inside_at_the_limit_of_grip():
    lap = ideal_lap(road(circle(100), 10), car(drag_kgpm=0))
    assert lap.time_s == pytest.approx(2 * math.pi * math.sqrt(96 / 12), rel=0.005)


@pytest.mark.parametrize(
    ("figures", "push_mps2"),
    [
        ({}, 5.3),
        ({"drive_mps2": 50}, 12),
        ({"drive_mps2": 50, "front_drive": 0}, 12 * 1.4 / (2.8 - 0.35 * 12 / 9.81)),
        ({"drive_mps2": 50, "rear_drive": 0}, 12 * 1.4 / (2.8 + 0.35 * 12 / 9.81)),
    ],
)
def test_an_open_road_is_a_standing_start_limited_by_engine_or_traction(figures, push_mps2):
    lap = ideal_lap(road(STRAIGHT, 10, closed=False), car(drag_kgpm=0, **figures))
    assert lap.speed_mps[0] == 0
    assert lap.time_s == pytest.approx(math.sqrt(2 * 100 / push_mps2), rel=1e-3)


def test_drag_and_top_speed_slow_a_straight():
    straight, drag = road(STRAIGHT, 10, closed=False), 12 / 1200
    with_drag_s = math.acosh(math.exp(drag * 100)) / math.sqrt(5.3 * drag)
    assert ideal_lap(straight, car(drag_kgpm=12)).time_s == pytest.approx(with_drag_s, rel=2e-3)
    capped = ideal_lap(straight, car(drag_kgpm=0, top_speed_mps=20))
    assert capped.time_s == pytest.approx(100 / 20 + 20 / 5.3 / 2, rel=2e-3)


def test_the_profile_uses_the_grip_and_the_brakes_and_no_more():
    lap = ideal_lap(load_track("parkland"), car(drag_kgpm=0, brake_mps2=8))
    sideways = lap.speed_mps**2 * np.abs(lap.curvature_radpm)
    least_sideways = np.minimum(sideways[:-1], sideways[1:])
    assert np.hypot(least_sideways, lap.acceleration_mps2[:-1]).max() == pytest.approx(12, rel=0.01)
    assert (lap.acceleration_mps2.min(), lap.acceleration_mps2.max()) == pytest.approx((-8, 5.3))


@pytest.mark.parametrize("name", AWKWARD)
def test_the_line_goes_round_awkward_walls_smoothly(name):
    track = AWKWARD[name]()
    lap = ideal_lap(track, car())
    assert clearance_m(lap, track) > 0.95
    assert np.abs(lap.curvature_radpm).max() < 1 / 4.5
    assert math.dist(lap.points[0], track.route.points[0]) < 25
    if track.closed:
        assert np.array_equal(lap.points[0], lap.points[-1])
        rings = (shapely.LinearRing(points) for points in (lap.points, track.route.points))
        assert len({ring.is_ccw for ring in rings}) == 1


@pytest.mark.parametrize("seed", range(8))
def test_the_line_threads_a_cluttered_arena(seed):
    random = np.random.default_rng(seed)
    crates = zip(random.random((40, 2)) * [200, 120], random.uniform(0.1, 4, 40), strict=True)
    track = arena(*(box(*(middle - half), *(middle + half)) for middle, half in crates))
    assert clearance_m(ideal_lap(track, car()), track) > 0.9


@pytest.mark.parametrize(("preset", "width_m"), [("mini", 0.6), ("f1tenth", 2.2), ("gt", 20)])
def test_roads_of_every_size(preset, width_m):
    track, body = generate_track(2, width_m=width_m), car(preset)
    assert clearance_m(ideal_lap(track, body), track) == pytest.approx(body.width_m / 2, rel=0.05)


def test_a_bridge_does_not_block_the_road_below():
    bridge, flat = (load_track("flyover", crossing=kind) for kind in ("bridge", "flat"))
    assert ideal_lap(bridge, car()).time_s == pytest.approx(ideal_lap(flat, car()).time_s, rel=0.01)


def test_a_car_that_cannot_get_round_is_refused():
    gate = arena([(100, 0), (100, 14.1)], [(100, 15.9), (100, 30)])
    with pytest.raises(InputError, match=r"does not fit .* near \((99|100)\."):
        ideal_lap(gate, car())
    assert ideal_lap(gate, car("f1tenth")).time_s > 0
    with pytest.raises(InputError, match="no drive"):
        ideal_lap(arena(), car(drive_mps2=0))


@pytest.mark.parametrize("count", [16, 41])
def test_the_solver_agrees_with_bounded_least_squares(count):
    random, index = np.random.default_rng(count), np.arange(count)
    rows = sum(np.roll(np.diag(random.normal(size=count)), k, axis=1) for k in (-1, 0, 1))
    rows, target = np.vstack([rows, 0.1 * np.eye(count)]), random.normal(size=2 * count)
    low, high = -random.random(count), random.random(count)
    bands = np.array([(rows.T @ rows)[index, (index + k) % count] for k in range(3)])
    expected = lsq_linear(rows, target, (low, high), method="bvls").x
    assert minimise(bands, -rows.T @ target, low, high, 1e-12) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("lock_deg", [28, 12, 11, 10])
def test_the_line_round_a_hairpin_is_within_the_steering_lock(lock_deg):
    """The room is 36 m across, and the bends through three points are measured as circles."""
    route = [(75, 9), (135, 9), (135, 27), (15, 27), (15, 9)]
    track = walled(route, [box(0, 0, 150, 36), [(35, 18), (115, 18)]])
    lap = ideal_lap(track, car(lock_deg=lock_deg))
    points = lap.points @ [1, 1j]
    turns = np.angle(np.diff(points)[1:] / np.diff(points)[:-1])
    bends = 2 * np.sin(turns) / abs(points[2:] - points[:-2])
    assert np.abs(bends).max() < math.tan(math.radians(lock_deg)) / 2.8
    assert clearance_m(lap, track) > 0.95


ON_RAILS = {"linear_friction_per_s": 0, "sideways_friction_per_s": 1000}


@pytest.mark.parametrize(
    ("figures", "speed_mps", "least_share"),
    [
        ({"top_speed_mps": 15}, 15, 1),
        (ON_RAILS | {"grip_mps2": 6}, math.sqrt(6 * 96), 1),
        (ON_RAILS | {"turning_degps2": 0, "turn_rate_degps": 10}, math.radians(10) * 96, 0.8),
    ],
    ids=["top speed", "grip", "steering"],
)
def test_an_arcade_car_takes_a_ring_as_fast_as_its_first_limit_allows(
    figures, speed_mps, least_share
):
    """It keeps some steering in hand."""
    lap = ideal_lap(road(circle(100), 10), car("arcade", **figures))
    assert 0.99 * least_share < 2 * math.pi * 96 / speed_mps / lap.time_s < 1.01


def test_an_arcade_cars_standing_start_is_slowed_by_its_friction():
    """With a drive of 12 and a friction of 0.3, it covers 40 t − 40 (1 − e^(−0.3 t)) / 0.3."""
    time_s = ideal_lap(road(STRAIGHT, 10, closed=False), car("arcade")).time_s
    assert 40 * time_s + 40 * math.expm1(-0.3 * time_s) / 0.3 == pytest.approx(100, rel=0.02)

"""The traffic recipe, and its study's measures and verdicts."""

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.model.drivers.driver import with_settings
from lapcraft.sim.engine.starts import make_entries
from lapcraft.sim.engine.state import TRACE_COLUMNS
from lapcraft.studies.catalogue import reproduce
from lapcraft.studies.lab import Lab
from lapcraft.studies.results import write_results
from lapcraft.studies.traffic.experiments import characters, paths_with, shut_town
from lapcraft.studies.traffic.measures import style_of
from lapcraft.studies.traffic.streets import Journeys, drive_town, longest_stay_s, longest_wait_s
from tests.oracle import walls as oracle

TOWN = lc.load_track("town")
TIME_S = np.arange(601) / 10


@pytest.mark.parametrize(
    ("progress_m", "expected_s"),
    [
        (10 * TIME_S, 0.5),
        (10 * TIME_S.clip(max=20), 40.4),  # It stops for good.
        (0.1 * TIME_S, 50),  # It creeps.
        (2 * np.sin(3 * TIME_S), 60),  # It shuffles to and fro.
        (10 * np.abs(TIME_S - 10) - 100, 20.5),  # It goes the wrong way, and comes back.
    ],
)
def test_being_stuck_is_gaining_no_new_ground(progress_m, expected_s):
    assert longest_wait_s(progress_m, 5, 0.1) == pytest.approx(expected_s, abs=0.11)


@pytest.mark.parametrize(
    ("places", "expected_s"),
    [
        (10j * TIME_S, 4),
        (10 * np.abs(TIME_S - 10), 12),  # It turns round: 40 m there and back, and 40 m more.
        (15 * np.exp(1j * TIME_S), 60),  # It circles.
    ],
)
def test_being_held_is_staying_near_a_place(places, expected_s):
    assert longest_stay_s(places[None], 40, 0.1)[0] == pytest.approx(expected_s, abs=0.25)


def test_vehicles_seldom_touch_and_keep_their_speed():
    towns = drive_town(TOWN, characters(), range(5), seconds=240, interval_s=1)
    assert 1000 * towns.contacts.sum() / towns.progress_m.sum() < 0.12
    assert towns.progress_m.mean() / towns.seconds > 9.5
    assert np.median(towns.stuck_s.max(axis=1)) < 13


def test_a_crowd_keeps_moving():
    assert drive_town(TOWN, characters(), [0], vehicles=32, seconds=240).held_s.max() < 60


def test_at_a_shut_street_each_character_turns_round_and_keeps_right():
    run = drive_town(shut_town(0), characters(), range(3), vehicles=1, seconds=200)
    assert run.held_s.max() < 60
    x, y, heading = (run.column(name) for name in ("x_m", "y_m", "heading_rad"))
    back = (np.cos(heading) < -0.95) & (np.abs(y) < 8) & (x > 60) & (x < 130)
    assert back.any(axis=-1).all()
    assert np.median(y[back]) == pytest.approx(3.5, abs=1)


def test_a_vehicle_turns_sooner_at_a_barrier_that_it_has_met_before():
    run = drive_town(shut_town(0), characters(), range(3), vehicles=1, seconds=400)
    for x, y in zip(run.column("x_m")[:, 0], run.column("y_m")[:, 0], strict=True):
        apart_m = np.hypot(x - 36, y)
        visits = np.split(apart_m, np.flatnonzero(np.diff(apart_m < 40)) + 1)[:-1]
        first, *later = (visit.min() for visit in visits if visit.min() < 40)
        assert len(later) > 1
        assert np.median(later) > first + 2


def _with_the_same_lots(course, starts, key):
    entries = make_entries(course, starts, key)
    entries["noise_key"] = key[-1]
    return entries


def test_vehicles_start_apart_on_their_paths_and_each_town_is_its_own(monkeypatch):
    monkeypatch.setattr("lapcraft.studies.traffic.streets.make_entries", _with_the_same_lots)
    both = drive_town(TOWN, characters(), [7, 8], seconds=10)
    poses = both.rows[0, :, 0, :3].astype(float)
    bodies = oracle.bodies(poses, 4.7, 2)
    things = [oracle.solid(TOWN), *(obstacle.ground() for obstacle in TOWN.obstacles)]
    assert not shapely.intersects(bodies, shapely.union_all(things)).any()
    assert shapely.intersects(bodies[:, None], bodies).sum() == 12
    for pose, path in zip(poses, (TOWN.route, *TOWN.paths) * 3, strict=True):
        assert shapely.LineString(path.path).distance(shapely.Point(pose[:2])) < 0.01
    np.testing.assert_array_equal(
        drive_town(TOWN, characters(), [7], seconds=10).rows, both.rows[:1]
    )
    assert not np.allclose(both.rows[0, :, 0], both.rows[1, :, 0])
    with pytest.raises(lc.InputError, match="no room"):
        drive_town(TOWN, characters(), [1], vehicles=400)


def test_manners_of_a_scripted_drive():
    """Eastwards at 10 m/s, 3 m left of a path, past a van whose near side is 0.3 m right of it."""
    path, car = paths_with(False)[0], characters()[0].car
    time_s = TIME_S[:61]
    rows = np.zeros((1, 1, len(time_s), len(TRACE_COLUMNS)), np.float32)
    script = {"x_m": 60 + 10 * time_s, "y_m": -0.5, "speed_mps": 10, "progress_m": 10 * time_s}
    for name, values in (script | {"steering": time_s / 10, "contacts": time_s > 3}).items():
        rows[..., TRACE_COLUMNS.index(name)] = values
    style = style_of([path], [Journeys(rows, 0.1, car.length_m)], car)
    assert style == pytest.approx((10, 60 / path.length_m, 600, 3, 3, 2.3, 10), rel=0.02)


def test_the_recipes_values_evolve_in_a_rear_driven_car():
    search = InMemoryTraining(
        "traffic", seed=1, settings={"trials.starts": 2, "driver.speed": 0.25}
    )
    first, *_, last = search.run(5)
    assert last.scores.mean() > first.scores.mean() + 1
    driver = search.driver(last.genomes[last.scores.argmax()])
    assert (driver.car.front_drive, driver.car.rear_drive) == (0, 1)
    assert driver.driver.speed > 0.4


def test_the_study_judges_what_was_driven(tmp_path, monkeypatch):
    lab = Lab(seeds=1, first_seed=101, tiny=True)
    findings = reproduce("traffic", lab)
    verdicts = {claim.claim: claim.holds for claim in findings.claims}
    assert verdicts["Vehicles avoid static obstacles"]
    assert verdicts["Changing the braking distance gives a visibly different character"]
    write_results(tmp_path, findings, lab.seeds)
    assert "12: aggressive" in (tmp_path / "study.html").read_text(encoding="utf-8")

    blind = tuple(with_settings(driver, {"driver.avoidance": 0}) for driver in characters())
    monkeypatch.setattr("lapcraft.studies.traffic.experiments.characters", lambda: blind)
    verdicts = {claim.claim: claim.holds for claim in reproduce("traffic", lab).claims}
    assert not any(holds for claim, holds in verdicts.items() if "Vehicles avoid" in claim)

"""The waypoint driver, judged by where its cars go."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.model.cars.load import build_car
from lapcraft.model.cars.resize import resized
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.waypoint import ACCELERATING, BRAKING, IDLE, REVERSING, Waypoint
from lapcraft.model.rules import Ending, Rules
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.scatter import scatter
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import make_entries, standing_start, starts_at
from lapcraft.sim.engine.state import TRACE_COLUMNS
from lapcraft.sim.race import Race
from lapcraft.studies.traffic.experiments import characters
from tests.sim.engine import rigs

CHARACTERS = ("cautious", "steady", "aggressive")
ENDLESS = Rules(walls="bounce", stall_s=0, wrong_way_lengths=0)
SQUARE = [(0, 0), (80, 0), (80, 60), (0, 60)]


def character(name="steady", **values):
    driver = lc.load_driver(name)
    return driver.model_copy(update={"driver": Waypoint(**driver.driver.model_dump() | values)})


def street(width_m=12.0, *obstacles):
    walls = [rigs.box(-20, -width_m / 2, 1020, width_m / 2)]
    track = rigs.hand_made(walls, [(0, 0), (500, 0), (1000, 0)], width_m / 2, closed=False)
    return replace(track, obstacles=obstacles)


def drive(track, seconds, *entrants):
    """Each entrant is a driver and a pose. Returns for each its trace, as columns by name."""
    groups = [Group(track, Parameters(driver), ENDLESS) for driver, _ in entrants]
    batches = []
    for number, (group, (_, pose)) in enumerate(zip(groups, entrants, strict=True)):
        start = starts_at(group.course, np.array([pose], float))
        entry = make_entries(group.course, start, (number,))
        batches.append(CarBatch(group, [number], group.parameters.defaults[None], entry))
    race = Race(batches, solid=True, clear_queues=False).start()
    traces = [trace[0] for trace in race.trace(round(seconds / entrants[0][0].car.step_s))]
    for group, trace in zip(groups, traces, strict=True):
        trace[:, :2] += group.course.origin
    return [dict(zip(TRACE_COLUMNS, trace.T, strict=False)) for trace in traces]


def one_lap(track, driver, key="speed", values=None):
    """A ghost for each of the values of one of the driver's keys."""
    layout = Parameters(lc.load_driver(driver))
    rows = np.tile(layout.defaults, (len(values or [0]), 1))
    if values:
        rows[:, layout.find(f"driver.{key}").start] = values
    group = Group(track, layout, layout.driver.race_rules(track, 1))
    entries = make_entries(group.course, standing_start(track, group.course), (0,)).repeat(
        len(rows)
    )
    entries["values"] = np.arange(len(rows))
    return group.roll_out(entries, rows, threads=1)


def test_the_characters_differ_only_in_values_and_each_is_faster_than_the_last():
    layouts = [Parameters(lc.load_driver(name)) for name in CHARACTERS]
    differing = np.ptp([layout.defaults for layout in layouts], axis=0) > 0
    names = {name for name, rows in layouts[0].rows.items() if differing[rows].any()}
    assert names == {"car.rays.0.range_m", *(f"driver.{key}" for key in Waypoint.PARAMETERS)}
    runs = [one_lap(rigs.load_track("parkland"), name) for name in CHARACTERS]
    assert [(run.ended[0], run.contacts[0]) for run in runs] == [(Ending.FINISHED, 0)] * 3
    times = np.array([run.laps_s[0, 0] for run in runs])
    assert (times[1:] < 0.96 * times[:-1]).all()


@pytest.mark.parametrize(
    ("preset", "factor"),
    [("gt", 1), ("gt", 0.1), ("arcade", 1), ("f1tenth", 1), ("mini", 1), ("rc", 1)],
)
def test_the_default_values_drive_any_car_with_its_own_rays(preset, factor):
    car = build_car({"preset": preset}, None, "test")
    car = resized(car, factor) if factor != 1 else car
    track = lc.load_track("parkland", scale=car.width_m / 2)
    run = one_lap(track, Driver(car=car, driver=Waypoint()))
    assert (run.ended[0], run.contacts[0]) == (Ending.FINISHED, 0)


@pytest.mark.parametrize("name", ["flyover", "open"])
def test_it_finishes_over_a_bridge_and_on_an_open_road(name):
    bent = rigs.road(rigs.circle(150)[:120], 12, closed=False)
    run = one_lap(bent if name == "open" else rigs.load_track(name), "steady")
    assert (run.ended[0], run.contacts[0]) == (Ending.FINISHED, 0)


@pytest.mark.parametrize("share", [0.3, 0.7])
def test_its_speed_in_a_bend_is_what_its_share_of_grip_allows(share):
    driver = character(cornering=share)
    (trace,) = drive(rigs.road(rigs.circle(80), 14), 30, (driver, (80, 0, np.pi / 2)))
    assert trace["speed_mps"][-1] == pytest.approx(np.sqrt(share * 12 * 80), rel=0.04)
    assert np.hypot(trace["x_m"], trace["y_m"])[-1] == pytest.approx(80, abs=1)


def test_it_goes_round_and_round_a_few_nodes_in_order():
    (trace,) = drive(rigs.field(), 80, (character(path=SQUARE), (20, -10, 0)))
    places = np.column_stack([trace["x_m"], trace["y_m"]])[300:]
    assert shapely.distance(shapely.LinearRing(SQUARE), shapely.points(places)).max() < 4
    near = np.linalg.norm(places[:, None] - SQUARE, axis=2) < 7
    visits = near.argmax(axis=1)[near.any(axis=1)]
    moves = np.diff(visits)[np.diff(visits) != 0] % 4
    assert len(moves) > 8
    assert (moves == 1).all()


def test_it_stops_and_idles_at_the_end_of_an_open_path():
    (trace,) = drive(rigs.field(), 50, (character(path=SQUARE[:3], loop=False), (0, 0, 0)))
    assert np.hypot(trace["x_m"][-1] - 80, trace["y_m"][-1] - 60) < 2.5
    assert np.abs(trace["speed_mps"][-500:]).max() < 0.05
    assert (trace["state"][-500:] == IDLE).all()


def test_it_passes_a_box_through_the_gap_and_returns_to_its_path():
    track = street(12, Obstacle(x_m=150, y_m=-2, length_m=3, width_m=7))
    (seeing,) = drive(track, 20, (character(), (0, 0, 0)))
    (blind,) = drive(track, 20, (character(avoidance=0), (0, 0, 0)))
    assert seeing["contacts"][-1] == 0 < blind["contacts"][-1]
    assert np.interp(150, seeing["x_m"], seeing["y_m"]) > 2.5
    assert seeing["x_m"][-1] > 300
    assert abs(seeing["y_m"][-1]) < 0.3


def test_with_no_gap_it_waits_and_backs_off_and_its_states_say_so():
    track = street(8, Obstacle(x_m=150, y_m=0, length_m=2, width_m=8))
    (trace,) = drive(track, 40, (character(), (0, 0, 0)))
    assert trace["contacts"][-1] == 0
    assert trace["x_m"].max() > 135
    state, speed = trace["state"][:-1], trace["speed_mps"]
    assert set(state[1:]) == {ACCELERATING, BRAKING, REVERSING, IDLE}
    assert (
        np.diff(speed)[state == BRAKING].mean() < 0 < np.diff(speed)[state == ACCELERATING].mean()
    )
    assert speed[:-1][state == REVERSING].mean() < -1


def test_a_longer_braking_distance_brakes_sooner():
    track = street(8, Obstacle(x_m=300, y_m=0, length_m=2, width_m=8))
    began_m = []
    for multiple in (1.5, 3):
        (trace,) = drive(track, 25, (character(speed=0.3, braking_distance=multiple), (0, 0, 0)))
        began_m.append(trace["x_m"][np.argmax(trace["state"] == BRAKING)])
    shortest_m = 21**2 / (2 * 12)
    assert began_m[0] - began_m[1] == pytest.approx(1.5 * shortest_m, rel=0.15)


def test_it_overtakes_a_slower_car():
    slow, fast = (character(speed=0.1), (60, 0, 0)), (character(speed=0.4), (0, 0, 0))
    passed, passing = drive(street(), 25, slow, fast)
    assert passing["x_m"][-1] > passed["x_m"][-1] + 100
    assert passing["contacts"][-1] == 0


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("from_m", [58, 60, 62])
def test_two_cars_that_would_meet_at_a_crossing_do_not(side, from_m):
    car, contacts = characters()[0].car, []
    for avoidance in (1, 0):
        east, across = (
            Driver(car=car, driver=Waypoint(path=path, loop=False, avoidance=avoidance))
            for path in ([(-60, 0), (60, 0)], [(0, side * from_m), (0, -side * 60)])
        )
        poses = (-60, 0, 0), (0, side * from_m, -side * np.pi / 2)
        eastward, crossing = drive(rigs.field(), 25, *zip((east, across), poses, strict=True))
        contacts.append(eastward["contacts"][-1])
        if avoidance:
            assert min(eastward["x_m"][-1], -side * crossing["y_m"][-1]) > 50
    assert contacts[0] == 0 < contacts[1]


def test_two_cars_nose_to_nose_get_past_each_other():
    east = character(path=[(0, 0), (300, 0)], loop=False), (147.6, 0, 0)
    west = character(path=[(300, 0), (0, 0)], loop=False), (152.4, 0, np.pi)
    eastward, westward = drive(street(), 40, east, west)
    assert eastward["x_m"][-1] > 290
    assert westward["x_m"][-1] < 10


@pytest.mark.parametrize("preset", ["gt", "arcade"])
@pytest.mark.parametrize("heading_deg", [60, 90, 135, 180, -100])
def test_it_backs_away_from_a_wall_and_turns_round(preset, heading_deg):
    car, heading = build_car({"preset": preset}, None, "test"), np.radians(heading_deg)
    reach_m = (abs(np.sin(heading)) * car.length_m + abs(np.cos(heading)) * car.width_m) / 2
    pose = 200, np.sign(heading) * (5.95 - reach_m), heading
    (trace,) = drive(street(), 25, (Driver(car=car, driver=Waypoint()), pose))
    assert trace["x_m"][-1] > 260


@pytest.mark.parametrize("aside_m", [9, 11, 13, 15])
def test_a_wall_on_the_far_side_of_its_turning_circle_does_not_hold_it_up(aside_m):
    driver = Driver(car=characters()[0].car, driver=Waypoint(path=[(0, 0), (400, 0)], loop=False))
    (trace,) = drive(street(2 * aside_m - 4), 3, (driver, (200, -2, -0.2)))
    assert (np.diff(trace["speed_mps"][:150]) > -0.01).all()
    assert trace["x_m"][-1] > 210


def test_it_slides_past_a_post_that_is_already_close_beside_it():
    track = street(12, Obstacle(shape="circle", x_m=201, y_m=1.95, length_m=1.6))
    (trace,) = drive(track, 4, (characters()[1], (200, 0, 0)))
    assert trace["contacts"][-1] == 0
    assert REVERSING not in trace["state"]
    assert trace["x_m"][-1] > 210


def test_wedged_between_a_wall_and_a_post_it_works_its_way_out():
    track = street(12, Obstacle(shape="circle", x_m=200, y_m=0.5, length_m=2))
    (trace,) = drive(track, 30, (character(), (200.5, -3.2, np.radians(80))))
    assert trace["x_m"][-1] > 260


def test_it_gets_past_scattered_obstacles_that_a_blind_car_hits():
    track, contacts = rigs.load_track("parkland"), np.zeros(2)
    for seed in range(3):
        strewn = replace(track, obstacles=scatter(track, 10, seed))
        run = one_lap(strewn, "steady", "avoidance", [1, 0])
        assert run.ended[0] == Ending.FINISHED
        contacts += run.contacts
    assert contacts[0] < 0.1 * contacts[1]


def test_a_car_drives_the_same_whatever_shares_its_block():
    track = rigs.load_track("parkland")
    track = replace(track, obstacles=scatter(track, 10, 0))
    alone = one_lap(track, "steady", "speed", [0.5])
    among = one_lap(track, "steady", "speed", [0.9, 0.7, 0.5])
    assert alone.laps_s[0, 0] == among.laps_s[2, 0] > 0


def test_its_values_evolve():
    track = rigs.load_track("parkland")
    settings = {"driver.kind": "waypoint", "driver.cornering": 0.3, "optimiser.population": 16}
    run = lc.train(track=track, settings=settings, generations=8, seed=1, threads=1)
    first = run.driver.model_copy(update={"driver": Waypoint(cornering=0.3)})
    assert one_lap(track, run.driver).laps_s[0, 0] < 0.75 * one_lap(track, first).laps_s[0, 0]


@pytest.mark.parametrize("path", [[[0, 0]], [[0, 0], [9, 9]], [[1, 1], [1, 1], [1, 1]]])
def test_a_path_that_leads_nowhere_is_refused(path):
    with pytest.raises(lc.InputError, match="three different nodes"):
        lc.Simulation("parkland", driver="steady", settings={"driver.path": path})

"""The exported page's world, run in Node, against the engine."""

from dataclasses import replace

import numpy as np
import pytest

import lapcraft
import lapcraft as lc
from benchmarks.surfaces import patch
from lapcraft.compiler.printers.language import camel
from lapcraft.learn.runs.load import load_driver
from lapcraft.model.cars.load import build_car, car_table
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.drivers.network import Network
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.view.web.scene import origin_of
from tests.exports.drivers import BUILT_IN, built_in, of_kind
from tests.exports.pages import run_on_page

BOUNCING = {"rules.walls": "bounce", "rules.stall_s": 0, "rules.wrong_way_lengths": 0}
MOTION = ("x_m", "y_m", "cosine", "sine", "speed_mps", "sideways_mps", "yaw_rate_radps")
STATE = (*MOTION, "heading_rad", "wheel_angle_rad", "set_yaw_radps", "acceleration_mps2")
KEYS = {name: camel(name) for name in (*STATE, "noise_key")}


@pytest.fixture
def in_node(tmp_path):
    def run(driver, track, script, given=None):
        page = tmp_path / "page.html"
        lapcraft.export(driver, to="html", out=page, track=track, overwrite=True)
        return run_on_page(page, script, given)

    return run


def blank(car, **settings):
    driver = Driver(car=build_car(car_table(car), 10.0, "car"), driver=Network(hidden=()))
    return with_settings(driver, BOUNCING | settings)


def states(simulation):
    columns = {key: simulation._fleet.field(name).tolist() for name, key in KEYS.items()}
    return [dict(zip(columns, car, strict=True)) for car in zip(*columns.values(), strict=True)]


def table(cars):
    return np.array([[car[KEYS[name]] for name in MOTION] for car in cars])


@pytest.mark.parametrize(
    ("car", "track", "settings"),
    [
        ("gt", "boxes", {}),
        ("gt", "town", {"car.delay_s": 0.06, "car.position_noise_m": 0.1}),
        ("arcade", "sketch", {"car.controls": "three_way"}),
        ("rc", "arena-7", {}),
        ("f1tenth_lidar", "hangar", {}),
    ],
)
def test_each_step_matches_the_engine_from_the_same_state(in_node, car, track, settings):
    driver = blank(car, **settings)
    simulation = lapcraft.Simulation(track, driver=driver, threads=1)
    random = np.random.default_rng(3)
    controls = np.repeat(random.uniform((-0.8, -0.5), (0.8, 1.5), (20, 1, 2)), 50, axis=0)
    step_alike(in_node, simulation, driver, track, controls)
    assert simulation.contacts[0] >= 2


def test_open_edges_and_patches_act_as_in_the_engine(in_node):
    driver, oval = blank("gt"), lapcraft.load_track("oval", edges="open")
    kinds = enumerate(("boost", "ice", "mud"))
    patches = (patch(oval, kind, (15 * at + 5, 15 * at + 25), -3, 3) for at, kind in kinds)
    track = replace(oval, patches=tuple(patches))
    simulation = lapcraft.Simulation(track, driver=driver, threads=1)
    step_alike(in_node, simulation, driver, track, np.tile([-0.02, 0.6], (500, 1, 1)))
    assert simulation._fleet.field("excursions")[0] == 1


def step_alike(in_node, simulation, driver, track, controls, setting_up=""):
    """Start the page's cars from the engine's state before each step, and compare them after it."""
    steps, after, readings, progress_m = [], [], [], []
    for held in controls.clip(-1, 1).astype(np.float32).tolist():
        steps.append([states(simulation), held])
        readings.append(simulation.readings)
        simulation.step(held)
        after += states(simulation)
        progress_m += simulation.progress_m.tolist()
    script = """
        const racers = race.racers.reverse();
        race.driver.car.consultDriver = race.driver.putBack = () => {};
        return given.flatMap(([states, controls]) => {
          racers.forEach(({ car }, at) => Object.assign(car, states[at]).show());
          const readings = racers.map(({ car }, at) => {
            [car.steering, car.pedal] = controls[at];
            car.observe();
            return [...car.readings];
          });
          if (race.player) race.keys = race.player.controls;
          race.step();
          return racers.map(({ car, progressM }, at) => {
            const numbers = Object.entries(car).filter(([, value]) => typeof value === "number");
            return { ...Object.fromEntries(numbers), progressM, readings: readings[at] };
          });
        });"""
    got = in_node(driver, track, setting_up + script, steps)

    assert [car["contacts"] for car in got[-len(controls[0]) :]] == simulation.contacts.tolist()
    # A touch that is grazing in float32 may not be one in float64.
    assert np.quantile(np.abs(table(got) - table(after)).max(axis=1), 0.995) < 1e-3
    errors = np.abs(np.array([car["readings"] for car in got]) - np.vstack(readings))
    assert np.quantile(errors, 0.999) < 2e-3
    assert [car["progressM"] for car in got] == pytest.approx(progress_m, abs=0.05)


def ahead_of(pose, ahead_m, left_m):
    x, y, heading = pose
    cosine, sine = np.cos(heading), np.sin(heading)
    return x + ahead_m * cosine - left_m * sine, y + ahead_m * sine + left_m * cosine


@pytest.mark.parametrize("sees", ["all", "bodies"])
def test_moving_obstacles_and_dropped_boxes_are_seen_and_hit_as_in_the_engine(in_node, sees):
    driver, oval = blank("gt", **{"car.rays.0.sees": sees}), lapcraft.load_track("oval")
    start = lapcraft.Simulation(oval, driver=driver, threads=1).poses[0]
    (x, y), (far_x, far_y), box = (ahead_of(start, *to) for to in ((30, 0.5), (5, 0), (20, -1)))
    ball = {"shape": "circle", "x_m": x, "y_m": y, "length_m": 2}
    ball |= {"travel_m": (far_x - x, far_y - y), "speed_mps": 12}
    track = replace(oval, obstacles=(Obstacle(**ball),))
    simulation = lapcraft.Simulation(track, driver=driver, threads=1)
    box_m = in_node(driver, track, "return race.data.boxM")
    simulation.obstacles = [ball, {"x_m": box[0], "y_m": box[1], "length_m": box_m}]
    dropping = "race.dropBox({}, {});".format(*np.array(box) - origin_of(track))

    step_alike(in_node, simulation, driver, track, np.tile([0.0, 0.6], (500, 1, 1)), dropping)
    assert simulation.contacts[0] >= 2


def test_two_cars_see_each_other_and_rebound_as_in_the_engine(in_node):
    driver = blank("gt")
    simulation = lapcraft.Simulation("oval", 2, driver=driver, race_size=2, threads=1)
    grid = in_node(driver, "oval", "race.start(true); return [race.player.car, race.driver.car];")
    assert table(grid) == pytest.approx(table(states(simulation)), abs=1e-4)

    # The second car turns into the first, and pushes it along and into the wall.
    controls = np.tile([[0.0, 0.0], [0.0, 1.0]], (400, 1, 1))
    controls[:, 1, 0] = 0.5
    step_alike(in_node, simulation, driver, "oval", controls, "race.start(true);")
    assert simulation.contacts.all()


def test_ghosts_pass_through_each_other_unseen(in_node):
    script = """
        return [true, false].map((solid) => {
          race.start(true);
          race.solid = solid;
          const [ahead, behind] = [race.player.car, race.driver.car];
          Object.assign(behind, { xM: ahead.xM - 8 * ahead.cosine, yM: ahead.yM - 8 * ahead.sine });
          behind.observe();
          const { readingM } = race.driver.rays.find(({ angle }) => !angle);
          behind.consultDriver = () => (behind.pedal = 1);
          run(3);
          return [readingM, behind.contacts, ahead.speedMps];
        });"""
    solid, ghost = in_node(blank("gt"), "oval", script)

    assert solid[0] < 8 < ghost[0]
    assert (solid[1] > 0, ghost[1:]) == (True, [0, 0])
    assert solid[2] > 1


@pytest.mark.parametrize("kind", [*BUILT_IN, "linear", "trees"])
def test_every_kind_of_driver_decides_as_in_the_engine(in_node, kind):
    name, track = BUILT_IN.get(kind, (None, "parkland"))
    driver = built_in(name) if name else of_kind(kind=kind)
    driver = with_settings(driver, BOUNCING | {"recovery": True, "latency_s": 0.05})
    simulation = lapcraft.Simulation(track, driver=driver, threads=1)
    script = """
        Object.assign(race.driver.car, given);
        return Array.from({ length: 120 }, () => (race.step(), race.driver.controls));"""
    got = in_node(driver, track, script, states(simulation)[0])
    expected = []
    while len(expected) * driver.decision_steps < len(got):
        simulation.step()
        expected.append(simulation.controls[0])

    held = [[each["steering"], each["pedal"]] for each in got]
    assert np.ptp(expected, axis=0).max() > 0.1
    assert held[driver.decision_steps - 1 :: driver.decision_steps] == pytest.approx(
        np.array(expected), abs=0.01
    )


@pytest.mark.parametrize(
    ("name", "track", "settings"),
    [
        ("generalist", "flyover", {}),
        ("generalist", "hillclimb", {"pace": 0.7}),
        ("generalist", "oval", {"decision_steps": 2, "held_speed_mps": 15}),
        ("steady", "parkland", {}),
        ("vehicle", "boxes", {}),
    ],
)
def test_laps_take_as_long_as_in_the_engine(in_node, name, track, settings):
    driver = with_settings(load_driver(name), BOUNCING | settings)
    (expected,) = lapcraft.race(driver, track=track, laps=2)
    script = """
        run(1000, () => race.driver.finished || race.driver.lapsS.length === 2);
        return [race.driver.lapsS, race.driver.placings];"""
    laps_s, placings = in_node(driver, track, script)

    assert expected.ended == "finished"
    assert placings == 0
    assert laps_s == pytest.approx(expected.laps_s, rel=0.002)


def test_no_lap_is_counted_that_was_not_driven(in_node):
    script = """
        race.start(true);
        race.solid = false;
        const { player } = race;
        let [crossings, gained] = [0, 0];
        for (let rock = 0; rock < 4; rock++) {
          race.keys = { steering: 0, pedal: 1 };
          run(20, () => player.progressM > 3);
          race.keys = { steering: 0, pedal: -1 };
          crossings += player.progressM > 3;
          run(20, () => player.progressM < -3);
        }
        for (let press = 0; press < 1000; press++) {
          const beforeM = player.progressM;
          player.putBack();
          race.step();
          gained += player.progressM > beforeM + 0.01;
        }
        return [crossings, gained, player.lapsS, player.progressM / player.car.goalM];"""
    crossings, gained, laps_s, laps = in_node("generalist", "oval", script)

    assert (crossings, gained, laps_s) == (4, 0, [])
    assert laps < -1


def test_being_put_back_keeps_the_laps_and_the_clock(in_node):
    script = """
        const { driver } = race;
        run(200, () => driver.lapsS.length === 1);
        run(5);
        const before = [driver.progressM, driver.car.speedMps];
        driver.putBack();
        const after = [driver.progressM, driver.car.speedMps];
        run(200, () => driver.lapsS.length === 2);
        return [before, after, driver.lapsS, race.timeS];"""
    before, after, laps_s, time_s = in_node("generalist", "oval", script)

    assert before[0] - 15 < after[0] < before[0]
    assert after[1] == 0 < before[1]
    assert sum(laps_s) == pytest.approx(time_s, abs=0.02)


def test_a_pace_that_is_cut_in_play_is_reached_without_a_contact(in_node):
    (slow,) = lapcraft.race(built_in("generalist", pace=0.5), track="parkland", laps=2)
    script = """
        run(30);
        race.turn({ pace: 0.5 });
        run(1000, () => race.driver.lapsS.length === 2);
        return [race.driver.lapsS[1], race.driver.car.contacts];"""
    lap_s, contacts = in_node("generalist", "parkland", script)

    assert contacts == 0
    assert lap_s == pytest.approx(slow.laps_s[1], rel=0.002)


def test_a_wall_of_boxes_stops_the_driver_until_it_is_cleared(in_node):
    script = """
        for (let aside = -4; aside <= 4; aside++) race.dropBoxAhead(aside);
        const onTheCar = race.dropBox(race.driver.car.xM, race.driver.car.yM);
        run(90);
        const blocked = [race.boxes.length, race.driver.progressM, race.driver.placings];
        race.clearBoxes();
        run(120, () => race.driver.lapsS.length);
        return [onTheCar, ...blocked, race.driver.lapsS];"""
    on_the_car, boxes, progress_m, placings, laps_s = in_node("generalist", "oval", script)

    assert (on_the_car, boxes) == (False, 9)
    assert progress_m < 40
    assert placings > 0
    assert len(laps_s) == 1
    assert laps_s[0] > 90


def test_a_page_is_the_same_whatever_drove_its_track_before(tmp_path):
    track = lc.load_track("oval")
    [first] = lc.export("steady", "html", tmp_path / "first.html", track=track)
    lc.Simulation(track, car={"preset": "gt", "top_speed_mps": 200})
    [second] = lc.export("steady", "html", tmp_path / "second.html", track=track)
    assert first.read_bytes() == second.read_bytes()

"""The exported page's world, run in Node, against the engine."""

import json
import subprocess

import numpy as np
import pytest

import lapcraft
from lapcraft.compiler.printers.language import camel
from lapcraft.learn.runs.load import load_driver, with_settings
from lapcraft.model.cars.load import build_car, car_table
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.network import Network
from tests.exports.runners import HOSTS, program

BOUNCING = {"rules.walls": "bounce", "rules.stall_s": 0, "rules.wrong_way_lengths": 0}
MOTION = ("x_m", "y_m", "cosine", "sine", "speed_mps", "sideways_mps", "yaw_rate_radps")
STATE = (*MOTION, "heading_rad", "wheel_angle_rad", "set_yaw_radps", "acceleration_mps2")
KEYS = {name: camel(name) for name in STATE}


@pytest.fixture
def in_node(tmp_path):
    def run(driver, track, script, given=None):
        page = tmp_path / "page.html"
        lapcraft.export(driver, to="html", out=page, track=track, overwrite=True)
        done = subprocess.run(
            [program("node"), HOSTS / "page.mjs"],
            input=json.dumps({"page": str(page), "script": script, "given": given}),
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stderr[-1500:]
        return json.loads(done.stdout)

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
        ("gt", "town", {"car.delay_s": 0.06}),
        ("arcade", "sketch", {"car.controls": "three_way"}),
        ("rc", "arena-7", {"car.rays.0.noise": 0}),
    ],
)
def test_each_step_matches_the_engine_from_the_same_state(in_node, car, track, settings):
    driver = blank(car, **settings)
    simulation = lapcraft.Simulation(track, driver=driver, threads=1)
    random, rays = np.random.default_rng(3), driver.car.ray_count
    steps, after, readings, progress_m = [], [], [], []
    for controls in np.repeat(random.uniform((-0.8, -0.5), (0.8, 1.5), (20, 2)), 50, axis=0):
        held = controls.clip(-1, 1).astype(np.float32).tolist()
        steps.append([states(simulation)[0], *held])
        readings.append(simulation.readings[0, :rays])
        simulation.step(held)
        after += states(simulation)
        progress_m.append(simulation.progress_m[0])
    script = """
        const { driver, pilot } = race;
        return given.map(([state, steering, pedal]) => {
          Object.assign(driver.car, state);
          pilot.look();
          driver.controls = { steering, pedal };
          race.steps++;
          driver.step();
          const rays = pilot.rays.map((ray) => ray.readingM);
          return { ...driver.car, rays, progressM: driver.progressM, contacts: driver.contacts };
        });"""
    got = in_node(driver, track, script, steps)

    assert simulation.contacts[0] >= 2
    assert got[-1]["contacts"] == simulation.contacts[0]
    # A touch that is grazing in float32 may not be one in float64.
    assert np.quantile(np.abs(table(got) - table(after)).max(axis=1), 0.995) < 1e-3
    assert np.quantile(np.abs(np.array([step["rays"] for step in got]) - readings), 0.995) < 2e-3
    assert [step["progressM"] for step in got] == pytest.approx(progress_m, abs=0.05)


def test_two_cars_rebound_as_in_the_engine(in_node):
    driver = blank("gt")
    simulation = lapcraft.Simulation("oval", 2, driver=driver, race_size=2, threads=1)
    before = states(simulation)
    controls = [[0.0, 0.0], [0.0, 1.0]]
    ahead = simulation.poses[0]
    behind = ahead + np.array([-8 * np.cos(ahead[2]) + 0.7, -8 * np.sin(ahead[2]) + 0.7, 0.0])
    simulation.reset(poses=[ahead, behind], speed_mps=[0, 12])
    start = states(simulation)
    for _ in range(50):
        simulation.step(controls)
    script = """
        race.start(true);
        const racers = [race.player, race.driver];
        const grid = racers.map(({ car }) => ({ ...car }));
        racers.forEach(({ car }, at) => Object.assign(car, given[at]));
        race.pilot.drive = () => (race.driver.controls = { steering: 0, pedal: 1 });
        for (let step = 0; step < 50; step++) race.step();
        return [grid, racers.map(({ car }) => car), racers.map(({ contacts }) => contacts)];"""
    grid, cars, contacts = in_node(driver, "oval", script, start)

    assert table(grid) == pytest.approx(table(before), abs=1e-4)
    assert contacts == simulation.contacts.tolist() == [1, 1]
    assert table(cars) == pytest.approx(table(states(simulation)), abs=0.01)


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
    assert laps_s == pytest.approx(expected.laps_s, rel=0.005)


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
        for (let press = 0; press < 3 * race.data.course.gates; press++) {
          const beforeM = player.progressM;
          player.putBack();
          race.step();
          gained += player.progressM > beforeM + 0.01;
        }
        return [crossings, gained, player.lapsS, player.progressM / race.data.course.lengthM];"""
    crossings, gained, laps_s, laps = in_node("generalist", "oval", script)

    assert (crossings, gained, laps_s) == (4, 0, [])
    assert laps < -1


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

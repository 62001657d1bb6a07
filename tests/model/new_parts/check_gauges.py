"""What must work once the made-up gauges are in the package. `test_new_parts.py` runs these.

On a circular road, the readings of `middle_ahead` have a closed form.
"""

import json
from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.apps.studio.world.frame import frame_of
from lapcraft.exports.source import source_of
from lapcraft.learn.backends.gpu.kernel import kernel_key
from lapcraft.model.cars.game import Game
from lapcraft.model.cars.resize import resized
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.rules import Rules
from tests.apps.serve.served import client_of
from tests.exports.runners import TARGETS, run
from tests.exports.test_page_race import in_node  # noqa: F401 (a fixture)
from tests.learn.backends.gpu.conftest import simulated  # noqa: F401 (a fixture)
from tests.learn.backends.gpu.test_kernel import batch_of, driven_alike
from tests.sim.engine import rigs

RADIUS_M, WIDTH_M, CENTRE = 60.0, 12.0, np.array([500.0, -200.0])
GAUGE = {"reads": "middle_ahead", "full_scale": 20}
CAR = {"preset": "gt", "width_m": 2, "rays": [], "gauges": [GAUGE, rigs.SPEED]}
NAMES = (
    *("room_left_m", "room_right_m", "closing_mps"),
    *("middle_0_ahead_m", "middle_0_aside_m", "middle_1_ahead_m", "middle_1_aside_m"),
    "speed_mps",
)
SCALES = np.array([20, 20, 40, 20, 20, 20, 20, 50])
WEIGHTS = np.array(
    [
        [0, 0.1, -0.1, 0, 0, 1.0, 0, 0.5, 0],  # It steers for the middle,
        [0.4, 0, 0, -0.6, 0.05, 0, 0.05, 0, -0.6],  # and settles at about 17 m/s.
    ]
)


@cache
def ring(way=1, radius_m=RADIUS_M):
    return rigs.road(CENTRE + rigs.circle(radius_m, 720) * [1, way], WIDTH_M)


def pilot(**gauge):
    car = rigs.make_car(**CAR | {"gauges": [GAUGE | gauge, rigs.SPEED]})
    kind = {"kind": "linear", "weights": WEIGHTS.ravel().tolist()}
    return lc.Driver.model_validate({"car": car, "driver": kind})


def some_poses(count=40):
    angle, out_m, askew = (
        np.random.default_rng(0).uniform([0, -3, -0.4], [6.3, 3, 0.4], (count, 3)).T
    )
    places = CENTRE + (RADIUS_M + out_m)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return np.column_stack([places, angle + np.pi / 2 + askew])


def closed_form(poses, speed_mps, spacing_m=10.0):
    """The readings on the anticlockwise ring, with places as complex numbers."""
    place = (poses[:, :2] - CENTRE) @ [1, 1j]
    here, first, second = (
        (RADIUS_M * np.exp(1j * (np.angle(place) + n * spacing_m / RADIUS_M)) - place)
        * np.exp(-1j * poses[:, 2])
        for n in range(3)
    )
    room_m, speed = WIDTH_M / 2 - 1, np.broadcast_to(speed_mps, len(poses))
    points = first.real, first.imag, second.real, second.imag
    return np.column_stack([room_m + here.imag, room_m - here.imag, speed, *points, speed])


def controls_for(readings):
    return np.clip(WEIGHTS[:, 0] + (readings / SCALES) @ WEIGHTS[:, 1:].T, -1, 1)


def test_it_reads_the_track_with_each_cars_own_settings():
    poses, spacings_m = some_poses(), np.linspace(5, 30, 40)
    own = {"car.gauges.0.spacing_m": spacings_m}
    sim = rigs.simulate(ring(), pilot().car, poses, 7.0, parameters=own)
    expected = closed_form(poses, 7.0, spacings_m)
    assert sim.sensor_names == NAMES
    np.testing.assert_allclose(sim.readings, expected, atol=0.02)
    np.testing.assert_allclose(sim.inputs, expected / SCALES, atol=0.001)


@pytest.mark.parametrize("closed", [True, False], ids=["a bridge", "an open road"])
def test_it_is_told_how_far_along_any_route_each_car_is(closed):
    track = rigs.road(rigs.eight(150) if closed else rigs.circle(90)[:200], WIDTH_M, closed=closed)
    at_m = np.linspace(5, track.length_m - 30, 300)
    poses, _ = rigs.poses_on_road(track, np.random.default_rng(0), 300, 0, 0, at_m)
    offsets = (track.route.points_at(at_m + 10) - poses[:, :2]) @ [1, 1j]
    ahead, aside = rigs.simulate(track, pilot().car, poses).readings[:, 3:5].T
    np.testing.assert_allclose(ahead + 1j * aside, offsets * np.exp(-1j * poses[:, 2]), atol=0.1)


def test_a_gauge_sees_the_other_cars_of_its_own_race():
    angles = np.array([0.0, 0.2, 0.5, 0.1, 1.0, 4.0])
    places = CENTRE + RADIUS_M * np.column_stack([np.cos(angles), np.sin(angles)])
    car = rigs.make_car(gauges=[{"reads": "nearest_car_m"}])
    sim = rigs.simulate(ring(), car, np.column_stack([places, angles + np.pi / 2]), race_size=3)
    chords_m = 2 * RADIUS_M * np.sin(np.array([0.2, 0.2, 0.3, 0.9, 0.9, 2.38]) / 2)
    np.testing.assert_allclose(sim.readings[:, 0], np.minimum(chords_m, 100), atol=0.001)


def test_its_settings_are_checked_and_stored(tmp_path):
    driver = pilot(spacing_m=12)
    driver.save(tmp_path / "driver.json")
    assert lc.load_driver(tmp_path / "driver.json") == driver
    assert len(rigs.make_car(gauges=[GAUGE | {"points": 5}]).input_names) == 13
    with pytest.raises(lc.InputError, match=r"gauges\.0\.points: got 9; expected 8 or less"):
        rigs.make_car(gauges=[GAUGE | {"points": 9}])
    with pytest.raises(lc.InputError, match=r"gauges\.0\.reads: no such choice.*middle_ahead"):
        rigs.make_car(gauges=[{"reads": "middle_ahed"}])


def test_each_reading_has_noise_of_its_own():
    poses = np.tile(some_poses(1), (2000, 1))
    errors = rigs.simulate(ring(), pilot(noise=0.05).car, poses).readings - closed_form(poses, 0)
    np.testing.assert_allclose(errors.std(axis=0), [*0.05 * SCALES[:-1], 0], rtol=0.1)
    assert np.abs(np.corrcoef(errors[:, :-1].T) - np.eye(7)).max() < 0.1


def test_its_mirror_image_is_what_it_reads_on_the_mirrored_track():
    car, poses = pilot().car, some_poses()
    images = np.column_stack([poses[:, 0], 2 * CENTRE[1] - poses[:, 1], -poses[:, 2]])
    partners, signs = car.mirrored_sensors()
    np.testing.assert_allclose(
        rigs.simulate(ring(-1), car, images, 7.0).readings,
        closed_form(poses, 7.0)[:, partners] * signs,
        atol=0.02,
    )


def test_a_scale_model_is_fed_the_same_inputs():
    poses, small = some_poses(), resized(pilot().car, 0.25)
    track = rigs.road(rigs.circle(RADIUS_M / 4, 720), WIDTH_M / 4)
    sim = rigs.simulate(track, small, (poses - [*CENTRE, 0]) / [4, 4, 1], 3.5)
    np.testing.assert_allclose(sim.inputs, closed_form(poses, 7.0) / SCALES, atol=0.001)


def test_a_mirrored_network_trains_on_it_one_way_round_and_laps_the_other(tmp_path):
    genes = [
        {"name": "driver.weights", "low": -100, "high": 100, "unit": 1, "mirrored": True},
        {"name": "car.gauges.0.spacing_m", "low": 4, "high": 20},
    ]
    settings = {"car.rays": [], "car.gauges": CAR["gauges"], "genes": genes}
    lc.train(track=ring(), car="gt", settings=settings, generations=40, threads=1, out=tmp_path)
    driver = lc.load_driver(tmp_path)
    assert driver.car.gauges[0].spacing_m != 10
    laps_s = [lc.race(driver, track=ring(way), laps=2)[0].laps_s[-1] for way in (1, -1)]
    assert laps_s[0] < 20
    assert laps_s[1] == pytest.approx(laps_s[0], rel=0.005)


def test_it_is_recorded_and_imitated_with_mirror_images(tmp_path):
    """The log goes one way round, so only the mirror can teach the other."""
    log = tmp_path / "log.csv"
    lc.record(pilot(), log, minutes=2, track=ring(), nudges=20)
    table = np.genfromtxt(log, delimiter=",", names=True)
    assert table.dtype.names == (*NAMES, "steering", "pedal")
    near, far = (table[f"middle_{n}_ahead_m"] + 1j * table[f"middle_{n}_aside_m"] for n in (0, 1))
    np.testing.assert_allclose(abs(far - near), 2 * RADIUS_M * np.sin(5 / RADIUS_M), atol=0.01)

    pupil = lc.imitate(log, model="linear", mirror=True, laps=1, out=tmp_path / "pupil").driver
    assert lc.race(pupil, track=ring(-1), laps=2)[0].ended == "finished"
    with pytest.raises(lc.InputError, match="Add room_right_m and any others to --inputs"):
        lc.imitate(log, model="linear", inputs=["room_left_m"], out=tmp_path / "part")


def test_a_recorded_driver_keeps_its_own_settings_beside_the_logged_cars(tmp_path):
    def logged(spacing_m):
        recipe, log = tmp_path / f"{spacing_m}.toml", tmp_path / f"{spacing_m}.csv"
        gauges = f'[{{reads = "middle_ahead", spacing_m = {spacing_m}}}, {{reads = "speed_mps"}}]'
        recipe.write_text(f'[car]\npreset = "gt"\nwidth_m = 2\nrays = []\ngauges = {gauges}\n')
        lc.record(pilot(), log, minutes=0.2, track=ring(), recipe=recipe)
        return np.genfromtxt(log, delimiter=",", names=True)

    near, far = logged(10), logged(25)
    assert np.array_equal(near["steering"], far["steering"])
    assert (far["middle_0_ahead_m"] > 2 * near["middle_0_ahead_m"]).all()


def test_a_service_describes_its_readings_and_answers_from_them():
    client, readings = client_of(pilot()), closed_form(some_poses(1), 7.0)
    inputs = client.get("/driver").json()["inputs"]
    assert tuple(each["name"] for each in inputs) == NAMES
    assert inputs[4]["about"] == "Point 0, aside (left is positive), in m."
    sent = dict(zip(NAMES, readings[0].tolist(), strict=True))
    answer = client.post("/predict", json={"readings": sent}).json()
    assert [answer["steering"], answer["pedal"]] == pytest.approx(controls_for(readings)[0], 1e-4)


def test_pace_speeds_up_only_its_readings_that_are_speeds():
    """At half pace and half the speed, the driver is shown what it sees at full pace."""
    weights = np.zeros((2, 9))
    weights[1, 3], weights[1, 4] = -1, 1  # The pedal goes by the closing speed, and a distance.
    driver = with_settings(pilot(), {"driver.weights": weights.ravel().tolist(), "pace": 0.5})
    client = client_of(with_settings(driver, {"car.drag_kgpm": 0}))
    sent = dict.fromkeys((each["name"] for each in client.get("/driver").json()["inputs"]), 0)
    sent |= {"closing_mps": 4, "middle_0_ahead_m": 12}
    pedal = client.post("/predict", json={"readings": sent}).json()["pedal"]
    assert pedal == pytest.approx(0.5**2 * (12 / 20 - 2 * 4 / 40), abs=1e-5)


def test_an_environment_observes_it():
    poses = some_poses(4)
    env = lc.make_vec(4, track=ring(), car=CAR, observations="readings")
    observed, _ = env.reset(options={"pose": poses, "speed_mps": 7.0})
    assert env.observation_space.contains(observed)
    np.testing.assert_allclose(observed, closed_form(poses, 7.0), atol=0.02)


def test_the_studio_is_sent_its_readings_and_inputs():
    race = EditableRace.of_drivers([pilot()], ring(), labels=["pilot"])
    race.advance(100)
    pose = np.column_stack([race.field(name) for name in ("x_m", "y_m", "heading_rad")])
    expected = closed_form(pose + np.append(race.origin, 0), race.field("speed_mps"))[0]
    readings, inputs = np.frombuffer(frame_of(race, 0, 0, 0), "<f4")[-16:].reshape(2, 8)
    np.testing.assert_allclose([readings, inputs * SCALES], [expected] * 2, atol=0.2)


@pytest.mark.usefixtures("simulated")
def test_one_gpu_kernel_reads_it_on_any_track():
    rules = Rules(time_limit_s=1.0)
    batches = [batch_of(pilot(), track, rules, 2) for track in (ring(), ring(-1, 80.0))]
    assert kernel_key(batches[0].group) == kernel_key(batches[1].group)
    assert all((outcome.progress_m > 1).all() for outcome in driven_alike(*batches))


@pytest.mark.usefixtures("simulated")
def test_on_the_gpu_a_car_has_no_others_round_it():
    driver = with_settings(pilot(), {"car.gauges.1": {"reads": "nearest_car_m", "full_scale": 500}})
    (outcome,) = driven_alike(batch_of(driver, ring(), Rules(time_limit_s=1.0), 2))
    assert (outcome.progress_m > 1).all()


def test_the_exported_page_reads_the_track_and_the_other_car(in_node):  # noqa: F811
    car = rigs.make_car(**CAR | {"gauges": [*CAR["gauges"], {"reads": "nearest_car_m"}]})
    kind = {"kind": "linear", "weights": np.pad(WEIGHTS, [(0, 0), (0, 1)]).ravel().tolist()}
    script = """
        race.start(true);
        while (race.driver.progressM < 30) race.step();
        race.driver.car.observe();
        const pose = ({ car }) => [car.xM, car.yM, car.headingRad, car.speedMps];
        return [pose(race.driver), pose(race.player), [...race.driver.car.readings]];"""
    own, other, readings = in_node(lc.Driver(car=car, driver=kind), ring(), script)
    expected = closed_form(np.array([own[:3]]) + np.append(CENTRE, 0), own[3])[0]
    apart_m = np.hypot(own[0] - other[0], own[1] - other[1])
    np.testing.assert_allclose(readings, [*expected, apart_m], atol=0.02)


@pytest.mark.parametrize("target", TARGETS)
def test_an_export_asks_for_it_in_the_games_units_and_signs(target):
    source = source_of(pilot(), target, Game(scale=0.0625, axes="x,-y"), recovery=False)
    header = " ".join(source.split())
    assert "Point 1, aside, in units; right is positive." in header
    assert "Closing speed, in units/s." in header
    readings = closed_form(some_poses(5), 7.0)
    in_game = readings * 16 * [1, 1, 1, 1, -1, 1, -1, 1]
    calls = [("decide", [], row[-1], 0.0, 0.0, *row[:-1]) for row in in_game.tolist()]
    np.testing.assert_allclose(run(target, source, calls), controls_for(readings), atol=1e-5)


def test_an_onnx_model_lists_it_and_races_as_its_driver_does(tmp_path):
    model, wiring = lc.export(pilot(), "onnx", tmp_path / "driver.onnx", scale=0.5, axes="x,-y")
    described = json.loads(wiring.read_text())
    assert described["readings"][3:6] == ["room_left", "room_right", "closing"]
    assert "middle_0_aside: Point 0, aside, in units; right is positive." in described["notes"]
    own, exported = (lc.race(each, track=ring(), laps=1)[0] for each in (pilot(), model))
    assert own.ended == "finished"
    assert exported.laps_s == pytest.approx(own.laps_s, abs=0.001)

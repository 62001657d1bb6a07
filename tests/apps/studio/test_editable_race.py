"""Live cars: they drive as in any race, and meddling never earns one a lap."""

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.apps.studio.world.editable_race import ENDINGS, EditableRace
from lapcraft.apps.studio.world.frame import COLUMNS, HEADER, RAY_COLUMNS, frame_of, rays_of
from lapcraft.io.errors import InputError
from lapcraft.learn.racing.entrants import endless_entrant
from lapcraft.learn.runs.load import load_driver
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.tracks.obstacles import Obstacle, box_corners
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.controllers.controller import Controller
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import StartingPlaces, make_entries

CIRCUIT = lc.load_track("airfield")


def world_of(*names, track=CIRCUIT, solid=False, **options):
    drivers = [endless_entrant(load_driver(name), solid=solid) for name in names]
    return EditableRace.of_drivers(drivers, track, labels=names, solid=solid, **options)


class Holding(Controller):
    """Holds some controls until they are None."""

    def __init__(self, *controls):
        self.controls = controls

    def begin(self, driver, cars):
        def control(cars):
            if self.controls:
                cars.set(steering=self.controls[0], pedal=self.controls[1], hold_steps=1)
            return 1

        return control


def drive(world, seconds):
    for _ in range(round(seconds / (50 * world.step_s))):
        world.advance(50)


def place(world, car=0):
    return np.array([world.field("x_m")[car], world.field("y_m")[car]])


def on_route(world, share):
    return world.track.route.points_at(np.array([share * world.track.length_m]))[0] - world.origin


def body(world, car=0):
    corners = box_corners(*world.bodies()[car, :2]) * np.exp(1j * world.field("heading_rad")[car])
    return shapely.Polygon(
        np.column_stack([corners.real, corners.imag]) + place(world, car) + world.origin
    )


def box_ahead(world, gap_m):
    heading = world.field("heading_rad")[0]
    x_m, y_m = place(world) + world.origin + gap_m * np.array([np.cos(heading), np.sin(heading)])
    return Obstacle(x_m=x_m, y_m=y_m, length_m=2, heading_deg=np.degrees(heading))


@pytest.fixture(scope="module")
def raced_s():
    return lc.race("steady", track=CIRCUIT, laps=2)[0].laps_s


def test_its_laps_are_those_of_a_race(raced_s):
    world = world_of("steady", "generalist")
    drive(world, sum(raced_s) + 2)
    assert list(world.laps[0].recent_s) == pytest.approx(raced_s, abs=0.01)
    assert world.leader() == 1


def test_a_batch_drives_as_it_was_rolled_out():
    driver = load_driver("generalist")
    layout, random = Parameters(driver), np.random.default_rng(1)
    values = np.tile(layout.defaults, (20, 1))
    weights = values[:, layout.rows["driver.weights"]]
    weights += random.normal(0, 0.05, weights.shape)
    group = Group(CIRCUIT, layout, driver.rules.model_copy(update={"time_limit_s": 10.0}))
    starts = StartingPlaces(CIRCUIT, group.course, driver.car).spread(20, random, moving=True)
    entries = make_entries(group.course, starts, (1,))
    entries["values"] = np.arange(20)[::-1]
    world = EditableRace([CarBatch(group, range(20), values[entries["values"]], entries)])
    while not world.ended:
        world.advance(7)
    outcome = group.roll_out(entries, values, threads=1)
    assert world.field("progress_m") == pytest.approx(outcome.progress_m, abs=1e-3)
    assert list(world.field("ended")) == list(outcome.ended)


@pytest.mark.parametrize("solid", [False, True])
def test_swapping_a_driver_for_its_twin_changes_nothing(solid):
    plain, swapped = (world_of("steady", "cautious", "generalist", solid=solid) for _ in range(2))
    for twin in ({"car.name": "twin"}, {}, {"car.hue_deg": 40}):
        drive(plain, 3), drive(swapped, 3)
        swapped.set_drivers({1: with_settings(swapped.driver_of(1), twin)})
    drive(plain, 3), drive(swapped, 3)
    assert np.array_equal(plain.field("x_m"), swapped.field("x_m"))


def test_a_changed_driver_takes_over_at_speed():
    world = world_of("steady")
    drive(world, 5)
    before, speed = place(world), world.field("speed_mps")[0]
    world.set_drivers({0: with_settings(world.driver_of(0), {"driver.speed": 0.05})})
    assert np.array_equal(place(world), before)
    assert world.field("speed_mps")[0] == speed > 10
    drive(world, 5)
    assert world.field("speed_mps")[0] == pytest.approx(0.05 * 70, abs=0.3)
    world.start_again(0)
    drive(world, 5)
    assert world.field("speed_mps")[0] == pytest.approx(0.05 * 70, abs=0.3)


@pytest.mark.parametrize("solid", [False, True])
def test_a_box_shortens_a_ray_even_after_a_change_of_driver(solid):
    world = world_of("steady", solid=solid)
    world.set_boxes({7: box_ahead(world, 10)})
    world.set_drivers({0: with_settings(world.driver_of(0), {"car.traction": 0.5})})
    (ahead,) = (ray for ray in rays_of(world.car(0)) if ray[2] == 0)
    assert ahead[RAY_COLUMNS.index("readingM")] == pytest.approx(9, abs=1e-3)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.99])
def test_a_dropped_car_is_credited_only_with_whole_laps(share, raced_s):
    world = world_of("steady")
    drive(world, 5)
    world.lift(0, *on_route(world, share))
    world.drop(0, *on_route(world, share))
    assert world.lap_time_s(0) is None
    assert world.field("progress_m")[0] < 0
    drive(world, 3 * raced_s[0])
    assert world.laps[0].count >= 1
    assert world.laps[0].best_s == pytest.approx(raced_s[1], rel=0.01)
    assert world.laps[0].count <= world.car(0).get("odometer_m") / (0.95 * CIRCUIT.length_m)


def test_a_car_carried_to_the_end_of_an_open_road_sets_no_time():
    world = world_of("steady", track=lc.load_track("hillclimb"))
    world.drop(0, *on_route(world, 0.97))
    drive(world, 30)
    assert ENDINGS[world.field("ended")[0]] == "finished"
    assert world.laps[0].count == 0


def test_a_car_lands_where_it_was_dropped_or_else_on_clear_road():
    world, random = world_of("steady", "steady", solid=True), np.random.default_rng(2)
    world.set_boxes({0: box_ahead(world, 20)})
    box = world.boxes[0]
    spot = on_route(world, 0.3) + 0.5
    world.drop(0, *spot, 1.0)
    assert (*place(world), world.field("heading_rad")[0]) == pytest.approx((*spot, 1), abs=1e-3)

    inner, outer = sorted((shapely.Polygon(w.points) for w in CIRCUIT.walls), key=shapely.area)
    awkward = [*(CIRCUIT.walls[0].points[::9][:4] - world.origin), place(world, 1), (1e9, -1e9)]
    awkward += [np.array([box.x_m, box.y_m]) - world.origin, *random.uniform(-300, 300, (6, 2))]
    for point in awkward:
        world.drop(0, *point)
        assert (outer - inner).contains(body(world))
        assert not body(world).intersects(box.ground() | body(world, 1))


def test_a_car_stays_in_the_hand_when_the_whole_road_is_blocked():
    world = world_of("steady")
    world.set_boxes({0: Obstacle(x_m=0, y_m=0, length_m=1e4)})
    world.lift(0, 1, 2)
    with pytest.raises(InputError, match="no clear road"):
        world.drop(0, 1, 2)
    drive(world, 2)
    assert place(world) == pytest.approx((1, 2), abs=1e-3)
    assert not world.ended


def test_a_restart_that_finds_no_room_credits_no_lap_twice(raced_s):
    world = world_of("steady")
    drive(world, raced_s[0] + 2)
    world.set_boxes({0: Obstacle(x_m=0, y_m=0, length_m=1e4)})
    with pytest.raises(InputError, match="no clear road"):
        world.start_again(0)
    world.advance(1)
    assert world.laps[0].count == 1


def test_held_controls_replace_the_driver_until_let_go():
    world = world_of("steady", "steady", controllers={0: (player := Holding(0.0, -1.0))})
    drive(world, 1)
    assert world.field("speed_mps")[0] < -1 < 1 < world.field("speed_mps")[1]
    player.controls = None
    drive(world, 3)
    assert world.field("speed_mps")[0] > 1


def test_a_crashed_car_starts_again():
    world = world_of("generalist", restart=True, controllers={0: Holding(0.3, 1.0)})
    start = place(world)
    while ENDINGS[world.field("ended")[0]] != "crashed":
        world.advance(1)
    while ENDINGS[world.field("ended")[0]] == "crashed":
        world.advance(1)
    assert place(world) == pytest.approx(start)


def test_a_frame_holds_what_the_network_computes():
    world = world_of("steady", "generalist")
    drive(world, 3)
    driver = world.driver_of(1)
    world.set_drivers({1: driver.model_copy(update={"decision_steps": 1})})
    drive(world, 1)
    inputs = world.car(1).rows("signals")[: len(driver.car.input_names)].copy()
    world.advance(1)

    numbers = np.frombuffer(frame_of(world, 3, 1, 9), "<f4")
    header = dict(zip(HEADER, numbers.tolist(), strict=False))
    assert [header[key] for key in ("edition", "focus", "input", "cars")] == [3, 1, 9, 2]
    cars = numbers[len(HEADER) :][: 2 * len(COLUMNS)].reshape(2, -1)
    assert cars[1, :2] == pytest.approx(place(world, 1))
    tail = header["rays"] * len(RAY_COLUMNS) + header["gauges"] + header["activations"]
    assert len(numbers) == len(HEADER) + cars.size + tail
    (units,) = driver.driver.hidden
    layer = np.reshape(driver.driver.weights[: units * (1 + len(inputs))], (units, -1))
    assert numbers[-units:] == pytest.approx(np.tanh(layer @ [1, *inputs]), abs=2e-3)

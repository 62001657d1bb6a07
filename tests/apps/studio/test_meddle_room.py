"""The Meddle and Traffic rooms, through their commands, with the clock in the test's hands."""

import shlex

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.apps.studio.meddle.wall_boxes import with_movable_boxes
from lapcraft.apps.studio.world.frame import RAY_COLUMNS, rays_of
from lapcraft.io.errors import InputError
from lapcraft.io.settings import parse_settings
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.runs.load import load_driver
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.tracks.native import save_track
from tests.apps.studio.keeping import save_driver

READING = RAY_COLUMNS.index("readingM")


@pytest.fixture
def meddle(studio):
    room = studio.rooms["meddle"]
    room.ask("use")
    return room


@pytest.fixture
def traffic(studio):
    room = studio.rooms["traffic"]
    room.ask("populate")
    return room


def drive(room, seconds):
    """Returns (samples, cars, 2): where the cars went."""
    world, places = room.live, []
    for _ in range(round(seconds / (5 * world.step_s))):
        world.advance(5)
        places.append(np.column_stack([world.field("x_m"), world.field("y_m")]))
    return np.array(places)


def readings(room):
    return rays_of(room.live.car(0))[:, READING]


def test_loose_boxes_look_and_lie_as_their_walls_did():
    track = lc.load_track("boxes")
    freed = with_movable_boxes(track)
    assert (len(freed.walls), len(freed.obstacles)) == (2, 6)
    for wall, box in zip(track.walls[2:], freed.obstacles, strict=True):
        assert (shapely.Polygon(wall.points) ^ box.ground()).area < 1e-3
    assert with_movable_boxes(town := lc.load_track("town")) is town


def test_the_vehicle_laps_among_the_boxes_until_its_wires_are_crossed(meddle):
    drive(meddle, 60)
    assert meddle.live.laps[0].count == 1
    assert meddle.live.field("contacts")[0] == 0
    meddle.ask("cross_wires")
    assert meddle.latest("driver").wires.steering == [1, -1, 0, 0]
    drive(meddle, 60)
    assert meddle.live.laps[0].count == 1
    assert meddle.live.field("contacts")[0] > 0
    meddle.ask("revert")
    assert not meddle.latest("driver").changed


def test_a_dragged_ray_and_a_dragged_box_change_the_reading(meddle):
    x, y = meddle.live.place_of(0)
    meddle.ask("aim_ray", sensor=0, angle_deg=0, range_m=15)
    assert readings(meddle) == pytest.approx([15, 8])
    box = meddle.ask("add_box", x=x + 10, y=y, size=2)
    assert readings(meddle)[0] == pytest.approx(10 - 2 - 1, abs=0.01)  # The nose, and half a box.
    meddle.ask("move_box", id=box, x=x + 14, y=y)
    assert readings(meddle)[0] == pytest.approx(11, abs=0.01)
    meddle.ask("use", driver="vehicle")
    assert box in [each.id for each in meddle.latest("boxes")]
    meddle.ask("delete_box", id=box)
    assert len(meddle.latest("boxes")) == 6


def test_the_command_races_the_driver_as_it_has_been_changed(meddle):
    meddle.ask("cross_wires")
    meddle.ask("aim_ray", sensor=1, angle_deg=-20, range_m=12)
    meddle.ask("tune", key="car.traction", value=0.5)
    words = shlex.split(meddle.latest("command"))
    assert words[:5] == ["lapcraft", "race", "vehicle", "--track", "boxes"]
    raced = with_settings(load_driver("vehicle"), parse_settings(words[6::2]))
    assert raced == meddle.tunings[0].driver != load_driver("vehicle")
    meddle.ask("delete_box", id=0)
    assert meddle.latest("command") is None  # No track has those boxes.


def test_a_name_in_a_command_is_not_taken_for_a_flag_or_a_home_folder(studio, meddle):
    load_driver("vehicle").save(studio.folder / "-a.json")
    save_track(lc.load_track("oval"), studio.folder / "~b.json")
    meddle.ask("use", driver="-a.json", track="~b.json")
    assert shlex.split(meddle.latest("command"))[2:] == ["./-a.json", "--track", "./~b.json"]
    card = studio.rooms["keep"].ask("card", kind="tracks", name="~b.json")
    assert shlex.split(card.commands["Train on it"])[2:] == ["--track", "./~b.json"]


def test_one_ray_of_a_thinned_fan_moves_alone(studio, meddle):
    name = save_driver(studio.library, load_job("braitenberg").recipe.first_driver(), "bred")
    meddle.ask("use", driver=name)
    before = rays_of(meddle.live.car(0))
    meddle.ask("aim_ray", sensor=1, angle_deg=30)
    before[1, RAY_COLUMNS.index("angle")] = np.radians(30)
    assert rays_of(meddle.live.car(0))[:, :READING] == pytest.approx(before[:, :READING])
    assert len(meddle.latest("driver").rays) == len(before)


def test_a_weight_acts_at_once_and_is_saved(studio, meddle):
    meddle.ask("use", driver="generalist", track="airfield")
    drive(meddle, 2)
    assert meddle.live.field("pedal")[0] > 0
    network, speed_mps = meddle.latest("driver").network, meddle.live.field("speed_mps")[0]
    pedal_bias = len(network.weights) - 1 - network.hidden[-1]
    pedal_bias -= len(network.inputs) * network.direct_links
    meddle.ask("set_weight", index=pedal_bias, value=-1000)
    assert meddle.live.field("speed_mps")[0] == speed_mps
    drive(meddle, 0.2)
    assert meddle.live.field("pedal")[0] == pytest.approx(-1, abs=1e-3)
    assert meddle.latest("command") is None

    saved = load_driver(studio.folder / meddle.ask("save", name="../brakes"))
    assert saved.driver.weights[pedal_bias] == -1000
    assert saved.rules == load_driver("generalist").rules


def test_a_waypoint_driver_goes_by_a_dragged_node(meddle):
    meddle.ask("use", driver="steady", track="airfield")
    nodes = np.array(meddle.latest("driver").nodes)
    ahead = nodes[5] - nodes[3]
    target = nodes[4] + 3 * np.array([-ahead[1], ahead[0]]) / np.hypot(*ahead)
    meddle.ask("tune", key="driver.speed", value=0.1)
    meddle.ask("move_node", node=4, x=target[0], y=target[1])
    nodes[4] = target
    assert meddle.latest("driver").nodes == pytest.approx(nodes, abs=2e-3)
    assert shapely.LineString(drive(meddle, 40)[:, 0]).distance(shapely.Point(target)) < 1

    meddle.ask("use", track="oval")
    assert meddle.tunings[0].driver.driver.path == ()
    assert meddle.tunings[0].driver.driver.speed == 0.1


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("tune", {"key": "car.mass_kg", "value": 1}, "no slider"),
        ("tune", {"key": "driver.rest_pedal", "value": 9}, "1 or less"),
        ("aim_ray", {"sensor": 2, "angle_deg": 0}, "has 2 rays"),
        ("set_weight", {"index": 0, "value": 1}, "no such weight"),
        ("move_node", {"node": 0, "x": 0, "y": 0}, "no such node"),
        ("drop_car", {"car": 1, "x": 0, "y": 0}, "has gone"),
        ("add_box", {"x": float("nan"), "y": 0}, "add_box, x"),
        ("use", {"driver": "stedy"}, "steady"),
    ],
)
def test_a_bad_change_is_refused_and_changes_nothing(meddle, name, arguments, message):
    before = meddle.latest("driver")
    with pytest.raises(InputError, match=message):
        meddle.ask(name, **arguments)
    meddle.ask("step")
    assert meddle.latest("driver") == before
    assert meddle.live.field("speed_mps")[0] > 0


def test_the_clock_drives_at_its_rate(meddle):
    meddle.ask("speed", rate=0.25)
    for _ in range(120):
        meddle.tick(1 / 60)
    assert meddle.live.time_s == pytest.approx(0.5)
    meddle.ask("step")
    meddle.tick(1.0)
    assert meddle.live.time_s == pytest.approx(0.6)


def test_a_car_is_put_down_when_its_page_goes(meddle):
    meddle.ask("lift_car", car=0, x=500, y=500)
    meddle.left()
    drive(meddle, 1)
    assert meddle.live.field("speed_mps")[0] > 1


def test_the_town_flows_on_all_its_paths(traffic):
    drive(traffic, 60)
    cars = traffic.latest("cars")
    assert {car.path for car in cars.cars} == {0, 1, 2, 3}
    assert traffic.live.field("progress_m").min() > 100
    assert set(traffic.live.field("state")) <= {1, 2, 3, 4}


def test_a_slider_is_for_the_selected_vehicle_or_else_for_all(traffic):
    traffic.ask("select", car=4)
    traffic.ask("tune", key="driver.speed", value=0.05)
    steps_m = np.linalg.norm(np.diff(drive(traffic, 10), axis=0), axis=2).sum(axis=0)
    assert steps_m[4] < 10 * 0.05 * 16 < np.median(steps_m) / 3
    traffic.ask("select")
    traffic.ask("character", name="aggressive")
    assert [traffic.live.driver_of(car).driver.speed for car in range(12)] == [1] * 12
    assert traffic.latest("cars").cars[4].label == "Aggressive 5"
    with pytest.raises(InputError, match="Choose a car"):
        traffic.ask("save")


def test_the_fullest_town_starts_with_no_vehicle_touching(traffic):
    most = traffic.latest("town").most_vehicles
    traffic.ask("populate", vehicles=most, seed=3)
    drive(traffic, 0.5)
    assert traffic.live.field("contacts").tolist() == [0] * most

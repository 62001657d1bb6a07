"""The node, in the two example games and a real Godot 4."""

import json
import socket
import time

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.io.errors import InputError
from tests.exports.engines.server import KEY, held, in_turn, serving
from tests.games import godot

GAMES = {"flat": ("xy", 64, 32), "hills": ("xz", 4, 1.8)}
"""The ground's axes, and the car's length and width."""
RESET = [{"reset": True}]
KEYS = """extends VehicleBody3D
func _ready():
\t$Lapcraft.restarting.connect(func(level): $Lapcraft.start.origin.x += level)
func _physics_process(_delta):
\tengine_force = 3000 * Input.get_axis("ui_down", "ui_up")
"""
OTHER_CAR = """extends {body}
func _ready():
\t$Lapcraft.controls_chosen.connect(func(_steering, pedal): {push})
"""


def linked(project, game, answer, *options):
    with serving(answer) as (address, heard):
        done = godot.play(project, f"{game}.tscn", "--", f"--lapcraft={address}", *options)
    assert (done.returncode, done.stderr) == (0, "")
    return heard


def columns(messages, keys):
    return np.array([[message[key] for key in keys] for message in messages])


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("game", GAMES)
def test_the_first_message_holds_a_level_that_lapcraft_reads(project, game):
    first, other = (linked(project, game, in_turn([]), f"--seed={seed}")[0] for seed in (1, 2))
    assert first["track"] != other["track"]
    assert (first["car_length"], first["car_width"]) == pytest.approx(GAMES[game][1:])
    (project / "level.json").write_text(json.dumps(first["track"]))
    track = lc.load_track(project / "level.json", scale=first["scale"], axes=first["axes"])
    assert track.closed
    assert 700 < track.length_m < 1000
    assert track.width_min_m == pytest.approx(12, abs=0.3)
    start = columns([first], GAMES[game][0])[0] * first["scale"] * (1, -1)
    assert shapely.LinearRing(track.route.points).distance(shapely.Point(start)) < 0.5


@pytest.mark.parametrize("game", GAMES)
def test_a_reset_repeats_a_drive_and_a_slow_answer_changes_nothing(project, game):
    orders = 2 * (RESET + held(200, 0.3))

    def slowly(heard):
        time.sleep(0.1 * (len(heard) % 100 == 50))
        return in_turn(orders)(heard)

    heard = linked(project, game, in_turn(orders))
    assert linked(project, game, slowly) == heard
    said = "".join(json.dumps(order) + "\n" for order in orders)
    printed = godot.play(project, f"{game}.tscn", "--", "--lapcraft", said=said).stdout
    assert list(map(json.loads, printed.splitlines())) == heard

    assert np.diff(columns(heard, ["time"]).T) == pytest.approx(1 / 60)
    places = columns(heard, GAMES[game][0]) * heard[0]["scale"]
    assert np.hypot(*(places[100] - places[0])) > 5
    assert places[202:302] == pytest.approx(places[1:101], abs=0.1)


@pytest.mark.parametrize("game", GAMES)
def test_hit_begins_at_the_edge_of_the_road(project, game):
    heard = linked(project, game, in_turn(held(400, 0.2) + RESET + held(5)))
    middle = shapely.LinearRing(godot.level(heard[0])["middle"])
    off_m = middle.distance(shapely.points(columns(heard, GAMES[game][0]))) * heard[0]["scale"]
    hits = columns(heard, ["hit"])[:, 0]
    least_m, most_m = (3.7, 5) if game == "flat" else (5.9, 6.4)  # A wall, or a verge.
    assert least_m < off_m[hits.argmax()] < most_m
    assert not hits[-4:].any()


def test_a_vehicle_hits_a_barrier_and_not_the_ground(project):
    edit(project / "hills_car.tscn", "road_width = 12.0", "road_width = 50.0")
    edit(project / "hills_car.tscn", "size = Vector3(1.8, 0.7, 4)", "size = Vector3(1.8, 1.45, 4)")
    edit(project / "hills_car.tscn", "contact_monitor = true\nmax_contacts_reported = 4", "")
    heard = linked(project, "hills", in_turn(held(600, 0.2)))
    middle = shapely.LinearRing(godot.level(heard[0])["middle"])
    first = next(message for message in heard if message["hit"])
    assert 6.5 < middle.distance(shapely.Point(first["x"], first["z"])) < 8.5


def test_a_vehicle_speeds_up_and_brakes_as_its_properties_say_and_then_reverses(project):
    heard = linked(project, "hills", in_turn(held(30, 0, 0) + held(60) + held(120, 0, -1)))
    facing = np.sin(heard[0]["heading"]), np.cos(heard[0]["heading"])
    speeds = np.diff(columns(heard, "xz") @ facing) * 60
    assert (speeds[80] - speeds[50]) * 2 == pytest.approx(6, rel=0.15)
    assert (speeds[95] - speeds[110]) * 4 == pytest.approx(10, rel=0.15)
    assert speeds[-1] < -3


def test_a_vehicles_own_script_is_overruled_and_hears_of_each_level(project):
    (project / "keys.gd").write_text(KEYS)
    script = '[ext_resource type="Script" path="res://keys.gd" id="keys"]\n[sub_resource'
    scene = project / "hills_car.tscn"
    scene.write_text(scene.read_text().replace("[sub_resource", script, 1))
    edit(scene, "mass = 1000.0", 'mass = 1000.0\nscript = ExtResource("keys")')
    heard = linked(project, "hills", in_turn([*held(90), {"reset": True, "level": 2}]))
    places = columns(heard, "xz")
    assert np.hypot(*(places[90] - places[0])) > 4
    assert places[91] - places[0] == pytest.approx([2, 0], abs=0.05)


def test_a_rigid_body_is_driven_by_the_signal_and_reset(project):
    push = "apply_central_force(transform.x * 300 * pedal)"
    (project / "flat_car.gd").write_text(OTHER_CAR.format(body="RigidBody2D", push=push))
    edit(
        project / "flat_car.tscn",
        'CharacterBody2D"]\nmotion_mode = 1',
        'RigidBody2D"]\ngravity_scale = 0',
    )
    heard = linked(project, "flat", in_turn(held(300) + RESET + held(5, 0, 0)))
    assert not heard[30]["hit"]
    assert any(message["hit"] for message in heard)
    assert columns(heard[-6:], "xy") == pytest.approx(columns(heard[:1] * 6, "xy"), abs=0.1)


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("flat.tscn", 'path = NodePath("../../Course")', "", "Set Path to the Path2D"),
        ("flat_car.tscn", "road_width = 192.0", "", "Set Road Width"),
        ("flat_car.tscn", 'shape = SubResource("body")', "", "Set Car Size"),
        ("flat_car.gd", "pedal", "throttle", "Name its controls"),
    ],
)
def test_a_missing_setting_is_named(project, file, old, new, said):
    edit(project / file, old, new)
    done = godot.play(project, "flat.tscn", "--", "--lapcraft")
    assert done.returncode == 1
    assert said in done.stderr
    assert "SCRIPT ERROR" not in done.stderr


def test_a_missing_driver_server_or_key_is_named(project):
    with serving(in_turn([])) as (address, heard), socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for option, said in {
            "--seed=1": "no driver yet",
            f"--lapcraft={address.replace(KEY, 'wrong')}": "check that the key",
            f"--lapcraft={address.partition('?')[0]}": "with its key",
            f"--lapcraft=ws://127.0.0.1:{deaf.getsockname()[1]}/?key={KEY}": "Start `lapcraft tune",
        }.items():
            done = godot.play(project, "flat.tscn", "--", option)
            assert done.returncode == 1
            assert said in done.stderr
            assert KEY not in done.stderr
    assert not heard


@pytest.mark.parametrize(
    ("driver", "to", "options", "said"),
    [
        ("generalist", "godot", {}, "--to gdscript"),
        ("ace", "unity", {"track": "oval"}, "--to csharp"),
        (None, "gdscript", {}, "Name the driver"),
        (None, "godot", {"scale": 2}, "--scale means nothing without a driver"),
    ],
)
def test_what_cannot_be_a_node_is_refused(tmp_path, driver, to, options, said):
    with pytest.raises(InputError, match=said):
        lc.export(driver, to, tmp_path / "node", **options)
    assert not list(tmp_path.iterdir())

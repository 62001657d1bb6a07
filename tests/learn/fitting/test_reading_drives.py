"""Logs as games write them must all read as the same drive."""

from functools import cache

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.learn.fitting.drive import read_drive, read_drives
from lapcraft.learn.fitting.options import FitOptions
from tests.learn.fitting.games import COLUMNS, our_drive, written
from tests.sim.engine import rigs

METRES = {"scale": 1, "axes": "x,y"}


@cache
def plain():
    return dict(zip(COLUMNS, our_drive(rigs.make_car("arcade"), 30).T, strict=True))


def read(tmp_path, columns, /, **options):
    rows = np.column_stack(list(columns.values()))
    return read_drive(written(tmp_path / "log.csv", rows, columns), FitOptions(**options))


def motion(drive):
    """(4, steps): forward speed, yaw rate, steering and pedal."""
    parts = [[p.velocities.real, p.yaw_rates, *p.controls.T] for p in drive.pieces]
    return np.concatenate(parts, axis=1)


def wrapped_deg(radians):
    return np.degrees(radians) % 360


def godot_2d(time, x, y, heading, steering, pedal):
    """Pixels, y down, a sprite that faces up, and milliseconds."""
    columns = {"ticks_msec": time * 1000 + 5000, "position.x": 20 * x, "position.y": -20 * y}
    columns |= {"rotation": np.pi / 2 - heading, "steer": -steering}
    columns |= {"throttle": pedal.clip(0), "brake": (-pedal).clip(0)}
    return columns, {"scale": 0.05}, ("x,-y", "right", "forward")


def unity(time, x, y, heading, steering, pedal):
    tilt = 0.3 * np.sin(time)
    columns = {"Time": time, "posX": x, "posY": tilt, "posZ": y, "rotX": tilt % 360}
    columns |= {"rotY": wrapped_deg(np.pi / 2 - heading), "rotZ": 0 * x}
    return columns | {"Horizontal": -steering, "Vertical": pedal}, {}, ("x,z", "right", "forward")


def godot_3d(time, x, y, heading, steering, pedal):
    """A quaternion, for a nose along −z, and the length of each frame."""
    half = (np.unwrap(heading) - np.pi / 2) / 2
    columns = {"delta": 0.02 + 0 * time, "x": x, "y": 0 * x, "z": -y, "qx": 0 * x, "qz": 0 * x}
    columns |= {"qy": np.sin(half), "qw": np.cos(half), "steering": 30 * steering}
    return columns | {"pedal": -100 * pedal}, {"axes": "x, -Z"}, ("x,-z", "left", "back")


def unreal(time, x, y, heading, steering, pedal):
    """A clock from 1970, a far origin, a forward vector and a column for each key."""
    columns = {"timestamp": time + 1.7e9, "X (cm)": 100 * x + 3e7, "Y (cm)": 100 * y}
    columns |= {"forward_x": np.cos(heading), "forward_y": np.sin(heading)}
    columns |= {"left": steering.clip(0), "right": (-steering).clip(0)}
    return (
        columns | {"up": pedal.clip(0), "down": (-pedal).clip(0)},
        {},
        ("x,y", "right", "forward"),
    )


def own_names(time, x, y, heading, steering, pedal):
    columns = {"e": x, "n": y, "w": -wrapped_deg(heading), "wheel": steering, "foot": pedal}
    options = {"columns": "x=E, y=2,heading=w,steering=wheel,pedal=foot", "rate_hz": 50}
    return columns, options, ("x,y", "left", "forward")


def wall_clock(time, **others):
    """Fixed physics steps, stamped with the time at which each happened to run."""
    late = np.random.default_rng(1).uniform(0, 0.015, len(time))
    return {"t": (time + late).round(3), **others}, {}, ("x,y", "left", "forward")


@pytest.mark.parametrize("game", [godot_2d, unity, godot_3d, unreal, own_names, wall_clock])
def test_every_game_gives_the_same_drive(tmp_path, game):
    expected = motion(read(tmp_path, plain(), **METRES))
    columns, options, conventions = game(**plain())
    drive = read(tmp_path, columns, **options)
    assert (drive.game.axes, drive.game.steering, drive.game.pedal) == conventions
    assert motion(drive) == pytest.approx(expected, abs=2e-3)


def test_the_speeds_are_the_engines_own(tmp_path):
    car, columns = rigs.make_car("arcade"), plain()
    sim, true = rigs.simulate(rigs.field(), car, [0, 0, 0]), []
    for controls in zip(columns["steering"], columns["pedal"], strict=True):
        true.append(sim.velocities[0, [0, 2]])
        sim.step(controls)
    off = motion(read(tmp_path, columns, **METRES))[:2].T - true[1:-1]
    assert np.quantile(np.abs(off), 0.95, axis=0) == pytest.approx([0, 0], abs=0.02)


def test_frames_with_no_physics_step_are_dropped(tmp_path):
    frames = np.arange(0, 29.9, 1 / 144)
    shown = {name: each[(frames * 50).astype(int)] for name, each in plain().items()}
    drive = read(tmp_path, shown | {"time": frames}, **METRES)
    expected = motion(read(tmp_path, plain(), **METRES))
    assert drive.step_s == pytest.approx(0.02)
    assert np.quantile(motion(drive)[0], [0.2, 0.5, 1]) == pytest.approx(
        np.quantile(expected[0], [0.2, 0.5, 1]), abs=0.2
    )


def test_pauses_respawns_and_blows_are_cut_out(tmp_path):
    columns = {name: each.copy() for name, each in plain().items()}
    fastest = motion(read(tmp_path, columns, **METRES))[0].max()
    columns["time"][300:] += 7
    columns["time"][500:] -= 12
    columns["x"][700:] += 40
    columns["x"][1100:] = 2 * columns["x"][1100] - columns["x"][1100:]
    columns["y"][1100:] = 2 * columns["y"][1100] - columns["y"][1100:]
    columns["heading"][1100:] += np.pi
    drive = read(tmp_path, columns, **METRES)
    assert (drive.breaks, len(drive.pieces)) == (4, 5)
    assert motion(drive)[0].max() == pytest.approx(fastest, rel=0.02)


def test_a_column_of_hits_cuts_the_drive_and_one_of_distances_does_not(tmp_path):
    times = plain()["time"]
    assert read(tmp_path, plain() | {"collisions": times // 11}, **METRES).breaks == 2
    assert read(tmp_path, plain() | {"on_wall": abs(times - 9) < 1}, **METRES).breaks == 1
    assert read(tmp_path, plain() | {"wall": 3 + np.sin(times)}, **METRES).breaks == 0


def test_one_of_several_cars(tmp_path):
    both = {name: np.repeat(each, 2) for name, each in plain().items()}
    both["car"] = np.tile([0, 1], len(plain()["x"]))
    both["x"], both["y"] = (both[axis] * (1 + both["car"]) for axis in "xy")
    first, second = (read(tmp_path, both, pick=pick, **METRES) for pick in (None, 1))
    assert "Took car 0 of 2" in first.notes[0]
    assert motion(second)[0] == pytest.approx(2 * motion(first)[0], abs=1e-3)


def noise(values):
    return np.random.default_rng(1).uniform(-1, 1, len(values))


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"heading": None}, {}, "found no heading among"),
        ({"time": None}, {}, "--rate-hz"),
        ({"time": lambda t: t * 50}, {}, "rises by 1 a row"),
        ({"time": lambda t: t / 4}, {}, "the least is 15 s"),
        ({"heading": lambda h: 99 * noise(h)}, {}, "does not follow the way"),
        ({"steering": noise}, {}, "does not turn with"),
        ({"steering": lambda s: (s + 1) / 2}, {}, "never below 0"),
        ({"steering": np.zeros_like}, {}, "always 0"),
        ({"x": np.zeros_like, "y": np.zeros_like}, {}, "hardly moves"),
        ({"x": lambda x: np.where(x > 0, np.nan, x)}, {}, r"line \d+: x is"),
        ({}, {"scale": 100}, "Check --scale"),
        ({}, {"columns": "x=nope"}, 'no column "nope"'),
        ({}, {"columns": "colour=x"}, "expected ROLE=COLUMN"),
        ({}, {"pick": 3}, "has no car 3"),
    ],
)
def test_what_cannot_be_fitted_is_refused(tmp_path, changes, options, message):
    columns = {name: each for name, each in plain().items() if changes.get(name, True)}
    columns |= {name: change(columns[name]) for name, change in changes.items() if change}
    with pytest.raises(InputError, match=message):
        read(tmp_path, columns, **options)


def test_several_logs_are_one_drive_if_their_controls_agree(tmp_path):
    rows = np.column_stack(list(plain().values()))
    logs = [written(tmp_path / name, rows) for name in ("one.csv", "two.csv")]
    one, both = (motion(read_drives(some, FitOptions(**METRES))) for some in (logs[:1], logs))
    np.testing.assert_array_equal(both, np.hstack([one, one]))
    written(logs[1], rows * [1, 1, 1, 1, -1, 1])
    with pytest.raises(InputError, match=r"two\.csv: .* signs"):
        read_drives(logs, FitOptions(**METRES))

"""The Unity component, in mono against stubs of our own. None of this is Unity."""

import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import with_settings
from lapcraft.tuning.levels import sent_level
from tests.exports import test_ace
from tests.exports.engines.server import held, in_turn, serving
from tests.exports.runners import program
from tests.exports.test_unity import SOURCES, as_in_unity

GAME = Game(axes="x,z", steering="right", heading_turn=-360, heading_zero_deg=90)
RING = 50 * np.exp(2j * np.pi * np.arange(60) / 60)


def played(component, address, steps):
    """The steering, pedal, x and z after each step."""
    folder, host = component.parent, Path(__file__).with_name("Host.cs")
    (folder / "Driver.cs").write_text(source_of(lc.load_driver("generalist"), "csharp"), "utf-8")
    flags = "-warnaserror", "-main:Host", "-out:host.exe"
    sources = host, component, "Driver.cs", *SOURCES
    subprocess.run([program("mcs"), *flags, *sources], cwd=folder, check=True)
    words = [program("mono"), folder / "host.exe", address, *map(str, RING.view(float))]
    said = "".join(" ".join(map(str, step)) + "\n" for step in steps)
    done = subprocess.run(words, input=said, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return np.loadtxt(done.stdout.splitlines())


def test_it_sends_the_level_and_its_hits_and_obeys(tmp_path):
    [component] = lc.export(None, "unity", tmp_path / "Lapcraft.cs")
    steps = [(x, 0.5, 30, wall, 0, 0) for x, wall in [(50.5, 0), (55, 0), (57, 0), (52, 1), (9, 0)]]
    with serving(in_turn([*held(3, -0.25, 0.5), {"reset": True}])) as (address, heard):
        after = played(component, address, steps)
    assert [(each["x"], each["z"]) for each in heard] == [step[:2] for step in steps]
    assert [each["hit"] for each in heard] == [False, False, True, True, True]
    assert after[2:4].tolist() == [[-0.25, 0.5, 57, 0.5], [0, 0, 50.5, 0.5]]
    [track], _ = sent_level(heard[0], {})
    assert (track.length_m, track.width_min_m) == pytest.approx((100 * np.pi, 12), rel=0.02)


def test_it_drives_as_the_python_class_does(tmp_path):
    ace = with_settings(test_ace.ace(), {"pace": 0.8, "car.game": GAME.model_dump()})
    [component] = lc.export(ace, "unity", tmp_path / "Lapcraft.cs")
    [twin] = lc.export(ace, "python", tmp_path / "twin.py")
    simulation = lc.Simulation(test_ace.TRACK, driver=ace, start="standing", threads=1)
    poses = []
    for _ in range(250):
        poses.append(np.float32(as_in_unity(simulation)[:3]).tolist())
        simulation.step()
    rival, driver = poses[150][:2], runpy.run_path(twin)["Driver"]()
    expected = [driver.drive(0.02 * at, *pose, [rival]) for at, pose in enumerate(poses)]
    controls = played(component, "", [(*pose, 0, *rival) for pose in poses])[:, :2]
    assert np.ptp(expected, axis=0).min() > 0.1
    assert np.quantile(np.abs(controls - expected), 0.95) < 0.01

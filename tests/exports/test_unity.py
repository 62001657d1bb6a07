"""The Unity components, run in mono against stubs of our own. None of this is Unity.

Seen from above, Unity's x is ours, its z is our y, and a yaw runs clockwise from z.
"""

import math
import subprocess
from contextlib import contextmanager
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import lapcraft as lc
from lapcraft.exports.onnx.model import onnx_model
from lapcraft.exports.source import source_of
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import with_settings
from tests.exports.runners import program
from tests.exports.sight import RANGE_M, among_bodies, choosy_driver

HERE = Path(__file__).parent
SOURCES = [*(HERE / "unity").glob("*.cs"), *(HERE.parents[1] / "examples/unity").glob("*.cs")]
GAME = Game(axes="x,z", steering="right")
TRACK = lc.load_track("oval")
DRIVER = with_settings(lc.load_driver("generalist"), {"pace": 0.8, "recovery": True})


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unity")
    (folder / "Driver.cs").write_text(source_of(DRIVER, "csharp", GAME), encoding="utf-8")
    words = [program("mcs"), "-warnaserror", "-out:scene.exe", "Driver.cs", *SOURCES]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "scene.exe"


@contextmanager
def scene(built, folder):
    """Gives a function that says a line to it, and what it prints. It has the track's walls."""
    words, pipe = [program("mono"), built], subprocess.PIPE
    with subprocess.Popen(words, cwd=folder, stdin=pipe, stdout=pipe, text=True) as mono:

        def say(*words):
            print(*words, file=mono.stdin, flush=True)

        for wall in TRACK.walls:
            for a, b in pairwise(wall.points):
                say("wall", *a, *b)
        yield say, mono.stdout
        mono.communicate(timeout=120)
        assert mono.returncode == 0


def as_in_unity(simulation):
    (x, y, heading), (ahead, left, turning) = simulation.poses[0], simulation.velocities[0]
    velocity = complex(ahead, left) * np.exp(1j * heading)
    return x, y, 90 - math.degrees(heading), velocity.real, velocity.imag, -turning


def controls_from(printed, say, session):
    """Does Sentis's work for the scene, until its step is over."""
    inputs, outputs = {}, {}
    while (words := printed.readline().split())[0] != "controls":
        if words[0] == "input":
            inputs[words[1]] = np.array([words[2:]], np.float32)
        elif words[0] == "schedule":
            names = [each.name for each in session.get_outputs()]
            outputs = dict(zip(names, session.run(names, inputs), strict=True))
        else:
            say(*outputs[words[1]][0])
    return np.array(words[1:], float)


def test_each_ray_meets_only_what_it_sees(built, tmp_path):
    driver, simulation = choosy_driver(), among_bodies(TRACK)
    (tmp_path / "driver.onnx.json").write_text(onnx_model(driver, GAME).wiring)
    x, y, heading = simulation.poses[0]
    with scene(built, tmp_path) as (say, printed):
        for word, obstacle in zip(cycle(("rival", "crate")), simulation.obstacles):
            for a, b in pairwise(obstacle.outline()[[0, 1, 2, 3, 0]]):
                say(word, *a, *b)
        nose, across = complex(x, y) + 2 * np.exp(1j * heading), 1j * np.exp(1j * heading)
        say("own", *np.array([nose + across, nose - across]).view(float))
        say("onnx\nenable\nstep", *as_in_unity(simulation))
        cast = np.array(printed.readline().split()[2:-3], float)
        say(0, 0)
    assert np.where(cast < 0, RANGE_M, cast) == pytest.approx(simulation.readings[0], abs=0.01)


@pytest.mark.parametrize("component", ["script", "onnx"])
def test_a_wired_driver_does_what_it_does_in_the_engine(built, tmp_path, component):
    data, wiring = onnx_model(DRIVER, GAME)
    (tmp_path / "driver.onnx.json").write_text(wiring)
    session = onnxruntime.InferenceSession(data)
    simulation = lc.Simulation(TRACK, driver=DRIVER, start="standing", threads=1)
    theirs, ours = [], []
    with scene(built, tmp_path) as (say, printed):
        say(f"{component}\nenable")
        for _ in range(round(15 / simulation.step_s)):
            state = as_in_unity(simulation)
            simulation.step()
            for _ in range(DRIVER.decision_steps):
                say("step", *state)
                theirs.append(controls_from(printed, say, session) * [-1, 1])
                ours.append([simulation._fleet.field(key)[0] for key in ("steering", "pedal")])
    assert np.ptp(ours, axis=0).min() > 0.1
    assert np.abs(np.subtract(theirs, ours)).max() < 0.01

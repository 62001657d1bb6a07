"""Through a whole recovery, an export gives the controls that the compiled engine gives.

An export has no route, so here the engine has none either: it recovers its cars by their rays.
"""

from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.compiler.stages import Stage
from lapcraft.model.drivers.kind import REVERSING
from lapcraft.sim.engine import stages
from lapcraft.sim.engine.recovery_rays import recover_by_rays
from tests.exports.drivers import built_in
from tests.exports.models import model_errors
from tests.exports.recordings import ENDLESS, errors, recorded
from tests.exports.runners import TARGETS

SPINNER = 2


@Stage
def recover_with_no_route(course, setup, block, scratch, due):
    return recover_by_rays(setup, block, due)


@cache
def recording():
    """Two cars are driven into the walls, and a third is spun round as it gets going."""
    driver, track = built_in("generalist", recovery=True, **ENDLESS), lc.load_track("parkland")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stages, "recover_by_route", recover_with_no_route)
        simulation = lc.Simulation(track, 3, driver=driver, threads=1)
    poses, speeds = simulation.poses, [4, 4, 8]
    poses[:SPINNER] += [[0, 3, 1.4], [0, -3, -1.2]]
    simulation.reset(poses=poses, speed_mps=speeds)
    states = []

    def spin_and_note_states(decision):
        if 15 <= decision < 24:
            turning = simulation.velocities[:, 2]
            turning[SPINNER] = 8
            simulation._fleet.set_field("yaw_rate_radps", turning)
        states.append(simulation._fleet.field("state").copy())

    return recorded(driver, simulation, 350, spin_and_note_states), np.transpose(states), simulation


def test_each_car_is_backed_out_handed_back_and_driven_away():
    _, states, simulation = recording()
    assert (states == REVERSING).any(axis=1).all()
    assert not states[:, -50:].any()
    assert (simulation.progress_m > 50).all()


@pytest.mark.parametrize("target", [*TARGETS, "onnx"])
def test_the_controls_are_the_engines(target):
    off = model_errors(recording()[0]) if target == "onnx" else errors(recording()[0], target)
    assert off.max() < 1e-4

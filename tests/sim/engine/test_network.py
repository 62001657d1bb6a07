"""The compiled network against plain arithmetic, seen through what its car does."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.model.drivers.network import Network
from tests.oracle import network as oracle
from tests.sim.engine import rigs

CAR = rigs.make_car(
    rays=[{"angles_deg": [-60, -10, 0, 25], "range_m": 80}],
    gauges=rigs.GAUGES[::-1],
    steering_rate_degps=1e5,
    lock_deg=2,
)
INPUTS, CARS = 7, 19


def driven(hidden, direct_links, taper, weights, decision_steps=1):
    """A simulation in which each car has its own network, and a twin to drive from outside."""
    track = rigs.load_track("parkland")
    poses, _ = rigs.poses_on_road(track, np.random.default_rng(1), CARS, 0.3, 0.1)
    network = Network(hidden=hidden, direct_links=direct_links)
    sim = lc.Simulation(
        track,
        CARS,
        driver=lc.Driver(car=CAR, driver=network, decision_steps=decision_steps),
        parameters={"driver.weights": weights, "driver.steering_taper": taper},
        threads=1,
    )
    sim.reset(poses=poses, speed_mps=20)
    return sim, rigs.simulate(track, CAR, poses, 20)


@pytest.mark.parametrize("hidden", [(), (1,), (8,), (17,), (5, 3), (3, 1, 6)], ids=str)
@pytest.mark.parametrize("direct_links", [False, True])
@pytest.mark.parametrize("decision_steps", [1, 4])
def test_a_network_drives_as_its_weights_say_and_holds_each_decision(
    hidden, direct_links, decision_steps
):
    random = np.random.default_rng(2)
    weights = random.normal(0, 0.7, (CARS, oracle.weight_count(INPUTS, hidden, direct_links)))
    tapers = random.uniform(-5, 15, CARS).clip(0)
    sim, twin = driven(hidden, direct_links, tapers, weights, decision_steps)
    for _ in range(3):
        controls = [
            oracle.decide(inputs, own, hidden, direct_links, taper, speed_input=inputs[-1])
            for inputs, own, taper in zip(sim.inputs, weights, tapers, strict=True)
        ]
        sim.step()
        rigs.hold(twin, controls, decision_steps * CAR.step_s)
        # An error of 0.0002 in either control would show.
        np.testing.assert_allclose(sim.velocities, twin.velocities, rtol=0, atol=1e-5)
        np.testing.assert_allclose(sim.time_s, twin.time_s)


def test_the_largest_weights_only_saturate():
    weights = np.random.default_rng(3).choice([-1e6, 1e6], (CARS, oracle.weight_count(7, (4,), 1)))
    sim, twin = driven((4,), True, 0, weights)
    twin.step([oracle.decide(*car, (4,), True) for car in zip(sim.inputs, weights, strict=True)])
    sim.step()
    np.testing.assert_allclose(sim.velocities, twin.velocities, rtol=0, atol=1e-5)

"""Walls that bounce: closed forms for a blow, and shapely for staying on the right side."""

import numpy as np
import pytest
import shapely

from tests.oracle import walls as oracle
from tests.sim.engine import rigs

PUCK = {"linear_friction_per_s": 0, "sideways_friction_per_s": 0, "angular_friction_per_s": 0}
ALONG_X = rigs.hand_made([[(-300, 0), (300, 0)]], [(-300, 20), (300, 20)], 20, closed=False)


def bouncing(**how):
    return rigs.ENDLESS | {"rules.walls": "bounce", "rules.bounce": how}


def energy(car, states):
    return car.mass_kg * (states[..., 3:5] ** 2).sum(-1) + car.inertia_kgm2 * states[..., 5] ** 2


@pytest.mark.parametrize("restitution", [0, 0.3, 1])
def test_head_on_it_comes_straight_back(restitution):
    car = rigs.make_car("arcade", **PUCK)
    sim = rigs.simulate(ALONG_X, car, [0, 5, -np.pi / 2], 10, bouncing(restitution=restitution))
    end = rigs.hold(sim, [0, 0], 1)[-1, 0]
    np.testing.assert_allclose(end[3:], [-10 * restitution, 0, 0], atol=1e-3)
    assert (list(sim.ended), list(sim.contacts)) == (["driving"], [1])


@pytest.mark.parametrize(("friction", "kept"), [(0, 1), (0.2, 1 - 0.2 * 1.5), (5, 0)])
def test_friction_takes_speed_along_the_wall_in_proportion_to_the_blow(friction, kept):
    car, how = rigs.make_car("arcade", **PUCK), bouncing(restitution=0.5, friction=friction, spin=0)
    states = rigs.hold(rigs.simulate(ALONG_X, car, [0, 5, -np.pi / 4], 10, how), [0, 0], 1)
    velocity = (states[-1, 0, :2] - states[-2, 0, :2]) / car.step_s
    np.testing.assert_allclose(velocity, np.array([kept, 0.5]) * 10 / np.sqrt(2), atol=2e-3)
    assert not states[..., 5].any()


def test_a_blow_on_a_corner_spins_it_as_a_rigid_body():
    car, angle = rigs.make_car("arcade", **PUCK), np.radians(20)
    sim = rigs.simulate(ALONG_X, car, [0, 3, -angle], 10, bouncing(restitution=0.4, friction=0))
    rates = rigs.hold(sim, [0, 0], 1)[:, 0, 5]
    arm_m = car.length_m / 2 * np.cos(angle) - car.width_m / 2 * np.sin(angle)
    impulse = 1.4 * 10 * np.sin(angle) / (1 / car.mass_kg + arm_m**2 / car.inertia_kgm2)
    assert rates[rates != 0][0] == pytest.approx(impulse * arm_m / car.inertia_kgm2, rel=1e-4)


@pytest.mark.parametrize("spin", [0, 0.5, 1])
def test_no_blow_adds_energy(spin):
    car, random = rigs.make_car("arcade", **PUCK), np.random.default_rng(1)
    poses = random.uniform([-60, -28, -4], [60, 28, 4], (300, 3))
    sim = rigs.simulate(rigs.arena(), car, poses, 25, bouncing(restitution=1, spin=spin))
    energies = energy(car, rigs.hold(sim, [0, 0], 6))
    assert (sim.contacts > 0).mean() > 0.9
    assert (energies[1:] <= energies[:-1] * (1 + 1e-5) + 1e-6).all()


@pytest.mark.parametrize("preset", ["gt", "arcade"])
@pytest.mark.parametrize("step_s", [0.02, 0.1])
def test_wild_driving_never_enters_or_passes_a_wall(preset, step_s):
    car, random = rigs.make_car(preset, step_s=step_s), np.random.default_rng(2)
    walls, poses = oracle.solid(rigs.arena()), random.uniform([-63, -31, -4], [63, 31, 4], (150, 3))
    poses = poses[~shapely.intersects(walls, oracle.bodies(poses, car.length_m, car.width_m))]
    sim = rigs.simulate(rigs.arena(), car, poses, car.top_speed_mps, bouncing(restitution=0.8))
    controls = np.repeat(random.uniform([-1, -0.5], 1, (8, len(poses), 2)), round(1 / step_s), 0)
    states = rigs.record(sim, controls)
    assert np.isfinite(states).all()
    assert sim.contacts.mean() > 2
    bodies = oracle.bodies(states[..., :3], car.length_m - 1e-3, car.width_m - 1e-3)
    assert not shapely.intersects(walls, bodies).any()
    paths = shapely.linestrings(states[..., :2].transpose(1, 0, 2))
    assert not shapely.intersects(walls, paths).any()


def test_it_slides_along_a_wall_of_many_pieces_without_catching():
    track, car = rigs.road(rigs.circle(60), 12), rigs.make_car("arcade")
    sim = rigs.simulate(track, car, [60, 0, np.pi / 2], 15, bouncing(restitution=0, friction=0))
    speeds = rigs.hold(sim, [0, 0.5], 12)[:, 0, 3]
    assert speeds.min() > 12
    assert sim.progress_m[0] > 150


def test_nose_in_a_corner_it_is_stuck_until_it_reverses():
    car = rigs.make_car("gt")
    sim = rigs.simulate(rigs.arena(), car, [58, 26, np.pi / 4], 0, bouncing(restitution=0))
    states = rigs.hold(sim, [0, 1], 6)
    assert np.ptp(states[-100:, 0, :2], axis=0).max() < 0.05
    assert list(sim.contacts) == [1]
    assert np.linalg.norm(rigs.hold(sim, [0, -1], 2)[-1, 0, :2] - states[-1, 0, :2]) > 5


def test_a_car_put_down_across_a_wall_leaves_it_on_the_side_of_its_centre():
    sim = rigs.simulate(ALONG_X, rigs.make_car(), [[0, 0.4, 0], [0, -0.4, 0]], 0, bouncing())
    np.testing.assert_allclose(rigs.hold(sim, [0, 0], 0.2)[-1, :, 1], [1, -1], atol=0.01)

"""A driver asked for its controls answers as it drives; and held speed, latency and trees."""

import json

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.sim.engine.answers import MOTION, POSE, Answerer
from tests.sim.engine import rigs

TRACK = rigs.load_track("parkland")


def controls_of(sim):
    return np.column_stack([sim._fleet.field(name) for name in ("steering", "pedal")])


def changed(name, **keys):
    return lc.Driver(**lc.load_driver(name).model_dump() | keys)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("generalist", {}),
        ("generalist", {"pace": 0.7}),
        ("generalist", {"held_speed_mps": 9, "decision_steps": 1}),
        ("vehicle", {}),
        ("steady", {}),
    ],
)
def test_it_answers_as_it_drives(name, keys):
    driver = changed(name, **keys)
    sim, answerer = lc.Simulation(TRACK, 19, driver=driver, start="moving"), Answerer(driver, TRACK)
    memory, errors = answerer.new_memory(19), []
    for _ in range(40):
        columns = np.hstack([sim.poses, sim.velocities, sim.readings]).T
        known = dict(zip((*POSE, *MOTION, *sim.sensor_names), columns, strict=True))
        answers = answerer.answer(np.column_stack([known[n] for n in answerer.names]), memory)
        sim.step()
        errors.append(np.abs(answers - controls_of(sim))[sim.ended == "driving"])
    # A path that is measured from another origin is rounded differently.
    assert np.quantile(np.concatenate(errors), 0.9 if name == "steady" else 1) <= 2e-3 * (
        name == "steady"
    )


def test_a_driver_that_follows_a_route_needs_one():
    with pytest.raises(lc.InputError, match="Name a --track"):
        Answerer(lc.load_driver("steady"))


def random_tree(random, leaves, control):
    """Grown by splitting a random leaf again and again."""
    tree = {"control": control, "sensors": [], "thresholds": [], "left": [], "right": []}
    for node in range(leaves - 1):
        leaf = ~int(random.integers(node + 1))
        for side in ("left", "right"):
            tree[side] = [node if child == leaf else child for child in tree[side]]
        for key, value in zip(
            list(tree)[1:],
            [int(random.integers(3)), random.normal(), leaf, ~(node + 1)],
            strict=True,
        ):
            tree[key].append(value)
    return tree | {"leaves": random.normal(0, 0.1, leaves).tolist()}


def walked(tree, readings):
    at = 0 if tree["sensors"] else -1
    while at >= 0:
        at = tree["left" if readings[tree["sensors"][at]] <= tree["thresholds"][at] else "right"][
            at
        ]
    return tree["leaves"][~at]


def without_a_car(trees):
    inputs = [{"name": name, "means": f"ray_{n}_m"} for n, name in enumerate("abc")]
    columns = {"inputs": inputs, "outputs": [{"name": "turn", "means": "steering"}]}
    return lc.Driver(car=None, columns=columns, driver={"kind": "trees", "trees": trees})


def test_trees_are_walked_exactly_even_at_their_thresholds(tmp_path):
    random = np.random.default_rng(1)
    trees = [random_tree(random, n, c) for n in (1, 2, 9, 70) for c in ("steering", "pedal")]
    edges = np.concatenate([tree["thresholds"] for tree in trees]).astype(np.float32)
    readings = random.choice(np.r_[edges, np.nextafter(edges, -np.inf)], (500, 3))
    without_a_car(trees).save(tmp_path / "trees.json")
    assert json.loads((tmp_path / "trees.json").read_text())["car"] is None
    answers = Answerer(lc.load_driver(tmp_path / "trees.json")).answer(readings)
    leaves = np.array([[walked(tree, row) for tree in trees] for row in readings.tolist()])
    np.testing.assert_allclose(answers, leaves.reshape(-1, 4, 2).sum(axis=1), atol=1e-6)


@pytest.mark.parametrize(
    "damage", [{"left": [0, -1]}, {"right": [-2, -9]}, {"sensors": [0, 3]}, {"leaves": [1.0]}]
)
def test_a_damaged_tree_never_reaches_compiled_code(damage):
    sound = {"sensors": [0, 1], "thresholds": [0, 0], "left": [1, -1], "right": [-2, -3]}
    sound["leaves"] = [0, 0, 0]
    without_a_car([sound])
    with pytest.raises(ValueError, match="Restore the"):
        without_a_car([sound | damage])


def test_a_driver_with_no_car_cannot_race():
    with pytest.raises(lc.InputError, match="no car to drive here"):
        lc.race(without_a_car([]), track=TRACK)


@pytest.mark.parametrize(
    "car", [rigs.make_car(), rigs.make_car("arcade", drive_mps2=60, drive_fade_per_mps=1)]
)
def test_a_held_speed_is_held(car):
    sim = lc.Simulation(rigs.field(), driver=lc.Driver(car=car, driver={}, held_speed_mps=8))
    for _ in range(150):
        sim.step()
    assert sim.velocities[0, 0] == pytest.approx(8, rel=0.01)


def test_with_latency_each_answer_is_from_when_the_last_arrived():
    driver = changed("generalist", decision_steps=1)
    sim = lc.Simulation(TRACK, driver=changed("generalist", decision_steps=1, latency_s=0.1))
    readings, controls = [], []
    for _ in range(60):
        readings.append(sim.readings[0])
        sim.step()
        controls.append(controls_of(sim)[0])
    asked = Answerer(driver).answer(np.array(readings[:55:5]))
    np.testing.assert_array_equal(controls, np.repeat(np.vstack([[0, 0], asked]), 5, axis=0))


def test_jitter_spreads_the_answers_round_their_latency():
    driver = changed("generalist", decision_steps=1, latency_s=0.2, jitter_s=0.05)
    sim = lc.Simulation(rigs.field(), 32, driver=driver, settings=rigs.ENDLESS)
    counts = []
    for _ in range(500):
        sim.step()
        counts.append(sim._fleet.field("answers"))
    gaps_s = (
        np.concatenate([np.diff(np.flatnonzero(np.diff(c))) for c in np.array(counts).T]) * 0.02
    )
    assert (gaps_s.mean(), gaps_s.std()) == pytest.approx((0.21, 0.05), abs=0.006)

"""Drivers of every kind, made without training."""

import numpy as np

import lapcraft as lc
from lapcraft.model.drivers.driver import Driver, with_settings

BUILT_IN = {
    "network": ("generalist", "parkland"),
    "braitenberg": ("vehicle", "boxes"),
    "waypoint": ("steady", "parkland"),
    "pure-pursuit": ("pure-pursuit", "parkland"),
    "follow-the-gap": ("follow-the-gap", "parkland"),
}
"""For each kind that has one, a built-in driver and a track for it."""


def random_tree(random, control, sensors, nodes):
    """Lopsided, as boosted trees are."""
    children, free = np.zeros((nodes, 2), int), [(0, 0), (0, 1)]
    for node in range(1, nodes):
        children[free.pop(random.integers(len(free)))] = node
        free += [(node, 0), (node, 1)]
    for leaf, place in enumerate(free[: 2 * nodes]):
        children[place] = ~leaf
    return {
        "control": control,
        "sensors": random.integers(sensors, size=nodes).tolist(),
        "thresholds": random.uniform(0, 15, nodes).tolist(),
        "left": children[:, 0].tolist(),
        "right": children[:, 1].tolist(),
        "leaves": random.normal(0.03 * (control == "pedal"), 0.1, nodes + 1).tolist(),
    }


def of_kind(**kind):
    """In the generalist's car, with random weights."""
    random, document = np.random.default_rng(1), lc.load_driver("generalist").to_document()
    if kind["kind"] == "trees":
        sizes = (0, 1, 5, 30) * 4
        trees = [random_tree(random, c, 16, n) for c in ("steering", "pedal") for n in sizes]
        kind.setdefault("trees", trees)
    elif count := len(Driver.from_document(document | {"driver": kind}, "").driver.weights):
        kind["weights"] = random.normal(0.03, 0.3, count).tolist()
    return Driver.from_document(document | {"driver": kind}, "")


def built_in(name, **settings):
    return with_settings(lc.load_driver(name), settings)

"""Trees written out as branches, which an interpreter runs far sooner than it walks tables."""

from typing import Any

import numpy as np

from lapcraft.compiler.lanes import load
from lapcraft.compiler.translate.arithmetic import choice, compared, element
from lapcraft.compiler.translate.flat import Bundle
from lapcraft.compiler.translate.primitives import PRIMITIVES
from lapcraft.compiler.translate.program import Expression, Known
from lapcraft.exports.stand_ins import StandIns
from lapcraft.model.drivers.kind import DecisionInputs, DriverKind
from lapcraft.model.drivers.trees import Tree, Trees, rounded_down

MOST_LEAVES, MOST_DEPTH = 20_000, 40
"""Larger or deeper trees stay in tables, since a parser would be slow with them or refuse them."""


def leaf_of(tree: Tree, readings: Any) -> Any:
    """The value of the leaf that the readings lead to. It exists only in translation."""
    raise NotImplementedError


def decide_trees(given: DecisionInputs) -> tuple[Any, Any]:
    """Each statement adds a tree. A threshold lies halfway between two 32-bit floats."""
    steering, pedal = load(given.parameters, given.row), load(given.parameters, given.row + 1)
    forest: Any = given.shape
    reading = forest.readings
    for tree in forest.steering:
        steering += leaf_of(tree, reading)
    for tree in forest.pedal:
        pedal += leaf_of(tree, reading)
    return steering, pedal


def _branches(tree: Tree, readings: tuple[Expression, ...]) -> Expression:
    # Godot reads a decimal only nearly, so no threshold is left where a reading could equal it.
    low = rounded_down(tree.thresholds)
    halfway = (low.astype(float) + np.nextafter(low, np.float32(np.inf))) / 2

    def below(node: int) -> Expression:
        if node < 0:
            return Known(float(np.float32(tree.leaves[~node])))
        threshold = Known(float(f"{halfway[node]:.10g}"))
        goes_left = compared("<", readings[tree.sensors[node]], threshold)
        return choice(goes_left, below(tree.left[node]), below(tree.right[node]))

    return below(0 if tree.sensors else -1)


WITH_TREES = PRIMITIVES | {leaf_of: _branches}


def _depth(tree: Tree) -> int:
    depths = {0: 1}
    for node, children in enumerate(zip(tree.left, tree.right, strict=True)):
        depths |= dict.fromkeys(children, depths[node] + 1)
    return max(depths.values())


def with_branches(stand_ins: StandIns, kind: DriverKind) -> StandIns:
    """Other kinds of driver, and trees beyond the limits, are left as they are."""
    if (
        not isinstance(kind, Trees)
        or sum(len(tree.leaves) for tree in kind.trees) > MOST_LEAVES
        or any(_depth(tree) > MOST_DEPTH for tree in kind.trees)
    ):
        return stand_ins
    setup, block = stand_ins
    forest = Bundle(
        readings=tuple(element(block.readings, Known(at)) for at in range(block.readings.size)),
        steering=[tree for tree in kind.trees if tree.control == "steering"],
        pedal=[tree for tree in kind.trees if tree.control == "pedal"],
    )
    stages = setup.stages._replace(decide=decide_trees)
    return StandIns(setup._replace(driver_shape=forest, stages=stages), block)

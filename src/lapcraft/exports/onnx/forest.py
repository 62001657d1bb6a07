"""Decision trees with no loop or branch: every car goes down every tree, a level at a time."""

from collections.abc import Sequence

import numpy as np

from lapcraft.exports.onnx.nodes import NodeList
from lapcraft.exports.onnx.terms import Scalar, Term, as_term
from lapcraft.model.drivers.trees import Tree, Trees, rounded_down


def forest_controls(kind: Trees, readings: Sequence[Scalar]) -> list[Scalar]:
    """What stands in for the engine's walk, whose length depends on the readings."""
    anything = next(each for each in readings if isinstance(each, Term))
    given = tuple(as_term(each, anything) for each in readings)
    controls = []
    for control, bias in zip(("steering", "pedal"), kind.biases, strict=True):
        leaves = tuple(Term("leaf", given, tree) for tree in kind.trees if tree.control == control)
        total = Term("dot", leaves, [1.0] * len(leaves))
        controls.append(Term("+", (total, np.float32(bias))) if leaves else np.float32(bias))
    return controls


def leaves_reached(graph: NodeList, readings: str, trees: Sequence[Tree]) -> str:
    """(cars, trees): the value of the leaf that each car reaches.

    All the nodes and leaves are in one set of tables, where a leaf leads to itself.
    """
    numbers: list[float] = []
    sensors, lefts, rights, roots = (list[int]() for _ in range(4))
    for tree in trees:
        root, nodes = len(numbers), len(tree.sensors)
        leaves = range(root + nodes, root + nodes + len(tree.leaves))
        roots.append(root)
        sensors += [*tree.sensors, *[0] * len(leaves)]
        numbers += [*rounded_down(tree.thresholds), *tree.leaves]
        for table, children in ((lefts, tree.left), (rights, tree.right)):
            table += [*(root + c if c >= 0 else leaves[~c] for c in children), *leaves]

    def whole(values: Sequence[int]) -> str:
        return graph.constant(values, np.int64)

    sensor, number, left, right = (
        whole(sensors),
        graph.constant(numbers),
        *map(whole, (lefts, rights)),
    )
    at = whole(roots)
    for level in range(max(1, *map(_depth, trees))):
        pick = "GatherElements" if level else "Gather"  # At the roots, all cars are alike.
        reading = graph.node(pick, readings, graph.node("Gather", sensor, at), axis=1)
        goes_left = graph.node("LessOrEqual", reading, graph.node("Gather", number, at))
        at = graph.node("Where", goes_left, *(graph.node("Gather", x, at) for x in (left, right)))
    return graph.node("Gather", number, at)


def _depth(tree: Tree) -> int:
    depths = {0: 0}
    for node, children in enumerate(zip(tree.left, tree.right, strict=True)):
        depths |= dict.fromkeys(children, depths[node] + 1)
    return max(depths.values())

"""The `trees` driver: each control is a sum of decision trees over the raw readings."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, bits, every, gather, load, lowest, where
from lapcraft.compiler.stages import Stage
from lapcraft.io.schema import Schema
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.kind import DecisionInputs, DriverKind, Weight
from lapcraft.model.drivers.tunables import UsualGene
from lapcraft.model.tracks.track import Track

MAX_TREES = 10_000
MAX_LEAVES = 4096
MAX_NODES = 1_000_000

_Index = Annotated[int, Field(ge=-MAX_LEAVES, le=MAX_LEAVES)]


class Tree(Schema):
    """Node 0 is the root. A child is a later node, or else −1 for leaf 0, −2 for leaf 1…"""

    control: Literal["steering", "pedal"] = "steering"
    """The control that this tree adds to."""
    sensors: tuple[Annotated[int, Field(ge=0)], ...] = ()
    """For each node, the index of the reading that it tests."""
    thresholds: tuple[Annotated[float, Field(ge=-1e38, le=1e38)], ...] = ()
    """For each node, the largest reading that goes left."""
    left: tuple[_Index, ...] = ()
    """For each node, its left child: a later node, or −1 for the first leaf, −2 for the second, and
    so on."""
    right: tuple[_Index, ...] = ()
    """For each node, its right child."""
    leaves: tuple[Weight, ...] = Field(min_length=1, max_length=MAX_LEAVES)
    """The leaves' values."""

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        nodes = len(self.leaves) - 1
        if {len(each) for each in (self.sensors, self.thresholds, self.left, self.right)} != {
            nodes
        }:
            raise ValueError(
                f"{nodes + 1} leaves need {nodes} each of sensors, thresholds, left and right. "
                "Restore the tree, or fit it again."
            )
        everything = [*range(-nodes - 1, 0), *range(1, nodes)] if nodes else []
        children = (*enumerate(self.left), *enumerate(self.right))
        if sorted(self.left + self.right) != everything or any(0 <= b <= a for a, b in children):
            raise ValueError(
                "left and right must lead once to each leaf and to each later node. "
                "Restore the tree, or fit it again."
            )
        return self


def rounded_down(thresholds: tuple[float, ...]) -> NDArray[np.float32]:
    """As float32s that put every float32 reading on the same side as before."""
    nearest = np.array(thresholds, np.float32)
    return np.where(nearest > np.array(thresholds), np.nextafter(nearest, -np.inf), nearest)


@inlined
def _walk(given: DecisionInputs, lane: int) -> tuple[Lanes, Lanes]:
    """For a lone car, only the nodes on its way. The sums are in the same order, so the same."""
    shape, table, readings = given.shape, given.table, given.readings
    steering, pedal = given.parameters[given.row, lane], given.parameters[given.row + 1, lane]
    word, first = 0, 0
    while word < len(shape):
        nodes, at = shape[np.uint64(word + 1)], first
        while at < first + nodes:
            own = word + 2 + 3 * (at - first)
            reading = readings[np.uint64(shape[np.uint64(own)]), np.uint64(lane)]
            at = shape[np.uint64(own + 2 - (reading <= table[np.uint64(at)]))]
        if shape[np.uint64(word)]:
            pedal += table[np.uint64(at)]
        else:
            steering += table[np.uint64(at)]
        word, first = word + 2 + 3 * nodes, first + 2 * nodes + 1
    return every(steering), every(pedal)


@Stage
def decide_trees(given: DecisionInputs) -> tuple[Lanes, Lanes]:
    """Every node is tried in order, and moves on the cars that are at it, so nothing branches.

    For each tree, the shape holds its control, its number of nodes, and each node's sensor and
    children. The table holds its thresholds and then its leaves, and a child is a place there.
    """
    due = bits(given.due)
    if due and not due & (due - 1):
        return _walk(given, lowest(due))
    shape, table = given.shape, given.table
    steering, pedal = load(given.parameters, given.row), load(given.parameters, given.row + 1)
    word, first = 0, 0
    while word < len(shape):
        is_pedal, nodes, at = shape[word], shape[word + 1], every(first)
        for node in range(nodes):
            own, place = word + 2 + 3 * node, first + node
            goes_left = load(given.readings, shape[own]) <= table[np.uint64(place)]
            at = where(at == place, where(goes_left, every(shape[own + 1]), shape[own + 2]), at)
        if is_pedal:
            pedal += gather(table, at)
        else:
            steering += gather(table, at)
        word, first = word + 2 + 3 * nodes, first + 2 * nodes + 1
    return steering, pedal


class Trees(DriverKind):
    PARAMETERS: ClassVar[tuple[str, ...]] = ("biases",)
    DECIDE: ClassVar[Stage] = decide_trees
    GENES: ClassVar[tuple[UsualGene, ...]] = (UsualGene("biases", -1, 1),)

    kind: Literal["trees"] = "trees"
    biases: tuple[Weight, ...] = Field((0.0, 0.0), min_length=2, max_length=2)
    """What is added to the steering and to the pedal."""
    trees: tuple[Tree, ...] = Field((), max_length=MAX_TREES)

    def fitted_to(self, car: Body) -> Self:
        if sum(len(tree.sensors) for tree in self.trees) > MAX_NODES:
            raise ValueError(f"over {MAX_NODES:,} nodes, which is the limit. Fit fewer trees.")
        highest = max((sensor for tree in self.trees for sensor in tree.sensors), default=0)
        if highest >= len(car.sensor_names):
            raise ValueError(
                f"a tree looks at reading {highest}, but the car has {len(car.sensor_names)}, "
                "counted from 0. Restore the sensors that it was fitted to."
            )
        return self

    def shape(self, car: Body, rows: Mapping[str, slice]) -> list[int]:
        words, first = [], 0
        for tree in self.trees:
            nodes = len(tree.sensors)
            words += [int(tree.control == "pedal"), nodes]
            for sensor, *children in zip(tree.sensors, tree.left, tree.right, strict=True):
                words += [sensor, *(first + (c if c >= 0 else nodes + ~c) for c in children)]
            first += 2 * nodes + 1
        return words

    def table(self, car: Body, track: Track | None, origin: tuple[float, float]) -> list[float]:
        return [x for tree in self.trees for x in (*rounded_down(tree.thresholds), *tree.leaves)]

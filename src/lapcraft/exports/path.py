"""Runs the engine's path planner on points that a game gives, in arrays that grow to fit them."""

from typing import Any, NamedTuple

import numpy as np

from lapcraft.compiler.translate.primitives import resize
from lapcraft.compiler.translate.program import ConstantTable, Known, Storage
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.path_planning import (
    PathArrays,
    PathCar,
    path_car,
    path_length_m,
    path_sizes,
    plan_speeds,
    space_nodes,
)

SHORTEST_M, LONGEST_M = 1e-6, 1e12


class Planner(NamedTuple):
    """What stands for the planner's arguments when it is translated."""

    car: Any
    arrays: Any

    @property
    def table(self) -> Any:
        """It is empty while there is no path."""
        return self.arrays.table


def planner_for(car: Body) -> Planner:
    def constant(name: str, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return ConstantTable(name, value.astype(np.float32))
        return Known(value, name)

    figures = (constant(f"path_{name}", value) for name, value in path_car(car)._asdict().items())
    arrays: Any = (Storage(f"path_{name}") for name in PathArrays._fields)
    return Planner(PathCar(*figures), PathArrays(*arrays))


def lay_path(planner: Planner, points: Any, closed: bool) -> bool:
    """Plan the speeds along x, y, x, y... in metres. An open path ends in a stop.

    Points that lead nowhere, or are not finite, leave no path, and this gives False.
    """
    resize(planner.table, 0)
    length_m = path_length_m(points, len(points) >> 1, closed)
    if len(points) % 2 == 1 or not SHORTEST_M < length_m < LONGEST_M:
        return False
    sizes = path_sizes(planner.car, points, closed)
    for at in range(len(sizes)):
        resize(planner.arrays[at], sizes[at])
    count = space_nodes(planner.car, planner.arrays, points, closed)
    spacing_m = path_length_m(planner.arrays.nodes, count, closed) / (count - 1 + closed)
    plan_speeds(planner.car, planner.arrays, count, spacing_m, closed, True)
    return True

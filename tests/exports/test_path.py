"""The path that an exported waypoint driver lays for itself is the engine's."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.compiler.translate.functions import translate
from lapcraft.compiler.translate.primitives import resize
from lapcraft.compiler.translate.program import Given, Local, Storage
from lapcraft.exports.path import lay_path, planner_for
from lapcraft.exports.source import printer_of
from lapcraft.model.drivers.path_planning import path_table
from lapcraft.model.drivers.waypoint_path import NODE_SIZE, NODES, SPEED_SQUARED
from tests.exports.runners import TARGETS, run

NOWHERE = [[], [1, 2], [1, 2, 1, 2, 1, 2], [0, 0, 9, 9, 5], [0, 0, np.nan, 9], [0, 0, np.inf, 9]]


def paths():
    """Points, in float32 as C# takes them, and whether they are closed."""
    wander = np.cumsum(np.random.default_rng(1).uniform(-10, 25, (30, 2)), axis=0)
    every = [
        (lc.load_track("parkland").route.points, True),
        (wander, False),
        (wander, True),
        ([[0, 0], [61, 0], [61, 0], [70, 43], [0, 0]], True),
        ([[0, 0], [1, 1]], False),
    ]
    return [(np.array(points, np.float32).astype(float), closed) for points, closed in every]


def show(planner, shown):
    resize(shown, len(planner.table))
    for at in range(len(planner.table)):
        shown[at] = planner.table[at]


@pytest.mark.parametrize(
    ("target", "driver"), [*((target, "vehicle") for target in TARGETS), ("js", "steady")]
)
def test_the_table_is_the_engines_and_a_path_to_nowhere_leaves_none(target, driver):
    car = lc.load_driver(driver).car
    planner = planner_for(car)
    assert planner.car.by_rate.value == (driver == "vehicle")
    program = translate(
        {
            lay_path: (planner, Given("points"), Local("closed", "bool")),
            show: (planner, Storage("shown", public=True)),
        }
    )
    given = [(points.ravel(), closed) for points, closed in paths()]
    given += [(points, closed) for points in NOWHERE for closed in (True, False)]
    calls = [call for each in given for call in (("lay_path", *each), ("show",), ("shown",))]
    results = run(target, printer_of(target)(program).file("Driver", []), calls)

    laid, tables = np.concatenate(results[::3]), results[2::3]
    assert laid.tolist() == [1] * len(paths()) + [0] * 2 * len(NOWHERE)
    assert not any(len(table) for table in tables[len(paths()) :])
    for (points, closed), table in zip(paths(), tables, strict=False):
        expected = path_table(points, closed, True, car)
        table = table[: len(expected)]  # An export leaves spare room after the last node.
        # On a straight the limit is rounding noise, far above any car's top speed.
        for each in (table, expected):
            speeds = each[NODES + SPEED_SQUARED :: NODE_SIZE]
            speeds[:] = speeds.clip(0, (10 * car.top_speed_mps) ** 2)
        np.testing.assert_allclose(table, expected, rtol=1e-5, atol=1e-6)

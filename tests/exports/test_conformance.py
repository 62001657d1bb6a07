"""Every kind of driver, run in every language, decides as the engine did."""

from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.exports.tree_branches import MOST_DEPTH
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import with_settings
from tests.exports.drivers import BUILT_IN, built_in, of_kind
from tests.exports.recordings import errors, record
from tests.exports.runners import RUNTIMES, TARGETS, run, target_of

KINDS = (*BUILT_IN, "linear", "trees")
NAME = '*/ "a" \'b\' """\n}{ x\r# //\u2028}\u2029}\x85} ${y} /* ]] ??/ \\'


@cache
def recording(kind):
    """Every car has the awkward name. One driver is slowed, since pace is the same for all."""
    name, track = BUILT_IN.get(kind, (None, "parkland"))
    driver = built_in(name) if name else of_kind(kind=kind)
    settings = {"car.name": NAME, "pace": 0.6 if kind == "trees" else 1}
    return record(driver, lc.load_track(track), 2, 120, settings)


@cache
def source(kind, target):
    return source_of(recording(kind).driver, target, recovery=False)


@pytest.mark.parametrize("runtime", [each for each in RUNTIMES if "C++" not in each])
@pytest.mark.parametrize("kind", KINDS)
def test_the_controls_are_the_engines(kind, runtime):
    """C++ compiles slowly, so `test_c.py` gives it every kind at once."""
    assert recording(kind).controls[..., 0].std() > 0.01
    assert errors(recording(kind), runtime, source=source(kind, target_of(runtime))).max() < 1e-4


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("kind", ["network", "waypoint"])
def test_the_source_is_tidy(kind, target):
    lines = source(kind, target).splitlines()
    assert [line for line in lines if len(line.expandtabs(4)) > 100] == []


@pytest.mark.parametrize(
    ("kind", "axes"),
    [("waypoint", "x,-y"), ("waypoint", "x,z"), ("network", "x,-z"), ("braitenberg", "x,y")],
)
def test_a_games_units_axes_signs_and_origin_change_nothing(kind, axes):
    game = Game(
        scale=0.07, axes=axes, steering="right", pedal="back", origin_x_m=-1.3, origin_y_m=0.2
    )
    assert errors(recording(kind), "js", game).max() < 1e-4


@pytest.mark.parametrize("target", TARGETS)
def test_a_name_full_of_quotes_and_comment_marks_stays_text(target):
    plain = with_settings(recording("linear").driver, {"car.name": "plain"})

    def code(text):
        return [line for line in text.splitlines() if not line.startswith(("#", "//", "--"))]

    assert "${y}" in source("linear", target)
    assert code(source("linear", target)) == code(source_of(plain, target, recovery=False))


@pytest.mark.parametrize("target", TARGETS)
def test_a_slowed_speed_splits_a_tree_where_it_does_in_float32(target):
    """Each tree adds to the pedal if the speed is over its threshold, and one speed is on each."""
    pace, speeds = np.float32(0.6), np.linspace(1, 5, 24, dtype=np.float32)
    speed = built_in("generalist").car.sensor_names.index("speed_mps")
    stump = {"control": "pedal", "sensors": [speed], "left": [-1], "right": [-2]}
    trees = [stump | {"thresholds": [x], "leaves": [0, 0.03]} for x in (speeds / pace).tolist()]
    driver = with_settings(of_kind(kind="trees", trees=trees), {"pace": 0.6})
    misses = [-1.0] * driver.car.ray_count
    both = np.column_stack([speeds, np.nextafter(speeds, 0)]).ravel().tolist()
    calls = [("decide", misses, each, 0.0, 0.0) for each in both]
    pedals = np.array(run(target, source_of(driver, target, recovery=False), calls))[:, 1]
    on, below = pedals.reshape(-1, 2).T
    assert on == pytest.approx(below, abs=1e-5)
    assert np.diff(on).min() > 0.01


@pytest.mark.parametrize("runtime", ["gdscript", "gdscript in Godot 4", "python"])
@pytest.mark.parametrize("nodes", [MOST_DEPTH - 1, 300])
def test_a_tree_is_written_out_unless_it_is_too_deep_to_parse(runtime, nodes):
    """A chain of tests, whose leaf counts the thresholds that the speed is over."""
    speed = built_in("generalist").car.sensor_names.index("speed_mps")
    chain = {
        "control": "pedal",
        "sensors": [speed] * nodes,
        "thresholds": list(range(nodes)),
        "left": [~leaf for leaf in range(nodes)],
        "right": [*range(1, nodes), ~nodes],
        "leaves": [leaf / 1000 for leaf in range(nodes + 1)],
    }
    driver = of_kind(kind="trees", trees=[chain])
    text = source_of(driver, target_of(runtime), recovery=False)
    assert ("_walk" in text) == (nodes > MOST_DEPTH)
    calls = [("decide", [-1.0] * 13, each, 0.0, 0.0) for each in (0.0, 1e-30, 20.0, 20.5, 38.5)]
    pedals = np.array(run(runtime, text, calls))[:, 1]
    assert 1000 * pedals == pytest.approx([0, 1, 20, 21, 39], abs=1e-3)

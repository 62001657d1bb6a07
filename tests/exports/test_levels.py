"""One exported `ace` serves several levels, and drives each as a file for that level alone does."""

from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.plan import with_one_plan
from lapcraft.exports.source import source_of
from lapcraft.learn.runs.load import ready_for
from tests.exports.fields import field
from tests.exports.runners import RUNTIMES, run, target_of
from tests.exports.test_ace import TRACK, ace

TRACKS = TRACK, lc.load_track("oval")


@cache
def of_two_levels():
    one, other = ace().driver, ready_for(ace(), TRACKS[1]).driver
    both = {key: getattr(one, key) + getattr(other, key) for key in ("plans", "offsets", "speeds")}
    return ace().model_copy(update={"driver": one.model_copy(update=both)})


@cache
def drives(level):
    """The calls that a game makes for the last of three cars, which the engine is racing."""
    cars, calls = field(of_two_levels(), TRACKS[level], 3), []
    for _ in range(150):
        calls.append(("drive", cars.clock_s, *cars.poses[2], np.float32(cars.poses[:2, :2])))
        cars.step()
    return calls


@cache
def alone(level):
    source = source_of(with_one_plan(of_two_levels(), TRACKS[level]), "js")
    return np.array(run("js", source, drives(level)))


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_the_level_can_be_changed_during_play(runtime, tmp_path):
    [path] = lc.export(of_two_levels(), target_of(runtime), tmp_path / RUNTIMES[runtime][0])
    source = path.read_text("utf-8")
    assert source.index('"parkland"') < source.index('"oval"')
    calls = [*drives(0), ("level", 1), *drives(1), ("level", 0), *drives(0)]
    controls = [each for each in run(runtime, source, calls) if len(each)]
    np.testing.assert_allclose(controls, np.vstack([alone(0), alone(1), alone(0)]), atol=1e-4)
    assert np.abs(alone(0) - alone(1)).max() > 0.1


def test_a_file_of_many_levels_drives_its_last():
    """So many are chosen among by a function that is not written out."""
    two = of_two_levels().driver
    six = two.model_copy(update={k: getattr(two, k) * 3 for k in ("plans", "offsets", "speeds")})
    source = source_of(ace().model_copy(update={"driver": six}), "python")
    controls = run("python", source, [("level", 5), *drives(1)])[1:]
    np.testing.assert_allclose(controls, alone(1), atol=1e-4)


@pytest.mark.parametrize("level", [2, -1, 0.5])
def test_a_level_that_it_lacks_is_refused(level):
    with pytest.raises(AssertionError, match="RangeError: Set level to one of"):
        run("js", source_of(of_two_levels(), "js"), [("level", level), drives(0)[0]])


def test_a_run_on_several_tracks_exports_them_all_in_order(tmp_path):
    keys = {"generations": 1, "threads": 1, "out": tmp_path / "run"}
    trained = lc.train("ace", track=["oval", "parkland"], **keys)
    [path] = lc.export(trained.folder, "js", tmp_path / "driver.mjs")
    source = path.read_text("utf-8")
    assert source.index('"oval"') < source.index('"parkland"')

"""The public names, and stepping or scoring cars from Python."""

import tracemalloc

import numpy as np
import pytest

import lapcraft as lc
from tests.learn.samples import DOCS, SMALL, lapper


def test_every_public_name_imports_and_is_in_the_manual():
    manual = (DOCS / "python.md").read_text()
    for name in lc.__all__:
        assert getattr(lc, name).__name__ == name
        assert f"`{name}" in manual
    with pytest.raises(AttributeError):
        _ = lc.prepare


def test_a_stepped_driver_laps_as_it_races():
    sim = lc.Simulation(lapper().track, driver=lapper().driver, settings={"rules.laps": 2})
    while sim.ended[0] == "driving":
        sim.step()
    assert tuple(sim.laps_s()) == lc.race(lapper().driver, track=sim.track, laps=2)[0].laps_s
    assert (sim.terminated[0], sim.truncated[0], sim.laps[0]) == (True, False, 2)


def test_asking_for_one_cars_laps_copies_nothing_of_the_other_cars():
    sim = lc.Simulation("hangar", 4000)
    tracemalloc.start()
    laps_s, (_, peak) = sim.laps_s(3999), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert laps_s == []
    assert peak < sim.cars


def test_each_car_has_its_own_numbers_and_is_reset_alone():
    sim = lc.Simulation(
        "parkland",
        np.int64(3),
        settings={"rules.time_limit_s": 1, "car.drag_kgpm": np.float32(0)},
        parameters={"car.drive_mps2": [1, 2, 4]},
    )
    while not sim.truncated.all():
        sim.step([0, 1])
    assert sim.velocities[:, 0] == pytest.approx([1, 2, 4], rel=0.03)
    sim.reset([1])
    assert sim.ended.tolist() == ["timeout", "driving", "timeout"]
    assert sim.poses[1] == pytest.approx(sim.track.starts[0], abs=1e-3)


def test_a_problem_scores_as_training_does_whatever_the_batch():
    problem = lc.Problem(SMALL, threads=1)
    genomes = np.random.default_rng(1).normal(size=(40, problem.size))
    scores = problem.evaluate(genomes)
    assert scores.std() > 0
    assert problem.car_steps > 0
    assert np.array_equal(problem.evaluate(genomes[7:9]), scores[7:9])
    assert not np.array_equal(problem.evaluate(genomes, generation=1), scores)
    assert problem.evaluate(genomes[:0]).shape == (0,)
    assert not any(problem.driver(np.zeros(problem.size)).driver.weights)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lc.Simulation("hangar", 1e3), "cars: got 1000.0"),
        (lambda: lc.Simulation("hangar", seed=None), "seed: got None"),
        (lambda: lc.Simulation("hangar", threads=1.5), "threads: got 1.5"),
        (lambda: lc.Simulation("hangar", start="moveing"), '"moving"'),
        (lambda: lc.Simulation("hangar", parameters={"car.mass": 1}), '"car.mass_kg"'),
        (lambda: lc.Simulation("hangar", parameters={"car.mass_kg": -1}), "car.mass_kg: got"),
        (
            lambda: lc.Simulation("hangar", 10**6, settings={"driver.hidden": [1000]}),
            "GB of memory",
        ),
        (lambda: lc.Simulation("hangar").step(), "no driver"),
        (lambda: lc.Simulation("hangar").step([0, np.nan]), "NaN"),
        (lambda: lc.Simulation("hangar", 3).step([0, 0, 0]), r"shape \(3, 2\)"),
        (lambda: lc.Simulation("hangar").reset([4]), "mask or indices"),
        (lambda: lc.Simulation("hangar").laps_s(1), "car: got 1"),
        (lambda: lc.Problem(SMALL).evaluate([[1, 2], [3]]), "array of numbers"),
        (lambda: lc.Problem(SMALL).evaluate([[1, 2]]), r"got \(1, 2\)"),
        (lambda: lc.train(lapper().track), "Expected a path; got Track"),
        (lambda: lc.train(SMALL, out=""), "empty"),
        (lambda: lc.race(lapper()), "got Run"),
        (lambda: lc.race([]), "drivers: got 0"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(lc.InputError, match=message):
        call()


def test_track_options_reach_a_named_track_and_a_runs_own(tmp_path):
    shorter = {"length_m": 100}
    options = {"track": "hangar", "generations": 1, "threads": 1, "out": tmp_path / "run"}
    assert lc.train(track_options=shorter, **options).track.length_m == pytest.approx(100)
    ideal_s = [
        lc.race(tmp_path / "run", laps=1, track_options=each)[0].ideal_lap_s
        for each in (None, {"scale": 2})
    ]
    assert ideal_s[1] > 1.2 * ideal_s[0]
    with pytest.raises(lc.InputError, match="--track"):
        lc.export("steady", "js", tmp_path / "driver.mjs", track_options=shorter)

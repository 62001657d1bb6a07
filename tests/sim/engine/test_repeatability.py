"""A run's result is the same bytes however it is scheduled."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lapcraft as lc
from tests.learn.evolution.recipes import genomes_for, make_problem
from tests.sim.engine import rigs


@pytest.mark.parametrize("decision_steps", [1, 3])
def test_a_score_depends_on_no_lane_batch_or_thread(tmp_path, decision_steps):
    settings = {"decision_steps": decision_steps, "car.rays.0.noise": 0.01, "trials.starts": 3}
    problem = make_problem(tmp_path, settings)
    genomes = genomes_for(problem, 70)
    scores = problem.evaluate(genomes, 4)
    steps = problem.car_steps
    assert len(set(scores)) == 70

    order = np.random.default_rng(1).permutation(70)
    assert problem.evaluate(genomes[order], 4).tobytes() == scores[order].tobytes()
    parts = [problem.evaluate(part, 4) for part in np.split(genomes, [0, 1, 2, 18, 35])]
    assert np.concatenate(parts).tobytes() == scores.tobytes()
    for threads in (2, 5):
        shared = make_problem(tmp_path, settings, threads=threads)
        assert shared.evaluate(genomes, 4).tobytes() == scores.tobytes()
        assert shared.car_steps == steps
    with ThreadPoolExecutor(2) as pool:
        for at_once in pool.map(shared.evaluate, [genomes] * 2, [4] * 2):
            assert at_once.tobytes() == scores.tobytes()
    assert (problem.evaluate(genomes, 5) != scores).all()


@pytest.mark.parametrize("decision_steps", [1, 3])
def test_stepping_gives_the_scores_that_rolling_out_does(tmp_path, decision_steps):
    problem = make_problem(
        tmp_path, {"decision_steps": decision_steps, "trials.start": "line", "trials.starts": 1}
    )
    genomes = genomes_for(problem, 40)
    drivers = [problem.driver(genome) for genome in genomes]
    sim = lc.Simulation(
        rigs.load_track("parkland"),
        40,
        driver=drivers[0],
        settings={"rules.time_limit_s": drivers[0].rules.time_limit_s},
        parameters={"driver.weights": [driver.driver.weights for driver in drivers]},
        threads=1,
    )
    while (sim.ended == "driving").any():
        sim.step()
    assert len(set(sim.ended)) >= 3
    assert problem.evaluate(genomes).tobytes() == sim.scores.tobytes()
    assert problem.car_steps == round(sim.time_s.sum() / drivers[0].car.step_s)


def test_a_stepped_car_depends_on_no_lane_neighbour_or_thread():
    track, random, cars = rigs.load_track("parkland"), np.random.default_rng(2), 1100
    car = rigs.car_table(rays=[{"angles_deg": [-40, 0, 40], "range_m": 90}])
    poses, _ = rigs.poses_on_road(track, random, cars, 0.5, 0.3)
    controls = random.uniform(-0.3, 0.3, (cars, 2))

    def run(which, threads=1):
        sim = lc.Simulation(track, len(which), car=car, threads=threads)
        sim.reset(poses=poses[which], speed_mps=25)
        states = rigs.hold(sim, controls[which], 0.8)
        return np.column_stack([states[-1], sim.readings, sim.progress_m, sim.terminated])

    everyone = run(np.arange(cars))
    assert 0.1 < everyone[:, -1].mean() < 0.9
    assert run(np.arange(cars), threads=2).tobytes() == everyone.tobytes()
    for which in ([1099], random.permutation(cars)[:37]):
        assert run(which).tobytes() == everyone[which].tobytes()


def test_a_reset_car_keeps_nothing_of_its_last_run_and_disturbs_no_other():
    track, random = rigs.load_track("flyover"), np.random.default_rng(3)
    car = rigs.make_car(rays=[{"angles_deg": [-40, 0, 40], "range_m": 90}])
    old, new = (rigs.poses_on_road(track, random, 40, 0.5, 0.2)[0] for _ in range(2))
    controls, chosen = random.uniform(-0.3, 0.3, (40, 2)), random.random(40) < 0.5
    sim, left_alone, fresh = (rigs.simulate(track, car, at, 20, {}) for at in (old, old, new))
    for each in (sim, left_alone):
        rigs.hold(each, controls, 0.7)
    sim.reset(chosen, poses=new[chosen], speed_mps=20)

    def run(each):
        states = rigs.hold(each, controls, 1)[-1]
        return np.column_stack([states, each.readings, each.scores, each.time_s, each.terminated])

    np.testing.assert_array_equal(run(sim), np.where(chosen[:, None], run(fresh), run(left_alone)))

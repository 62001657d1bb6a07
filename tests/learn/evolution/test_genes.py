"""From a genome to a driver."""

import numpy as np
import pytest

import lapcraft as lc
from tests.learn.evolution.recipes import WEIGHTS, genomes_for, make_problem
from tests.oracle import network as oracle
from tests.sim.engine import rigs

FANS = [
    {"angles_deg": [30, 0, -30, 180], "range_m": [40, 90, 40, 10]},
    {"angles_deg": [80], "range_m": 20, "y_m": 1},
    {"angles_deg": [-80], "range_m": 20, "y_m": -1},
]
MIRRORED = {**WEIGHTS, "mirrored": True}


def in_a_mirror(inputs):
    return inputs[[2, 1, 0, 3, 5, 4, 6, 7, 8]] * [1, 1, 1, 1, 1, 1, 1, -1, -1]


def assert_treats_both_sides_alike(network):
    shape = network.weights, network.hidden, network.direct_links
    for inputs in np.random.default_rng(1).uniform(-1, 1, (5, 9)):
        steering, pedal = oracle.decide(inputs, *shape)
        assert oracle.decide(in_a_mirror(inputs), *shape) == pytest.approx((-steering, pedal))


def mirrored_problem(folder, hidden=(4,), direct_links=True, fans=FANS, gene=MIRRORED):
    network = {"hidden": list(hidden), "direct_links": direct_links}
    return make_problem(folder, car=rigs.car_table(rays=fans), driver=network, genes=[gene])


@pytest.mark.parametrize("hidden", [(), (2,), (5,), (4, 3), (3, 2, 5)], ids=str)
@pytest.mark.parametrize("direct_links", [False, True])
def test_mirrored_weights_treat_both_sides_alike(tmp_path, hidden, direct_links):
    problem = mirrored_problem(tmp_path, hidden, direct_links)
    assert_treats_both_sides_alike(problem.driver(genomes_for(problem, 2)[1]).driver)
    each = np.array([problem.driver(genome).driver.weights for genome in np.eye(problem.size)])
    assert np.linalg.matrix_rank(each) == problem.size
    assert 0.4 < problem.size / each.shape[1] < 0.65


def test_bounds_do_not_break_the_mirror(tmp_path):
    problem = mirrored_problem(tmp_path, gene={**MIRRORED, "low": -0.5, "high": 0.5})
    network = problem.driver(genomes_for(problem, 2)[1]).driver
    assert (min(network.weights), max(network.weights)) == (-0.5, 0.5)
    assert_treats_both_sides_alike(network)


def test_a_mirrored_driver_takes_the_mirrored_path(tmp_path):
    problem = mirrored_problem(tmp_path)
    driver = problem.driver(0.5 * genomes_for(problem, 2)[1])
    track = rigs.hand_made([rigs.box(-50, -20, 50, 20)], [(-40, 0), (0, 0), (40, 0)], 20, False)
    sim = lc.Simulation(track, 2, driver=driver, settings=rigs.ENDLESS)
    sim.reset(poses=[[-30, 5, 0.2], [-30, -5, -0.2]], speed_mps=10)
    states = rigs.hold(sim, None, 1)
    assert np.abs(states[..., 5]).max() > 0.05
    np.testing.assert_allclose(states[:, 0], states[:, 1] * [1, -1, -1, 1, -1, -1], atol=1e-3)


@pytest.mark.parametrize("change", [{"angles_deg": [-81]}, {"range_m": 21}, {"y_m": 1}])
def test_lopsided_sensors_leave_every_weight_free(tmp_path, change):
    problem = mirrored_problem(tmp_path, fans=[*FANS[:2], {**FANS[2], **change}])
    assert problem.size == oracle.weight_count(9, (4,), True)


def test_any_number_can_be_a_gene(tmp_path):
    genes = [
        {"name": "car.mass_kg", "low": 1000, "high": 2000},
        {"name": "car.rays.0.angles_deg", "low": -80, "high": 60, "unit": 10},
    ]
    problem = make_problem(tmp_path, genes=genes)

    def figures(genome):
        car = problem.driver(genome).car
        return car.mass_kg, *car.rays[0].angles_deg

    assert figures(np.zeros(6)) == (1200, -70, -25, 0, 25, 60)
    assert figures([0.5, -2, 1, 0.25, 9, -1]) == (1450, -80, -15, 2.5, 60, 50)


def test_a_genome_scores_as_the_driver_that_it_stands_for(tmp_path):
    genes = [
        WEIGHTS,
        {"name": "car.drive_mps2", "low": 2, "high": 9},
        {"name": "car.width_m", "low": 1, "high": 5},
        {"name": "car.rays.0.angles_deg", "low": -120, "high": 120},
        {"name": "car.rays.0.range_m", "low": 5, "high": 400},
    ]
    problem = make_problem(tmp_path, {"trials.start": "line", "trials.starts": 1}, genes=genes)
    genomes = genomes_for(problem, 8)
    for genome, score in zip(genomes, problem.evaluate(genomes), strict=True):
        driver = problem.driver(genome)
        settings = {"rules.time_limit_s": 6}
        sim = lc.Simulation(rigs.load_track("parkland"), driver=driver, settings=settings)
        while sim.ended[0] == "driving":
            sim.step()
        assert sim.scores[0] == score


@pytest.mark.parametrize(
    ("genes", "message"),
    [
        ([{"name": "car.mas_kg", "low": 1, "high": 2}], "car.mass_kg"),
        ([{"name": "car.mass_kg", "low": -1, "high": 2}], "bounds"),
        ([{"name": "car.mass_kg", "low": 2, "high": 2}], "less than"),
        ([{"name": "car.mass_kg", "low": -2, "high": 2, "mirrored": True}], "cannot be mirrored"),
        ([{**MIRRORED, "low": -0.3}], "minus high"),
        ([WEIGHTS, WEIGHTS], "twice"),
    ],
)
def test_a_wrong_gene_is_explained(tmp_path, genes, message):
    with pytest.raises(lc.InputError, match=message):
        make_problem(tmp_path, genes=genes)


def test_the_pedal_has_a_unit_of_its_own(tmp_path):
    def decision(**units):
        problem = mirrored_problem(tmp_path, gene={**MIRRORED, "unit": 0.001, **units})
        network = problem.driver(np.random.default_rng(1).normal(size=problem.size)).driver
        return oracle.decide(np.linspace(0, 1, 9), network.weights, network.hidden, True)

    steering, pedal = decision()
    assert decision(pedal_unit=0.004) == pytest.approx((steering, 4 * pedal), rel=1e-3)

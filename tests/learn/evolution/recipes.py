"""A small recipe that inherits nothing."""

import numpy as np
import tomli_w

import lapcraft as lc
from tests.sim.engine import rigs

WEIGHTS = {"name": "driver.weights", "low": -20, "high": 20, "unit": 1}
RECIPE = {
    "extends": "",
    "tracks": ["parkland"],
    "generations": 1,
    "decision_steps": 2,
    "car": rigs.car_table(rays=[{"angles_deg": [-70, -25, 0, 25, 70], "range_m": 80}]),
    "driver": {"kind": "network", "hidden": [3], "direct_links": True, "steering_taper": 10},
    "rules": {"time_limit_s": 6, "score": {"pace": 1, "crash_speed": -0.1}},
    "genes": [WEIGHTS],
    "trials": {"starts": 2, "start": "moving", "margin": 0, "check_laps": 2},
    "optimiser": {"kind": "cma", "population": 32, "sigma": 0.5},
}


def write_recipe(folder, **changes):
    path = folder / "small.toml"
    path.write_text(tomli_w.dumps({**RECIPE, **changes}))
    return path


def make_problem(folder, settings=None, track=None, threads=1, **changes):
    track = track or rigs.load_track("parkland")
    recipe = write_recipe(folder, **changes)
    return lc.Problem(recipe, track=track, settings=settings, threads=threads)


def genomes_for(problem, count):
    random = np.random.default_rng(1)
    return random.normal(size=(count, problem.size)) * np.geomspace(0.02, 1, count)[:, None]

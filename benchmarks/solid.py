"""What solid cars cost: the standard job's cars and track, in races instead of as ghosts."""

import statistics
import time

import numpy as np

from benchmarks.speed import in_turn, ratio
from benchmarks.standard_job import Job, rate
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import make_entries
from lapcraft.sim.race import Race

ROUND_THE_TRACK = 200
"""Every race is as dense as this many cars all round Spielberg, which is one each 22 m."""
RULES = {"walls": "bounce", "stall_s": 0, "wrong_way_lengths": 0, "time_limit_s": 10}


def solid_rate(job: Job, size: int, count: int) -> float:
    """Car-steps a second in `count` races of `size`, each on another stretch of the track."""
    parameters = Parameters(job.driver)
    group = Group(job.track, parameters, job.driver.rules.model_copy(update=RULES))
    values = np.tile(parameters.defaults, (size * count, 1))
    values[:, parameters.rows["driver.weights"]] = job.weights(size * count)
    entries = make_entries(group.course, job.starts(ROUND_THE_TRACK), (1,))
    batch = CarBatch(group, range(size), values, np.resize(entries, size * count))
    race = Race([batch], solid=True, clear_queues=False)
    began = time.perf_counter()
    return float(race.finish()[0].steps.sum()) / (time.perf_counter() - began)


def main() -> None:
    job = Job()
    problem, weights = job.problem(), job.weights()
    solid_rate(job, 16, 1)
    rates = in_turn(
        standard=lambda: rate(problem, weights),
        of_16=lambda: solid_rate(job, 16, 50),
        of_20=lambda: solid_rate(job, 20, 40),
        of_200=lambda: solid_rate(job, 200, 4),
    )
    for name, values in rates.items():
        print(f"{name:10}{statistics.median(values) / 1e6:6.2f} M car-steps/s")
    print("Time per car-step, races of 16 over the standard job:", end=" ")
    print(ratio(rates["standard"], rates["of_16"]))
    print("Races of 200 over races of 20:", ratio(rates["of_20"], rates["of_200"]))

"""The standard job. Its track, rays, driver and size are fixed, so that figures compare."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np

import lapcraft as lc
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.course import prepare_course
from lapcraft.sim.engine.starts import StartingPlaces, Starts

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
RECIPE = Path(__file__).with_name("standard_job.toml")
WEIGHTS = Path(__file__).with_name("standard_weights.json")
"""A network that was evolved on Spielberg by that recipe."""
GENOMES = 256
"""Each is driven from four starts."""
SPREAD = 0.003
"""Each car's weights differ from the stored network's by this much."""


def circuit(name: str) -> Path:
    return DATA / "tum" / "tracks" / f"{name}.csv"


class Job:
    def __init__(self, track: lc.Track | None = None) -> None:
        self.track = track or lc.load_track(circuit("Spielberg"))
        self._centre = np.array(json.loads(WEIGHTS.read_text()))
        self.driver = self.problem().driver(self._centre)

    def problem(self, threads: int = 1, settings: dict[str, Any] | None = None) -> lc.Problem:
        return lc.Problem(RECIPE, track=self.track, threads=threads, settings=settings)

    def weights(self, count: int = GENOMES) -> Floats:
        noise = np.random.default_rng(0).normal(size=(count, len(self._centre)))
        return self._centre + SPREAD * noise

    def starts(self, count: int) -> Starts:
        places = StartingPlaces(self.track, prepare_course(self.track, 0, 0), self.driver.car)
        return places.spread(count, np.random.default_rng(0), moving=True)


def rate(problem: lc.Problem, genomes: Floats) -> float:
    """Steps a second of cars that are still driving, in one call of `evaluate`."""
    steps, began = problem.car_steps, time.perf_counter()
    problem.evaluate(genomes)
    return (problem.car_steps - steps) / (time.perf_counter() - began)

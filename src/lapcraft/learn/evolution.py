"""Evolution, a generation at a time. Nothing in it reads the clock, so it repeats exactly."""

import math
from collections.abc import Mapping

import numpy as np

from lapcraft.learn.cma import Cma, CmaSettings
from lapcraft.learn.trials import Trials
from lapcraft.tracks.track import Floats

_BREEDING = 0
"""A stream of random numbers."""
_CHECKED_GENOMES = 3
"""The best few of a generation are checked, beside the optimiser's centre."""
_MOST_BETWEEN_CHECKS = 12


class Evolution:
    def __init__(self, trials: Trials, settings: CmaSettings) -> None:
        self.trials = trials
        self.optimiser = Cma(settings, trials.genes.size)
        self.generation = 0
        self.champion = np.zeros(trials.genes.size)
        """The genome that did best in a check."""
        self.best_lap_s: float | None = None
        self.milestones: dict[int, Floats] = {}
        """The champion at generations 1, 4, 16, 64…"""
        self._merit = -math.inf
        self._next_check = 1

    def step(self) -> Floats:
        """Breed and score one generation, and return its scores."""
        self.generation += 1
        random = np.random.default_rng([self.trials.seed, _BREEDING, self.generation])
        genomes = self.optimiser.ask(random)
        scores = self.trials.score(genomes, self.generation)
        self.optimiser.tell(scores)
        milestone = self.generation == 4 ** len(self.milestones)
        if milestone or self.generation >= self._next_check:
            best = np.argsort(-scores, kind="stable")[:_CHECKED_GENOMES]
            # The driver that the run began with is a candidate too, so none is ever made worse.
            first = [self.champion] if self.generation == 1 else []
            self._check(np.vstack([*first, self.optimiser.centre, genomes[best]]))
        if milestone:
            self.milestones[self.generation] = self.champion
        return scores

    def _check(self, genomes: Floats) -> None:
        checked = self.trials.check(genomes)
        best = int(checked.merit.argmax())
        if checked.merit[best] >= self._merit:
            self._merit, self.champion = float(checked.merit[best]), genomes[best]
            lap_s = float(checked.best_lap_s[best])
            self.best_lap_s = None if math.isnan(lap_s) else lap_s
        # A check costs as much as a generation, and matters less as gains slow down.
        self._next_check = self.generation + min(1 + self.generation // 16, _MOST_BETWEEN_CHECKS)

    def state(self) -> dict[str, Floats]:
        """All that `restore` needs, as plain arrays."""
        counts = self.generation, self._next_check, self.trials.car_steps
        return {
            "counts": np.array(counts, float),
            "champion": self.champion,
            "standing": np.array([self._merit, self.best_lap_s or math.nan]),
            "milestones": np.reshape(list(self.milestones.values()), (-1, len(self.champion))),
            **{f"optimiser.{key}": value for key, value in self.optimiser.state.items()},
        }

    def restore(self, state: Mapping[str, Floats]) -> None:
        """Raises KeyError or ValueError if `state` is not from an evolution like this one."""
        for key, own in self.state().items():
            rows = key == "milestones"
            if state[key].shape[rows:] != own.shape[rows:]:
                raise ValueError(f"{key} has another size")
        self.generation, self._next_check, self.trials.car_steps = map(int, state["counts"])
        self.champion = state["champion"]
        self._merit, lap_s = map(float, state["standing"])
        self.best_lap_s = None if math.isnan(lap_s) else lap_s
        self.milestones = {4**power: genome for power, genome in enumerate(state["milestones"])}
        self.optimiser.state = {key: state[f"optimiser.{key}"] for key in self.optimiser.state}

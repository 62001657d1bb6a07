"""The experiments: breeding under each condition, and changing the game in mid-run."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lapcraft.learn.training.search import Generation, InMemoryTraining
from lapcraft.model.cars.presets import PRESETS
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.studies.driving import driven

RECIPE = "neurocars"
_CORNERING_PERCENTILE = 90
_TUNED_KEYS = (
    "top_speed_mps",
    "drive_mps2",
    "drag_kgpm",
    "friction",
    "front_stiffness_per_rad",
    "rear_stiffness_per_rad",
)
"""The recipe's engine was chosen to put the published score in reach, and its tyres to drift."""


class CarPopulation(NamedTuple):
    """How many cars are bred, and whether they have the recipe's engine and tyres or the `gt`'s."""

    cars: int
    tuned: bool = True

    @property
    def name(self) -> str:
        return f"{self.cars} {'tuned' if self.tuned else 'untuned'} cars"

    @property
    def settings(self) -> dict[str, Any]:
        gt = PRESETS["gt"]
        untuned = {f"car.{key}": gt[key] for key in _TUNED_KEYS}
        untuned["car.gauges.0.full_scale"] = gt["top_speed_mps"]
        return {"optimiser.population": self.cars, **({} if self.tuned else untuned)}


NATURAL = CarPopulation(12, tuned=False)
"""The source's code has 12 cars. Its write-up gives no engine or tyres, so they are our default."""


class Condition(NamedTuple):
    """What the cars are bred for: the recipe, with these changes."""

    name: str
    settings: Mapping[str, Any] = {}
    source: str = "oval"
    scale: float = 1.0
    reverse: bool = False

    @property
    def track(self) -> Track:
        return _track(self.source, self.scale, self.reverse)


HIGH_TRACTION = Condition("high traction")
LOW_TRACTION = Condition("low traction", {"car.traction": 0.4})
NO_BONUS = Condition("no time bonus", {"rules.score.time_left": 0})
CHANGES = (
    LOW_TRACTION,
    # The bends cannot be taken at top speed, so the old way of driving fails.
    Condition("ice", {"car.traction": 0.2}),
    Condition("the oval reversed", reverse=True),
    # 675 m long and 10 m wide, with hairpins.
    Condition("a twisting circuit", source="hangar", scale=4.5),
)


class Breeding(NamedTuple):
    """How some generations went."""

    best: Floats
    """Each one's best score."""
    lapped: list[float]
    """The share of each one's cars that completed a lap."""
    lap_s: list[float | None]
    """Each one's median lap, among the cars that completed one."""
    champion: Driver
    """The last one's best."""
    slip_deg: float
    """The slip angle that the champion exceeds for a tenth of its run."""


class NeurocarsExperiments(NamedTuple):
    """All that is done with one seed and one population, by the condition's name."""

    afresh: dict[str, Breeding]
    adapted: dict[str, Breeding]
    """Going on from the last generation on high traction."""


def run_experiments(
    seed: int, population: CarPopulation, generations: int, after_change: int
) -> NeurocarsExperiments:
    conditions = (HIGH_TRACTION, NO_BONUS, *CHANGES)
    searches = {
        condition.name: InMemoryTraining(
            RECIPE,
            seed=seed,
            tracks=condition.track,
            settings={**population.settings, **condition.settings},
        )
        for condition in conditions
    }
    afresh = {
        condition.name: _breed(searches[condition.name], condition, generations)
        for condition in conditions
    }
    trained = searches[HIGH_TRACTION.name]
    adapted = {
        condition.name: _breed(
            trained.carry_on(condition.settings, tracks=condition.track), condition, after_change
        )
        for condition in CHANGES
    }
    return NeurocarsExperiments(afresh, adapted)


def _breed(search: InMemoryTraining, condition: Condition, generations: int) -> Breeding:
    bred = search.run(generations)
    champion = search.driver(bred[-1].genomes[bred[-1].scores.argmax()])
    drive = driven(
        condition.name, champion, condition.track, time_limit_s=champion.rules.time_limit_s
    )
    return Breeding(
        best=np.array([generation.scores.max() for generation in bred]),
        lapped=[generation.results.lapped for generation in bred],
        lap_s=[_median_lap_s(generation) for generation in bred],
        champion=champion,
        slip_deg=float(np.percentile(np.abs(drive.slip_deg), _CORNERING_PERCENTILE)),
    )


def _median_lap_s(generation: Generation) -> float | None:
    laps_s = generation.results.best_lap_s[generation.results.laps > 0]
    return float(np.median(laps_s)) if len(laps_s) else None


@cache
def _track(source: str, scale: float, reverse: bool) -> Track:
    return load_track(source, scale=scale, reverse=reverse)

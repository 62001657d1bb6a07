"""Probes try a driver as its users will: from rest, anywhere, at any pace, and with noise.

A driver is kept for its speed, less a price for each probe that it fails.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from lapcraft.io.schema import Schema
from lapcraft.learn.evolution.drills import Drill
from lapcraft.learn.evolution.results import Results
from lapcraft.learn.evolution.trial import Trial
from lapcraft.learn.evolution.variety import TrackKey
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.driver import LEAST_PACE
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.group import Outcome
from lapcraft.sim.engine.parameters import Parameters, Values
from lapcraft.sim.engine.starts import StartingPlaces, Starts

_ASTRAY_RAD = np.radians(5)
_MOST_NOISE_WIDTHS = 0.1
_EARLY_GENERATIONS = 50
_DRILLS_FROM_A_ROUND = 6
"""On each track."""
_DRILL_SPARE_S = 3.0
"""A drill goes on for at least this long after the moment at which its probe failed."""


class Round(Schema):
    count: int = Field(ge=1, le=10_000)
    """The probes on each track."""
    seconds: float = Field(gt=0, le=3600)
    """The length of each."""
    always: bool = False
    """Whether to drive the round even once the driver cannot beat the saved one."""


class Probes(Schema):
    rounds: tuple[Round, ...] = Field((), max_length=16)
    """The rounds of probes. `[]` turns probes off."""
    least_pace: float = Field(1.0, ge=LEAST_PACE, le=1)
    """A third of the probes are driven at a pace from this to 1."""
    noise_m: float = Field(0.0, ge=0, le=100)
    """Three probes in four have this position noise, or a tenth of the car's width if that is
    less."""
    drills: float = Field(0.0, ge=0, le=1)
    """The share of generations that repeat a lately failed probe. If it is above 0, the others
    train with noise, and some at a lower pace."""

    def noise_for(self, car: Body) -> float:
        return min(self.noise_m, _MOST_NOISE_WIDTHS * car.width_m)

    def training(
        self, trial: Trial, drills: Sequence[Drill], limit_s: float, random: np.random.Generator
    ) -> Trial:
        """A generation's trial as one of its track's drills, or else with some noise.

        Early ones are often slow, since a driver that has learnt to slide round a hairpin cannot
        later be taught to steer round it. Later that would only cost it speed.
        """
        drilled, slow, slowing, noise_share = random.random(4).tolist()
        own = [drill for drill in drills if TrackKey(drill.track) == trial.track]
        if own and drilled < self.drills:
            drill = own[random.integers(len(own))]
            trial = trial._replace(drill=drill, time_limit_s=max(limit_s, drill.seconds))
            return trial._replace(pace=drill.pace, noise_share=drill.noise_share)
        slowing *= slow < 0.5 / (1 + trial.generation / _EARLY_GENERATIONS)
        return trial._replace(pace=1 - (1 - self.least_pace) * slowing, noise_share=noise_share)

    def applied(
        self,
        parameters: Parameters,
        values: Values,
        paces: Floats | float,
        noise_shares: Floats | float,
    ) -> Values:
        """A copy of `values` at no more than these paces, and with at least this much noise."""
        pace, noise = (parameters.rows[name].start for name in ("pace", "car.position_noise_m"))
        values, noise_m = values.copy(), noise_shares * self.noise_for(parameters.driver.car)
        values[:, pace] = np.minimum(values[:, pace], paces)
        values[:, noise] = np.maximum(values[:, noise], noise_m)
        return values


class Conditions(NamedTuple):
    """Of a round's probes on one track."""

    starts: Starts
    paces: Floats
    noise_shares: Floats

    @classmethod
    def drawn(
        cls, probes: Probes, places: StartingPlaces, count: int, random: np.random.Generator
    ) -> Self:
        starts = places.spread(count, random, moving=False)
        starts.poses[:, 2] += random.uniform(-_ASTRAY_RAD, _ASTRAY_RAD, count)
        ranks = random.permutation(count)
        # Evenly, but denser at both ends: just below full pace there is no spare grip for an error.
        slowing = np.sin(np.pi / 2 * ((ranks + random.random()) * 3 / count - 2).clip(min=0)) ** 2
        return cls(starts, 1 - (1 - probes.least_pace) * slowing, (ranks % 4 > 0).astype(float))

    def drills(self, track: int, outcome: Outcome, step_s: float) -> list[Drill]:
        """Some of those that failed, from all round the track."""
        runs, (poses, _, along_m) = np.flatnonzero(failed(outcome)), self.starts
        seconds = outcome.steps * step_s + _DRILL_SPARE_S
        table = np.column_stack([poses, along_m, self.paces, self.noise_shares, seconds])
        stride = max(-(-len(runs) // _DRILLS_FROM_A_ROUND), 1)
        return [Drill(track, *row) for row in table[runs[::stride]].tolist()]


def failed(outcome: Outcome | Results) -> NDArray[np.bool_]:
    """Whether each run ended by a fault of its driver."""
    return np.asarray((outcome.ended != Ending.TIMEOUT) & (outcome.ended != Ending.FINISHED))

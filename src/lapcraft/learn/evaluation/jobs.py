"""The work of an evaluation. A job holds all that it needs, and reads no file.

Jobs and their results can be pickled, unless one holds a function that cannot.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from lapcraft.learn.racing.standings import ideal_lap_s
from lapcraft.learn.runs.load import ready_for
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.track import Track
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.controllers.policy import Policy
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import StartingPlaces, Starts, are_clear, make_entries
from lapcraft.sim.race import Race

ASTRAY_DEG = 3.0
"""The most that a car starts turned from the road's direction."""
_ASIDE_WIDTHS = 0.5
"""The most that it starts to the side of an open road's own start, in its widths."""
_HALVINGS = 6


class Attempt(NamedTuple):
    """One seed's run."""

    ended: str
    laps_s: tuple[float, ...]
    contacts: int


@dataclass(frozen=True)
class DriveJob:
    """One driver on one track, with a car for each seed. Gives an `Attempt` for each."""

    driver: Driver
    """Under rules that end its run. If it has the track to rehearse, the job does that first."""
    track: Track
    seeds: range
    policy: Policy | None = None
    """If `driver` is its placeholder."""

    @property
    def rehearses(self) -> bool:
        """Whether it is sure to, which takes many times as long as the drive."""
        return isinstance(self.driver.driver, Ace) and not self.driver.driver.plans

    @property
    def portable(self) -> bool:
        return self.policy is None or self.policy.portable

    def __call__(self) -> list[Attempt]:
        with threadpool_limits(1, "blas"):  # It rounds otherwise on other numbers of threads.
            driver = ready_for(self.driver, self.track, threads=1)
            group = Group(self.track, Parameters(driver), driver.rules)
            entries = seeded_entries(self.track, group.course, driver.car, self.seeds)
            batch = CarBatch(group, [0], group.parameters.defaults[None], entries, [driver])
            (came,) = Race([batch], controllers={0: self.policy} if self.policy else {}).finish()
        return [
            Attempt(Ending(ended).name.lower(), tuple(came.lap_times(run)), int(came.contacts[run]))
            for run, ended in enumerate(came.ended)
        ]


@dataclass(frozen=True)
class Ideal:
    """Gives a car's ideal lap on a track, or None."""

    car: Body
    track: Track
    portable = True

    def __call__(self) -> float | None:
        with threadpool_limits(1, "blas"):
            return ideal_lap_s(self.track, self.car)


def seeded_entries(track: Track, course: Course, car: Body, seeds: range) -> NDArray[Any]:
    """A standing start and sensor noise for each seed, which depend on no other seed.

    A circuit is started anywhere. An open road is started at its start, so that it is all driven.
    """
    places, entries = StartingPlaces(track, course, car), []
    randoms = [np.random.default_rng(seed) for seed in seeds]
    drawn = [
        places.spread(1, random, moving=False) if track.closed else places.on_the_line(1)
        for random in randoms
    ]
    starts = Starts(*map(np.concatenate, zip(*drawn, strict=True)))
    aside, astray = np.array([random.uniform(-1, 1, 2) for random in randoms]).T
    aside_m, heading = aside * _ASIDE_WIDTHS * car.width_m * (not track.closed), starts.poses[:, 2]
    offsets = np.column_stack(
        [-np.sin(heading) * aside_m, np.cos(heading) * aside_m, np.radians(ASTRAY_DEG) * astray]
    )
    for halvings in range(1, _HALVINGS + 1):
        clear = are_clear(track, starts.poses + offsets, car.length_m, car.width_m, starts.along_m)
        if clear.all():
            break
        offsets[~clear] *= 0.5 if halvings < _HALVINGS else 0.0
    starts = starts._replace(poses=starts.poses + offsets)
    for at, seed in enumerate(seeds):
        entries.append(make_entries(course, Starts(*(f[at : at + 1] for f in starts)), (seed,)))
    return np.concatenate(entries)

"""An environment's cars on its tracks: a simulation for each, which answer together as one.

The cars are divided into groups, and the tracks are dealt out among those. A group that gets
several draws one whenever it is reset.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.envs.simulation import ReportingSimulation
from lapcraft.io.errors import InputError, whole_number
from lapcraft.learn.recipes.recipe import MAX_TRACKS
from lapcraft.learn.recipes.tracks import TrackSources, track_sources
from lapcraft.model.cars.load import AUTOMATIC, CarSource, build_car, car_table
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.engine.exchange import NO_STATUS, Status
from lapcraft.sim.engine.fleet import Sensors
from lapcraft.sim.simulation import finite

Randoms: TypeAlias = np.random.Generator | list[np.random.Generator]
"""One for all the cars, or one each."""


def load_tracks(track: TrackSources, options: Mapping[str, Any] | None) -> list[Track]:
    """One, a folder's, or those of a list of either."""
    if not isinstance(options, Mapping | None):
        raise InputError('track_options: expected a dict, such as {"reverse": True}.')
    given = track if isinstance(track, Sequence) and not isinstance(track, str) else [track]
    sources = [each for one in given for each in track_sources(one)]
    whole_number("the number of tracks", len(sources), 1, MAX_TRACKS)
    return [load_track(each, **options or {}) for each in sources]


class Circuits:
    def __init__(
        self,
        tracks: Sequence[Track],
        cars: int,
        *,
        car: "CarSource | None",
        parameters: Mapping[str, ArrayLike] | None,
        race_size: int,
        **options: Any,
    ) -> None:
        """The cars of a race are one group. Ghosts are as many groups as there can be."""
        self.tracks, self.cars = tracks, cars
        body = build_car(car_table(car or AUTOMATIC), min(t.width_min_m for t in tracks), "car")
        self._make = partial(
            ReportingSimulation, car=body.model_dump(), race_size=race_size, **options
        )
        first = self._make(track=tracks[0], cars=cars, parameters=parameters)
        self.car, self.step_s, self.parameter = first.car, first.step_s, first.parameter
        self._own = {name: first.parameter(name) for name in parameters or ()}
        groups = min(len(tracks), cars // race_size)
        self._rows = [slice(n * cars // groups, (n + 1) * cars // groups) for n in range(groups)]
        self._made = {0: first} if groups == 1 else {}
        self.track_numbers = np.zeros(cars, np.int64)
        """For each car, the track that it is on."""
        self.simulations = [self._move_to(number) for number in range(groups)]
        """For each group, that of the track that it is on."""

    def _move_to(self, number: int) -> ReportingSimulation:
        """A track's simulation is made when it is first needed."""
        rows = self._rows[number % len(self._rows)]
        if number not in self._made:
            own = {name: values[rows] for name, values in self._own.items()}
            count = rows.stop - rows.start
            self._made[number] = self._make(track=self.tracks[number], cars=count, parameters=own)
        self.track_numbers[rows] = number
        return self._made[number]

    def reset(
        self,
        randoms: Randoms,
        mask: NDArray[np.bool_] | None = None,
        *,
        pose: ArrayLike | None = None,
        speed_mps: ArrayLike | None = None,
        track: int | None = None,
        into: Status = NO_STATUS,
    ) -> None:
        """Restart some cars, or all. A car that is given a pose stays on its track."""
        chosen = np.arange(self.cars) if mask is None else np.flatnonzero(mask)
        poses = None if pose is None else finite(pose, (len(chosen), 3), "poses")
        speeds = None if speed_mps is None else finite(speed_mps, (len(chosen),), "speed_mps")
        if track is not None:
            number = whole_number("track", track, 0, len(self.tracks) - 1)
            self.simulations = [self._move_to(number)]
        for group, rows in enumerate(self._rows):
            part = slice(*np.searchsorted(chosen, (rows.start, rows.stop)))
            if not len(cars := chosen[part]):
                continue
            own = [randoms[car] for car in cars] if isinstance(randoms, list) else [randoms]
            numbers = range(group, len(self.tracks), len(self._rows))
            if len(numbers) > 1 and track is None and poses is None:
                self.simulations[group] = self._move_to(numbers[own[0].integers(len(numbers))])
            self.simulations[group].restart(
                cars - rows.start,
                [int(random.integers(2**63)) for random in own],
                None if poses is None else poses[part],
                None if speeds is None else speeds[part],
                into,
            )

    def restart(
        self, randoms: Randoms, mask: NDArray[np.bool_], latest: Status, sensors: Sensors
    ) -> Status:
        """`reset`, and then the status. On one track it is quicker to amend the latest."""
        if len(self.tracks) == 1:
            self.reset(randoms, mask, into=latest)
            return latest
        self.reset(randoms, mask)
        return self.status(sensors)

    def advance(self, controls: ArrayLike, sensors: Sensors) -> Status:
        if len(self.simulations) == 1:
            return self.simulations[0].advance(controls, sensors)
        controls = finite(controls, (self.cars, 2), "controls")  # Before any car has moved.
        groups = zip(self.simulations, self._rows, strict=True)
        return _joined([each.advance(controls[rows], sensors) for each, rows in groups])

    def status(self, sensors: Sensors) -> Status:
        return _joined([each.status(sensors) for each in self.simulations])

    @property
    def scores(self) -> Floats:
        if len(self.simulations) == 1:
            return self.simulations[0].scores
        return np.concatenate([each.scores for each in self.simulations])

    @property
    def velocities(self) -> Floats:
        return np.asarray(self.status("none").motion[1])


def _joined(parts: Sequence[Status]) -> Status:
    if len(parts) == 1:
        return parts[0]
    motion, measures, counts, sensors, scaled = zip(*parts, strict=True)
    return Status(
        np.hstack(motion), np.hstack(measures), np.hstack(counts), np.vstack(sensors), scaled[0]
    )

"""`lapcraft.Simulation`: a simulation of the track, car and driver that a user names."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.io.errors import InputError
from lapcraft.learn.recipes.tracks import TrackSource
from lapcraft.learn.runs.load import DriverSource, in_its_car, load_driver, ready_for
from lapcraft.model.cars.load import AUTOMATIC, CarSource, build_car, car_table
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.builtin import builtin_name
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.drivers.network import Network
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.exchange import Status
from lapcraft.sim.engine.fleet import Sensors
from lapcraft.sim.engine.threads import thread_count
from lapcraft.sim.simulation import BaseSimulation


class Simulation(BaseSimulation):
    """Cars are ghosts, unless `race_size` deals them into races in which they are solid.

    A car whose run has ended stays put, out of the others' way, until it is reset.

    `car` is a preset, a file or a table. `driver` drives whenever `step` is given no controls, and
    brings its own car, unless it is a built-in one that is given another.
    `start` is "line", or "standing" or "moving" from places spread round the track.
    `settings` changes what all cars share, such as `rules.laps` or `decision_steps`.
    `parameters` gives each car its own value of a number, such as `car.mass_kg`.
    """

    def __init__(
        self,
        track: TrackSource,
        cars: int = 1,
        *,
        seed: int = 1,
        car: "CarSource | None" = None,
        driver: DriverSource | None = None,
        start: Literal["line", "standing", "moving"] = "line",
        settings: Mapping[str, Any] | None = None,
        parameters: Mapping[str, ArrayLike] | None = None,
        race_size: int = 1,
        threads: int | None = None,
    ) -> None:
        if car is not None and driver is not None and not builtin_name(driver):
            raise InputError("This driver brings its own car. Change that car with `settings`.")
        track = load_track(track)
        if driver is None:
            body = build_car(car_table(car or AUTOMATIC), track.width_min_m, "car")
            chosen = Driver(car=body, driver=Network(hidden=()))
        else:
            chosen = load_driver(driver)
            if car is not None or isinstance(chosen.driver, Ace):  # Its plan must fit the road.
                chosen = in_its_car(chosen, driver, car, track)
            rules = chosen.rules.model_copy(update={"laps": 0, "time_limit_s": 0.0})
            chosen = chosen.model_copy(update={"rules": rules})
        super().__init__(
            track,
            ready_for(with_settings(chosen, settings or {}), track, threads),
            cars,
            seed=seed,
            start=start,
            parameters=parameters,
            race_size=race_size,
            threads=thread_count(threads),
            drives=driver is not None,
        )


class ReportingSimulation(Simulation):
    """A simulation that says how all its cars stand as it goes, which is quicker than asking."""

    def status(self, sensors: Sensors) -> Status:
        return self._status(sensors)

    def advance(self, controls: ArrayLike, sensors: Sensors) -> Status:
        status = self._fleet.empty_status(sensors)
        self._advance(controls, status)
        return status

    def restart(
        self,
        cars: NDArray[np.intp],
        seeds: Sequence[int],
        poses: Floats | None,
        speeds_mps: Floats | None,
        latest: Status,
    ) -> None:
        """Reset some cars, with one seed or one each, and amend the latest status to match."""
        entries, size = [], len(cars) // len(seeds)
        for number, seed in enumerate(seeds):
            part = slice(number * size, (number + 1) * size)
            given = (None if each is None else each[part] for each in (poses, speeds_mps))
            entries.append(self._entries(cars[part], (seed,), *given))
        self._enter(cars, entries[0] if len(entries) == 1 else np.concatenate(entries), latest)

"""Many cars on one track, stepped by the caller, with arrays in and out: a view of one `Race`."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.io.errors import InputError, suggest, whole_number
from lapcraft.io.schema import parse
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.model.cars.models import AnyModel
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.obstacles import MAX_OBSTACLES, Obstacle
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.car_view import CarView
from lapcraft.sim.engine.exchange import NO_STATUS, Status
from lapcraft.sim.engine.fleet import Sensors
from lapcraft.sim.engine.grid import starting_grid
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.outcome import kept_lap_times, placed
from lapcraft.sim.engine.parameters import Parameters, Values
from lapcraft.sim.engine.starts import StartingPlaces, Starts, make_entries, starts_at
from lapcraft.sim.engine.state import OWN_LINE, Blocks, Runs
from lapcraft.sim.limits import MAX_CARS, MAX_RACE_SIZE, check_simulation
from lapcraft.sim.race import Race

_START_KINDS = ("line", "standing", "moving")
ENDINGS = np.array([ending.name.lower() for ending in Ending])


class BaseSimulation:
    """All of `lapcraft.Simulation` but loading the track, car and driver that a user names."""

    def __init__(
        self,
        track: Track,
        driver: Driver,
        cars: int,
        *,
        seed: int,
        start: Literal["line", "standing", "moving"],
        parameters: Mapping[str, ArrayLike] | None = None,
        race_size: int = 1,
        threads: int = 1,
        drives: bool = False,
    ) -> None:
        """`driver` gives the car and the rules. If it `drives`, a step needs no controls."""
        cars = whole_number("cars", cars, 1, MAX_CARS)
        self._race_size = whole_number("race_size", race_size, 1, MAX_RACE_SIZE)
        if cars % race_size:
            raise InputError(f"cars: {cars} do not make races of {race_size}. Use a multiple.")
        if start not in _START_KINDS:
            raise InputError(f'start: got "{start}". {suggest(str(start), _START_KINDS)}')
        self.track, self.cars = track, cars
        self._driver, self._has_driver, self._start = driver, drives, start
        layout = Parameters(driver)
        check_simulation(cars, layout)
        self._threads, self._obstacles = threads, track.obstacles
        values = _values(layout, parameters or {}, cars)
        self._group = Group(track, layout, driver.rules, values.max(axis=0))
        self._places = StartingPlaces(track, self._group.course, driver.car)
        self._largest_m = float(values[:, LENGTH].max()), float(values[:, WIDTH].max())
        self._seed, self._resets = whole_number("seed", seed, 0), 1
        self._begin(values, self._entries(np.arange(cars), (self._seed,), None, None))

    def _begin(self, values: Values, entries: NDArray[Any]) -> None:
        """Each ghost is a race of its own. No car is retired for holding up a queue."""
        batch = CarBatch(self._group, range(self._race_size), values, entries)
        solid = self._race_size > 1
        self._race = Race([batch], solid=solid, clear_queues=False, threads=self._threads).start()
        (self._fleet,) = self._race.fleets

    def __getstate__(self) -> tuple[dict[str, Any], Parameters, int, Blocks, Runs]:
        """The engine's parts hold addresses, which no copy or other process can use."""
        engine = "_group", "_race", "_fleet"
        own = {key: value for key, value in vars(self).items() if key not in engine}
        return own, self._group.parameters, self._race.steps, self._fleet.blocks, self._fleet.runs

    def __setstate__(self, state: tuple[dict[str, Any], Parameters, int, Blocks, Runs]) -> None:
        own, layout, steps, blocks, runs = state
        vars(self).update(own)
        self._group = Group(self.track, layout, self._driver.rules, runs.values.max(axis=0))
        if self._obstacles != self.track.obstacles:
            self._group = self._group.with_obstacles(self._obstacles)
        self._begin(runs.values, runs.entries)
        self._race.steps, fleet = steps, self._fleet
        for new, kept in zip((*fleet.blocks, *fleet.runs), (*blocks, *runs), strict=True):
            new[...] = kept

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """It shares what never changes, so the track is not indexed again."""
        for shared in (self.track, self._driver, self._places, self._group.parameters):
            memo[id(shared)] = shared
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__setstate__(deepcopy(self.__getstate__(), memo))
        return twin

    def reset(
        self,
        cars: ArrayLike | None = None,
        *,
        seed: int | None = None,
        poses: ArrayLike | None = None,
        speed_mps: ArrayLike | None = None,
    ) -> NDArray[np.float32]:
        """Start new runs, and return all the readings.

        `cars` is a mask or indices, and is all of them by default. `poses` is x, y and heading,
        for all of those or for each. Laps are measured from wherever a car starts, or from the
        line if it starts on a grid. Resetting all the cars puts moving obstacles back too.
        """
        if seed is not None:
            self._seed, self._resets = whole_number("seed", seed, 0), 0
        key = (self._seed, self._resets) if self._resets else (self._seed,)
        which = np.arange(self.cars)
        if cars is not None:
            try:
                which = np.atleast_1d(which[np.asarray(cars) if np.size(cars) else slice(0)])
            except IndexError as error:
                raise InputError(f"cars: expected a mask or indices ({error}).") from None
        self._enter(which, self._entries(which, key, poses, speed_mps), NO_STATUS)
        self._resets += 1
        return self.readings

    def _entries(
        self,
        which: NDArray[np.intp],
        key: tuple[int, ...],
        poses: ArrayLike | None,
        speed_mps: ArrayLike | None,
    ) -> NDArray[Any]:
        """New runs for these cars. `key` settles their places and their noise."""
        course, line = self._group.course, OWN_LINE
        random, moving = np.random.default_rng(key), self._start == "moving"
        if poses is not None:
            starts = starts_at(course, finite(poses, (len(which), 3), "poses"))
        elif self._race_size > 1 and self._start == "line":
            starts, line = starting_grid(self.track, course, self._race_size, *self._largest_m)
            starts = Starts(*(field[which % self._race_size] for field in starts))
        elif self._race_size > 1:
            races, among = np.unique(which // self._race_size, return_inverse=True)
            each = [self._places.spread(self._race_size, random, moving=moving) for _ in races]
            picks = among * self._race_size + which % self._race_size
            fields = zip(self._places.on_the_line(0), *each, strict=True)
            starts = Starts(*(np.concatenate(field)[picks] for field in fields))
        elif self._start == "line":
            starts = self._places.on_the_line(len(which))
        else:
            starts = self._places.spread(len(which), random, moving=moving)
        if speed_mps is not None:
            starts = starts._replace(speed_mps=finite(speed_mps, (len(which),), "speed_mps"))
        return make_entries(course, starts, key, line)

    def _enter(self, which: NDArray[np.intp], entries: NDArray[Any], into: Status) -> None:
        """It brings a status up to date, if that held until now."""
        if len(which) == self.cars:
            self._race.steps = 0
        self._race.enter(CarView(self._fleet, which), entries, into)

    def step(self, controls: ArrayLike | None = None) -> NDArray[np.float32]:
        """Hold steering and pedal, (cars, 2) or (2,), for one decision; return the readings."""
        status = self._fleet.empty_status("readings")
        self._advance(controls, status)
        return np.asarray(status.sensors)

    def _advance(self, controls: ArrayLike | None, into: Status) -> None:
        if controls is None and not self._has_driver:
            raise InputError("There is no driver. Pass controls, or make the Simulation with one.")
        self._race.step(self._driver.decision_steps, controls, into)

    def _status(self, sensors: Sensors = "none") -> Status:
        return self._fleet.report(self._fleet.empty_status(sensors))

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        """At first the track's. Set it at any time to add, move or remove some."""
        return self._obstacles

    @obstacles.setter
    def obstacles(self, given: Iterable[Obstacle | Mapping[str, Any]]) -> None:
        listed = list(given)
        whole_number("the number of obstacles", len(listed), 0, MAX_OBSTACLES)
        obstacles = tuple(parse(Obstacle, each, f"obstacles[{n}]") for n, each in enumerate(listed))
        self._race.set_obstacles(obstacles)
        self._obstacles = obstacles

    @property
    def car(self) -> AnyModel:
        """The car, with the settings applied but not each car's own `parameters`."""
        return self._driver.car

    @property
    def step_s(self) -> float:
        """The time that one `step` takes."""
        return self._driver.decision_steps * self._driver.car.step_s

    @property
    def clock_s(self) -> float:
        """Since all the cars were last reset together. Moving obstacles keep this time."""
        return self._race.steps * self._driver.car.step_s

    @property
    def sensor_names(self) -> tuple[str, ...]:
        return self._driver.car.sensor_names

    @property
    def readings(self) -> NDArray[np.float32]:
        """(cars, sensors), in SI units."""
        return self._fleet.readings()

    @property
    def inputs(self) -> NDArray[np.float32]:
        """(cars, sensors): the readings scaled to about −1..1, as a driver gets them."""
        return self._fleet.inputs()

    @property
    def poses(self) -> Floats:
        """(cars, 3): the body's centre in the track's own frame, and its heading."""
        return np.asarray(self._status().motion[0])

    @property
    def velocities(self) -> Floats:
        """(cars, 3): forwards and leftwards in m/s, and yaw rate in rad/s, free of noise."""
        return np.asarray(self._status().motion[1])

    @property
    def controls(self) -> NDArray[np.float32]:
        """(cars, 2): the steering and pedal that are being held."""
        return np.column_stack([self._fleet.field("steering"), self._fleet.field("pedal")])

    @property
    def time_s(self) -> Floats:
        return np.asarray(self._fleet.field("steps") * self._driver.car.step_s)

    @property
    def progress_m(self) -> Floats:
        """Along the route since the start, over all laps. Backwards is negative."""
        return np.asarray(self._status().measures[0])

    @property
    def laps(self) -> NDArray[np.int64]:
        return self._fleet.field("laps").astype(np.int64)

    @property
    def contacts(self) -> NDArray[np.int64]:
        """With walls, obstacles and other cars."""
        return self._fleet.field("contacts").astype(np.int64)

    @property
    def scores(self) -> Floats:
        """In a race, `passed` and `win` are as the cars stand now."""
        rules = self._driver.rules
        if self._race_size == 1 or not (rules.score.passed or rules.score.win):
            return self._fleet.scores()
        outcome, size = self._fleet.outcome(), self._race_size
        progress_m = outcome.progress_m.reshape(-1, size)
        others = (np.arange(size)[:, None] + np.arange(1, size)) % size
        leads_m = (progress_m[:, :, None] - progress_m[:, others]).reshape(self.cars, -1)
        return placed(outcome, rules, leads_m, self.track.length_m).score

    @property
    def ended(self) -> NDArray[np.str_]:
        """For each car: driving, finished, crashed, stalled, wrong_way or timeout."""
        return np.asarray(ENDINGS[self._fleet.field("ended")])

    @property
    def terminated(self) -> NDArray[np.bool_]:
        """The run ended by what the car did."""
        return np.asarray((self._fleet.field("ended") != Ending.DRIVING) & ~self.truncated)

    @property
    def truncated(self) -> NDArray[np.bool_]:
        """The run ended because time ran out."""
        return np.asarray(self._fleet.field("ended") == Ending.TIMEOUT)

    def parameter(self, name: str) -> Floats:
        """Each car's value of a number such as `car.mass_kg`: (cars,), or a row each of a list."""
        layout, runs = self._group.parameters, self._fleet.runs
        values: Floats = runs.values[runs.entries["values"], layout.find(name)].astype(float)
        return values[:, 0] if values.shape[1] == 1 else values

    def laps_s(self, car: int = 0) -> list[float]:
        """One car's lap times; the last 64 if the rules set no number of laps."""
        car, runs = whole_number("car", car, 0, self.cars - 1), self._fleet.runs
        return kept_lap_times(runs.laps_s[car], int(runs.results["laps"][car]))


def finite(given: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    try:
        array = np.broadcast_to(np.asarray(given, float), shape)
    except (TypeError, ValueError):
        raise InputError(f"{name}: expected numbers of shape {shape} or {shape[1:]}.") from None
    if not (np.abs(array) < 1e30).all():
        raise InputError(f"{name}: holds NaN or infinity. Expected finite numbers.")
    return array


def _values(layout: Parameters, per_car: Mapping[str, ArrayLike], cars: int) -> Values:
    values = np.tile(layout.defaults, (cars if per_car else 1, 1))
    for name, given in per_car.items():
        rows = layout.find(name)
        width = rows.stop - rows.start
        shape = (cars,) if width == 1 and np.ndim(given) < 2 else (cars, width)
        values[:, rows] = finite(given, shape, name).reshape(cars, width)
    if per_car:
        for extreme in (values.min(axis=0), values.max(axis=0)):
            layout.driver_with(extreme, "parameters")
    return values

"""What chooses the controls in a recording: a driver, in a car that need not be its own."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.learn.runs.load import ready_for
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.resize import resized
from lapcraft.model.drivers.driver import MAX_DECISION_STEPS, Driver
from lapcraft.model.sensors.gauge import Gauge
from lapcraft.model.sensors.rays import MAX_RAYS, ray_name
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.engine.answers import MOTION, POSE, Answerer


class Pilot(Protocol):
    """Whatever works the controls of a batch of cars."""

    game: Driver
    """What to simulate: the logged car, with any further sensors that the pilot needs."""

    def restart(self, cars: NDArray[np.intp]) -> None:
        """These cars begin new runs."""

    def controls(self, readings: NDArray[np.float32], poses: Floats, motion: Floats) -> Floats:
        """Steering and pedal for the next row."""


class DriverPilot:
    """The driver brings its own sensors, scaled to the car, and decides at its own rate."""

    def __init__(self, driver: Driver, game: Driver, track: Track, cars: int) -> None:
        car, own = game.car, driver.car
        held_mps = driver.held_speed_mps
        if own.length_m != car.length_m:
            own = resized(own, car.length_m / own.length_m)
            held_mps *= own.top_speed_mps / driver.car.top_speed_mps
        fans = () if own.rays == car.rays else own.rays
        first_ray = car.ray_count if fans else 0
        if first_ray + own.ray_count > MAX_RAYS:
            raise InputError(
                f"The driver's {own.ray_count} rays and the recipe's {car.ray_count} are over the "
                f"limit of {MAX_RAYS}. Use fewer, or leave out --recipe."
            )
        gauges = _with_those_of(own, car)
        if fans and (counting := [gauge.reads for gauge in car.gauges if gauge.FROM_RAYS]):
            raise InputError(
                f"The recipe's {counting[0]} would count the driver's own rays too. Record a "
                "driver that has the recipe's rays, or leave out --recipe."
            )
        both = car.model_copy(update={"rays": car.rays + fans, "gauges": gauges})
        self.game = game.model_copy(update={"car": both})

        row_s = game.decision_steps * car.step_s
        rows = round(driver.decision_steps * own.step_s / row_s)
        self._every = max(1, min(rows, MAX_DECISION_STEPS // game.decision_steps))
        changes = {
            "car": car.model_copy(update={"rays": own.rays, "gauges": own.gauges}),
            "decision_steps": self._every * game.decision_steps,
            "held_speed_mps": held_mps,
        }
        self._answerer = Answerer(ready_for(driver.model_copy(update=changes), track), track)
        places = {name: at for at, name in enumerate((*both.sensor_names, *POSE, *MOTION))}
        # A gauge, with its noise, wins over the truth; and the driver's own over the logged car's.
        places |= {name: at for at, name in enumerate(both.sensor_names)}
        places |= {ray_name(ray): first_ray + ray for ray in range(own.ray_count)}
        self._sources = [places[name] for name in self._answerer.names]
        self._memory = self._answerer.new_memory(cars)
        self._chosen, self._ages = np.zeros((cars, 2)), np.zeros(cars, int)

    def restart(self, cars: NDArray[np.intp]) -> None:
        self._memory[cars], self._ages[cars] = 0, 0

    def controls(self, readings: NDArray[np.float32], poses: Floats, motion: Floats) -> Floats:
        due = np.flatnonzero(self._ages % self._every == 0)
        self._ages += 1
        if len(due):
            known, memory = np.hstack([readings, poses, motion])[due], self._memory[due]
            self._chosen[due] = self._answerer.answer(known[:, self._sources], memory)
            self._memory[due] = memory
        return self._chosen.copy()


def sensors_among(car: Body, fuller: Body) -> NDArray[np.intp]:
    """Where a car's readings are among those of a pilot's `game` that was made from it."""
    gauges = len(car.sensor_names) - car.ray_count
    return np.concatenate([np.arange(car.ray_count), fuller.ray_count + np.arange(gauges)])


def _with_those_of(own: Body, car: Body) -> tuple[Gauge, ...]:
    """The logged car's gauges, and then any that the driver needs besides.

    One of those may have other settings under the same names, such as how far ahead it looks.
    """
    needed = (gauge for gauge in own.gauges if not gauge.FROM_RAYS)  # It works those out itself.
    return *car.gauges, *(gauge for gauge in needed if not any(map(gauge.measures_as, car.gauges)))

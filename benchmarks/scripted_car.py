"""A scripted car for `ace` to meet. It is none of those that `ace`'s tactics are tuned against."""

import numpy as np

from lapcraft.model.drivers import plan_table as layout
from lapcraft.sim.car_view import CarView
from lapcraft.sim.controllers.controller import Control, Controller

HABITS = ("brakes early", "weaves", "stops on the line")


class ScriptedCar(Controller):
    """Pure pursuit of the racing line at a share of its speeds. It sees no other car."""

    def __init__(self, habit: str | None, paces: np.ndarray, seed: int) -> None:
        """`paces` has one for each copy of the race."""
        self._habit, self._paces = habit, paces
        self._draws = np.random.default_rng(seed).random((3, len(paces)))

    def begin(self, driver, cars: CarView) -> Control:
        table, car = cars.fleet.group.setup.driver_table.astype(float), driver.car
        stations, spacing_m = layout.stations_of(table), table[layout.SPACING]
        line = stations[:, layout.X] + 1j * stations[:, layout.Y]
        left = 1j * (stations[:, layout.ALONG_X] + 1j * stations[:, layout.ALONG_Y])
        speeds, count = np.sqrt(stations[:, layout.SPEED_SQUARED]), len(line)
        middle_m = (stations[:, layout.LEFT] - stations[:, layout.RIGHT]) / 2
        play_m = (stations[:, layout.LEFT] + stations[:, layout.RIGHT]) / 2 - car.width_m
        nearest = np.abs(line - _places(cars)[:, None]).argmin(axis=1)
        when, often, much = self._draws
        response, copies = car.response, np.arange(len(nearest))

        def control(cars: CarView) -> int:
            place, speed = _places(cars), cars.field("speed_mps").astype(float)
            near = (nearest[:, None] + np.arange(-3, 8)) % count
            nearest[:] = near[copies, np.abs(line[near] - place[:, None]).argmin(axis=1)]
            time_s = cars.field("steps") * car.step_s
            aim = (nearest + ((car.length_m + 0.35 * speed) / spacing_m).astype(int) + 1) % count
            ahead = (nearest + (0.4 * speed / spacing_m).astype(int)) % count
            wanted = self._paces * np.minimum(speeds[nearest], speeds[ahead])
            # It keeps a little nearer to the middle than the line does, as a player would.
            aside_m = 0.15 * middle_m[aim]
            if self._habit == "weaves":
                swing = np.sin(2 * np.pi * (when + time_s / (3 + 3 * often)))
                swing_m = np.minimum((0.5 + 0.5 * much) * car.width_m, 0.4 * play_m[aim])
                aside_m = middle_m[aim] * swing_m / play_m[aim] * 1.5 + swing * swing_m
                wanted *= 0.85  # Or it would spin.
            elif self._habit == "brakes early":  # Fully, for a corner that is still far off.
                early = ((1 + 2 * much) * speeds[nearest] / spacing_m).astype(int)
                wanted = np.minimum(wanted, self._paces * speeds[(nearest + early) % count])
            elif self._habit == "stops on the line":
                wanted = np.where(time_s > 6 + 6 * when, 0, wanted)
            to_aim = (line[aim] + aside_m * left[aim] - place) * np.exp(
                -1j * cars.field("heading_rad")
            )
            curvature = 2 * to_aim.imag / np.abs(to_aim) ** 2
            steering = curvature * (1 + response.understeer_s2pm2 * speed**2) / response.turn_radpm
            yaw_error = curvature * speed - cars.field("yaw_rate_radps")
            steering += yaw_error / (response.turn_radpm * np.maximum(speed, 5))
            used = np.minimum(np.abs(curvature) * speed**2 / response.grip_mps2, 0.9)
            pedal = np.clip(0.5 * (wanted - speed), used - 1, 1)
            cars.set(steering=steering.clip(-1, 1), pedal=pedal, hold_steps=1000)
            return 2

        return control


def _places(cars: CarView) -> np.ndarray:
    return cars.field("x_m").astype(float) + 1j * cars.field("y_m")

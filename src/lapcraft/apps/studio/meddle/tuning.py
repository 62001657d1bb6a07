"""A driver that is being changed by hand. Every change is checked as its file would be."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from lapcraft.apps.studio.meddle.knobs import RAY_LENGTH, knobs_of
from lapcraft.apps.studio.meddle.path import EditablePath
from lapcraft.apps.studio.world.frame import IDLE_RAY_M
from lapcraft.io.errors import InputError, suggest
from lapcraft.io.schema import parse
from lapcraft.model.cars.resize import resized
from lapcraft.model.drivers.braitenberg import TOTALS, Braitenberg
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.linear import Linear
from lapcraft.model.drivers.network import Network
from lapcraft.model.drivers.waypoint import Waypoint
from lapcraft.model.sensors.rays import UNLIMITED_M, Rays
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.engine.course import prepare_course
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.setup import reach_of

_SHORTEST_RAY_LENGTHS, _LONGEST_RAY_LENGTHS = 0.05, 10.0


class Tuning:
    def __init__(self, name: str, driver: Driver, track: Track) -> None:
        self.name, self.original, self.track = name, driver, track
        self.inherited: Driver | None = None
        """An earlier tuning's driver, all of whose changes live on in this one."""
        self.shortest_ray_m = _SHORTEST_RAY_LENGTHS * driver.car.length_m
        layout = Parameters(driver)
        sight_m, touch_m = reach_of(layout, layout.defaults)
        roomy_m = max(2 * sight_m, _LONGEST_RAY_LENGTHS * driver.car.length_m)
        self.longest_ray_m = min(math.ceil(roomy_m), UNLIMITED_M) if sight_m else 0.0
        self.knobs = {knob.key: knob for knob in knobs_of(driver.driver, self.longest_ray_m)}
        # Or else the track would be indexed again and again as a ray was pulled out.
        prepare_course(track, self.longest_ray_m, touch_m)
        self.set_driver(driver)

    def set_driver(self, driver: Driver) -> None:
        self.driver = driver
        follows = isinstance(driver.driver, Waypoint)
        self.path = EditablePath(driver, self.track) if follows else None

    def value_of(self, key: str) -> float:
        if key == RAY_LENGTH:
            return max(float(np.max(fan.range_m)) for fan in self.driver.car.rays)
        value: Any = self.driver
        for part in key.split("."):
            value = getattr(value, part)
        return float(value)

    def set_knob(self, key: str, value: float) -> None:
        """Set one of its `knobs`."""
        if key not in self.knobs:
            raise InputError(f'This driver has no slider "{key}". {suggest(key, self.knobs)}')
        if key != RAY_LENGTH:
            return self._change({key: value})
        factor = self._allowed_m(value) / self.value_of(key)
        fans = [fan.model_dump(mode="json") for fan in self.driver.car.rays]
        for fan in fans:
            old_m = np.array(fan["range_m"])
            new_m = np.maximum(old_m * factor, 2 * IDLE_RAY_M).round(4)
            fan["range_m"] = np.where(old_m > IDLE_RAY_M, new_m, old_m).tolist()
        return self._change({"car.rays": fans})

    def aim_ray(self, sensor: int, angle_deg: float | None, range_m: float | None) -> None:
        """One ray, and not the others of its fan."""
        car = self.driver.car
        rays = [(n, ray) for n, fan in enumerate(car.rays) for ray in range(len(fan.angles_deg))]
        if sensor >= len(rays):
            raise InputError(f"This car has {len(rays)} rays. Choose one of them.")
        number, ray = rays[sensor]
        fans = [fan.model_dump(mode="json") for fan in car.rays]
        fan = fans[number] = fans[number] | _ray_by_ray(car.rays[number])
        if angle_deg is not None:
            fan["angles_deg"][ray] = round(math.remainder(angle_deg, 360), 2)
        if range_m is not None:
            fan["range_m"][ray] = round(self._allowed_m(range_m), 3)
        self._change({"car.rays": fans})

    def set_weight(self, index: int, value: float) -> None:
        kind = self.driver.driver
        if not isinstance(kind, Network | Linear) or index >= len(kind.weights):
            raise InputError("This driver has no such weight. Choose a link of its network.")
        self._change({"driver.weights": _with(kind.weights, index, value)})

    def wire(self, control: str, total: str, value: float) -> None:
        weights = _with(getattr(self._reflexes(), control), TOTALS.index(total), value)
        self._change({f"driver.{control}": weights})

    def cross_wires(self) -> None:
        """What it sees to the left now does what the right did, and the other way about."""
        kind = self._reflexes()
        wires = {"driver.steering": kind.steering, "driver.pedal": kind.pedal}
        self._change({key: [right, left, *rest] for key, (left, right, *rest) in wires.items()})

    def move_node(self, node: int, to: Floats) -> None:
        """To a place in the track's frame."""
        if self.path is None or node >= len(self.path.nodes):
            raise InputError(
                "This driver has no such node. Choose one on a waypoint driver's path."
            )
        points = self.path.moved(node, to)
        self._change({"driver.path": points.tolist(), "driver.loop": self.path.loop})
        self.path.points = points

    def take_changes_of(self, other: "Tuning") -> None:
        """From the same driver on another track, where its car may have had another size.

        A path that was dragged there would make no sense here, and is left behind.
        """
        was, now, car = other.original, other.driver, self.original.car
        scaled = resized(now.car, car.length_m / was.car.length_m)
        changed = [key for key, value in now.car if value != getattr(was.car, key)]
        car = car.model_copy(update={key: getattr(scaled, key) for key in changed})
        kind = now.driver
        if isinstance(was.driver, Waypoint) and other.track is not self.track:
            kind = kind.model_copy(update={"path": was.driver.path, "loop": was.driver.loop})
        self.set_driver(now.model_copy(update={"car": car, "driver": kind}))
        self.inherited = now if kind == now.driver else None

    def _reflexes(self) -> Braitenberg:
        if not isinstance(self.driver.driver, Braitenberg):
            raise InputError('Only a Braitenberg vehicle has wires. Choose the driver "vehicle".')
        return self.driver.driver

    def _allowed_m(self, range_m: float) -> float:
        return min(max(range_m, self.shortest_ray_m), self.longest_ray_m)

    def _change(self, settings: Mapping[str, Any]) -> None:
        """The parts that are not named are not checked again: a long path would slow a drag."""
        keys = dict(self.driver)
        for name, value in settings.items():
            part, _, key = name.partition(".")
            keys[part] = dict(keys[part]) | {key: value} if key else value
        self.driver = parse(Driver, keys, self.name)


def _with(weights: tuple[float, ...], index: int, value: float) -> list[float]:
    return [*weights[:index], value, *weights[index + 1 :]]


def _ray_by_ray(fan: Rays) -> dict[str, Any]:
    """Its angles and ranges, listed in full. Rays that were not in use still meet nothing."""
    used, total = fan.angles_in_use_deg, len(fan.angles_deg)
    ranges_m = np.broadcast_to(fan.range_m, total)[: len(used)].tolist()
    return {
        "angles_deg": [*used, *fan.angles_deg[len(used) :]],
        "range_m": ranges_m + [IDLE_RAY_M / 2] * (total - len(used)),
        "count": None,
    }

"""A frame: the world at one moment, as little-endian float32.

It is `HEADER`; then `COLUMNS` for each car; then, for the focus car alone, `RAY_COLUMNS` for each
ray in use, its gauges' readings, and its activations; then, in a room that shows them,
`OTHER_RAY_COLUMNS` for each ray of the other cars. Places are measured from the scene's origin.
"""

import math

import numpy as np
from numpy.typing import NDArray

from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.model.drivers.network import Network
from lapcraft.sim.car_view import CarView

HEADER = (
    "edition",  # That of the `cars` topic which it goes with.
    "timeS",
    "boxTimeS",  # The time that moving boxes go by.
    "focus",  # The selected car, or else the leader.
    "selected",  # 1 if the focus is selected.
    "input",  # The number of the last input from the page that has been applied.
    "cars",
    "rays",
    "gauges",
    "activations",  # The driver's inputs, then a network's hidden units, layer by layer.
    "lapTimeS",  # Of the focus car's lap so far; −1 if that lap will not count.
    "otherRays",
)
COLUMNS = {
    "x": "x_m",
    "y": "y_m",
    "heading": "heading_rad",
    "speedMps": "speed_mps",
    "sidewaysMps": "sideways_mps",
    "steering": "steering",
    "pedal": "pedal",
    "level": "level",
    "state": "state",
    "ended": "ended",  # An index into `ENDINGS`.
    "progressM": "progress_m",
    "contacts": "contacts",
    "answers": "answers",
    "placings": "placings",  # Goes up when the car is put somewhere, rather than driving there.
}
"""Each column's name on the page, and in `EditableRace.field`."""
RAY_COLUMNS = ("aheadM", "leftM", "angle", "rangeM", "readingM", "sensor")
OTHER_RAY_COLUMNS = (*RAY_COLUMNS, "car")
IDLE_RAY_M = 1e-5
"""A ray no longer than this is not in use."""


def frame_of(
    world: EditableRace,
    edition: int,
    selected: int | None,
    last_input: int,
    *,
    all_rays: bool = False,
) -> bytes:
    focus = world.leader() if selected is None else selected
    view = world.car(focus)
    driver = view.fleet.group.parameters.driver
    cars = np.column_stack([world.field(name) for name in COLUMNS.values()])
    rays, gauges = rays_of(view), view.rows("readings")[driver.car.ray_count :]
    others = _rays_of_cars(world, [car for car in range(world.size * all_rays) if car != focus])
    for table in (rays, others):
        table[:, 3:5] = np.minimum(table[:, 3:5], world.reach_m)
    hidden = sum(driver.driver.hidden) if isinstance(driver.driver, Network) else 0
    activations = view.rows("signals")[: len(driver.car.input_names) + hidden]
    lap_s = world.lap_time_s(focus)
    header = [edition, world.time_s, world.box_time_s, focus, selected is not None, last_input]
    header += [len(cars), len(rays), len(gauges), len(activations), -1 if lap_s is None else lap_s]
    header += [len(others)]
    parts = header, cars.ravel(), rays.ravel(), gauges, activations, others.ravel()
    return np.asarray(np.nan_to_num(np.concatenate(parts)), "<f4").tobytes()


def _rays_of_cars(world: EditableRace, cars: list[int]) -> NDArray[np.float64]:
    rows = [(*ray, car) for car in cars for ray in rays_of(world.car(car)).tolist()]
    return np.array(rows, float).reshape(-1, len(OTHER_RAY_COLUMNS))


def rays_of(view: CarView) -> NDArray[np.float64]:
    """(rays in use, `RAY_COLUMNS`), from the numbers that the engine is driving the car with."""
    layout, values = view.fleet.group.parameters, view.rows("parameters")
    car, readings = layout.driver.car, view.rows("readings")
    rows, rays, first = car.ray_rows(layout.rows), [], 0
    for number, fan in enumerate(car.rays):
        ahead_m, left_m, used = (
            values[layout.rows[f"car.rays.{number}.{key}"].start] for key in ("x_m", "y_m", "count")
        )
        for sensor in range(first, first + int(used + 0.5)):
            angle_deg, range_m = values[rows[sensor][0]], values[rows[sensor][1]]
            if range_m > IDLE_RAY_M:
                mount = ahead_m, left_m, math.radians(angle_deg)
                rays.append((*mount, range_m, readings[sensor], sensor))
        first += len(fan.angles_deg)
    return np.array(rays, float).reshape(-1, len(RAY_COLUMNS))

"""The public functions of an exported class. They run only once translated.

The first paragraph of each docstring becomes a comment for whoever reads the exported file.
"""

import math
from typing import Any, NamedTuple

from lapcraft.compiler.translate.primitives import number_in, refuse, resize, single
from lapcraft.exports.gauges import GaugeRows, or_zero, take_gauges
from lapcraft.exports.levels import change_level, level_has_changed
from lapcraft.exports.own_motion import forget_motion
from lapcraft.exports.pace_easing import eased_pace
from lapcraft.exports.path import lay_path
from lapcraft.exports.racecraft import forget_race, prepare_tactics
from lapcraft.exports.rival_tracking import MOST_RIVALS
from lapcraft.exports.rivals import set_rival_points
from lapcraft.exports.scalars import DUE, clamp, load, store
from lapcraft.model.drivers.driver import LEAST_PACE
from lapcraft.sim.engine.controls import three_way
from lapcraft.sim.engine.decide import decide_alone
from lapcraft.sim.engine.recovery_rays import forget_trouble

NO_SUCH_LEVEL = "Set level to one of those that the driver's file lists."


class Wiring(NamedTuple):
    """Between a game and the engine. Each sign turns the one's number into the other's."""

    metres_per_unit: Any
    side_sign: Any
    """Of angles, and of whatever is sideways."""
    up_sign: Any
    """Of the second coordinate of a place."""
    steering_sign: Any
    pedal_sign: Any
    origin_x_m: Any
    origin_y_m: Any
    zero_x_m: Any
    """Where the game's (0, 0) lies in the driver's table."""
    zero_y_m: Any
    levels: Any
    """The `settings` of its `Levels`."""
    rays: Any
    """All that the car has, of which the game casts `cast`."""
    cast: Any
    places: Any
    """For each ray, its place among those that are cast, or -1."""
    gauges: GaugeRows
    wanted_pace: Any
    pace: Any
    finds_its_way: Any
    has_plan: Any
    recover: Any
    """Recovery's function, which is by the plan or by the rays."""
    recovery: Any
    """Its switch. A driver that follows a path has none, and backs out by itself if it can."""
    racecraft: Any
    """A `Racecraft` if it has a plan."""


def decide(
    setup: Any,
    block: Any,
    wiring: Wiring,
    distances: Any,
    speed: float,
    sideways_speed: float,
    turn_rate: float,
    measured: Any,
    x: float,
    y: float,
    forward_x: float,
    forward_y: float,
) -> tuple[Any, Any]:
    """Steering and pedal, each from -1 to 1. The top of this file says what to pass."""
    if len(distances) != wiring.cast:
        refuse("Pass one distance for each of RAY_ANGLES.")
    if wiring.has_plan:  # noqa: SIM102 (a translated `and` translates both sides)
        if level_has_changed() and not take_level(block, wiring):
            refuse(NO_SUCH_LEVEL)
    if wiring.rays > 0:
        _take_distances(setup, block, wiring, distances)
    _take_speeds(block.cars, wiring, or_zero(speed), or_zero(sideways_speed), or_zero(turn_rate))
    take_gauges(setup, block, wiring.gauges, measured)
    if wiring.finds_its_way:  # noqa: SIM102 (a translated `and` works out both sides)
        if not _take_place(setup, block.cars, wiring, x, y, forward_x, forward_y):
            return 0.0, 0.0
    store(single(eased_pace(setup, block, load(wiring.wanted_pace))), wiring.pace)
    steering, pedal = _drive(setup, block, wiring)
    if setup.three_way:
        steering, pedal = three_way(block.parameters, steering), three_way(block.parameters, pedal)
    return wiring.steering_sign * steering, wiring.pedal_sign * pedal


def reset(block: Any, wiring: Wiring) -> None:
    """Forget the past. Call this when a race starts, and when the car is put somewhere else."""
    cars = block.cars
    store(clamp(load(wiring.wanted_pace), LEAST_PACE, 1.0), wiring.pace)
    for each in (cars.paced_steering, cars.owed_steering, cars.owed_pedal, cars.state, cars.steps):
        store(0, each)
    forget_trouble(block, DUE)
    forget(block)
    if wiring.has_plan:
        forget_race()
        forget_motion()


def take_level(block: Any, wiring: Wiring) -> bool:
    """Start afresh on `level`. Gives whether there is such a level."""
    reset(block, wiring)
    return change_level(wiring.levels)


def set_rivals(block: Any, wiring: Wiring, points: Any) -> None:
    """Say where the other cars are now: x, y, x, y... in the same order each time."""
    if len(points) % 2 == 1 or len(points) > 2 * MOST_RIVALS:
        refuse("Pass a flat list of x, y... for at most 255 rivals.")
    if level_has_changed() and not take_level(block, wiring):
        refuse(NO_SUCH_LEVEL)
    set_rival_points(wiring, points)


def forget(block: Any) -> None:
    """Clear the driver's memory."""
    for row in range(len(block.memory)):
        store(0.0, block.memory, row)


def set_path(
    block: Any, wiring: Wiring, planner: Any, in_metres: Any, points: Any, closed: bool
) -> bool:
    """Follow these points from now on. Gives false, and leaves no path, if they lead nowhere."""
    resize(in_metres, len(points))
    for at in range(len(points)):
        sign = wiring.up_sign if at % 2 == 1 else 1.0
        in_metres[at] = sign * number_in(points[at]) * wiring.metres_per_unit
    forget(block)
    return lay_path(planner, in_metres, closed)


def _take_distances(setup: Any, block: Any, wiring: Wiring, distances: Any) -> None:
    """In metres. A ray that met nothing reads its range."""
    for ray in range(wiring.rays):
        range_m = load(block.parameters, setup.sensors[ray].scale_row)
        if wiring.cast == wiring.rays:
            distance_m = number_in(distances[ray]) * wiring.metres_per_unit
        else:
            distance_m = range_m
            if wiring.places[ray] >= 0:
                distance_m = number_in(distances[wiring.places[ray]]) * wiring.metres_per_unit
        store(distance_m if 0.0 <= distance_m < range_m else range_m, block.readings, ray)


def _take_speeds(cars: Any, wiring: Wiring, ahead: float, aside: float, turning: float) -> None:
    """In metres, at the middle of the body, with left positive."""
    yaw_rate = wiring.side_sign * turning
    speed, sideways = ahead * wiring.metres_per_unit, aside * wiring.metres_per_unit
    sideways = wiring.side_sign * sideways
    if wiring.origin_x_m != 0.0 or wiring.origin_y_m != 0.0:
        speed += yaw_rate * wiring.origin_y_m
        sideways -= yaw_rate * wiring.origin_x_m
    store(single(speed), cars.speed_mps)
    store(single(sideways), cars.sideways_mps)
    store(single(yaw_rate), cars.yaw_rate_radps)


def _take_place(
    setup: Any, cars: Any, wiring: Wiring, x: float, y: float, forward_x: float, forward_y: float
) -> bool:
    """Of the middle of the body. Gives whether there is such a place, and a path to follow."""
    x_m = number_in(x) * wiring.metres_per_unit
    y_m = wiring.up_sign * number_in(y) * wiring.metres_per_unit
    along_x, along_y = number_in(forward_x), wiring.up_sign * number_in(forward_y)
    size = math.sqrt(along_x * along_x + along_y * along_y)
    if not (len(setup.driver_table) > 0 and size > 0.0 and size + abs(x_m) + abs(y_m) < 1e12):
        return False
    cosine, sine = along_x / size, along_y / size
    if wiring.origin_x_m != 0.0 or wiring.origin_y_m != 0.0:
        x_m -= wiring.origin_x_m * cosine - wiring.origin_y_m * sine
        y_m -= wiring.origin_x_m * sine + wiring.origin_y_m * cosine
    if wiring.has_plan:
        x_m, y_m = x_m + load(wiring.zero_x_m), y_m + load(wiring.zero_y_m)
    store(x_m, cars.seen_x_m)
    store(y_m, cars.seen_y_m)
    store(cosine, cars.seen_cosine)
    store(sine, cars.seen_sine)
    return True


def _drive(setup: Any, block: Any, wiring: Wiring) -> tuple[Any, Any]:
    """Steering and pedal, with left and forwards positive."""
    cars = block.cars
    if wiring.has_plan:
        return _race(setup, block, wiring)
    if not wiring.finds_its_way:
        if not load(wiring.recovery):
            forget_trouble(block, DUE)
        elif not wiring.recover(setup, block, DUE):
            return load(cars.steering), load(cars.pedal)
    steering, pedal = decide_alone(setup, block, DUE)
    return steering, pedal


def _race(setup: Any, block: Any, wiring: Wiring) -> tuple[Any, Any]:
    """The driver watches its rivals even while its car is being recovered."""
    prepare_tactics(setup, block, wiring)
    due = DUE
    if load(wiring.recovery):
        due = wiring.recover(setup, block, DUE)
    else:
        forget_trouble(block, DUE)
    steering, pedal = decide_alone(setup, block, due)
    return (steering, pedal) if due else (load(block.cars.steering), load(block.cars.pedal))

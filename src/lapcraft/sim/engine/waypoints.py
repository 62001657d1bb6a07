"""Waypoints: places that a car must come near, in order."""

import math

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import Array, Lanes, Record, bits, load, lowest


@routine
def aim_at(waypoints: Array, number: int, radius_m: float, cars: Record, lane: int) -> None:
    """Make a waypoint a car's next. A `radius_m` of 0 is the waypoint's own."""
    waypoint = waypoints[number]
    cars.waypoint[lane] = number
    cars.waypoint_x_m[lane], cars.waypoint_y_m[lane] = waypoint.x_m, waypoint.y_m
    cars.waypoint_radius_m[lane] = radius_m if radius_m > 0 else waypoint.radius_m
    cars.waypoint_leg_m[lane] = waypoint.leg_m


@routine
def waypoints_done(cars: Record, lane: int) -> float:
    """Those passed, and the share of the way to the next, which is negative for going away."""
    dx, dy = cars.waypoint_x_m[lane] - cars.x_m[lane], cars.waypoint_y_m[lane] - cars.y_m[lane]
    to_go = min(math.sqrt(dx * dx + dy * dy) / cars.waypoint_leg_m[lane], 2.0)
    done: float = cars.waypoints[lane] + (1.0 - to_go) * (cars.waypoint_radius_m[lane] > 0)
    return done


@inlined
def pass_waypoints(
    waypoints: Array, closed: bool, radius_m: float, cars: Record, driving: Lanes
) -> None:
    dx, dy = load(cars.waypoint_x_m) - load(cars.x_m), load(cars.waypoint_y_m) - load(cars.y_m)
    radius = load(cars.waypoint_radius_m)
    left = bits(driving & (dx * dx + dy * dy < radius * radius))
    while left:
        lane = lowest(left)
        left &= left - 1
        cars.waypoints[lane] += 1
        following = cars.waypoint[lane] + 1
        if following < len(waypoints) or closed:
            aim_at(waypoints, following * (following < len(waypoints)), radius_m, cars, lane)
        else:
            cars.waypoint_radius_m[lane] = 0.0

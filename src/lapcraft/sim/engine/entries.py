"""Putting cars into lanes, and taking their results out."""

import math

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    Record,
    bits,
    load,
    lowest,
    store,
    take_ticket,
    to_float,
    update,
)
from lapcraft.compiler.maths import sin_cos
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.progress import DRIVING, between_gates, find_gates
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import OWN_LINE, VACANT, WAITING, Block, Runs
from lapcraft.sim.engine.waypoints import aim_at, waypoints_done


@routine
def file_results(cars: Record, runs: Runs, left: int) -> None:
    """Record how the runs stand in the lanes whose bits are in `left`."""
    while left:
        lane = lowest(left)
        left &= left - 1
        result = runs.results[cars.run[lane]]
        result.ended, result.steps, result.laps = (
            cars.ended[lane],
            cars.steps[lane],
            cars.laps[lane],
        )
        result.progress_m = cars.laps[lane] * cars.goal_m[lane] + cars.lap_m[lane]
        result.furthest_m = cars.laps[lane] * cars.goal_m[lane] + cars.furthest_m[lane]
        result.furthest_share = cars.furthest_m[lane] / cars.goal_m[lane]
        result.odometer_m, result.contacts = cars.odometer_m[lane], cars.contacts[lane]
        result.car_contacts = cars.car_contacts[lane]
        result.excursions, result.off_road_steps = cars.excursions[lane], cars.off_road_steps[lane]
        result.waypoints = waypoints_done(cars, lane)
        speed, sideways = cars.speed_mps[lane], cars.sideways_mps[lane]
        result.speed_mps = math.sqrt(speed * speed + sideways * sideways)
        result.steered, result.pedalled = cars.steered[lane], cars.pedalled[lane]


@inlined
def refill(cars: Record, runs: Runs) -> None:
    """Give the lanes whose runs have ended to runs that no thread has taken yet."""
    left = bits(load(cars.ended) > DRIVING)
    if left:
        file_results(cars, runs, left)
    while left:
        lane = lowest(left)
        left &= left - 1
        cars.run[lane] = run = take_ticket(runs.next_run)
        cars.ended[lane] = WAITING if run < len(runs.entries) else VACANT


@inlined
def _spread(fan: Record, parameters: Array, lane: int) -> None:
    """If a car uses only some of a fan's rays, space their angles from its first to its last."""
    used = int(parameters[fan.in_use_row, lane] + 0.5)
    if fan.skipped == 0 and used < fan.total:
        first = parameters[fan.angle_row, lane]
        span = parameters[fan.angle_row + fan.total - 1, lane] - first
        for ray in range(used):
            parameters[fan.angle_row + ray, lane] = first + span * (
                ray / (used - 1) if used > 1 else 0.5
            )


@inlined
def _aim(setup: Setup, block: Block, lane: int) -> None:
    """Work out the directions of one car's rays from its parameters."""
    longest_m, own_angles = 0.0, False
    for number in range(len(setup.fans)):
        fan, aim = setup.fans[number], block.aims[number, lane]
        _spread(fan, block.parameters, lane)
        for place in range(LANES):
            ray = min(place, fan.count - 1)
            aim.x[place] = block.parameters[fan.angle_row + ray, lane]
            if fan.even:
                own_angles |= aim.x[place] != setup.beams[number].angles_deg[place]
            range_m = block.parameters[setup.sensors[fan.first + ray].scale_row, lane]
            longest_m = max(longest_m, range_m)
        y, x = sin_cos(load(aim.x) * (math.pi / 180))
        store(x, aim.x)
        store(y, aim.y)
    block.cars.longest_ray_m[lane], block.cars.own_angles[lane] = longest_m, own_angles


@inlined
def _measure_from(line: int, course: Course, cars: Record, lane: int) -> None:
    """Count a car's laps from a gate. On a circuit that is ahead of it, so no lap is short."""
    to_line = line - cars.gate[lane] + 0.0 - cars.start_share[lane]
    if course.closed:
        to_line -= math.floor(to_line / (len(course.gates) - 1)) * (len(course.gates) - 1)
    else:
        cars.goal_m[lane] -= to_line * course.gate_spacing_m
    cars.start_share[lane] += to_line
    cars.lap_m[lane] = -to_line * course.gate_spacing_m
    cars.furthest_m[lane] = cars.milestone_m[lane] = cars.lap_m[lane]


@routine
def place(course: Course, setup: Setup, block: Block, runs: Runs) -> None:
    """Put each waiting car at its start, with its own parameters."""
    cars = block.cars
    waiting = load(cars.ended) == WAITING
    for lane in range(LANES):
        if cars.ended[lane] != WAITING:
            continue
        entry = runs.entries[cars.run[lane]]
        for row in range(runs.values.shape[1]):
            block.parameters[row, lane] = runs.values[entry.values, row]
        _aim(setup, block, lane)
        cars.x_m[lane], cars.y_m[lane] = entry.x_m, entry.y_m
        cars.heading_rad[lane], cars.speed_mps[lane] = entry.heading_rad, entry.speed_mps
        cars.gate[lane], cars.noise_key[lane] = entry.gate, entry.noise_key
        cars.clock_steps[lane] = entry.clock_steps
        runs.results[cars.run[lane]].lap_began_s = 0.0

    sine, cosine = sin_cos(load(cars.heading_rad))
    update(waiting, cosine, cars.cosine)
    update(waiting, sine, cars.sine)
    update(waiting, load(cars.x_m), cars.old_x_m)
    update(waiting, load(cars.y_m), cars.old_y_m)
    for row in range(len(block.memory)):
        update(waiting, 0.0, block.memory, row)
    find_gates(course.gates, course.closed, cars, bits(waiting))
    share = between_gates(cars)[0]
    update(waiting, share, cars.start_share)
    behind_m = (to_float(load(cars.gate) - course.start_gate) + share) * course.gate_spacing_m
    update(waiting, course.length_m - behind_m * (0.0 if course.closed else 1.0), cars.goal_m)
    for floats in (
        cars.sideways_mps,
        cars.yaw_rate_radps,
        cars.wheel_angle_rad,
        cars.set_yaw_radps,
        cars.wheelspin_mps,
        cars.acceleration_mps2,
        cars.steering,
        cars.old_steering,
        cars.old_pedal,
        cars.sent_steering,
        cars.sent_pedal,
        cars.steered,
        cars.pedalled,
        cars.pedal,
        cars.clearance_m,
        cars.lap_m,
        cars.furthest_m,
        cars.milestone_m,
        cars.odometer_m,
        cars.waypoints,
        cars.paced_steering,
        cars.owed_steering,
        cars.owed_pedal,
        cars.leg,
        cars.still_s,
        cars.spare_m,
        cars.rejoining,
    ):
        update(waiting, 0.0, floats)
    for ints in (
        cars.steps,
        cars.hold_steps,
        cars.gates_passed,
        cars.laps,
        cars.milestone_step,
        cars.contacts,
        cars.car_contacts,
        cars.last_car_contact,
        cars.answers,
        cars.state,
        cars.tries,
        cars.excused_step,
        cars.excursion,
        cars.excursions,
        cars.off_road_steps,
    ):
        update(waiting, 0, ints)
    left, radius_m = bits(waiting), setup.limits.waypoint_radius_m
    while left:
        lane = lowest(left)
        left &= left - 1
        aim_at(course.waypoints, course.next_waypoints[cars.gate[lane]], radius_m, cars, lane)
        cars.waypoints[lane] = -waypoints_done(cars, lane)
        line = runs.entries[cars.run[lane]].line
        if line != OWN_LINE:
            _measure_from(line, course, cars, lane)
    update(waiting, DRIVING, cars.ended)

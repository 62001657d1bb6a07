"""Putting cars into lanes, and taking their results out."""

import math

from lapcraft.compiled.jit import inlined, routine
from lapcraft.compiled.lanes import (
    LANES,
    Record,
    bits,
    load,
    lowest,
    store,
    take_ticket,
    to_float,
    update,
)
from lapcraft.compiled.maths import bearing, sin_cos
from lapcraft.engine.course import Course
from lapcraft.engine.progress import DRIVING, between_gates, find_gates
from lapcraft.engine.setup import Setup
from lapcraft.engine.state import (
    AIM_X,
    AIM_Y,
    SECTOR_INDEXED,
    SECTOR_SPAN,
    SECTOR_START,
    VACANT,
    WAITING,
    Block,
    Runs,
    Scratch,
)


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
        speed, sideways = cars.speed_mps[lane], cars.sideways_mps[lane]
        result.speed_mps = math.sqrt(speed * speed + sideways * sideways)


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


@routine
def _aim(setup: Setup, sight_m: float, block: Block, lane: int, scratch: Scratch) -> None:
    """Work out the directions of one car's rays from its parameters."""
    for number in range(len(setup.fans)):
        fan = setup.fans[number]
        lowest_deg, highest_deg, indexed = math.inf, -math.inf, True
        for ray in range(fan.count):
            angle = scratch.points[0, ray] = block.parameters[fan.angle_row + ray, lane]
            lowest_deg, highest_deg = min(lowest_deg, angle), max(highest_deg, angle)
            indexed &= block.parameters[setup.sensors[fan.first + ray].scale_row, lane] <= sight_m
        scratch.points[1, 0], scratch.points[1, 1] = lowest_deg - 0.01, highest_deg + 0.01
        for row in range(2):
            y, x = sin_cos(load(scratch.points, row) * (math.pi / 180))
            store(bearing(x, y / (abs(x) + abs(y))), scratch.regions, row)
            if row == 0:
                store(x, block.aims, number, lane, AIM_X)
                store(y, block.aims, number, lane, AIM_Y)
        store(load(scratch.regions, 0), block.bearings, number, lane)
        start, stop = scratch.regions[1, 0], scratch.regions[1, 1]
        block.sectors[number, lane, SECTOR_START] = start
        block.sectors[number, lane, SECTOR_SPAN] = (
            stop - start if highest_deg - lowest_deg < 359 else -1
        )
        block.sectors[number, lane, SECTOR_INDEXED] = indexed


@routine
def place(course: Course, setup: Setup, block: Block, runs: Runs, scratch: Scratch) -> None:
    """Put each waiting car at its start, with its own parameters."""
    cars = block.cars
    waiting = load(cars.ended) == WAITING
    for lane in range(LANES):
        if cars.ended[lane] != WAITING:
            continue
        entry = runs.entries[cars.run[lane]]
        for row in range(runs.values.shape[1]):
            block.parameters[row, lane] = runs.values[entry.values, row]
        _aim(setup, course.walls.sight_m, block, lane, scratch)
        cars.x_m[lane], cars.y_m[lane] = entry.x_m, entry.y_m
        cars.heading_rad[lane], cars.speed_mps[lane] = entry.heading_rad, entry.speed_mps
        cars.gate[lane], cars.noise_key[lane] = entry.gate, entry.noise_key
        runs.results[cars.run[lane]].lap_began_s = 0.0

    sine, cosine = sin_cos(load(cars.heading_rad))
    update(waiting, cosine, cars.cosine)
    update(waiting, sine, cars.sine)
    find_gates(course.gates, course.closed, cars, bits(waiting))
    share = between_gates(cars)[0]
    update(waiting, share, cars.start_share)
    behind_m = (to_float(load(cars.gate) - course.start_gate) + share) * course.gate_spacing_m
    update(waiting, course.length_m - behind_m * (0.0 if course.closed else 1.0), cars.goal_m)
    for floats in (
        cars.sideways_mps,
        cars.yaw_rate_radps,
        cars.wheel_angle_rad,
        cars.acceleration_mps2,
        cars.steering,
        cars.pedal,
        cars.clearance_m,
        cars.lap_m,
        cars.furthest_m,
        cars.milestone_m,
    ):
        update(waiting, 0.0, floats)
    for ints in (cars.steps, cars.hold_steps, cars.gates_passed, cars.laps, cars.milestone_step):
        update(waiting, 0, ints)
    update(waiting, DRIVING, cars.ended)

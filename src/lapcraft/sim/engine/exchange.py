"""Between a caller's arrays, with a row for each car, and the lanes.

NumPy could do all of this, but in tens of calls, each of which takes longer than one car's step.
"""

from typing import NamedTuple

import numpy as np

from lapcraft.compiler.hints import prefetch, unsigned
from lapcraft.compiler.jit import inlined, kernel, routine
from lapcraft.compiler.lanes import LANES, Array, bits, load, store
from lapcraft.compiler.shuffles import transpose
from lapcraft.compiler.stages import call
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import WAITING, Blocks, Runs
from lapcraft.sim.engine.step import FILE, OBSERVE
from lapcraft.sim.engine.wall_index import WallIndex, cells_at, first_region

LARGEST = 1e30
"""A control beyond this is taken for infinity."""
_BLOCKS_AT_ONCE = LANES
"""Handing `drive` its arguments takes longer than one block's step."""
_CLOSE_M = 1.0
"""A car with less clearance than this is likely to test the walls in its next step."""

Frame = tuple[float, float, float]
"""The course's origin and the physics step, in double precision."""


class Status(NamedTuple):
    """How some cars stand. It has few arrays, since making each takes time."""

    motion: Array
    """(2, cars, 3) float64: poses in the track's own frame, and velocities."""
    measures: Array
    """(3, cars) float64: progress, time, and the last lap's time, which is 0 until there is one."""
    counts: Array
    """(3, cars) int64: laps, contacts and the `Ending`."""
    sensors: Array
    """(cars, any) float32: the first few of the inputs, or of the readings."""
    scaled: bool
    """Whether they are the inputs."""


def empty_status(cars: int, sensors: int, *, scaled: bool) -> Status:
    motion, measures = np.empty((2, cars, 3)), np.empty((3, cars))
    counts = np.empty((3, cars), np.int64)
    return Status(motion, measures, counts, np.empty((cars, sensors), np.float32), scaled)


NO_STATUS = empty_status(0, 0, scaled=False)


@kernel("the simulator")
def hold(cars: Array, controls: Array) -> bool:
    """Set steering and pedal from (cars, 2), clipped. If any is not finite, none is set."""
    for car in range(len(controls)):
        if not (abs(controls[car, 0]) < LARGEST and abs(controls[car, 1]) < LARGEST):
            return False
    for car in range(len(controls)):
        block, lane = cars[car >> 4], car & (LANES - 1)
        block.steering[lane] = min(max(controls[car, 0], -1.0), 1.0)
        block.pedal[lane] = min(max(controls[car, 1], -1.0), 1.0)
    return True


@inlined
def _unpack(by_lane: Array, square: Array, by_car: Array, first: int, lanes: int) -> None:
    """Fill some rows of (cars, columns) from the first rows of (rows, 16)."""
    columns = by_car.shape[1]
    whole = columns - columns % LANES
    for column in range(0, whole, LANES):
        for row in range(LANES):
            store(load(by_lane, column + row), square, row)
        transpose(square)
        for lane in range(lanes):
            store(load(square, lane), by_car[first + lane, column:])
    for lane in range(lanes):
        for column in range(whole, columns):
            by_car[first + lane, column] = by_lane[column, lane]


@routine
def _report(
    frame: Frame, blocks: Blocks, runs: Runs, scratches: Array, index: int, status: Status
) -> None:
    motion, measures, counts, sensors, scaled = status
    first, cars, (x_m, y_m, step_s) = index * LANES, blocks.cars[index], frame
    lanes = min(LANES, len(sensors) - first)
    if lanes <= 0:
        return
    by_lane = blocks.signals[index] if scaled else blocks.readings[index]
    _unpack(by_lane, scratches[0].square, sensors, first, lanes)
    for lane in range(lanes):
        car, laps = np.uint64(first + lane), cars.laps[lane]
        motion[0, car, 0], motion[0, car, 1] = cars.x_m[lane] + x_m, cars.y_m[lane] + y_m
        motion[0, car, 2], motion[1, car, 2] = cars.heading_rad[lane], cars.yaw_rate_radps[lane]
        motion[1, car, 0], motion[1, car, 1] = cars.speed_mps[lane], cars.sideways_mps[lane]
        measures[0, car], measures[1, car] = runs.results[car].progress_m, cars.steps[lane] * step_s
        measures[2, car] = runs.laps_s[car, (laps - 1) % runs.laps_s.shape[1]] if laps else 0.0
        counts[0, car], counts[1, car], counts[2, car] = laps, cars.contacts[lane], cars.ended[lane]


@kernel("the simulator")
def report(frame: Frame, blocks: Blocks, runs: Runs, scratches: Array, status: Status) -> None:
    for index in range(len(blocks.cars)):
        _report(frame, blocks, runs, scratches, index, status)


@routine
def _fetch_walls(index: WallIndex, cars: Array, places: Array) -> None:
    """Bring the walls near some blocks' cars into the cache. `places` is working space.

    Thousands of cars look at more of the index than the cache holds, and a step would wait for each
    car's cell, region and walls in turn. In these short loops many such loads overlap.
    """
    for number in range(len(cars)):
        block = cars[number]
        store(cells_at(index, load(block.level), load(block.x_m), load(block.y_m)), places, number)
    for number in range(len(cars)):
        for lane in range(LANES):
            places[number, lane] = max(first_region(index, places[number, lane]), 0)
    for number in range(len(cars)):
        for lane in range(LANES):
            region = index.regions[unsigned(places[number, lane])]
            prefetch(index.strips, region.first_strip)
            prefetch(index.joins, region.first_strip)
            prefetch(index.chunks, region.first * (cars[number].clearance_m[lane] < _CLOSE_M))


@kernel("the simulator")
def advance(
    drive: int,
    course: Course,
    setup: Setup,
    blocks: Blocks,
    runs: Runs,
    trace: Array,
    frame: Frame,
    status: Status,
    scratches: Array,
    first: int,
    stop: int,
    stages: int,
    steps: int,
) -> None:
    """Drive a few blocks on, then observe and report them while they are still in the CPU's cache.

    `drive` is that kernel's address. With no steps, only blocks with new cars are visited.
    """
    job = course, setup, blocks, runs, scratches, trace
    together = _BLOCKS_AT_ONCE if steps else 1
    for begin in range(first, stop, together):
        end = min(begin + together, stop)
        if steps:
            _fetch_walls(course.walls, blocks.cars[begin:end], scratches[0].bearings)
            call(drive, 0, *job, begin, end, stages, steps, 0)
        elif not bits(load(blocks.cars[begin].ended) == WAITING):
            continue
        call(drive, 0, *job, begin, end, OBSERVE | FILE, 1, 0)
        for index in range(begin, end):
            _report(frame, blocks, runs, scratches, index, status)

"""Between a caller's arrays, with a row for each car, and the lanes.

NumPy could do all of this, but in tens of calls, each of which takes longer than one car's step.
"""

from typing import NamedTuple

from lapcraft.compiled.jit import kernel
from lapcraft.compiled.lanes import LANES, Array, bits, load, store
from lapcraft.compiled.plugs import call
from lapcraft.compiled.shuffles import transpose
from lapcraft.engine.course import Course
from lapcraft.engine.setup import Setup
from lapcraft.engine.state import WAITING, Blocks, Runs
from lapcraft.engine.step import FILE, OBSERVE

LARGEST = 1e30
"""A control beyond this is taken for infinity."""


class Status(NamedTuple):
    """How some cars stand. It has few arrays, since making each takes time."""

    motion: Array
    """(2, cars, 3) float64: poses in the track's own frame, and velocities."""
    measures: Array
    """(3, cars) float64: progress, time, and the last lap's time, which is 0 until there is one."""
    counts: Array
    """(3, cars) int64: laps, contacts and the `Ending`."""


@kernel("stepping")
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


@kernel("stepping")
def advance(
    drive: int,
    course: Course,
    setup: Setup,
    blocks: Blocks,
    runs: Runs,
    trace: Array,
    scratches: Array,
    first: int,
    stop: int,
    stages: int,
    steps: int,
) -> None:
    """Drive each block on, and observe it while it is still in the CPU's cache.

    `drive` is that kernel's address. With no steps, only blocks with new cars are observed.
    """
    job = course, setup, blocks, runs, scratches, trace
    for index in range(first, stop):
        if steps:
            call(drive, 0, *job, index, index + 1, stages, steps, 0)
        if steps or bits(load(blocks.cars[index].ended) == WAITING):
            call(drive, 0, *job, index, index + 1, OBSERVE | FILE, 1, 0)


@kernel("stepping")
def unpack(by_lane: Array, scratches: Array, by_car: Array) -> None:
    """Fill (cars, columns) from the first rows of (blocks, rows, 16)."""
    count, columns = by_car.shape
    square, whole = scratches[0].square, columns - columns % LANES
    for index in range(len(by_lane)):
        first = index * LANES
        lanes = min(LANES, count - first)
        for column in range(0, whole, LANES):
            for row in range(LANES):
                store(load(by_lane, index, column + row), square, row)
            transpose(square)
            for lane in range(lanes):
                store(load(square, lane), by_car[first + lane, column:])
        for lane in range(lanes):
            for column in range(whole, columns):
                by_car[first + lane, column] = by_lane[index, column, lane]


@kernel("stepping")
def report(
    cars: Array,
    results: Array,
    laps_s: Array,
    origin: tuple[float, float],
    step_s: float,
    motion: Array,
    measures: Array,
    counts: Array,
) -> None:
    """Fill in the arrays of a `Status`."""
    for car in range(motion.shape[1]):
        block, lane = cars[car >> 4], car & (LANES - 1)
        pose, velocity, laps = motion[0, car], motion[1, car], block.laps[lane]
        pose[0], pose[1] = block.x_m[lane] + origin[0], block.y_m[lane] + origin[1]
        pose[2], velocity[2] = block.heading_rad[lane], block.yaw_rate_radps[lane]
        velocity[0], velocity[1] = block.speed_mps[lane], block.sideways_mps[lane]
        measures[0, car], measures[1, car] = results[car].progress_m, block.steps[lane] * step_s
        measures[2, car] = laps_s[car, (laps - 1) % laps_s.shape[1]] if laps else 0.0
        counts[0, car], counts[1, car] = laps, block.contacts[lane]
        counts[2, car] = block.ended[lane]
